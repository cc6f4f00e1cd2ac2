package dev.tendril.dpl.standing;

import dev.tendril.dpl.standing.Timers.Timer;

/** One subscription. */
final class Watch {
  final String id;
  final Binding binding;
  final Timer<Watch> selfTimer = new Timer<>(this);
  int rows;

  /** How many of them wait for readings that an agent holds back. */
  int waiting;

  /** Whether the subscriber has been told that her Self is silent. */
  boolean selfLost;

  /** Whether her Self has given a reading that counts. */
  boolean selfHeard;

  /** The hub's clock at its start, from which a Self that was never heard has been silent. */
  long started;

  Watch(String id, Binding binding) {
    this.id = id;
    this.binding = binding;
  }
}
