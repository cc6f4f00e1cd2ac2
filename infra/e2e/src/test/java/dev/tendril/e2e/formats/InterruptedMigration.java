package dev.tendril.e2e.formats;

import static dev.tendril.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.e2e.harness.CommandRun;
import dev.tendril.e2e.harness.FaultInjector;
import dev.tendril.e2e.harness.HubProcess;
import dev.tendril.testkit.Await;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** Kills a hub while it moves the ten readings of 0.1.0's fixture into segments, three a step. */
final class InterruptedMigration {
  /**
   * Makes the second step wait for this session just before its commit. A lock on the table itself
   * would stop the changes to the schema, which come first.
   */
  private static final String STALL =
      """
      CREATE FUNCTION public.stall() RETURNS trigger LANGUAGE plpgsql AS $$
      BEGIN
        PERFORM pg_advisory_xact_lock(1) WHERE (SELECT count(*) FROM lifelog.legacy_readings) < 5;
        RETURN NULL;
      END $$;
      CREATE TRIGGER stall AFTER DELETE ON lifelog.readings EXECUTE FUNCTION public.stall();
      SELECT pg_advisory_lock(1)
      """;

  private static final String WAITING =
      "SELECT count(*) FROM pg_stat_activity WHERE pg_backend_pid() = ANY (pg_blocking_pids(pid))";

  private InterruptedMigration() {}

  static void startAndKill(HubProcess hub, String databaseUrl) throws SQLException {
    try (Connection db = DriverManager.getConnection(databaseUrl);
        Statement sql = db.createStatement()) {
      sql.execute(STALL);
      try (CommandRun up = hub.launch()) {
        eventually().atMost(Await.START).until(() -> !up.isAlive() || number(sql, WAITING) > 0);
        assertThat(up.isAlive()).as("The hub ended: %s", up).isTrue();
        eventually().until(() -> hub.logs().contains("moved 3 of 10 readings"));
        FaultInjector.kill(hub.processes());
      }
      assertThat(number(sql, "SELECT sum(readings) FROM lifelog.segments")).isEqualTo(3);
      assertThat(number(sql, "SELECT count(*) FROM lifelog.legacy_readings")).isEqualTo(7);
    }
  }

  private static int number(Statement sql, String query) throws SQLException {
    try (ResultSet row = sql.executeQuery(query)) {
      row.next();
      return row.getInt(1);
    }
  }
}
