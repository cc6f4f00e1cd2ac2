package dev.tendril.gateway.keys;

import dev.tendril.api.ApiException;
import dev.tendril.gateway.keys.KeySecretRepository.CachedKey;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.Sha256;
import dev.tendril.model.events.Revocation;
import dev.tendril.platform.LeasedCache;
import dev.tendril.platform.broker.BroadcastTopic;
import dev.tendril.platform.broker.BrokerClient;
import dev.tendril.platform.persistence.LockedTransactions;
import java.security.SecureRandom;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.springframework.context.annotation.Bean;
import org.springframework.stereotype.Component;

/** Creates, finds, rotates and revokes API keys. A change returns once all gateways apply it. */
@Component
final class ApiKeyService {
  /** The lock on key changes, so concurrent calls cannot revoke the last two admin keys. */
  static final String LOCK = "keys";

  /** Carries the hash of each secret that was revoked, rotated or purged. */
  private static final BroadcastTopic<String> ENDED = new BroadcastTopic<>("ended-keys");

  private final ApiKeyRepository keys;
  private final KeySecretRepository secrets;
  private final LockedTransactions transactions;
  private final BrokerClient broker;
  private final RevocationOutbox revocations;
  private final Clock clock;
  private final LeasedCache<String, CachedKey> holders;
  private final LeasedCache<String, Long> changeCount;
  private final SecureRandom random = new SecureRandom();

  ApiKeyService(
      ApiKeyRepository keys,
      KeySecretRepository secrets,
      LockedTransactions transactions,
      BrokerClient broker,
      RevocationOutbox revocations,
      Clock clock) {
    this.keys = keys;
    this.secrets = secrets;
    this.transactions = transactions;
    this.broker = broker;
    this.revocations = revocations;
    this.clock = clock;
    holders = new LeasedCache<>(secrets::findByHash);
    changeCount = new LeasedCache<>(only -> Optional.of(secrets.changeCount()));
  }

  @Bean
  Consumer<String> endedKeys(RevokedCallCanceller canceller) {
    return hash -> {
      holders.invalidate(hash);
      canceller.checkSoon();
    };
  }

  /**
   * Finds a key's holder. A cached key is trusted while the count of all key changes is the same.
   * Only that count is reloaded often, so a phone that calls rarely still finds its key cached.
   */
  CompletableFuture<Optional<ApiCaller>> holderOf(String hash) {
    var found = changeCount.getAsync("").thenCompose(count -> lookUp(hash, count.orElseThrow()));
    return found.thenApply(seen -> seen.map(CachedKey::holder));
  }

  private CompletableFuture<Optional<CachedKey>> lookUp(String hash, Long count) {
    var last = holders.getStale(hash).filter(seen -> count.equals(seen.validAtCount()));
    return last.isPresent() ? CompletableFuture.completedFuture(last) : holders.getAsync(hash);
  }

  ApiKeyResponse create(ApiCaller holder, ApiCaller issuer) {
    return awaitInForce(store(holder, issuer.id(), false));
  }

  /** Stores a new key in the caller's transaction. Call {@link #awaitInForce} after the commit. */
  ApiKeyResponse store(ApiCaller holder, String issuer, boolean linked) {
    String secret = newSecret();
    Instant now = clock.instant();
    keys.save(new StoredApiKey(holder, hash(secret), issuer, now, linked));
    return ApiKeyResponse.of(holder, secret, now);
  }

  static ApiKeyResponse awaitInForce(ApiKeyResponse key) {
    if (key.site() != null) {
      // Wait for ingest-service to reload the site's keys, or it would reject the new key's data.
      LeasedCache.awaitLeaseExpiry();
    }
    return key;
  }

  boolean hasSeen(String hash) {
    return holders.getStale(hash).isPresent();
  }

  /** Replaces the secret. The key keeps its id, and so its subscriptions and limits. */
  ApiKeyResponse rotate(StoredApiKey key, Duration grace) {
    String secret = newSecret();
    transactions.run(
        LOCK,
        () -> {
          StoredApiKey current = keys.requireValid(key.holder().id());
          secrets.retire(current, grace);
          current.rotate(hash(secret));
        });
    invalidate(List.of(key));
    return ApiKeyResponse.of(key.holder(), secret, key.created());
  }

  void revoke(StoredApiKey key) {
    transactions.run(LOCK, () -> storeRevocation(key.holder()));
    revocations.sendSoon();
    invalidate(List.of(key));
  }

  private void storeRevocation(ApiCaller holder) {
    keys.findById(holder.id()).ifPresent(StoredApiKey::revoke);
    keys.flush();
    if (holder.admin() && holder.subject() == null && !keys.existsAdmin()) {
      throw ApiException.conflict("This is the last admin key. Make another before revoking it.");
    }
    boolean last = keys.findByOwnerAndRevokedFalse(holder.owner()).isEmpty();
    revocations.add(new Revocation(holder.id(), holder.owner(), last));
  }

  /** Deletes the API keys of a subject that is being purged (permanently deleted). */
  void purgeOwner(String owner) {
    invalidate(
        transactions.call(
            LOCK,
            () -> {
              revocations.purgeOwner(owner);
              return keys.deleteByOwner(owner);
            }));
  }

  private void invalidate(List<StoredApiKey> ended) {
    for (StoredApiKey key : ended) {
      holders.invalidate(key.hash());
      broker.broadcast(ENDED, key.hash());
    }
    LeasedCache.awaitLeaseExpiry();
  }

  private String newSecret() {
    byte[] bits = new byte[32];
    random.nextBytes(bits);
    return "tdl_" + Base64.getUrlEncoder().withoutPadding().encodeToString(bits);
  }

  /** A secret has 256 random bits, so SHA-256 is as safe as a slow password hash. */
  static String hash(String secret) {
    return Sha256.hex(secret);
  }
}
