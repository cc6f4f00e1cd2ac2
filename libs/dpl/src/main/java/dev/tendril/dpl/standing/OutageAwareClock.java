package dev.tendril.dpl.standing;

import java.util.ArrayList;
import java.util.List;

/**
 * The engine's clock, advanced by ticks: periodic events from the hub. Its "healthy" time, in
 * microseconds from an arbitrary start, stops during outages. A subject's anchor is the healthy
 * time at which its newest reading arrived, so the time since the anchor is its silence.
 */
final class OutageAwareClock {
  /** Later than any time, yet safe to add to. */
  static final long NEVER = Long.MAX_VALUE / 4;

  /** The longest gap between ticks on a healthy hub, in microseconds. */
  static final long LONGEST_TICK = 3_000_000;

  private final List<WatchedSubject> unsettled = new ArrayList<>();
  private long healthy;
  private long wall;
  private long committed = -NEVER;

  OutageAwareClock(EngineCheckpoint.Clock saved) {
    healthy = saved.healthy();
    wall = saved.wall();
  }

  long healthy() {
    return healthy;
  }

  /** The wall-clock time of the latest tick or commit in the change log. */
  long now() {
    return Math.max(wall, committed);
  }

  void noteCommit(long committed) {
    this.committed = committed;
  }

  /** Sets the wall-clock time after a period without ticks. */
  void wake(long now) {
    wall = now;
  }

  /**
   * Whether a tick is from just before the clock was set, and would make a stale subject fresh
   * again. A tick from much earlier means that the system's clock was put back, and must count.
   */
  boolean hasCounted(long tickAt) {
    return tickAt < wall && wall - tickAt <= LONGEST_TICK;
  }

  /** The anchor for a reading that was received at this wall-clock time. */
  long anchorOf(long received) {
    return healthy - Math.max(0, wall - received);
  }

  /**
   * Sets an anchor, which the next tick corrects. Part of that tick's time passed before the
   * reading arrived; counting it as silence would fire timers early.
   */
  void anchor(WatchedSubject subject, long anchor) {
    subject.anchor = anchor;
    if (subject.settled) {
      subject.settled = false;
      unsettled.add(subject);
    }
  }

  /** Advances the clock, and returns the subjects whose anchors were corrected. */
  List<WatchedSubject> tick(long at, long to) {
    healthy = to;
    wall = at;
    List<WatchedSubject> moved = new ArrayList<>();
    for (WatchedSubject subject : unsettled) {
      if (anchorOf(subject.received) > subject.anchor) {
        subject.anchor = anchorOf(subject.received);
        moved.add(subject);
      }
      subject.settled = subject.received <= at;
    }
    unsettled.removeIf(subject -> subject.settled);
    return moved;
  }

  /** Sets the healthy time to a moment within the last tick. */
  void setHealthy(long moment) {
    healthy = moment;
  }

  EngineCheckpoint.Clock saved() {
    return new EngineCheckpoint.Clock(healthy, wall);
  }
}
