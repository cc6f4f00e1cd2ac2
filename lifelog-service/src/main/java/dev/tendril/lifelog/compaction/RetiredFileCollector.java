package dev.tendril.lifelog.compaction;

import dev.tendril.history.storage.SegmentStore;
import dev.tendril.model.UnitConverter;
import dev.tendril.platform.ConditionPoller;
import dev.tendril.platform.FailureTolerantLoop;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Deletes retired files: segments of readings that were replaced, and those that a crash left. */
@Component
final class RetiredFileCollector {
  /** A purge waits this long for a reader, which then fails if it still needs a deleted file. */
  private static final Duration PURGE_PATIENCE = Duration.ofSeconds(30);

  /**
   * A row's {@code xmin} is the transaction that retired it, and a session's {@code backend_xmin}
   * is the oldest transaction that it may not see. Background workers have no {@code usesysid}.
   */
  private static final String RETIRED =
      """
      SELECT id, in_database, (extract(epoch FROM now() - retired) * 1000)::bigint AS millis,
        age(xmin) <= (
          SELECT coalesce(max(age(backend_xmin)), -1) FROM pg_stat_activity
          WHERE datname = current_database() AND usesysid IS NOT NULL AND pid <> pg_backend_pid()
        ) AS in_view
      FROM segment_files WHERE retired IS NOT NULL
      """;

  /** {@code inView} says that an open database snapshot may still list the file as current. */
  private record RetiredFile(UUID id, boolean inDatabase, Duration age, boolean inView) {}

  private final JdbcClient db;
  private final SegmentStore store;

  /** A backup of the database names objects, so they must outlast the time to copy them. */
  private final Duration objectsKept;

  /** Whether the object store has been listed since the start, which is when a restore shows. */
  private volatile boolean listed;

  RetiredFileCollector(
      JdbcClient db, SegmentStore store, @Value("${tendril.segments.keep:6h}") String kept) {
    this.db = db;
    this.store = store;
    objectsKept = UnitConverter.duration(kept);
  }

  /** Deletes the files that neither a reader nor a backup can need. */
  void deleteUnneeded() {
    FailureTolerantLoop.forEach(
        retired(),
        file -> {
          if (!file.inView() && (file.inDatabase() || file.age().compareTo(objectsKept) >= 0)) {
            store.delete(file.id());
          }
        });
    if (!listed) {
      store.retireUnknownObjects();
      listed = true;
    }
  }

  /** Deletes every file that is retired by now, since any may hold a purged subject. */
  void deleteAll() {
    store.retireUnknownObjects();
    List<UUID> ids = retired().stream().map(RetiredFile::id).toList();
    ConditionPoller.await(
        PURGE_PATIENCE,
        () -> retired().stream().noneMatch(file -> file.inView() && ids.contains(file.id())));
    ids.forEach(store::delete);
  }

  private List<RetiredFile> retired() {
    return db.sql(RETIRED)
        .query(
            (row, index) ->
                new RetiredFile(
                    row.getObject("id", UUID.class),
                    row.getBoolean("in_database"),
                    Duration.ofMillis(row.getLong("millis")),
                    row.getBoolean("in_view")))
        .list();
  }
}
