package dev.tendril.agent.mesh;

import static java.util.Objects.requireNonNull;

import dev.tendril.agent.store.AgentDatabase;
import dev.tendril.agent.store.SqliteTransaction;
import dev.tendril.agent.store.SqliteTransaction.RowReader;
import dev.tendril.dens.ReplicaStore;
import dev.tendril.dens.state.NotificationEntry;
import dev.tendril.dens.state.ReplicaEntry;
import dev.tendril.model.events.SmileMessageCodec;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Stores the replicated subscriptions and notifications in SQLite, caching none in memory. */
final class SqliteReplicaStore implements ReplicaStore {
  private static final String TABLES =
      """
      CREATE TABLE mesh_entries (
        position INTEGER PRIMARY KEY AUTOINCREMENT,
        key TEXT NOT NULL UNIQUE,
        branch INTEGER NOT NULL,
        hash INTEGER NOT NULL,
        since INTEGER NOT NULL,
        done INTEGER NOT NULL,
        -- These five are for notifications.
        id TEXT,
        subscription TEXT,
        node TEXT,
        sequence INTEGER,
        removed INTEGER NOT NULL,
        body BLOB NOT NULL
      );
      CREATE INDEX mesh_branches ON mesh_entries (branch, position, hash);
      CREATE INDEX mesh_hashes ON mesh_entries (hash);
      CREATE INDEX mesh_ids ON mesh_entries (id);
      CREATE INDEX mesh_done ON mesh_entries (position) WHERE done;
      CREATE INDEX mesh_inboxes ON mesh_entries (subscription, position) WHERE NOT done;
      CREATE INDEX mesh_senders ON mesh_entries (subscription, node, sequence) WHERE NOT done;

      -- Counted as they change, since every look at an inbox asks.
      CREATE TABLE mesh_counts (
        subscription TEXT PRIMARY KEY,
        waiting INTEGER NOT NULL,
        removed INTEGER NOT NULL
      ) WITHOUT ROWID;
      CREATE TRIGGER mesh_added AFTER INSERT ON mesh_entries WHEN new.id IS NOT NULL BEGIN
        INSERT INTO mesh_counts VALUES (new.subscription, NOT new.done, new.removed)
        ON CONFLICT DO UPDATE
        SET waiting = waiting + excluded.waiting, removed = removed + excluded.removed;
      END;
      CREATE TRIGGER mesh_changed AFTER UPDATE ON mesh_entries WHEN new.id IS NOT NULL BEGIN
        INSERT INTO mesh_counts
        VALUES (new.subscription, old.done - new.done, new.removed - old.removed)
        ON CONFLICT DO UPDATE
        SET waiting = waiting + excluded.waiting, removed = removed + excluded.removed;
      END;
      CREATE TRIGGER mesh_gone AFTER DELETE ON mesh_entries WHEN old.id IS NOT NULL BEGIN
        UPDATE mesh_counts SET waiting = waiting - (NOT old.done), removed = removed - old.removed
        WHERE subscription = old.subscription;
        DELETE FROM mesh_counts WHERE subscription = old.subscription AND waiting + removed = 0;
      END;

      CREATE TABLE mesh_notes (name TEXT PRIMARY KEY, value BLOB NOT NULL);
      """;

  private final AgentDatabase store;
  private @Nullable SqliteTransaction open;
  private long now;

  SqliteReplicaStore(AgentDatabase store) {
    this.store = store;
    store.migrate("mesh", TABLES);
  }

  @Override
  public <T> T atomically(Supplier<T> work) {
    return store.get(
        sql -> {
          SqliteTransaction outer = open;
          open = sql;
          try {
            return work.get();
          } finally {
            open = outer;
          }
        });
  }

  @Override
  public void afterCommit(Runnable action) {
    store.afterCommit(action);
  }

  @Override
  public void onRollback(Runnable action) {
    store.onRollback(action);
  }

  @Override
  public void setUptime(long now) {
    this.now = now;
  }

  @Override
  public @Nullable ReplicaEntry get(String key) {
    return first("SELECT body FROM mesh_entries WHERE key = ?", SqliteReplicaStore::entry, key);
  }

  @Override
  public void put(ReplicaEntry entry) {
    NotificationEntry it = entry instanceof NotificationEntry notification ? notification : null;
    sql()
        .update(
            """
            INSERT INTO mesh_entries VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
            ON CONFLICT (key) DO UPDATE SET hash = excluded.hash, done = excluded.done,
              removed = excluded.removed, body = excluded.body
            """,
            entry.key(),
            entry.branch(),
            entry.hash(),
            now,
            entry instanceof ReplicaEntry.NodeIssued issued && issued.over(),
            it == null ? null : it.id(),
            it == null ? null : it.to().id().toString(),
            it == null ? null : it.node(),
            it == null ? null : it.match().sequence(),
            it != null && it.fate().removed() != null,
            SmileMessageCodec.SMILE.writeValueAsBytes(entry));
  }

  @Override
  public void remove(String key) {
    sql().update("DELETE FROM mesh_entries WHERE key = ?", key);
  }

  @Override
  public List<ReplicaEntry> range(String first, String end, int limit) {
    String query = "SELECT body FROM mesh_entries WHERE key >= ? AND key < ? ORDER BY key LIMIT ?";
    return entries(query, first, end, limit);
  }

  @Override
  public long[] hashes(int branch) {
    LongStream.Builder hashes = LongStream.builder();
    String query = "SELECT hash FROM mesh_entries WHERE branch = ? ORDER BY position";
    sql().forEach(query, row -> hashes.add(row.getLong(1)), branch);
    return hashes.build().toArray();
  }

  @Override
  public List<ReplicaEntry> withHashes(int branch, long[] hashes) {
    return entries(
        """
        SELECT body FROM mesh_entries INDEXED BY mesh_hashes
        WHERE hash IN (SELECT value FROM json_each(?)) AND branch = ? ORDER BY position
        """,
        Arrays.toString(hashes),
        branch);
  }

  @Override
  public List<ReplicaEntry> over(int spared, int limit) {
    return entries(
        """
        SELECT body FROM mesh_entries WHERE done AND position <= (
          SELECT position FROM mesh_entries WHERE done ORDER BY position DESC LIMIT 1 OFFSET ?)
        ORDER BY position LIMIT ?
        """,
        spared,
        limit);
  }

  @Override
  public void clear(int branch) {
    sql().update("DELETE FROM mesh_entries WHERE branch = ?", branch);
  }

  @Override
  public byte @Nullable [] note(String name) {
    return first("SELECT value FROM mesh_notes WHERE name = ?", row -> row.getBytes(1), name);
  }

  @Override
  public void note(String name, byte[] value) {
    sql().update("REPLACE INTO mesh_notes VALUES (?, ?)", name, value);
  }

  @Override
  public List<StoredNotification> waiting(UUID subscription, long after, int limit) {
    String query =
        """
        SELECT body, position, since FROM mesh_entries INDEXED BY mesh_inboxes
        WHERE subscription = ? AND NOT done AND position > ? ORDER BY position LIMIT ?
        """;
    return sql().list(query, SqliteReplicaStore::held, subscription.toString(), after, limit);
  }

  @Override
  public List<InboxPosition> waitingFrom(UUID subscription, String node, long sequence) {
    String query =
        """
        SELECT key, position FROM mesh_entries
        WHERE subscription = ? AND node = ? AND sequence >= ? AND NOT done ORDER BY sequence
        """;
    RowReader<InboxPosition> position = row -> new InboxPosition(row.getString(1), row.getLong(2));
    return sql().list(query, position, subscription.toString(), node, sequence);
  }

  @Override
  public void moveLast(String key) {
    sql().update("UPDATE sqlite_sequence SET seq = seq + 1 WHERE name = 'mesh_entries'");
    String move =
        """
        UPDATE mesh_entries
        SET position = (SELECT seq FROM sqlite_sequence WHERE name = 'mesh_entries'), since = ?
        WHERE key = ?
        """;
    sql().update(move, now, key);
  }

  @Override
  public @Nullable StoredNotification find(String id) {
    String query = "SELECT body, position, since FROM mesh_entries WHERE id = ?";
    return first(query, SqliteReplicaStore::held, id);
  }

  @Override
  public InboxCounts counts(UUID subscription) {
    String query = "SELECT waiting, removed FROM mesh_counts WHERE subscription = ?";
    RowReader<InboxCounts> counts = row -> new InboxCounts(row.getInt(1), row.getInt(2));
    return sql().first(query, counts, subscription.toString()).orElse(new InboxCounts(0, 0));
  }

  @Override
  public List<UUID> inboxes() {
    String query = "SELECT subscription FROM mesh_counts WHERE waiting > 0";
    return sql().list(query, row -> UUID.fromString(row.getString(1)));
  }

  /** The number of undelivered notifications stored here. */
  long undelivered() {
    return store.get(sql -> sql.number("SELECT sum(waiting) FROM mesh_counts"));
  }

  private SqliteTransaction sql() {
    return requireNonNull(open, "Only within a transaction");
  }

  private <T> @Nullable T first(String query, RowReader<T> row, String key) {
    return sql().first(query, row, key).orElse(null);
  }

  private List<ReplicaEntry> entries(String query, Object... arguments) {
    return sql().list(query, SqliteReplicaStore::entry, arguments);
  }

  private static ReplicaEntry entry(ResultSet row) throws SQLException {
    return SmileMessageCodec.SMILE.readValue(row.getBytes(1), ReplicaEntry.class);
  }

  private static StoredNotification held(ResultSet row) throws SQLException {
    return new StoredNotification((NotificationEntry) entry(row), row.getLong(2), row.getLong(3));
  }
}
