package dev.tendril.platform.trust;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tendril.model.Caller;
import dev.tendril.platform.Settings;
import dev.tendril.platform.Trail;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.time.Clock;
import java.time.Instant;
import java.util.HexFormat;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.springframework.stereotype.Component;

/**
 * Reception IDs that vouch for themselves. One holds its time, a random part, a signature, and a
 * second signature over its owner. So the return field can answer "pending" to the right caller
 * before any report has reached it, and no table need say whose a reception is.
 */
@Component
public final class ReceptionIds {
  private static final Pattern SHAPE = Pattern.compile("[0-9a-f]{48}");
  private static final int TIME = 12;
  private static final int BODY = 24;
  private static final HexFormat HEX = HexFormat.of();

  private final Clock clock;
  private final UnaryOperator<byte[]> signer;

  ReceptionIds(Settings settings, Clock clock) {
    this.clock = clock;
    signer = Hashes.signer("receptions", settings);
  }

  /** A new ID. IDs sort by time, as text. */
  public String issue(Caller owner) {
    String body =
        HEX.toHexDigits(clock.millis(), TIME)
            + HEX.toHexDigits(ThreadLocalRandom.current().nextLong(), BODY - TIME);
    String id = body + sign(body) + sign(body + owner.owner());
    Trail.began(id, owner);
    return id;
  }

  /** When the ID was issued, if it was and the caller may see it. */
  public Optional<Instant> issued(String id, Caller caller) {
    if (!SHAPE.matcher(id).matches()) {
      return Optional.empty();
    }
    String body = id.substring(0, BODY);
    String ownerPart = caller.admin() ? id.substring(BODY + 12) : sign(body + caller.owner());
    boolean genuine =
        MessageDigest.isEqual(id.getBytes(UTF_8), (body + sign(body) + ownerPart).getBytes(UTF_8));
    return genuine
        ? Optional.of(Instant.ofEpochMilli(HexFormat.fromHexDigitsToLong(id, 0, TIME)))
        : Optional.empty();
  }

  /** A text that sorts after every ID issued before this time, and before all later ones. */
  public static String floor(Instant time) {
    return HEX.toHexDigits(time.toEpochMilli(), TIME);
  }

  private String sign(String text) {
    return HEX.toHexDigits(ByteBuffer.wrap(signer.apply(text.getBytes(UTF_8))).getLong(), 12);
  }
}
