package dev.tendril.platform.trust;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.JWSObject;
import com.nimbusds.jose.Payload;
import com.nimbusds.jose.crypto.MACSigner;
import com.nimbusds.jose.crypto.MACVerifier;
import dev.tendril.model.Caller;
import dev.tendril.model.Json;
import dev.tendril.platform.Settings;
import java.text.ParseException;
import java.time.Clock;
import java.time.Duration;
import java.util.Optional;
import org.springframework.stereotype.Component;

/**
 * The short-lived JWT that tells a service who is calling. A key itself never passes the gateway.
 */
@Component
public final class Tokens {
  private static final Duration LIFE = Duration.ofMinutes(2);
  private static final Duration REUSE = Duration.ofSeconds(20);

  private record Claims(Caller caller, long exp) {}

  private final byte[] secret;
  private final Clock clock;
  private final Cache<Caller, String> signed = recent();
  private final Cache<String, Claims> verified = recent();

  Tokens(Settings settings, Clock clock) {
    this.secret = settings.secret().getBytes(UTF_8);
    this.clock = clock;
  }

  public String issue(Caller caller) {
    return signed.get(caller, this::sign);
  }

  /** The caller, if this hub signed the token and it has not expired. */
  public Optional<Caller> verify(String token) {
    return Optional.ofNullable(verified.getIfPresent(token))
        .or(() -> read(token))
        .filter(claims -> clock.instant().getEpochSecond() < claims.exp())
        .map(Claims::caller);
  }

  private String sign(Caller caller) {
    Claims claims = new Claims(caller, clock.instant().plus(LIFE).getEpochSecond());
    JWSObject token =
        new JWSObject(
            new JWSHeader(JWSAlgorithm.HS256), new Payload(Json.TEXT.writeValueAsBytes(claims)));
    try {
      token.sign(new MACSigner(secret));
    } catch (JOSEException e) {
      throw new IllegalStateException(e);
    }
    return token.serialize();
  }

  private Optional<Claims> read(String token) {
    try {
      JWSObject parsed = JWSObject.parse(token);
      if (!parsed.verify(new MACVerifier(secret))) {
        return Optional.empty();
      }
      Claims claims = Json.TEXT.readValue(parsed.getPayload().toBytes(), Claims.class);
      verified.put(token, claims);
      return Optional.of(claims);
    } catch (ParseException | JOSEException | RuntimeException notOurs) {
      return Optional.empty();
    }
  }

  private static <K, V> Cache<K, V> recent() {
    return Caffeine.newBuilder().maximumSize(20_000).expireAfterWrite(REUSE).build();
  }
}
