package dev.tendril.platform.trust;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tendril.model.ApiCaller;
import dev.tendril.platform.PlatformSettings;
import dev.tendril.platform.ReceptionLogger;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/**
 * Issues and verifies reception IDs, with which clients fetch the result of asynchronous work. An
 * ID holds its time, a random part, a signature, and a second signature over who may read it. So
 * its owner can be told "pending" before any result exists, without a table of owners.
 */
@Component
public final class ReceptionIdSigner {
  private static final Pattern SHAPE = Pattern.compile("[0-9a-f]{48}");
  private static final int TIME = 12;
  private static final int BODY = 24;
  private static final HexFormat HEX = HexFormat.of();

  private final Clock clock;
  private final ReceptionLogger trail;
  private final UnaryOperator<byte[]> signer;

  ReceptionIdSigner(PlatformSettings settings, Clock clock, ReceptionLogger trail) {
    this.trail = trail;
    this.clock = clock;
    signer = HashFunctions.signer("receptions", settings);
  }

  /** Issues a new ID. IDs sort as text in the order of their times. */
  public String issue(ApiCaller owner) {
    return issue(owner, null);
  }

  /**
   * Issues an ID. If {@code service} names a saved query, its readers need a grant for that too.
   */
  public String issue(ApiCaller owner, @Nullable String service) {
    String id = create(owner, service);
    trail.began(id, owner);
    return id;
  }

  /** Like {@link #issue}, but leaves it to the caller to log that the reception began. */
  public String create(ApiCaller owner, @Nullable String service) {
    return signedFor(service == null ? owner.owner() : reader(owner, service, owner.frames()));
  }

  /** Issues an ID that only this key and admins may read, for a result shaped by its grants. */
  public String issueForKey(ApiCaller key) {
    String id = signedFor(keyReader(key));
    trail.began(id, key);
    return id;
  }

  private String signedFor(String reader) {
    String body =
        HEX.toHexDigits(clock.millis(), TIME)
            + HEX.toHexDigits(ThreadLocalRandom.current().nextLong(), BODY - TIME);
    return body + sign(body) + sign(body + reader);
  }

  /** Returns the ID's issue time, or empty if it is forged or the caller may not read it. */
  public Optional<Instant> issued(String id, ApiCaller caller) {
    if (!SHAPE.matcher(id).matches()) {
      return Optional.empty();
    }
    String body = id.substring(0, BODY);
    Stream<String> readerParts =
        caller.admin()
            ? Stream.of(id.substring(BODY + 12))
            : readers(caller).map(reader -> sign(body + reader));
    String start = body + sign(body);
    byte[] given = id.getBytes(UTF_8);
    boolean genuine =
        readerParts.anyMatch(part -> MessageDigest.isEqual(given, (start + part).getBytes(UTF_8)));
    return genuine
        ? Optional.of(Instant.ofEpochMilli(HexFormat.fromHexDigitsToLong(id, 0, TIME)))
        : Optional.empty();
  }

  /** A text that sorts after every ID issued before this time, and before all later ones. */
  public static String floor(Instant time) {
    return HEX.toHexDigits(time.toEpochMilli(), TIME);
  }

  /** The reader strings that this caller matches. An ID signed over any of them is readable. */
  private static Stream<String> readers(ApiCaller caller) {
    List<String> readers = new ArrayList<>(List.of(caller.owner(), keyReader(caller)));
    for (String service : caller.services()) {
      if (caller.mayUse(service)) {
        readers.add(reader(caller, service, List.of()));
        readers.add(reader(caller, service, caller.frames()));
      }
    }
    return readers.stream();
  }

  /**
   * The string signed for a query's result. Its leading line break sets it apart from owner ids.
   */
  private static String reader(ApiCaller owner, String service, List<String> frames) {
    return String.join(
        "\n", "", service, frames.stream().sorted().toList().toString(), owner.owner());
  }

  private static String keyReader(ApiCaller key) {
    return "\n\n" + key.id();
  }

  private String sign(String text) {
    return HEX.toHexDigits(ByteBuffer.wrap(signer.apply(text.getBytes(UTF_8))).getLong(), 12);
  }
}
