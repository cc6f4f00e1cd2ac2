package dev.tendril.dpl.standing;

import static dev.tendril.dpl.standing.OutageAwareClock.NEVER;

import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.model.EpochMicros;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import dev.tendril.model.TypeCatalog;
import dev.tendril.model.events.LifelogChange;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Applies each kind of change, such as a reading or a tick (periodic clock event), to an engine.
 */
final class QueryEngineUpdater {
  private final QueryEngineComponents parts;
  private final SubscriptionLifecycle watches;
  private final boolean whereFollowsClock;
  private final Set<WatchedSubject> revised = new LinkedHashSet<>();
  private boolean canFallSilent;

  QueryEngineUpdater(QueryEngineComponents parts, SubscriptionLifecycle watches) {
    this.parts = parts;
    this.watches = watches;
    whereFollowsClock = parts.layout.tested.stream().anyMatch(parts.layout::followsClock);
    canFallSilent = parts.subjects.canFallSilent();
    parts.join.timed = findTimers();
  }

  /** Whether time alone can produce a notice, or change a subscription's overall state. */
  boolean wantsTicks() {
    return hasTimers() || canFallSilent;
  }

  /**
   * Whether time alone can produce a notice, apart from waits for readings that agents withhold.
   */
  boolean hasTimers() {
    return parts.join.timed || whereFollowsClock;
  }

  /**
   * Call it after a set of changes. Any earlier, an erased subject would exit as "left", not
   * "removed".
   */
  void retestRevisedWindows() {
    for (WatchedSubject subject : revised) {
      parts.join.retestWindows(subject, subject.time);
      retestAffected(subject, affectedBy(subject), null, JoinEvaluator.CLOCK);
      endStep();
    }
    revised.clear();
  }

  void apply(LifelogChange change) {
    if (change instanceof LifelogChange.Added reading) {
      add(reading);
    } else if (change instanceof LifelogChange.Revised revision) {
      revise(revision);
    } else if (change instanceof LifelogChange.StateReplaced restated) {
      restate(restated.subject(), restated.state());
    } else if (change instanceof LifelogChange.Purged purged) {
      restate(purged.subject(), null);
    } else if (change instanceof LifelogChange.CustodyChanged marked) {
      mark(marked);
    } else if (change instanceof LifelogChange.Ticked tick) {
      tick(tick);
    }
    endStep();
  }

  /** Counts silence from arrival times, if the plan has had no need of ticks so far. */
  void wakeIfUntimed(long now) {
    if (!hasTimers()) {
      parts.hub.wake(now);
      for (WatchedSubject subject : parts.subjects.all()) {
        parts.updater.reanchor(subject, parts.hub.anchorOf(subject, subject.received));
      }
    }
  }

  void retype(TypeCatalog catalog) {
    parts.subjects.retype(catalog);
    canFallSilent = parts.subjects.canFallSilent();
    parts.join.timed = findTimers();
    for (WatchedSubject subject : parts.subjects.all()) {
      parts.updater.reindex(subject);
      parts.updater.slide(subject, subject.clock(parts.hub));
    }
    parts.join.retestAll(parts.subjects.all());
    parts.subjects.all().forEach(subject -> parts.selfAlarms.check(subject, -NEVER));
    endStep();
  }

  void endStep() {
    parts.notices.flushByRow();
    watches.suspendThosePastALimit();
  }

  /**
   * Fires the timers that were due before a reading of this time: an imported file has no ticks,
   * yet must alert as if live.
   */
  void catchUp(WatchedSubject subject, long at) {
    if (parts.join.timed && subject.present && at > subject.time) {
      if (!subject.outageBefore(at, parts.hub)) {
        expire(subject, at - 1);
      }
      parts.rows.catchUp(subject, at);
      parts.selfAlarms.catchUp(subject, at);
      parts.notices.flushByTime();
    }
  }

  private void add(LifelogChange.Added reading) {
    WatchedSubject subject = parts.subjects.findOrAdd(reading.subject());
    if (subject == null) {
      return;
    }
    long at = SubjectUpdater.timeOf(reading);
    Set<WatchedSubject> affected = affectedBy(subject);
    if (parts.layout.folds && parts.join.timed) {
      affected.forEach(each -> parts.rows.catchUp(each, at));
      parts.rows.catchUpAll(at);
      parts.notices.flushByTime();
    }
    catchUp(subject, at);
    parts.updater.add(subject, reading, at);
    parts.join.retest(subject, at);
    retestAffected(subject, affected, subject, at);
    if (parts.selfAlarms.appliesTo(subject)) {
      parts.selfAlarms.check(subject, -NEVER);
    }
  }

  private void mark(LifelogChange.CustodyChanged marked) {
    WatchedSubject subject = parts.subjects.find(marked.subject());
    if (subject != null && subject.present) {
      Set<WatchedSubject> affected = affectedBy(subject);
      parts.updater.mark(subject, marked.custody());
      parts.join.retest(subject, subject.time);
      retestAffected(subject, affected, null, JoinEvaluator.CLOCK);
    }
  }

  private void revise(LifelogChange.Revised revision) {
    WatchedSubject subject = parts.subjects.find(revision.subject());
    if (subject != null && (subject.windows != null || subject.status.lineStart() != null)) {
      affectedBy(subject).forEach(revised::add);
      parts.updater.revise(subject, revision);
      revised.add(subject);
    }
  }

  private void restate(SubjectId id, @Nullable SubjectState state) {
    WatchedSubject subject = state == null ? parts.subjects.find(id) : parts.subjects.findOrAdd(id);
    if (subject == null) {
      return;
    }
    Set<WatchedSubject> affected = affectedBy(subject);
    if (state == null) {
      parts.rows.remove(subject, EpochMicros.toInstant(parts.hub.now()));
      parts.updater.remove(subject);
    } else {
      parts.updater.set(subject, state);
      if (subject.outOfService) {
        parts.rows.remove(subject, EpochMicros.toInstant(parts.hub.now()));
      }
      parts.join.retest(subject, subject.time);
      parts.rows.restated(subject);
    }
    retestAffected(subject, affected, state == null ? null : subject, JoinEvaluator.CLOCK);
    affected.forEach(parts.rows::restated);
    parts.selfAlarms.check(subject, -NEVER);
  }

  /** Returns whether the tick applied to this engine. */
  boolean tick(LifelogChange.Ticked tick) {
    OutageAwareClock hub = parts.hub;
    if (tick.stalled().stream().anyMatch(this::reads)
        || hub.hasCounted(EpochMicros.of(tick.at()))) {
      return false;
    }
    long from = hub.healthy();
    long to = from + TimeUnit.MICROSECONDS.convert(tick.elapsed());
    Map<String, String> backlogs = new HashMap<>(tick.backlogs());
    backlogs.values().removeIf(type -> !reads(type));
    Set<String> before = hub.groups.backlogs().keySet();
    hub.tick(EpochMicros.of(tick.at()), to, backlogs).forEach(parts.subjects::changed);
    boolean backlogEnded = !hub.groups.backlogs().keySet().containsAll(before);
    hub.ticking = true;
    // Window expiries change values, so the clock advances to each expiry in turn.
    while (parts.updater.firstExpiry() <= to) {
      hub.setHealthy(Math.max(from, parts.updater.firstExpiry()));
      for (WatchedSubject subject : parts.updater.takeExpiring()) {
        expire(subject, subject.clock(hub));
        parts.updater.slide(subject, subject.clock(hub));
      }
    }
    hub.setHealthy(to);
    fireTimers(backlogEnded);
    return true;
  }

  /** Fires the timers that are due, and retests the rows that time alone can change. */
  void fireTimers(boolean backlogEnded) {
    if (!parts.related.isEmpty()) {
      // A subject that has just fallen silent must be indexed with its drift before an exit is
      // judged.
      parts.verdicts.review(watches.all());
    }
    parts.hub.ticking = true;
    parts.rows.fireTimers();
    parts.selfAlarms.fireTimers();
    parts.notices.flushByTime();
    // One subject's window may have moved while a backlog of the other kept their row untested.
    boolean joinsWindows = parts.layout.relations > 1 && !parts.layout.plan.windows().isEmpty();
    if (whereFollowsClock || (backlogEnded && joinsWindows)) {
      parts.join.retestAll(parts.subjects.all());
    }
    if (whereFollowsClock) {
      // Time may have met the rest of WHERE, so that a vague position now leaves a row in doubt.
      parts.subjects.all().stream()
          .filter(it -> it.status.uncertain)
          .forEach(parts.verdicts::changed);
    }
    parts.hub.ticking = false;
  }

  boolean reads(String type) {
    return parts.subjects.traits(type).sides() != 0;
  }

  /** Expires the subject's window samples up to a time, retesting its rows after each expiry. */
  private void expire(WatchedSubject subject, long until) {
    SlidingWindowSet windows = subject.windows;
    while (windows != null && windows.nextExpiry() <= until) {
      long expiry = windows.nextExpiry();
      parts.rows.catchUp(subject, expiry);
      windows.slide(expiry);
      parts.join.retestWindows(subject, expiry);
      retestAffected(subject, affectedBy(subject), null, expiry);
    }
  }

  /** The subjects for whose rows this one counts as a related subject, at present. */
  private Set<WatchedSubject> affectedBy(WatchedSubject subject) {
    if (parts.related.isEmpty()) {
      return Set.of();
    }
    Set<WatchedSubject> affected = new LinkedHashSet<>(parts.rows.takeAwaiting(subject.id));
    parts.related.collectAffected(subject, affected);
    return affected;
  }

  /** Follows a change to a related subject. {@code affected} comes from before the change. */
  private void retestAffected(
      WatchedSubject subject,
      Set<WatchedSubject> affected,
      @Nullable WatchedSubject reporter,
      long cause) {
    if (parts.related.isEmpty()) {
      return;
    }
    parts.related.collectAffected(subject, affected);
    affected.remove(subject);
    for (WatchedSubject each : affected) {
      parts.verdicts.changed(each);
      if (parts.layout.folds) {
        parts.join.retestFor(each, reporter, cause);
      }
    }
  }

  private boolean findTimers() {
    return !parts.layout.plan.timing().equals(QueryPlan.Timing.NONE)
        || !parts.layout.plan.windows().isEmpty()
        || parts.subjects.canGoStale();
  }
}
