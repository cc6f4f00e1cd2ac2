package dev.tendril.dpl.movement;

/**
 * The rows that a query wants, by when they started and ended. Times are microseconds since 1970.
 * Each {@code From} is inclusive and each {@code To} is exclusive.
 *
 * @param unendedToo whether rows that have not ended are wanted
 */
public record PeriodFilter(
    long startedFrom, long startedTo, long endedFrom, long endedTo, boolean unendedToo) {
  /** The time at which a row that has not ended is taken to end. */
  public static final long NEVER = Long.MAX_VALUE;

  public boolean admits(long started, long ended) {
    return startsInTime(started)
        && (ended == NEVER ? unendedToo : ended >= endedFrom && ended < endedTo);
  }

  /** No wanted row ends before this. */
  public long from() {
    return Math.max(startedFrom, endedFrom);
  }

  /** Every wanted row starts before this. */
  public long to() {
    return unendedToo ? startedTo : Math.min(startedTo, endedTo);
  }

  /** Whether a subject whose readings lie within these times can have a wanted row. */
  public boolean overlaps(long earliest, long latest) {
    return earliest <= latest && earliest < to() && latest >= (unendedToo ? startedFrom : from());
  }

  /** Whether a row that started and ended no later than these times could be wanted. */
  boolean mayAdmitUpTo(long started, long ended) {
    return started >= startedFrom && ended >= endedFrom;
  }

  /** Whether a row that is under way, and has lasted until some time, could be wanted. */
  boolean mayAdmitOpen(long started, long lastedUntil) {
    return startsInTime(started) && (unendedToo || lastedUntil < endedTo);
  }

  private boolean startsInTime(long started) {
    return started >= startedFrom && started < startedTo;
  }
}
