package dev.tendril.dens.state;

import dev.tendril.model.Names;
import dev.tendril.model.Sha256;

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
    return Sha256.hex(owner);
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
