package dev.tendril.dpl.standing;

import dev.tendril.dpl.standing.EngineCheckpoint.Row;
import dev.tendril.model.EpochMicros;
import dev.tendril.model.SubjectId;
import dev.tendril.model.events.Matches.Reason;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Starts, ends and suspends the subscriptions of one engine. */
final class SubscriptionLifecycle {
  private final QueryEngineComponents parts;
  private final Map<String, LiveSubscription> watches = new HashMap<>();

  SubscriptionLifecycle(QueryEngineComponents parts) {
    this.parts = parts;
  }

  void start(
      String id, @Nullable SubjectId selfId, @Nullable Object[] arguments, List<Row> before) {
    LiveSubscription watch = bind(id, self(selfId), arguments);
    parts.notices.verdictChanged(watch);
    Map<SubjectTuple, Integer> matching = parts.join.matching(watch, parts.subjects);
    if (matching == null
        || !parts.memory.hasRoomFor((long) matching.size() * EngineMemoryLimiter.ROW_BYTES)) {
      end(id);
      announceSuspension(
          id, parts.limits.takeBroken().getOrDefault(watch, parts.memory.refusal()), before);
      return;
    }
    List<SubjectMatchState> matches = new ArrayList<>();
    boolean selfLost = false;
    for (Row saved : before) {
      if (saved.subjects().isEmpty()) {
        selfLost = true;
      } else {
        restore(watch, saved, matching.keySet(), matches);
      }
    }
    matching.keySet().forEach(tuple -> matches.add(parts.rows.obtain(watch.binding, tuple)));
    for (SubjectMatchState match : matches) {
      // The values, and so the result, have not changed since the tuple's newest reading.
      WatchedSubject newest = parts.hub.newest(match.tuple);
      boolean holds = matching.containsKey(match.tuple);
      match.doubtedSides = matching.getOrDefault(match.tuple, 0).byteValue();
      long now = newest.clock(parts.hub);
      long cause = match.rows.containsKey(watch) ? now : newest.time;
      WatchedSubject reporter = Objects.requireNonNullElse(watch.binding.self, newest);
      parts.rows.tested(match, List.of(watch), holds, reporter, cause, newest.time, now);
    }
    if (selfLost && watch.binding.self == null) {
      dropSelfAlarm(watch, selfId);
    }
    parts.selfAlarms.start(watch, selfLost);
    if (watch.binding.self == null && watch.binding.watches.size() == 1) {
      // Updates every subject's status first, which the search for uncertain rows relies on.
      parts.verdicts.review(watches.values());
      parts.possibleRows.start(watch.binding);
      if (parts.layout.isSingleWithoutSelf()) {
        parts.unplaced.start(watch.binding);
      }
    }
  }

  void updateVerdicts() {
    parts.verdicts.review(watches.values());
    parts.notices.flushVerdicts();
  }

  Collection<LiveSubscription> all() {
    return watches.values();
  }

  @Nullable LiveSubscription find(String id) {
    return watches.get(id);
  }

  /** Ends a subscription, and returns the rows that it had. */
  List<Row> end(String id) {
    LiveSubscription watch = watches.remove(id);
    if (watch == null) {
      return List.of();
    }
    List<Row> rows = parts.rows.withdraw(watch);
    parts.selfAlarms.stop(watch);
    BoundQuery binding = watch.binding;
    binding.watches.remove(watch);
    if (binding.watches.isEmpty()) {
      drop(binding);
    }
    return rows;
  }

  /**
   * Gives up a set of parameter values, and suspends the subscriptions that have started with it.
   */
  void suspendForMemory(BoundQuery binding) {
    if (binding.watches.isEmpty()) {
      drop(binding);
    }
    List.copyOf(binding.watches).forEach(watch -> suspend(watch, parts.memory.refusal()));
  }

  void suspendThosePastALimit() {
    parts.limits.takeBroken().forEach(this::suspend);
  }

  private void drop(BoundQuery binding) {
    int choices = parts.bindings.argumentsInUse().size();
    parts.bindings.remove(binding);
    parts.possibleRows.stop(binding);
    parts.unplaced.stop(binding);
    reindex(binding.self, choices);
    if (binding.self != null) {
      parts.subjects.release(binding.self);
    }
  }

  private void suspend(LiveSubscription watch, String why) {
    announceSuspension(watch.id, why, end(watch.id));
    parts.notices.verdictChanged(watch);
  }

  private @Nullable WatchedSubject self(@Nullable SubjectId id) {
    if (parts.layout.selfSide == SubjectValueLayout.NONE) {
      return null;
    }
    WatchedSubject known = id == null ? null : parts.subjects.find(id);
    WatchedSubject self = known != null || id == null ? known : parts.subjects.findOrAdd(id);
    if (self == null || !self.fits(parts.layout.selfSide)) {
      throw new IllegalArgumentException("The plan was not made for a Self of this type");
    }
    return self;
  }

  private LiveSubscription bind(
      String id, @Nullable WatchedSubject self, @Nullable Object[] arguments) {
    if (watches.containsKey(id)) {
      throw new IllegalArgumentException("Subscription " + id + " has already started");
    }
    int choices = parts.bindings.argumentsInUse().size();
    LiveSubscription watch = new LiveSubscription(id, parts.bindings.obtain(self, arguments));
    watch.binding.watches.add(watch);
    watches.put(id, watch);
    reindex(self, choices);
    return watch;
  }

  private void reindex(@Nullable WatchedSubject self, int choicesBefore) {
    boolean changed = parts.bindings.argumentsInUse().size() != choicesBefore;
    boolean joinWidened = changed && parts.joinIndex.argumentsChanged();
    boolean relatedWidened = changed && parts.related.argumentsChanged();
    if (joinWidened || relatedWidened) {
      parts.subjects.all().forEach(parts.updater::reindex);
    } else if (self != null) {
      parts.updater.reindex(self);
    }
  }

  /** Restores a saved row, and adds it to {@code left} if it no longer matches. */
  private void restore(
      LiveSubscription watch, Row saved, Set<SubjectTuple> matching, List<SubjectMatchState> left) {
    List<SubjectId> ids = saved.subjects();
    SubjectTuple tuple = tuple(watch.binding, ids);
    if (tuple == null && ids.size() == 2) {
      // A new version of the query may list its relations in the other order.
      tuple = tuple(watch.binding, List.of(ids.get(1), ids.get(0)));
    }
    SubjectMatchState match = tuple == null ? null : parts.rows.obtain(watch.binding, tuple);
    if (match == null || match.rows.containsKey(watch)) {
      parts.notices.rowChanged(watch, ids, null);
      if (saved.state().told() != SavedRowState.LastNotified.NOTHING) {
        Reason reason = ids.stream().anyMatch(this::gone) ? Reason.REMOVED : Reason.LEFT;
        parts.notices.add(SubscriberNotice.exit(watch.id, reason, now(), ids));
      }
      return;
    }
    boolean swapped = !match.subjects.equals(ids);
    SavedRowState state = swapped ? saved.state().swapped() : saved.state();
    parts.rows.add(match, watch, new RowStateMachine(watch.binding.timing, state));
    if (swapped) {
      parts.notices.rowChanged(watch, ids, null);
      parts.notices.rowChanged(watch, match.subjects, state);
    }
    if (!matching.contains(match.tuple)) {
      left.add(match);
    }
  }

  /** Returns the subjects as a row of this plan; null if they cannot form one. */
  private @Nullable SubjectTuple tuple(BoundQuery binding, List<SubjectId> ids) {
    if (ids.size() != parts.layout.sides) {
      return null;
    }
    List<SubjectId> bySide = new ArrayList<>(ids);
    if (ids.size() == 3) {
      bySide.add(bySide.remove(parts.layout.standing.thirdInFrom()));
    }
    List<WatchedSubject> found = new ArrayList<>();
    for (SubjectId id : bySide) {
      WatchedSubject subject = parts.subjects.find(id);
      if (subject == null || !parts.bindings.isOnSide(subject, found.size())) {
        return null;
      }
      found.add(subject);
    }
    SubjectTuple tuple =
        new SubjectTuple(
            found.get(0), found.get(parts.layout.paired - 1), found.get(found.size() - 1));
    return parts.bindings.of(tuple.first(), tuple.second()).contains(binding) ? tuple : null;
  }

  private boolean gone(SubjectId id) {
    WatchedSubject subject = parts.subjects.find(id);
    return parts.subjects.traits(id.type()).sides() != 0
        && (subject == null || !subject.inService());
  }

  /** Ends the "your device is silent" alarm, if the new query no longer reads that device. */
  private void dropSelfAlarm(LiveSubscription watch, @Nullable SubjectId self) {
    parts.notices.rowChanged(watch, List.of(), null);
    if (!parts.rows.anyStands(watch)) {
      List<SubjectId> subjects = self == null ? List.of() : List.of(self);
      parts.notices.add(SubscriberNotice.exit(watch.id, Reason.FRESH, now(), subjects));
    }
  }

  void announceSuspension(String id, String message, List<Row> rows) {
    parts.notices.sendNow(SubscriberNotice.suspension(id, message, now(), rows));
  }

  private Instant now() {
    return EpochMicros.toInstant(parts.hub.now());
  }
}
