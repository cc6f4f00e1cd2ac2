package dev.tendril.embedded;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.HashMap;
import org.apache.qpid.server.SystemLauncher;
import org.apache.qpid.server.SystemLauncherListener.DefaultSystemLauncherListener;
import org.apache.qpid.server.model.SystemConfig;
import org.slf4j.LoggerFactory;

/** Entry point of the Qpid broker process. It halts on any uncaught error or database loss. */
final class EmbeddedBrokerMain {
  static final String READY_FILE = "ready";

  private EmbeddedBrokerMain() {}

  public static void main(String[] args) throws Exception {
    Thread.setDefaultUncaughtExceptionHandler((thread, cause) -> halt(cause));
    try (Connection claim = DriverManager.getConnection(QpidJdbcPoolFactory.url())) {
      claimStore(claim);
      startQpid();
      skipCompression(claim);
      skipFlushOfDeletes(claim);
      Files.createFile(Path.of(System.getProperty("qpid.work_dir"), READY_FILE));
      while (claim.isValid(0)) {
        MILLISECONDS.sleep(250);
      }
      throw new SQLException("The database went away");
    }
  }

  /** Exits at once. That is safe, since confirmed messages are already in the database. */
  private static void halt(Throwable cause) {
    try {
      LoggerFactory.getLogger(EmbeddedBrokerMain.class).error("Halting", cause);
    } finally {
      Runtime.getRuntime().halt(1);
    }
  }

  /** Locks the store, since two brokers sharing it would deliver each other's messages. */
  private static void claimStore(Connection claim) throws SQLException {
    try (var statement = claim.createStatement()) {
      statement.execute("SET lock_timeout = '10s'");
      statement.execute("SELECT pg_advisory_lock(hashtext('tendril.broker'))");
      statement.execute("CREATE SCHEMA IF NOT EXISTS " + QpidJdbcPoolFactory.SCHEMA);
    }
  }

  /** Turns off database compression of messages, since most are deleted within milliseconds. */
  private static void skipCompression(Connection claim) throws SQLException {
    try (var statement = claim.createStatement()) {
      statement.execute(
          "ALTER TABLE %s.qpid_message_content ALTER content SET STORAGE EXTERNAL"
              .formatted(QpidJdbcPoolFactory.SCHEMA));
    }
  }

  /**
   * Lets the two transactions that remove an acknowledged message commit without waiting for the
   * disk, so a message costs one flush and not three. If a crash undoes them, the message is
   * delivered again, which consumers expect. Qpid stores each message in a transaction of its own,
   * which still waits.
   */
  private static void skipFlushOfDeletes(Connection claim) throws SQLException {
    try (var statement = claim.createStatement()) {
      statement.execute(
          """
          CREATE OR REPLACE FUNCTION %1$s.skip_flush() RETURNS trigger LANGUAGE plpgsql
            AS 'BEGIN SET LOCAL synchronous_commit = off; RETURN NULL; END';
          CREATE OR REPLACE TRIGGER skip_flush AFTER DELETE ON %1$s.qpid_queue_entries
            EXECUTE FUNCTION %1$s.skip_flush();
          CREATE OR REPLACE TRIGGER skip_flush AFTER DELETE ON %1$s.qpid_message_content
            EXECUTE FUNCTION %1$s.skip_flush()
          """
              .formatted(QpidJdbcPoolFactory.SCHEMA));
    }
  }

  private static void startQpid() throws Exception {
    var haltOnError =
        new DefaultSystemLauncherListener() {
          @Override
          public void errorOnStartup(RuntimeException cause) {
            halt(cause);
          }
        };
    var configuration = requireNonNull(EmbeddedBrokerMain.class.getResource("broker.json"));
    var settings = new HashMap<String, Object>();
    settings.put(SystemConfig.TYPE, "JSON");
    settings.put(SystemConfig.INITIAL_CONFIGURATION_LOCATION, configuration.toExternalForm());
    settings.put(SystemConfig.STARTUP_LOGGED_TO_SYSTEM_OUT, false);
    new SystemLauncher(haltOnError).startup(settings);
  }
}
