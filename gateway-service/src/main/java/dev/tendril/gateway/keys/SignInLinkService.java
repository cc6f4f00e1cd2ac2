package dev.tendril.gateway.keys;

import static dev.tendril.platform.JdbcColumnConverter.json;
import static dev.tendril.platform.JdbcColumnConverter.timestamp;

import dev.tendril.api.ApiException;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.Sha256;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.UUID;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** Issues single-use codes that are exchanged for an API key, so no lasting secret is in a URL. */
@Component
final class SignInLinkService {
  @Schema(name = "SignInLink")
  record Link(
      @Schema(description = "Open it at the hub's address", example = "/#link=tdlink_...")
          String path,
      Instant expires) {}

  private record PendingKey(ApiCaller holder, String issuer) {}

  private static final String PREFIX = "tdlink_";
  private static final Duration LIFETIME = Duration.ofHours(1);

  private final JdbcClient db;
  private final TransactionTemplate transaction;
  private final ApiKeyRepository keys;
  private final ApiKeyService keyService;
  private final Clock clock;

  SignInLinkService(
      JdbcClient db,
      TransactionTemplate transaction,
      ApiKeyRepository keys,
      ApiKeyService keyService,
      Clock clock) {
    this.db = db;
    this.transaction = transaction;
    this.keys = keys;
    this.keyService = keyService;
    this.clock = clock;
  }

  static boolean isCode(String secret) {
    return secret.startsWith(PREFIX);
  }

  static ApiException spent() {
    return new ApiException(401, "This link has been used or has expired. Ask for a new one.");
  }

  Link make(ApiCaller holder, ApiCaller issuer) {
    Instant now = clock.instant();
    db.sql("DELETE FROM sign_in_links WHERE expires <= ?").param(timestamp(now)).update();
    String code = PREFIX + UUID.randomUUID();
    Instant expires = now.plus(LIFETIME);
    db.sql("INSERT INTO sign_in_links VALUES (?, ?, ?::jsonb, ?, ?)")
        .param(Sha256.hex(code))
        .params(holder.owner(), JsonMappers.TEXT.writeValueAsString(holder), issuer.id())
        .param(timestamp(expires))
        .update();
    // Browsers do not send the URL fragment, so the code stays out of proxy logs.
    return new Link((holder.subject() == null ? "/" : "/worker") + "#link=" + code, expires);
  }

  /** Creates the key. Empty if the code is used or expired, or its issuer has been revoked. */
  Optional<ApiKeyResponse> redeem(String code) {
    return transaction.execute(status -> storeKey(code)).map(ApiKeyService::awaitInForce);
  }

  /** Deletes the owner's links. Call before deleting its keys, or a link could create another. */
  void purgeOwner(String owner) {
    db.sql("DELETE FROM sign_in_links WHERE owner = ?").param(owner).update();
  }

  /** Revokes the key only if a sign-in link created it: other keys may be in use elsewhere. */
  void signOut(ApiCaller holder) {
    var key = keys.findByIdAndRevokedFalse(holder.id()).filter(StoredApiKey::linked);
    String problem = "No sign-in link made this key, so it stays. An admin can revoke it.";
    keyService.revoke(key.orElseThrow(() -> new ApiException(404, problem)));
  }

  /** Uses up the code, and stores the key that its link describes. */
  private Optional<ApiKeyResponse> storeKey(String code) {
    return db.sql("DELETE FROM sign_in_links WHERE hash = ? AND expires > ? RETURNING *")
        .params(Sha256.hex(code), timestamp(clock.instant()))
        .query(
            (row, index) ->
                new PendingKey(json(row, "holder", ApiCaller.class), row.getString("issuer")))
        .optional()
        .filter(link -> keys.findByIdAndRevokedFalse(link.issuer()).isPresent())
        .map(link -> keyService.store(link.holder(), link.issuer(), true));
  }
}
