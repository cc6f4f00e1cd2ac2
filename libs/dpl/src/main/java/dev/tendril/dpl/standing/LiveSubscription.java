package dev.tendril.dpl.standing;

import dev.tendril.dpl.standing.TimerQueue.Timer;

/** The engine's state for one running subscription. */
final class LiveSubscription {
  final String id;
  final BoundQuery binding;
  final Timer<LiveSubscription> selfTimer = new Timer<>(this);
  int rows;

  /** How many rows wait for readings that an agent holds back. */
  int waiting;

  /** How many rows the subscriber was told match; {@link #undecided} counts those in doubt. */
  int standing;

  int undecided;

  /** Whether its verdict (warning, unknown or clear) has changed since it was last reported. */
  boolean verdictChanged;

  /** Whether the subscriber has been told that her own subject (Self) is silent. */
  boolean selfLost;

  /** Whether the subscriber's own subject has sent a usable reading. */
  boolean selfHeard;

  /** The engine clock at the start, from which a Self with no readings counts as silent. */
  long started;

  LiveSubscription(String id, BoundQuery binding) {
    this.id = id;
    this.binding = binding;
  }

  void count(RowStateMachine row) {
    row.countedAsStanding = row.stands();
    row.countedAsUndecided = row.undecided();
    standing += row.countedAsStanding ? 1 : 0;
    undecided += row.countedAsUndecided ? 1 : 0;
  }

  /** Undoes {@link #count}, even if the row has changed since. */
  void uncount(RowStateMachine row) {
    standing -= row.countedAsStanding ? 1 : 0;
    undecided -= row.countedAsUndecided ? 1 : 0;
  }
}
