package dev.tendril.lifelog.journal;

import static dev.tendril.platform.JdbcColumnConverter.timestamp;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tendril.model.SubjectId;
import dev.tendril.platform.JdbcColumnConverter;
import dev.tendril.platform.memory.HeapAllotment;
import dev.tendril.platform.trust.HashFunctions;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.springframework.jdbc.core.RowCallbackHandler;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Stores the tombstones that block the old readings of purged (permanently deleted) subjects. */
public final class PurgeTombstoneStore {
  private static final long MOST_KNOWN = HeapAllotment.OF_JVM.cacheSize(100_000);

  private final JdbcClient db;
  private final Cache<SubjectId, Optional<PurgeTombstone>> known =
      Caffeine.newBuilder().executor(Runnable::run).maximumSize(MOST_KNOWN).build();

  PurgeTombstoneStore(JdbcClient db) {
    this.db = db;
  }

  /** Subjects that were never purged are absent from the result. */
  public Map<SubjectId, PurgeTombstone> of(Set<SubjectId> ids) {
    Map<SubjectId, PurgeTombstone> found = new HashMap<>();
    known.getAll(ids, this::read).forEach((id, stone) -> stone.ifPresent(it -> found.put(id, it)));
    return found;
  }

  /** Blocks all of the subject's readings until {@link #close} is called. */
  public void create(SubjectId id, Instant purged, long[] ahead) {
    db.sql(
            """
            INSERT INTO tombstones VALUES (?, ?, NULL, ?) ON CONFLICT (subject_hash) DO UPDATE
            SET purged = excluded.purged, closed = NULL, ahead = tombstones.ahead || excluded.ahead
            """)
        .params(HashFunctions.tombstone(id), timestamp(purged), ahead)
        .update();
    known.invalidate(id);
  }

  /** Allows new readings again, unless the subject has been purged again since. */
  public boolean close(SubjectId id, Instant purged, Instant now) {
    known.invalidate(id);
    String sql =
        "UPDATE tombstones SET closed = ? WHERE subject_hash = ? AND purged = ? AND closed IS NULL";
    byte[] hash = HashFunctions.tombstone(id);
    return db.sql(sql).params(timestamp(now), hash, timestamp(purged)).update() > 0;
  }

  /** Makes readings up to a time wait, since some old ones' fingerprints could not be read. */
  public void markUnread(SubjectId id, Instant through) {
    known.invalidate(id);
    db.sql(
            "UPDATE tombstones SET unread_through = greatest(unread_through, ?) WHERE subject_hash = ?")
        .params(timestamp(through), HashFunctions.tombstone(id))
        .update();
  }

  public boolean addFingerprints(SubjectId id, long[] ahead) {
    known.invalidate(id);
    String sql = "UPDATE tombstones SET ahead = ahead || ?::bigint[] WHERE subject_hash = ?";
    return db.sql(sql).params(ahead, HashFunctions.tombstone(id)).update() > 0;
  }

  /** Undoes {@link #markUnread}, unless the subject has been purged again since. */
  public boolean markRead(SubjectId id, Instant purged) {
    known.invalidate(id);
    String sql =
        "UPDATE tombstones SET unread_through = NULL WHERE subject_hash = ? AND purged = ?";
    return db.sql(sql).params(HashFunctions.tombstone(id), timestamp(purged)).update() > 0;
  }

  void invalidate() {
    known.invalidateAll();
  }

  private Map<SubjectId, Optional<PurgeTombstone>> read(Set<? extends SubjectId> ids) {
    Map<String, SubjectId> byHash = new HashMap<>();
    Map<SubjectId, Optional<PurgeTombstone>> found = new HashMap<>();
    for (SubjectId id : ids) {
      byHash.put(HashFunctions.tombstoneHex(id), id);
      found.put(id, Optional.empty());
    }
    RowCallbackHandler rows =
        row -> found.put(byHash.get(row.getString("hash")), Optional.of(tombstone(row)));
    db.sql(
            "SELECT hash, t.* FROM unnest(?::text[]) hash JOIN tombstones t ON subject_hash = decode(hash, 'hex')")
        .param(byHash.keySet().toArray(String[]::new))
        .query(rows);
    return found;
  }

  private static PurgeTombstone tombstone(ResultSet row) throws SQLException {
    return new PurgeTombstone(
        JdbcColumnConverter.instant(row, "purged"),
        row.getObject("closed") == null ? Instant.MAX : JdbcColumnConverter.instant(row, "closed"),
        Set.copyOf(Arrays.asList((Long[]) row.getArray("ahead").getArray())),
        JdbcColumnConverter.timeOrNull(row, "unread_through"));
  }
}
