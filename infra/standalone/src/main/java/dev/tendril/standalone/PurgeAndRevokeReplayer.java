package dev.tendril.standalone;

import dev.tendril.model.JsonMappers;
import dev.tendril.model.SubjectId;
import dev.tendril.model.events.Revocation;
import dev.tendril.platform.trust.HashFunctions;
import java.util.List;
import java.util.Set;
import org.springframework.jdbc.core.RowCallbackHandler;
import org.springframework.jdbc.core.RowMapper;
import org.springframework.jdbc.core.simple.JdbcClient;

/**
 * Replays a hub's purges (subject deletions), key revocations and rotations in an older copy of its
 * database. The copy is not migrated yet, so only columns that every release has are used.
 */
final class PurgeAndRevokeReplayer {
  private static final String PURGE_AT_START =
      "UPDATE lifelog.tombstones SET closed = 'infinity' WHERE subject_hash = ?";

  /** The numbers of purges, revocations and rotations that were replayed. */
  record Counts(int subjects, int revoked, int rotated) {}

  private final String tombstones;
  private final String liveKeys;
  private final String formerSecrets;

  PurgeAndRevokeReplayer(JdbcClient newer) {
    tombstones = json(newer, "SELECT * FROM lifelog.tombstones");
    liveKeys = json(newer, "SELECT id, hash FROM gateway.keys WHERE NOT revoked");
    formerSecrets = json(newer, "SELECT * FROM gateway.former_secrets");
  }

  Counts replayIn(JdbcClient older) {
    // Delete sign-in links, or a link that was used after the backup would work again.
    older.sql("DELETE FROM gateway.sign_in_links").update();
    return new Counts(markPurged(older), revoke(older), rotate(older));
  }

  /** Sets {@code closed} to infinity, which makes lifelog-service purge the subject at startup. */
  private int markPurged(JdbcClient older) {
    String upsert =
        """
        INSERT INTO lifelog.tombstones AS old (subject_hash, purged, closed, ahead)
        SELECT subject_hash, purged, coalesce(closed, now()), ahead
        FROM json_populate_recordset(NULL::lifelog.tombstones, ?::json)
        ON CONFLICT (subject_hash) DO UPDATE
        SET purged = excluded.purged, closed = excluded.closed, ahead = excluded.ahead
        WHERE old.purged < excluded.purged
        RETURNING encode(subject_hash, 'hex')
        """;
    Set<String> since =
        older.sql(upsert).param(tombstones).query((row, n) -> row.getString(1)).set();
    RowCallbackHandler mark =
        row -> {
          SubjectId subject = new SubjectId(row.getString(1), row.getString(2));
          if (since.contains(HashFunctions.tombstoneHex(subject))) {
            older.sql(PURGE_AT_START).param(HashFunctions.tombstone(subject)).update();
          }
        };
    older.sql("SELECT type, id FROM lifelog.subjects").query(mark);
    return since.size();
  }

  private int revoke(JdbcClient older) {
    String revoke =
        """
        WITH live AS (SELECT id FROM json_to_recordset(?::json) AS newer (id text))
        UPDATE gateway.keys k SET revoked = true
        WHERE NOT revoked AND id NOT IN (SELECT id FROM live)
        RETURNING id, owner, NOT EXISTS (
          SELECT FROM gateway.keys other WHERE other.owner = k.owner AND NOT other.revoked
            AND other.id IN (SELECT id FROM live))
        """;
    RowMapper<Revocation> mapper =
        (row, n) -> new Revocation(row.getString(1), row.getString(2), row.getBoolean(3));
    List<Revocation> revocations = older.sql(revoke).param(liveKeys).query(mapper).list();
    String insert = "INSERT INTO gateway.revocations (revocation) VALUES (?::jsonb)";
    for (Revocation revocation : revocations) {
      older.sql(insert).param(JsonMappers.TEXT.writeValueAsString(revocation)).update();
    }
    return revocations.size();
  }

  private int rotate(JdbcClient older) {
    String copyFormer =
        """
        INSERT INTO gateway.former_secrets (hash, key_id, until)
        SELECT hash, key_id, until FROM json_populate_recordset(NULL::gateway.former_secrets, ?::json)
        WHERE key_id IN (SELECT id FROM gateway.keys)
        ON CONFLICT (hash) DO UPDATE SET until = excluded.until
        """;
    older.sql(copyFormer).param(formerSecrets).update();
    String copyCurrent =
        """
        UPDATE gateway.keys k SET hash = newer.hash, revoked = false
        FROM json_to_recordset(?::json) AS newer (id text, hash text)
        WHERE k.id = newer.id AND k.hash <> newer.hash
        """;
    return older.sql(copyCurrent).param(liveKeys).update();
  }

  private static String json(JdbcClient db, String query) {
    String sql = "SELECT coalesce(json_agg(t), '[]')::text FROM (" + query + ") t";
    return db.sql(sql).query(String.class).single();
  }
}
