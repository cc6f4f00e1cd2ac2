package dev.tendril.dpl.standing;

import static dev.tendril.dpl.standing.OutageAwareClock.NEVER;

import dev.tendril.dpl.standing.SavedRowState.LastNotified;
import dev.tendril.dpl.standing.SavedRowState.Phase;
import dev.tendril.model.EpochMicros;
import dev.tendril.model.events.Matches.Kind;
import dev.tendril.model.events.Matches.Reason;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Notifies a subscriber when her own subject (Self) falls silent, and when it reports again. She
 * may have no row that could turn unknown, and would otherwise mistake the silence for safety.
 */
final class SelfSilenceMonitor {
  /** The saved form of a silence alarm, which is stored as a result row with no subjects. */
  private static final SavedRowState LOST =
      new SavedRowState(LastNotified.UNKNOWN, Phase.STALE, 0, 0, 0, 0);

  private final SubjectValueLayout layout;
  private final OutageAwareClock hub;
  private final NoticeBuffer notices;
  private final MatchedRowTracker rows;
  private final SubjectUpdater updater;
  private final TimerQueue<LiveSubscription> timers = new TimerQueue<>();
  private final int[] read;

  private boolean muted;

  SelfSilenceMonitor(
      SubjectValueLayout layout,
      OutageAwareClock hub,
      NoticeBuffer notices,
      MatchedRowTracker rows,
      SubjectUpdater updater) {
    this.layout = layout;
    this.rows = rows;
    this.updater = updater;
    this.hub = hub;
    this.notices = notices;
    int side = layout.selfSide;
    read = side == SubjectValueLayout.NONE ? new int[0] : layout.slotsRead[side];
  }

  void start(LiveSubscription watch, boolean lost) {
    WatchedSubject self = watch.binding.self;
    watch.selfLost = lost;
    if (self != null) {
      watch.started = hub.healthy();
      check(watch, self, -NEVER, false);
    }
  }

  void stop(LiveSubscription watch) {
    timers.cancel(watch.selfTimer);
  }

  /** Whether a reading of this subject can affect an alarm. Usually false, and cheap to check. */
  boolean appliesTo(WatchedSubject subject) {
    return subject.bindings != null && subject.traits.fresh() != NEVER;
  }

  /** Updates the subject's alarms as of its own time, or of {@code atLeast} if that is later. */
  void check(WatchedSubject subject, long atLeast) {
    if (subject.bindings != null) {
      for (BoundQuery binding : subject.bindings) {
        binding.watches.forEach(watch -> check(watch, subject, atLeast, true));
      }
    }
  }

  /** Raises the alarms that would have gone off before a reading of this time. */
  void catchUp(WatchedSubject subject, long time) {
    if (Math.min(time, subject.witnessed(hub)) > subject.freshUntil(read)) {
      check(subject, time);
    }
  }

  void fireTimers() {
    for (LiveSubscription watch : timers.takeDue(hub.healthy())) {
      if (watch.binding.self != null) {
        check(watch, watch.binding.self, -NEVER, false);
      }
    }
  }

  private void check(LiveSubscription watch, WatchedSubject self, long atLeast, boolean byReading) {
    // Agents send the notices for a reading that they have already evaluated.
    muted = byReading && self.evaluatedFor(watch);
    if (self.traits.fresh() == NEVER) {
      tell(watch, self, null, hub.now());
      return;
    }
    if (self.outOfService) {
      // Silence is expected when out of service. An existing alarm lasts until the next reading.
      return;
    }
    if (!layout.hasUsableValue(self)) {
      long deadline = watch.started + self.traits.fresh();
      if (watch.selfHeard || (hub.healthy() > deadline && !hub.isPaused(self))) {
        tell(watch, self, LOST, hub.now());
      } else {
        timers.wakeBy(watch.selfTimer, deadline + 1);
      }
      return;
    }
    long freshUntil = self.freshUntil(read);
    // An outdated reading from a phone's buffer neither ends an alarm nor counts as a first
    // position. It does not alarm a fresh Self either: every phone sends some after an outage.
    boolean outdated =
        (watch.selfLost || !watch.selfHeard)
            && Math.min(updater.newestOpposite(), self.received) > freshUntil;
    watch.selfHeard = true;
    if (outdated || Math.max(self.clock(hub), atLeast) > freshUntil) {
      tell(watch, self, LOST, freshUntil);
    } else {
      tell(watch, self, null, self.time);
      timers.wakeBy(watch.selfTimer, self.due(freshUntil + 1, hub));
    }
  }

  private void tell(
      LiveSubscription watch, WatchedSubject self, @Nullable SavedRowState state, long time) {
    boolean lost = state != null;
    if (watch.selfLost != lost) {
      watch.selfLost = lost;
      notices.rowChanged(watch, List.of(), state);
      if (muted) {
        return;
      }
      if (!lost) {
        rows.stopWaiting(watch);
      }
      if (!lost && rows.anyStands(watch)) {
        // An exit for Self would look like an all-clear while a row's warning is still active.
        return;
      }
      Instant at = EpochMicros.toInstant(time);
      notices.add(
          lost
              ? new SubscriberNotice(watch.id, Kind.UNKNOWN, null, at, List.of(self.id), null, null)
              : SubscriberNotice.exit(watch.id, Reason.FRESH, at, List.of(self.id)));
    }
  }
}
