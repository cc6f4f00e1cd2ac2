package dev.tendril.dens.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tendril.model.Names;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/**
 * A subject was purged. What a node issued about her before it knew so must go, and no clock is
 * needed to tell: each entry carries the number of the last purge that its node had heard of.
 *
 * @param subject as {@link #hashOf} hides her
 * @param number from the hub's change log
 */
public record Purged(String subject, long number) implements Entry {
  static final String PREFIX = "#purged:";

  public Purged {
    Names.label("A purged subject's hash", subject);
  }

  /** The SHA-256 of a subject as {@code Caller.ownerOf} spells her. */
  public static String hashOf(String owner) {
    try {
      return HexFormat.of()
          .formatHex(MessageDigest.getInstance("SHA-256").digest(owner.getBytes(UTF_8)));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public String key() {
    return PREFIX + subject;
  }

  @Override
  public String version() {
    return Long.toString(number);
  }

  @Override
  public Purged join(Entry other) {
    return new Purged(subject, Math.max(number, ((Purged) other).number));
  }
}
