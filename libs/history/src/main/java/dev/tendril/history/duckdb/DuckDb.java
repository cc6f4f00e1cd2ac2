package dev.tendril.history.duckdb;

import dev.tendril.platform.OutageException;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;
import org.jspecify.annotations.Nullable;

/**
 * An in-memory DuckDB that can touch one folder, and no other file, extension or host. A process
 * has several, each opened on first use, so that neither users' queries nor sorting can take the
 * memory that Tendril's own reads need.
 */
public final class DuckDb {
  private static final Map<Path, DuckDb> BY_SPILL_FOLDER = new ConcurrentHashMap<>();

  private static final Map<Path, QueryDuckDbPool> QUERY_POOLS = new ConcurrentHashMap<>();

  private final Path folder;
  private final Path spill;
  private final int megabytes;
  private final int threads;
  private final Set<Class<?>> installed = new HashSet<>();
  private @Nullable DuckDBConnection database;
  private int threadsInUse;

  DuckDb(Path folder, String spillName, int megabytes, int threads) {
    this.folder = folder;
    this.spill = folder.resolve(spillName);
    this.megabytes = megabytes;
    this.threads = threads;
    threadsInUse = threads;
  }

  /** Starts a session for a user's query, which is stopped at the deadline. */
  public static DuckDbSession querySession(Path folder, QueryDeadline deadline) {
    return new DuckDbSession(QUERY_POOLS.computeIfAbsent(folder, QueryDuckDbPool::new), deadline);
  }

  /**
   * Starts a session for Tendril's own reads and writes of files. It runs on the caller's thread
   * alone, so rows keep their order.
   */
  public static DuckDbSession internalSession(Path folder) {
    return new DuckDbSession(shared(folder, "spill-internal"));
  }

  /** Like {@link #internalSession}, for a sort, which takes all the memory that it may. */
  public static DuckDbSession sortSession(Path folder) {
    return new DuckDbSession(shared(folder, "spill-sorts"));
  }

  /** Like {@link #sortSession}, for sorts by time, which must leave compaction its memory. */
  public static DuckDbSession replaySortSession(Path folder) {
    return new DuckDbSession(shared(folder, "spill-replays"));
  }

  private static DuckDb shared(Path folder, String spillName) {
    return BY_SPILL_FOLDER.computeIfAbsent(
        folder.resolve(spillName), spill -> new DuckDb(folder, spillName, 128, 1));
  }

  synchronized DuckDBConnection connect() throws SQLException {
    try {
      Files.createDirectories(spill); // An admin may delete a cache at any time.
    } catch (IOException e) {
      throw new OutageException("DuckDB cannot use its folder.", e);
    }
    if (database == null) {
      database = open();
      deleteAbandonedLibraries();
    }
    return database.duplicate();
  }

  synchronized void install(Class<?> key, DuckDbSession.Installer installer) throws SQLException {
    if (!installed.contains(key)) {
      try (DuckDBConnection connection = connect()) {
        installer.install(connection);
      }
      installed.add(key);
    }
  }

  /** Has later statements run on all of its threads, but on no more than this many. */
  synchronized void limitThreads(int most) throws SQLException {
    int count = Math.min(threads, most);
    if (count != threadsInUse) {
      try (DuckDBConnection connection = connect();
          Statement statement = connection.createStatement()) {
        statement.execute("SET GLOBAL threads = " + count);
      }
      threadsInUse = count;
    }
  }

  private DuckDBConnection open() throws SQLException {
    Properties settings = new Properties();
    settings.setProperty(DuckDBDriver.JDBC_STREAM_RESULTS, "true");
    settings.setProperty("memory_limit", megabytes + "MiB");
    settings.setProperty("threads", String.valueOf(threads));
    // Without these threads, an idle DuckDB never gives freed memory back to the system.
    settings.setProperty("allocator_background_threads", "true");
    settings.setProperty("temp_directory", spill.toString());
    settings.setProperty("max_temp_directory_size", "2GiB");
    settings.setProperty("preserve_insertion_order", "false");
    settings.setProperty("autoinstall_known_extensions", "false");
    settings.setProperty("autoload_known_extensions", "false");
    settings.setProperty("allow_community_extensions", "false");
    settings.setProperty("allow_persistent_secrets", "false");
    var connection = DuckDBConnection.newConnection("jdbc:duckdb:", false, null, settings);
    try (Statement statement = connection.createStatement()) {
      // Files never change, so their footers stay valid. The system caches their other bytes.
      statement.execute(
          """
          SET GLOBAL parquet_metadata_cache = true;
          SET GLOBAL validate_external_file_cache = 'NO_VALIDATION';
          SET GLOBAL enable_external_file_cache = false;
          SET GLOBAL allowed_directories = ['%s'];
          SET GLOBAL enable_external_access = false;
          SET GLOBAL allowed_configs = ['threads'];
          SET GLOBAL lock_configuration = true
          """
              .formatted(folder.toString().replace("'", "''")));
      SuppliedRowsFunction.register(connection);
    } catch (SQLException | RuntimeException e) {
      connection.close();
      throw e;
    }
    return connection;
  }

  /**
   * The driver unpacks 50 MB into the temp folder at each start, and a killed process leaves that
   * behind. A library that is a minute old has been loaded, and its process no longer needs it.
   */
  private static void deleteAbandonedLibraries() {
    long loaded = System.currentTimeMillis() - Duration.ofMinutes(1).toMillis();
    File temp = new File(System.getProperty("java.io.tmpdir"));
    File[] libraries = temp.listFiles((in, name) -> name.matches("libduckdb_java\\d+\\.so"));
    for (File library : Objects.requireNonNullElse(libraries, new File[0])) {
      if (library.lastModified() < loaded) {
        boolean unused = library.delete(); // It fails for the file of another user.
      }
    }
  }
}
