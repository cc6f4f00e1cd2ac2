package dev.tendril.dens.state;

import static java.util.Objects.requireNonNull;

/**
 * The tombstones of one origin: entries that are over, that no replica holds any more and that none
 * will take back. Each gap between its ranges holds an entry that is not folded, so it grows with
 * what is live and not with what has been.
 */
public record Folded(String origin, Ranges serials) implements Entry {
  public Folded {
    Dot.checkOrigin(origin);
    requireNonNull(serials);
  }

  static String key(String origin) {
    return "#folded:" + origin;
  }

  @Override
  public String key() {
    return key(origin);
  }

  @Override
  public String version() {
    return serials.toString();
  }

  @Override
  public Folded join(Entry other) {
    return new Folded(origin, serials.union(((Folded) other).serials));
  }

  @Override
  public int weight() {
    return 100 + 8 * serials.size();
  }
}
