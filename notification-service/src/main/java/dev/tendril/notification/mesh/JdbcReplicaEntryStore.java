package dev.tendril.notification.mesh;

import dev.tendril.dens.state.NotificationEntry;
import dev.tendril.dens.state.ReplicaEntry;
import dev.tendril.dens.state.ReplicaEntryStore;
import dev.tendril.dens.state.SubscriptionEntry;
import dev.tendril.model.events.SmileMessageCodec;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Stores one site's replicated entries, and their checksum, in PostgreSQL. */
final class JdbcReplicaEntryStore implements ReplicaEntryStore {
  private final JdbcClient db;
  private final String site;

  JdbcReplicaEntryStore(JdbcClient db, String site) {
    this.db = db;
    this.site = site;
  }

  @Override
  public @Nullable ReplicaEntry get(String key) {
    return entries("key = ?", key).stream().findFirst().orElse(null);
  }

  @Override
  public void put(ReplicaEntry entry) {
    db.sql(
            """
            INSERT INTO mesh_entries
              (site, key, branch, hash, done, subscription, ended, purged_exit, body)
            VALUES (?, ?, ?, ?, ?, ?::uuid, ?, ?, ?)
            ON CONFLICT (site, key) DO UPDATE SET hash = excluded.hash, done = excluded.done,
              subscription = excluded.subscription, ended = excluded.ended,
              purged_exit = excluded.purged_exit, body = excluded.body
            """)
        .params(site, entry.key(), entry.branch(), entry.hash())
        .param(entry instanceof ReplicaEntry.NodeIssued issued && issued.over())
        .param(entry instanceof SubscriptionEntry it && !it.over() ? it.id() : null)
        .param(entry instanceof SubscriptionEntry it && it.ended() != null)
        .param(
            entry instanceof NotificationEntry it && it.fate().scrubbed() && !it.over()
                ? it.id()
                : null)
        .param(SmileMessageCodec.SMILE.writeValueAsBytes(entry))
        .update();
  }

  @Override
  public void remove(String key) {
    db.sql("DELETE FROM mesh_entries WHERE site = ? AND key = ?").params(site, key).update();
  }

  @Override
  public List<ReplicaEntry> range(String first, String end, int limit) {
    return entries("key >= ? AND key < ? ORDER BY key LIMIT ?", first, end, limit);
  }

  @Override
  public long[] hashes(int branch) {
    String sql = "SELECT hash FROM mesh_entries WHERE site = ? AND branch = ? ORDER BY position";
    var hashes = db.sql(sql).params(site, branch).query((row, index) -> row.getLong(1)).list();
    return hashes.stream().mapToLong(Long::longValue).toArray();
  }

  @Override
  public List<ReplicaEntry> withHashes(int branch, long[] hashes) {
    // The "+ 0" stops PostgreSQL from scanning a whole index just to get the sort order.
    return entries("hash = ANY(?) AND branch + 0 = ? ORDER BY position + 0", hashes, branch);
  }

  @Override
  public List<ReplicaEntry> over(int spared, int limit) {
    return entries(
        """
        done AND position <= (
          SELECT position FROM mesh_entries WHERE site = ? AND done
          ORDER BY position DESC OFFSET ? LIMIT 1)
        ORDER BY position LIMIT ?
        """,
        site,
        spared,
        limit);
  }

  @Override
  public void clear(int branch) {
    db.sql("DELETE FROM mesh_entries WHERE site = ? AND branch = ?").params(site, branch).update();
  }

  @Override
  public byte @Nullable [] note(String name) {
    var select = db.sql("SELECT digest FROM mesh_sites WHERE site = ? AND digest IS NOT NULL");
    return select.param(site).query((row, index) -> row.getBytes(1)).optional().orElse(null);
  }

  @Override
  public void note(String name, byte[] value) {
    db.sql("UPDATE mesh_sites SET digest = ? WHERE site = ?").params(value, site).update();
  }

  private List<ReplicaEntry> entries(String condition, Object... values) {
    return db.sql("SELECT body FROM mesh_entries WHERE site = ? AND " + condition)
        .param(site)
        .params(values)
        .query(
            (row, index) -> SmileMessageCodec.SMILE.readValue(row.getBytes(1), ReplicaEntry.class))
        .list();
  }
}
