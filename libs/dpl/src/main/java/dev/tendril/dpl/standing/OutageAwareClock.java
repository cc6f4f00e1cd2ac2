package dev.tendril.dpl.standing;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The engine's clock, advanced by ticks: periodic events from the hub. Its "healthy" time, in
 * microseconds from an arbitrary start, stops during outages. A subject's anchor is the healthy
 * time at which its newest reading arrived, so the time since the anchor is its silence.
 *
 * <p>A source's backlog is an outage for only the subjects that report through it. So each subject
 * has a healthy time of its own: the engine's, less the pauses of its group of sources.
 */
final class OutageAwareClock {
  /** Later than any time, yet safe to add to. */
  static final long NEVER = Long.MAX_VALUE / 4;

  /** The longest gap between ticks on a healthy hub, in microseconds. */
  static final long LONGEST_TICK = 3_000_000;

  final SourceGroupTable groups;

  /** Whether a tick is being applied. */
  boolean ticking;

  private final List<WatchedSubject> unsettled = new ArrayList<>();
  private long healthy;
  private long wall;
  private long caughtUp;
  private boolean ticked;
  private @Nullable WatchedSubject newestFolded;
  private long committed = -NEVER;

  OutageAwareClock(EngineCheckpoint.Clock saved) {
    healthy = saved.healthy();
    wall = saved.wall();
    caughtUp = Objects.requireNonNullElse(saved.caughtUp(), wall);
    groups = new SourceGroupTable(saved);
  }

  long healthy() {
    return healthy;
  }

  long healthy(WatchedSubject subject) {
    return healthy - groups.pausedMicros(subject.sourceGroup);
  }

  /** Whether newer readings of the subject may be waiting in a backlog. */
  boolean isPaused(WatchedSubject subject) {
    return groups.isPaused(subject.sourceGroup);
  }

  boolean isPaused(SubjectTuple row) {
    return isPaused(row.first()) || isPaused(row.second()) || isPaused(row.third());
  }

  /** The subject whose clock is the row's. */
  WatchedSubject newest(SubjectTuple row) {
    return newestFolded == null ? row.newest() : SubjectTuple.newest(row.newest(), newestFolded);
  }

  /** Lets a subject that EXISTS or an aggregate reads advance the time of all rows. */
  void follow(WatchedSubject folded) {
    newestFolded = newestFolded == null ? folded : SubjectTuple.newest(folded, newestFolded);
  }

  /** The wall-clock time of the last tick at which no source had a backlog. */
  long caughtUp() {
    return caughtUp;
  }

  /**
   * Adds the source of a reading, which the subject has just taken in, to the subject's sources.
   *
   * @param first whether the subject had no reading before
   * @param newest whether it had no later one
   */
  void heardThrough(WatchedSubject subject, String source, boolean first, boolean newest) {
    Set<String> known = groups.get(subject.sourceGroup).sources();
    if (first) {
      regroup(subject, groups.with(SourceGroupTable.ANY, source));
    } else if (known.isEmpty() ? newest && showsItsSource(subject) : !known.contains(source)) {
      regroup(subject, groups.with(subject.sourceGroup, source));
    }
  }

  /** Moves the subject to another group of sources, and keeps the silence that it has counted. */
  void regroup(WatchedSubject subject, byte group) {
    subject.anchor += groups.pausedMicros(subject.sourceGroup) - groups.pausedMicros(group);
    subject.sourceGroup = group;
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
    caughtUp = now;
  }

  /**
   * Whether a tick is from just before the clock was set, and would make a stale subject fresh
   * again. A tick from much earlier means that the system's clock was put back, and must count.
   */
  boolean hasCounted(long tickAt) {
    return tickAt < wall && wall - tickAt <= LONGEST_TICK;
  }

  /** The anchor for the subject's reading that was received at this wall-clock time. */
  long anchorOf(WatchedSubject subject, long received) {
    return healthy(subject) - Math.max(0, (isPaused(subject) ? caughtUp : wall) - received);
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
  List<WatchedSubject> tick(long at, long to, Map<String, String> backlogs) {
    groups.pause(backlogs, to - healthy);
    caughtUp = backlogs.isEmpty() ? at : caughtUp;
    ticked = true;
    healthy = to;
    wall = at;
    List<WatchedSubject> moved = new ArrayList<>();
    for (WatchedSubject subject : unsettled) {
      long anchor = anchorOf(subject, subject.received);
      if (anchor > subject.anchor && !isPaused(subject)) {
        subject.anchor = anchor;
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
    return new EngineCheckpoint.Clock(healthy, wall, groups.backlogs(), caughtUp, groups.saved());
  }

  /**
   * Whether a subject of unknown sources has shown no sign of a second one: all its values come
   * from one reading, and no backlog may be hiding another.
   */
  private boolean showsItsSource(WatchedSubject subject) {
    return ticked && !groups.isFull() && !isPaused(subject) && subject.hasOnlyNewestValues();
  }
}
