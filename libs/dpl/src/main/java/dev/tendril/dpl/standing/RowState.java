package dev.tendril.dpl.standing;

/**
 * Where one row of one subscription stands. Times are row time, in microseconds.
 *
 * @param since when it began to match, as long as {@code FOR} has yet to be served
 * @param leftAt when it last stopped matching
 * @param staleSides a bit for each relation whose subject is stale, or is waited for
 * @param muted whether it was left to the field to tell her
 */
public record RowState(
    Told told,
    Phase phase,
    long since,
    long leftAt,
    long nextUpdate,
    int staleSides,
    boolean muted) {
  public RowState(
      Told told, Phase phase, long since, long leftAt, long nextUpdate, int staleSides) {
    this(told, phase, since, leftAt, nextUpdate, staleSides, false);
  }

  public boolean stale(int side) {
    return (staleSides & 1 << side) != 0;
  }

  /** What the subscriber has last heard. All but {@code NOTHING} are owed an exit. */
  public enum Told {
    NOTHING,
    ENTER,
    UNKNOWN
  }

  /** What is so, by the last known values. */
  public enum Phase {
    MATCHING,
    /** Matching, but with a stale item. */
    STALE,
    /** Not to be decided until an agent sends what it holds back. */
    WAITING,
    LEFT
  }
}
