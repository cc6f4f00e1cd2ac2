package dev.tendril.dpl.standing;

import java.util.ArrayList;
import java.util.List;

/**
 * The healthy time that ticks have vouched for, in microseconds from an arbitrary start. A subject
 * is anchored to it when its newest reading arrives, and has been silent for the difference.
 */
final class HubClock {
  /** Later than any time, yet safe to add to. */
  static final long NEVER = Long.MAX_VALUE / 4;

  /** A healthy hub never goes longer without a tick. */
  static final long LONGEST_TICK = 3_000_000;

  private final List<Subject> unsettled = new ArrayList<>();
  private long healthy;
  private long wall;
  private long committed = -NEVER;

  HubClock(Saved.Clock saved) {
    healthy = saved.healthy();
    wall = saved.wall();
  }

  long healthy() {
    return healthy;
  }

  /** The time of day, as near as the log tells it. */
  long now() {
    return Math.max(wall, committed);
  }

  void hear(long committed) {
    this.committed = committed;
  }

  /** Starts from this time of day, after a spell in which nobody asked for ticks. */
  void wake(long now) {
    wall = now;
  }

  /** The anchor for a reading that came before the engine was looking. */
  long anchorOf(long received) {
    return healthy - Math.max(0, wall - received);
  }

  /**
   * Sets an anchor for now. Part of the next tick will have passed before the reading arrived, so
   * that tick moves the anchor on; otherwise timers would fire early.
   */
  void anchor(Subject subject, long anchor) {
    subject.anchor = anchor;
    if (subject.settled) {
      subject.settled = false;
      unsettled.add(subject);
    }
  }

  /** Returns the subjects whose anchors it has moved. */
  List<Subject> tick(long at, long to) {
    healthy = to;
    wall = at;
    List<Subject> moved = new ArrayList<>();
    for (Subject subject : unsettled) {
      if (anchorOf(subject.received) > subject.anchor) {
        subject.anchor = anchorOf(subject.received);
        moved.add(subject);
      }
      subject.settled = subject.received <= at;
    }
    unsettled.removeIf(subject -> subject.settled);
    return moved;
  }

  /** Sets the hands to a moment within the last tick. */
  void show(long moment) {
    healthy = moment;
  }

  Saved.Clock saved() {
    return new Saved.Clock(healthy, wall);
  }
}
