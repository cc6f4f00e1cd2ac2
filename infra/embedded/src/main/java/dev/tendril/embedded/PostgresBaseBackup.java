package dev.tendril.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/**
 * Copies the running embedded PostgreSQL with its low-level backup API. The copied files are
 * inconsistent until the first start replays the write-ahead log that is copied with them. The
 * result is the database, broker queues included, at one instant near the end of the backup.
 */
public final class PostgresBaseBackup {
  /** Folders that are backed up empty: PostgreSQL needs them, but not their runtime content. */
  private static final Pattern EMPTIED =
      Pattern.compile(
          "pg_(wal|replslot|dynshmem|notify|serial|snapshots|stat_tmp|subtrans)|pgsql_tmp");

  private static final Pattern LEFT_OUT =
      Pattern.compile("postmaster\\.(pid|opts)|pg_internal\\.init.*|backup_label.*");
  private static final Pattern SEGMENT = Pattern.compile("[0-9A-F]{24}");

  private final Path root;
  private final Path cluster;
  private final ZipOutputStream zip;

  private PostgresBaseBackup(HubDataFolder folder, ZipOutputStream zip) {
    root = folder.root();
    cluster = EmbeddedPostgres.cluster(folder);
    this.zip = zip;
  }

  /** Adds the database's files to the ZIP file, with paths relative to the data folder. */
  public static void take(HubDataFolder folder, ZipOutputStream zip) throws IOException {
    try (Connection db = DriverManager.getConnection(EmbeddedPostgres.backupUrl(folder));
        Statement sql = db.createStatement()) {
      new PostgresBaseBackup(folder, zip).copy(sql);
    } catch (SQLException e) {
      throw new StartupException("the database broke off the backup: " + e.getMessage(), e);
    }
  }

  private void copy(Statement sql) throws SQLException, IOException {
    // A replication slot makes PostgreSQL keep its write-ahead log until this connection closes.
    sql.execute(
        "SELECT pg_create_physical_replication_slot('backup_' || pg_backend_pid(), true, true)");
    sql.execute("SELECT pg_backup_start('tendril', true)");
    Files.walkFileTree(cluster, new Copier());
    try (ResultSet end =
        sql.executeQuery(
            """
            SELECT labelfile, substring(labelfile from '\\(file (\\w+)\\)'), pg_walfile_name(lsn - 1)
            FROM pg_backup_stop(false)
            """)) {
      end.next();
      zip.putNextEntry(new ZipEntry(name(cluster.resolve("backup_label"))));
      zip.write(end.getString(1).getBytes(UTF_8));
      for (Path segment : segments(end.getString(2), end.getString(3))) {
        copy(segment);
      }
    }
    // Fails if the server restarted during the copy, which would have dropped the slot.
    sql.execute("SELECT 1");
  }

  private void copy(Path file) throws IOException {
    try (InputStream content = Files.newInputStream(file)) {
      zip.putNextEntry(new ZipEntry(name(file)));
      content.transferTo(zip);
    }
  }

  private List<Path> segments(String first, String last) throws IOException {
    try (Stream<Path> files = Files.list(cluster.resolve("pg_wal"))) {
      return files
          .map(file -> file.getFileName().toString())
          .filter(SEGMENT.asMatchPredicate())
          .filter(name -> name.compareTo(first) >= 0 && name.compareTo(last) <= 0)
          .sorted()
          .map(cluster.resolve("pg_wal")::resolve)
          .toList();
    }
  }

  private String name(Path file) {
    return root.relativize(file).toString();
  }

  private final class Copier extends SimpleFileVisitor<Path> {
    @Override
    public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes)
        throws IOException {
      zip.putNextEntry(new ZipEntry(name(folder) + "/"));
      boolean emptied = EMPTIED.matcher(folder.getFileName().toString()).matches();
      return emptied ? FileVisitResult.SKIP_SUBTREE : FileVisitResult.CONTINUE;
    }

    @Override
    public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) throws IOException {
      if (!attributes.isRegularFile()) {
        throw new StartupException(file + " is a link, which a backup cannot follow");
      }
      try {
        if (!LEFT_OUT.matcher(file.getFileName().toString()).matches()) {
          copy(file);
        }
        return FileVisitResult.CONTINUE;
      } catch (NoSuchFileException gone) {
        return visitFileFailed(file, gone);
      }
    }

    /** A file that vanished can be skipped: replaying the WAL drops its table too. */
    @Override
    public FileVisitResult visitFileFailed(Path file, IOException failure) throws IOException {
      if (failure instanceof NoSuchFileException) {
        return FileVisitResult.CONTINUE;
      }
      throw failure;
    }
  }
}
