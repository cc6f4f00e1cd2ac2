package dev.tendril.dpl.standing;

/**
 * For each relation of a row, the time in microseconds of a reading that ended the match and that
 * no second reading has confirmed yet. {@code CLEAR AFTER} delays the exit while there is one.
 */
public record UnconfirmedExitTimes(long first, long second) {
  static final long NONE = -OutageAwareClock.NEVER;
  static final UnconfirmedExitTimes CONFIRMED = new UnconfirmedExitTimes(NONE, NONE);

  long on(int side) {
    return side == 0 ? first : second;
  }

  UnconfirmedExitTimes with(int side, long time) {
    return side == 0
        ? new UnconfirmedExitTimes(time, second)
        : new UnconfirmedExitTimes(first, time);
  }

  UnconfirmedExitTimes swapped() {
    return new UnconfirmedExitTimes(second, first);
  }

  boolean confirmed() {
    return equals(CONFIRMED);
  }
}
