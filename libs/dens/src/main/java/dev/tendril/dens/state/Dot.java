package dev.tendril.dens.state;

import dev.tendril.model.Names;
import java.util.HexFormat;
import java.util.random.RandomGenerator;
import java.util.regex.Pattern;

/**
 * Names one subscription or notification among the replicas.
 *
 * @param origin one run of one node. A node that is restored from a backup, or cloned, therefore
 *     never gives out a name twice.
 * @param serial counts from 1 without gaps, so that all that is over folds into a few ranges
 */
public record Dot(String origin, long serial) {
  static final long LAST = 1L << 60;
  private static final Pattern ORIGIN = Pattern.compile("[0-9a-f]{12}");

  public Dot {
    checkOrigin(origin);
    if (serial < 1 || serial > LAST) {
      throw new IllegalArgumentException("serial " + serial);
    }
  }

  /** The first dot of a new origin. */
  public static Dot first(RandomGenerator random) {
    return new Dot(HexFormat.of().toHexDigits(random.nextLong(), 12), 1);
  }

  static void checkOrigin(String origin) {
    if (!ORIGIN.matcher(origin).matches()) {
      throw new IllegalArgumentException("origin " + Names.excerpt(origin));
    }
  }

  /** Sorts as the serials do. */
  static String key(String origin, long serial) {
    return origin + ":" + HexFormat.of().toHexDigits(serial);
  }

  public String key() {
    return key(origin, serial);
  }

  public Dot next() {
    return new Dot(origin, serial + 1);
  }
}
