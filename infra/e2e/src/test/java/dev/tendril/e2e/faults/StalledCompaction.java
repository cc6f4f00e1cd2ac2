package dev.tendril.e2e.faults;

import static dev.tendril.testkit.Await.eventually;

import dev.tendril.e2e.harness.HubProcess;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Holds a table lock that stops the next compaction midway, so that a kill falls during it. */
final class StalledCompaction implements AutoCloseable {
  enum Stage {
    /** The new file is registered, but has no bytes yet. */
    STORING("segment_chunks"),
    /** The new file is stored, and the commit that lists it has begun. */
    COMMITTING("segments");

    private final String table;

    Stage(String table) {
      this.table = "lifelog." + table;
    }
  }

  private static final String UNFINISHED_FILES =
      """
      SELECT id FROM lifelog.segment_files
      WHERE retired IS NULL AND id NOT IN (SELECT id FROM lifelog.segments) AND EXISTS (
        SELECT FROM pg_locks WHERE relation = '%s'::regclass AND mode = 'RowExclusiveLock'
          AND pg_backend_pid() = ANY (pg_blocking_pids(pid)))
      """;

  private final HubProcess hub;
  private final Stage stage;
  private final Connection lockHolder;
  private List<String> unfinished = List.of();

  StalledCompaction(HubProcess hub, Stage stage) throws SQLException {
    this.hub = hub;
    this.stage = stage;
    lockHolder = hub.database();
    lockHolder.setAutoCommit(false);
    try (var sql = lockHolder.createStatement()) {
      sql.execute("LOCK TABLE %s IN SHARE MODE".formatted(stage.table));
    }
  }

  /** Whether a compaction has begun a file, and now waits for the lock. */
  boolean isReached() throws SQLException {
    unfinished = ids(lockHolder, UNFINISHED_FILES.formatted(stage.table));
    return !unfinished.isEmpty();
  }

  /** Later compactions must delete the files that the killed one left. */
  void awaitFilesDeleted() {
    eventually()
        .alias("The deletion of " + unfinished)
        .until(
            () -> {
              hub.admin().post("/v1/compactions", null).ok();
              try (Connection db = hub.database()) {
                return ids(db, "SELECT id FROM lifelog.segment_files").stream()
                    .noneMatch(unfinished::contains);
              }
            });
  }

  @Override
  public void close() throws SQLException {
    lockHolder.close();
  }

  private static List<String> ids(Connection db, String query) throws SQLException {
    var ids = new ArrayList<String>();
    try (var sql = db.createStatement();
        ResultSet rows = sql.executeQuery(query)) {
      while (rows.next()) {
        ids.add(rows.getString(1));
      }
    }
    return ids;
  }
}
