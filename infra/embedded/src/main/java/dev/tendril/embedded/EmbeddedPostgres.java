package dev.tendril.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.file.PathUtils;

/** Runs PostgreSQL on loopback, with one user for the hub and one for backups; no superuser. */
public final class EmbeddedPostgres implements RestartableServer {
  private static final String NAME = "postgres";
  private static final String TUNING = "postgresql.conf";

  /** The index of the line in postmaster.pid that holds the server's status. */
  private static final int STATE_LINE = 7;

  private final HubDataFolder folder;
  private final Path cluster;
  private final PostgresBinaries programs;
  private final String password;
  private final int port;
  private final ChildProcess child;

  public EmbeddedPostgres(HubDataFolder folder) throws IOException {
    this.folder = folder;
    cluster = cluster(folder);
    programs = PostgresBinaries.unpacked();
    password = folder.secret("database");
    port = folder.port(NAME);
    var arguments = List.of("-D", cluster.toString(), "-p", "" + port, "-h", "127.0.0.1", "-k", "");
    List<String> command = programs.command(NAME, arguments);
    child = new ChildProcess(NAME, folder, ChildProcess.Signal.INT, command, Map.of());
  }

  /** Returns PostgreSQL's data directory. */
  public static Path cluster(HubDataFolder folder) {
    return folder.root().resolve(NAME);
  }

  /** The JDBC URL with which a backup process connects to the folder's running server. */
  static String backupUrl(HubDataFolder folder) throws IOException {
    return "jdbc:postgresql://127.0.0.1:%s/postgres?user=tendril_backup&password=%s"
        .formatted(Files.readString(folder.run(NAME + ".port")).strip(), folder.secret("database"));
  }

  /** The JDBC URL of the database {@code tendril}, with user and password. */
  public String url() {
    return "jdbc:postgresql://127.0.0.1:%d/tendril?user=tendril&password=%s"
        .formatted(port, password);
  }

  @Override
  public ChildProcess child() {
    return child;
  }

  @Override
  public void start() throws IOException, InterruptedException {
    if (!Files.exists(cluster)) {
      create();
    }
    PostgresBinaries.chownForPostgres(cluster);
    // Rewritten at each start to match this release. postgresql.auto.conf overrides it.
    Files.writeString(cluster.resolve(TUNING), tuning(System.getProperty("os.name")));
    // A stale pid file can block the start. Shared memory still reveals a server that is running.
    Files.deleteIfExists(cluster.resolve("postmaster.pid"));
    child.start();
    child.await(this::isReady);
  }

  /**
   * Returns the server's settings. macOS needs write-through, as its fsync skips the drive's cache.
   */
  static String tuning(String system) throws IOException {
    try (var common = EmbeddedPostgres.class.getResourceAsStream(TUNING)) {
      return new String(common.readAllBytes(), UTF_8)
          + (system.startsWith("Mac") ? "wal_sync_method = fsync_writethrough\n" : "");
    }
  }

  private boolean isReady() {
    try {
      List<String> lines = Files.readAllLines(cluster.resolve("postmaster.pid"));
      return lines.size() > STATE_LINE && lines.get(STATE_LINE).startsWith("ready");
    } catch (IOException notYetWritten) {
      return false;
    }
  }

  /** Creates the database files in a temporary folder, so a killed start leaves no partial set. */
  private void create() throws IOException, InterruptedException {
    Path draft = cluster.resolveSibling(NAME + ".new");
    if (Files.exists(draft)) {
      PathUtils.deleteDirectory(draft);
    }
    PostgresBinaries.chownForPostgres(Files.createDirectory(draft));
    // The built-in locale gives Unicode case mapping without depending on system locales.
    List<String> options =
        List.of(
            "--pgdata=" + draft,
            "--username=postgres",
            "--encoding=UTF8",
            "--locale=C",
            "--locale-provider=builtin",
            "--builtin-locale=C.UTF-8",
            "--auth=reject",
            "--no-instructions");
    run("initdb", options, "");
    Files.writeString(
        draft.resolve("pg_hba.conf"),
        "host all tendril,tendril_backup 127.0.0.1/32 scram-sha-256\n");
    run(
        NAME,
        List.of("--single", "-D", draft.toString(), "-c", "exit_on_error=on", "postgres"),
        """
        SET log_min_error_statement = panic
        CREATE ROLE tendril LOGIN CREATEDB CREATEROLE PASSWORD '%1$s'
        CREATE DATABASE tendril OWNER tendril
        CREATE ROLE tendril_backup LOGIN REPLICATION PASSWORD '%1$s'
        GRANT EXECUTE ON FUNCTION pg_backup_start, pg_backup_stop TO tendril_backup
        """
            .formatted(password));
    Files.move(draft, cluster, ATOMIC_MOVE);
  }

  private void run(String program, List<String> arguments, String input)
      throws IOException, InterruptedException {
    Process process =
        new ProcessBuilder(programs.command(program, arguments))
            .directory(folder.root().toFile())
            .redirectOutput(Redirect.DISCARD)
            .redirectError(Redirect.appendTo(folder.log(NAME).toFile()))
            .start();
    try (var in = process.getOutputStream()) {
      in.write(input.getBytes(UTF_8));
    }
    if (process.waitFor() != 0) {
      throw new StartupException("the database could not be created; see " + folder.log(NAME));
    }
  }
}
