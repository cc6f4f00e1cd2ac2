package dev.tendril.gateway.keys;

import static dev.tendril.platform.JdbcColumnConverter.json;

import dev.tendril.model.ApiCaller;
import java.time.Duration;
import java.util.Collection;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Finds API keys by the hash of their current secret, or of an old one in its grace period. */
@Component
final class KeySecretRepository {
  /**
   * A key's holder, which may be cached while {@link #changeCount} equals {@code validAtCount}. The
   * count is null for an old secret in its grace period, since that secret expires by time.
   */
  record CachedKey(ApiCaller holder, @Nullable Long validAtCount) {}

  private final JdbcClient db;

  KeySecretRepository(JdbcClient db) {
    this.db = db;
  }

  Optional<CachedKey> findByHash(String hash) {
    return db.sql(
            """
            SELECT holder, (SELECT era FROM key_era, keys k WHERE k.hash = s.hash)
            FROM secrets s WHERE hash = ?
            """)
        .param(hash)
        .query(
            (row, index) ->
                new CachedKey(json(row, "holder", ApiCaller.class), row.getObject(2, Long.class)))
        .optional();
  }

  /** A counter that increases whenever any key is changed, revoked or deleted. */
  long changeCount() {
    return db.sql("SELECT era FROM key_era").query(Long.class).single();
  }

  Set<String> stillLive(Collection<String> hashes) {
    return db.sql("SELECT hash FROM secrets WHERE hash = ANY (?)")
        .param(hashes.toArray(String[]::new))
        .query((row, index) -> row.getString(1))
        .set();
  }

  /** Lets the key's present secret, and all its earlier ones, expire within the grace period. */
  void retire(StoredApiKey key, Duration grace) {
    String id = key.holder().id();
    db.sql("INSERT INTO former_secrets VALUES (?, ?, 'infinity')").params(key.hash(), id).update();
    shortenGrace(id, grace);
  }

  void shortenGrace(String id, Duration grace) {
    db.sql(
            "UPDATE former_secrets SET until = least(until, now() + ? * interval '1 ms') WHERE key_id = ?")
        .params(grace.toMillis(), id)
        .update();
  }

  boolean wasRotated(String hash) {
    String sql = "SELECT EXISTS (SELECT FROM former_secrets WHERE hash = ?)";
    return db.sql(sql).param(hash).query(Boolean.class).single();
  }
}
