package dev.tendril.agent.outbox;

import dev.tendril.agent.config.Config;
import dev.tendril.agent.running.Status;
import dev.tendril.agent.store.Sql;
import dev.tendril.agent.store.Store;
import dev.tendril.api.Problem;
import dev.tendril.model.Json;
import dev.tendril.model.events.Parcel;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The parcels that the hub has yet to confirm, in the order accepted. */
public final class Outbox {
  private static final String USUAL_LIMIT = "1 GB";

  /** What is left free on the disk, so that the agent can still delete, alert and acknowledge. */
  private static final long RESERVE = 32_000_000;

  /** About what a row costs beyond its body. */
  private static final int ROW_BYTES = 100;

  private static final String JOINED =
      " FROM outbox o LEFT JOIN outbox_evaluations e ON e.number = evaluation WHERE o.";
  private static final String ENTRIES =
      "SELECT o.number, source, key, readings, bytes + coalesce(length(list), 0)" + JOINED;

  private record Settings(String limit) {}

  /** The parcels whose order matters, and which the hub takes or refuses alike. */
  record Lane(String source, @Nullable String key) {}

  /** A parcel without its body, and about the size of that when it is sent. */
  record Entry(long number, Lane lane, int readings, int bytes) {}

  private final Store store;
  private final Status status;
  private final long limit;
  private final AtomicLong bytes = new AtomicLong();
  private final AtomicLong readings = new AtomicLong();
  private volatile Runnable onAdded = () -> {};

  public Outbox(Config config, Store store, Status status) {
    this.store = store;
    this.status = status;
    limit =
        Config.bytes(config.get("outbox", Settings.class).map(Settings::limit).orElse(USUAL_LIMIT));
    // The totals are kept, since adding up a full outbox would delay the start.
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
   * Adds a parcel that has been accepted, whatever the limit; new readings go to the pipeline. It
   * joins the caller's transaction, if there is one.
   *
   * @return its number, which rises
   */
  public long add(Parcel parcel) {
    return store.get(
        sql -> {
          store.afterCommit(onAdded);
          return insert(null, parcel, sql);
        });
  }

  /** Whether the hub has everything. */
  public boolean isEmpty() {
    return bytes.get() == 0;
  }

  /**
   * Refuses new readings while there is no room for them.
   *
   * @throws Problem 503
   */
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
      throw new Problem(503, lack);
    }
    status.mended("outbox");
  }

  void onAdded(Runnable action) {
    onAdded = action;
  }

  List<Entry> after(long number, int most) {
    return store.get(
        sql ->
            sql.list(
                ENTRIES + "number > ? ORDER BY o.number LIMIT ?", Outbox::entry, number, most));
  }

  List<Entry> ofLane(Lane lane, long from, int most) {
    return store.get(
        sql ->
            sql.list(
                ENTRIES + "number >= ? AND source = ? AND key IS ? ORDER BY o.number LIMIT ?",
                Outbox::entry,
                from,
                lane.source(),
                lane.key(),
                most));
  }

  /** The parcel as JSON, unless it has been removed since it was listed. */
  Optional<byte[]> json(Entry entry) {
    return store.get(
        sql ->
            sql.first(
                "SELECT parcel, list" + JOINED + "number = ?",
                row -> Evaluations.joined(row.getBytes(1), row.getBytes(2)),
                entry.number()));
  }

  void remove(Entry entry) {
    store.run(
        sql ->
            sql.first(
                    "DELETE FROM outbox WHERE number = ? RETURNING readings, bytes",
                    row -> List.of(row.getLong(1), row.getLong(2)),
                    entry.number())
                .ifPresent(gone -> count(sql, -gone.get(0), -gone.get(1))));
  }

  /** Puts another parcel in the same place. */
  void replace(Entry entry, Parcel parcel) {
    store.run(
        sql -> {
          remove(entry);
          insert(entry.number(), parcel, sql);
        });
  }

  /** Frees what parcels have left behind. Giving pages back is costly while there is a backlog. */
  void shrink() {
    store.run(Evaluations::prune);
    if (isEmpty()) {
      store.shrink();
    }
  }

  private long insert(@Nullable Long number, Parcel parcel, Sql sql) {
    Evaluations.Split split = Evaluations.split(parcel, sql);
    byte[] json = Json.TEXT.writeValueAsBytes(split.rest());
    int size = json.length + ROW_BYTES;
    count(sql, parcel.size(), size);
    return sql.number(
        "INSERT INTO outbox VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING number",
        number,
        parcel.source(),
        parcel.key(),
        parcel.size(),
        size,
        split.list(),
        json);
  }

  private static Entry entry(ResultSet row) throws SQLException {
    return new Entry(
        row.getLong(1), new Lane(row.getString(2), row.getString(3)), row.getInt(4), row.getInt(5));
  }

  private void count(Sql sql, long moreReadings, long moreBytes) {
    sql.update(
        "UPDATE outbox_totals SET readings = readings + ?, bytes = bytes + ?",
        moreReadings,
        moreBytes);
    readings.addAndGet(moreReadings);
    bytes.addAndGet(moreBytes);
    store.onRollback(
        () -> {
          readings.addAndGet(-moreReadings);
          bytes.addAndGet(-moreBytes);
        });
  }
}
