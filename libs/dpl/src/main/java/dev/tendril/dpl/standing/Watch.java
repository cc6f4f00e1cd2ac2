package dev.tendril.dpl.standing;

import dev.tendril.dpl.standing.Timers.Timer;

/** One subscription. */
final class Watch {
  final String id;
  final Binding binding;
  final Timer<Watch> selfTimer = new Timer<>(this);
  int rows;

  /** Whether the subscriber has been told that her Self is silent. */
  boolean selfLost;

  /** The hub's clock at which a Self that has not been heard from counts as silent. */
  long patience;

  Watch(String id, Binding binding) {
    this.id = id;
    this.binding = binding;
  }
}
