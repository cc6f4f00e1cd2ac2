package dev.tendril.agent.watchdogs;

import dev.tendril.dpl.standing.SubscriberNotice;
import dev.tendril.dpl.watching.ResultRowKey;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import dev.tendril.model.events.Matches;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Delays all-clear alerts (exits) based on an old position of the subscriber, who may now report to
 * the hub and be in danger. Each waits for a new reading, or until the hub has been asked.
 */
final class DelayedExitAlerts {
  /** The longest delay. By then the subscriber's agent has asked the hub for a newer position. */
  private static final Duration TO_ASK_THE_HUB = Duration.ofSeconds(4);

  /** {@code self} is the subscriber's state when the exit was raised. */
  private record DelayedExit(SubscriberNotice exit, SubjectState self) {}

  private final SubjectStateTracker subjects;
  private final Map<ResultRowKey, DelayedExit> held = new LinkedHashMap<>();

  DelayedExitAlerts(SubjectStateTracker subjects) {
    this.subjects = subjects;
  }

  /** Delays an exit dated after the subscriber's last reading, and returns whether it did. */
  boolean hold(RunningSubscription watch, SubscriberNotice notice) {
    TrackedSubject self = subjects.find(watch.planned.self());
    if (notice.reason() != Matches.Reason.LEFT
        || self == null
        || self.atHub()
        || !self.state.time().isBefore(notice.time())) {
      return false;
    }
    held.put(
        new ResultRowKey(notice.subscription(), notice.subjects()),
        new DelayedExit(notice, self.state));
    return true;
  }

  boolean has(String subscription, List<SubjectId> row) {
    return held.containsKey(new ResultRowKey(subscription, row));
  }

  /** Removes the row's delayed exit, and returns it unless the subscriber moved to the hub. */
  Optional<SubscriberNotice> supersede(SubscriberNotice newer) {
    return Optional.ofNullable(
            held.remove(new ResultRowKey(newer.subscription(), newer.subjects())))
        .filter(it -> !subjects.atHub(it.self().subject()))
        .map(DelayedExit::exit);
  }

  List<SubscriberNotice> takeDue(Instant now) {
    List<SubscriberNotice> due = new ArrayList<>();
    held.values().removeIf(it -> isDue(it, now) && due.add(it.exit()));
    return due;
  }

  private boolean isDue(DelayedExit exit, Instant now) {
    TrackedSubject self = subjects.find(exit.self().subject());
    return self == null
        || self.state.time().isAfter(exit.self().time())
        || Duration.between(exit.self().received(), now).abs().compareTo(TO_ASK_THE_HUB) >= 0;
  }
}
