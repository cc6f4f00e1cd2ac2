package dev.tendril.lifelog.journal;

/** A reading's place in the order of the change log, as one number. */
public final class Arrival {
  private static final int PLACE_BITS = 20;

  private Arrival() {}

  public static long of(long change, int place) {
    if (place >= 1 << PLACE_BITS) {
      throw new IllegalArgumentException("Too many readings for one change set");
    }
    return (change << PLACE_BITS) | place;
  }
}
