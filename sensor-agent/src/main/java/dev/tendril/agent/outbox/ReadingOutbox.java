package dev.tendril.agent.outbox;

import dev.tendril.agent.config.AgentConfig;
import dev.tendril.agent.runtime.AgentStatusRegistry;
import dev.tendril.agent.store.AgentDatabase;
import dev.tendril.agent.store.SqliteTransaction;
import dev.tendril.api.ApiException;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.events.OutboxBatch;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** A durable queue of the batches of readings that the hub has not yet confirmed. */
public final class ReadingOutbox {
  /** A batch's outbox number, null if all of it was dropped, and its count of dropped readings. */
  public record AcceptResult(@Nullable Long number, int dropped) {}

  private static final String USUAL_LIMIT = "1 GB";

  /** Disk space left free, so that the agent can still delete, alert and acknowledge. */
  private static final long RESERVE = 32_000_000;

  /** The approximate size of a row, excluding the batch's JSON. */
  private static final int ROW_BYTES = 100;

  private static final String JOINED =
      " FROM outbox o LEFT JOIN outbox_evaluations e ON e.number = evaluation WHERE o.";
  private static final String ENTRIES =
      "SELECT o.number, source, key, readings, bytes + coalesce(length(list), 0)" + JOINED;

  private record Settings(String limit) {}

  /** Identifies a group of batches that must stay in order, and that the hub refuses together. */
  record SourceAndKey(String source, @Nullable String key) {}

  /** A batch's metadata. {@code bytes} is its approximate size when sent. */
  record BatchHeader(long number, SourceAndKey lane, int readings, int bytes) {}

  private final AgentDatabase store;
  private final AgentStatusRegistry status;
  private final long limit;
  private final AtomicLong bytes = new AtomicLong();
  private final AtomicLong readings = new AtomicLong();
  private volatile Runnable onAdded = () -> {};

  public ReadingOutbox(AgentConfig config, AgentDatabase store, AgentStatusRegistry status) {
    this.store = store;
    this.status = status;
    Optional<Settings> settings = config.get("outbox", Settings.class);
    limit = AgentConfig.bytes(settings.map(Settings::limit).orElse(USUAL_LIMIT));
    // Totals have their own table, since summing a full outbox would delay the start.
    store.migrate(
        "outbox",
        """
        CREATE TABLE outbox (
          number INTEGER PRIMARY KEY AUTOINCREMENT,
          source TEXT NOT NULL,
          key TEXT,
          readings INTEGER NOT NULL,
          bytes INTEGER NOT NULL,
          evaluation INTEGER,
          parcel BLOB NOT NULL
        );
        CREATE TABLE outbox_evaluations (number INTEGER PRIMARY KEY, list BLOB NOT NULL UNIQUE);
        CREATE TABLE outbox_totals (readings INTEGER NOT NULL, bytes INTEGER NOT NULL);
        INSERT INTO outbox_totals VALUES (0, 0);
        """,
        "CREATE INDEX outbox_by_evaluation ON outbox (evaluation) WHERE evaluation IS NOT NULL");
    store.run(
        sql -> {
          readings.set(sql.number("SELECT readings FROM outbox_totals"));
          bytes.set(sql.number("SELECT bytes FROM outbox_totals"));
        });
    status.gauge("outbox.readings", readings::get);
    status.gauge("outbox.bytes", bytes::get);
    status.gauge("outbox.limit", () -> limit);
  }

  /**
   * Appends an already accepted batch without checking the size limit, and returns its sequence
   * number. Joins the caller's transaction, if there is one.
   */
  public long add(OutboxBatch batch) {
    return store.get(
        sql -> {
          store.afterCommit(onAdded);
          return insert(null, batch, sql);
        });
  }

  /** Whether the hub has confirmed every batch. */
  public boolean isEmpty() {
    return bytes.get() == 0;
  }

  /** Throws a 503 {@link ApiException} if the outbox is at its limit or the disk is nearly full. */
  public void requireRoom() {
    String lack =
        bytes.get() >= limit
            ? "The agent's outbox is full, at %,d bytes. It takes readings again as the hub takes its backlog."
                .formatted(limit)
            : store.folder().toFile().getUsableSpace() < RESERVE
                ? "The agent's disk is full. Free some space on it."
                : null;
    if (lack != null) {
      status.fault("outbox", lack);
      throw new ApiException(503, lack);
    }
    status.clearFault("outbox");
  }

  void onAdded(Runnable action) {
    onAdded = action;
  }

  List<BatchHeader> after(long number, int most) {
    return store.list(
        ENTRIES + "number > ? ORDER BY o.number LIMIT ?", ReadingOutbox::entry, number, most);
  }

  List<BatchHeader> ofLane(SourceAndKey lane, long from, int most) {
    String query = ENTRIES + "number >= ? AND source = ? AND key IS ? ORDER BY o.number LIMIT ?";
    return store.list(query, ReadingOutbox::entry, from, lane.source(), lane.key(), most);
  }

  /** The batch as JSON, unless it has been removed since it was listed. */
  Optional<byte[]> json(BatchHeader entry) {
    return store.first(
        "SELECT parcel, list" + JOINED + "number = ?",
        row -> OutboxTagDeduplicator.joined(row.getBytes(1), row.getBytes(2)),
        entry.number());
  }

  void remove(BatchHeader entry) {
    String delete = "DELETE FROM outbox WHERE number = ? RETURNING readings, bytes";
    store.run(
        sql ->
            sql.first(delete, row -> List.of(row.getLong(1), row.getLong(2)), entry.number())
                .ifPresent(gone -> count(sql, -gone.get(0), -gone.get(1))));
  }

  /** Replaces a batch, keeping its position in the queue. */
  void replace(BatchHeader entry, OutboxBatch batch) {
    store.run(
        sql -> {
          remove(entry);
          insert(entry.number(), batch, sql);
        });
  }

  /** Deletes unused lists of subscription ids, and shrinks the file if no batch is queued. */
  void shrink() {
    store.run(OutboxTagDeduplicator::prune);
    if (isEmpty()) {
      store.shrink();
    }
  }

  private long insert(@Nullable Long number, OutboxBatch batch, SqliteTransaction sql) {
    OutboxTagDeduplicator.SplitBatch split = OutboxTagDeduplicator.split(batch, sql);
    byte[] json = JsonMappers.TEXT.writeValueAsBytes(split.rest());
    int size = json.length + ROW_BYTES;
    count(sql, batch.size(), size);
    String insert = "INSERT INTO outbox VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING number";
    return sql.number(
        insert, number, batch.source(), batch.key(), batch.size(), size, split.list(), json);
  }

  private static BatchHeader entry(ResultSet row) throws SQLException {
    var lane = new SourceAndKey(row.getString(2), row.getString(3));
    return new BatchHeader(row.getLong(1), lane, row.getInt(4), row.getInt(5));
  }

  private void count(SqliteTransaction sql, long moreReadings, long moreBytes) {
    String update = "UPDATE outbox_totals SET readings = readings + ?, bytes = bytes + ?";
    sql.update(update, moreReadings, moreBytes);
    readings.addAndGet(moreReadings);
    bytes.addAndGet(moreBytes);
    store.onRollback(
        () -> {
          readings.addAndGet(-moreReadings);
          bytes.addAndGet(-moreBytes);
        });
  }
}
