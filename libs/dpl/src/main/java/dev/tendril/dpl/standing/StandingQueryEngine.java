package dev.tendril.dpl.standing;

import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.dpl.standing.EngineCheckpoint.Clock;
import dev.tendril.dpl.standing.EngineCheckpoint.Row;
import dev.tendril.model.EpochMicros;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import dev.tendril.model.TypeCatalog;
import dev.tendril.model.Verdict;
import dev.tendril.model.events.ChangeSet;
import dev.tendril.model.events.LifelogChange;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Evaluates one standing query incrementally for any number of subscriptions or, if it is {@link
 * #shared}, many queries of one type. Load subjects first, then add subscriptions and apply
 * changes. Not thread-safe.
 *
 * <p>To restart, or to switch to a new version of the query, create and load a new engine and start
 * each subscription with its previous rows. Only the differences produce notices.
 */
public final class StandingQueryEngine {
  private final QueryEngineComponents parts;
  private final QueryEngineUpdater applier;
  private final SubscriptionHost host;
  private final StandingQueryListener listener;

  /** Creates an engine that starts at {@code now}. The plan must know the type of its Self. */
  public StandingQueryEngine(
      QueryPlan plan, TypeCatalog catalog, Instant now, StandingQueryListener listener) {
    this(plan, catalog, new Clock(0, EpochMicros.of(now)), listener);
  }

  /** Creates an engine that resumes from a saved clock. */
  public StandingQueryEngine(
      QueryPlan plan, TypeCatalog catalog, Clock clock, StandingQueryListener listener) {
    this(
        new QueryEngineComponents(plan, catalog, clock, listener, StandingQueryLimits.JOINED_ROWS),
        false,
        listener);
  }

  StandingQueryEngine(QueryEngineComponents parts, boolean shared, StandingQueryListener listener) {
    this.parts = parts;
    this.listener = listener;
    SinglePlanHost own = new SinglePlanHost(parts);
    applier = own.applier;
    host = shared ? new SharedPlansHost(own, listener) : own;
    parts.memory.measure(host::plans);
  }

  /** Creates an engine for every query that these items {@link SharedSubjectItems#covers cover}. */
  public static StandingQueryEngine shared(
      SharedSubjectItems items, TypeCatalog catalog, Clock clock, StandingQueryListener listener) {
    var parts =
        new QueryEngineComponents(
            items.plan(), catalog, clock, listener, StandingQueryLimits.JOINED_ROWS);
    return new StandingQueryEngine(parts, true, listener);
  }

  /** Loads a subject, before any subscription. Its silence counts from when it was received. */
  public void load(SubjectState state) {
    WatchedSubject subject = parts.subjects.findOrAdd(state.subject());
    if (subject != null) {
      parts.updater.set(subject, state);
      measure(subject);
    }
  }

  /** Loads what agents withhold or evaluate for a loaded subject. Call before any subscription. */
  public void load(LifelogChange.CustodyChanged custody) {
    WatchedSubject subject = parts.subjects.find(custody.subject());
    if (subject != null) {
      parts.updater.mark(subject, custody.custody());
    }
  }

  /** Adds a past reading to a loaded subject's windows. Readings may come in any order. */
  public void loadHistory(LifelogChange.Added reading) {
    WatchedSubject subject = parts.subjects.find(reading.subject());
    if (subject != null && subject.windows != null) {
      parts.updater.loadHistory(subject, reading);
      measure(subject);
    }
  }

  /** Offers a past reading as the start of a loaded subject's line for CROSSES. The latest wins. */
  public void loadEarlierPosition(LifelogChange.Added reading) {
    WatchedSubject subject = parts.subjects.find(reading.subject());
    if (subject != null && parts.layout.trackSlot != SubjectValueLayout.NONE) {
      parts.updater.loadEarlierPosition(subject, reading);
    }
  }

  /**
   * Copies subjects' sources, measured silence, accuracy and unconfirmed positions from the engine
   * being replaced, so that an outage is not taken for silence. Both must have seen the same
   * changes.
   */
  public void inheritFrom(StandingQueryEngine older) {
    parts.hub.groups.pause(older.parts.hub.groups.backlogs(), 0);
    for (WatchedSubject subject : parts.subjects.all()) {
      WatchedSubject same = older.parts.subjects.find(subject.id);
      if (same != null && same.present && same.received == subject.received) {
        parts.updater.inherit(subject, same, older.parts.updater);
        var sources = older.parts.hub.groups.get(same.sourceGroup);
        parts.hub.regroup(subject, parts.hub.groups.numberOf(sources));
        if (older.applier.hasTimers()) {
          long silence = older.parts.hub.healthy(same) - same.anchor;
          subject.heldUp = same.heldUp;
          parts.updater.reanchor(subject, parts.hub.healthy(subject) - silence);
        }
      }
    }
  }

  /** Restores a subject written by {@link #save}, before any subscription. */
  public void restore(EngineCheckpoint.Subject saved) {
    WatchedSubject subject = parts.subjects.findOrAdd(saved.state().subject());
    if (subject != null) {
      parts.updater.restore(subject, saved);
      measure(subject);
    }
  }

  /**
   * Starts a subscription.
   *
   * @param arguments the plan's parameters, bound
   * @param rows the subscription's saved rows, from this plan or another; empty if it is new
   */
  public void subscribe(
      String id, @Nullable SubjectId self, @Nullable Object[] arguments, List<Row> rows) {
    subscribe(id, parts.layout.plan, self, arguments, rows);
  }

  /**
   * Starts a subscription to one of a shared engine's queries. Any other engine runs its own plan.
   */
  public void subscribe(
      String id,
      QueryPlan plan,
      @Nullable SubjectId self,
      @Nullable Object[] arguments,
      List<Row> rows) {
    host.start(id, plan, self, arguments, rows);
    host.settle();
  }

  /**
   * Announces a subscription that starts before the next change, so that one search of the subjects
   * serves many.
   */
  public void expect(QueryPlan plan, @Nullable Object[] arguments) {
    host.expect(plan, arguments);
  }

  /** Ends a subscription, if it runs, with no notice. */
  public void unsubscribe(String id) {
    host.end(id);
  }

  /**
   * Returns the subscription's current verdict: its overall state, such as clear or unknown.
   *
   * @param shownAs gives the name that the subscriber may see for a subject in a row
   */
  public Verdict verdict(String subscription, Function<SubjectId, String> shownAs) {
    SinglePlanHost plan = host.planOf(subscription);
    LiveSubscription watch = plan == null ? null : plan.watches.find(subscription);
    return plan == null || watch == null
        ? Verdict.unknown(Verdict.ReasonCode.INACTIVE, "Nothing is being watched.")
        : plan.parts.verdicts.of(watch, shownAs);
  }

  /** Whether a non-Self relation has a subject in service; in a distance join, with a position. */
  public boolean hasSubjects(int relation) {
    return parts.statuses.hasSubjects(relation);
  }

  public void apply(ChangeSet set) {
    parts.hub.noteCommit(EpochMicros.of(set.committed()));
    List<LifelogChange> changes = set.changes(applier::reads);
    for (int from = 0; from < changes.size(); from += MemoryPrefetcher.READINGS) {
      // Copied, because the set makes a reading's change anew each time that it is read.
      int to = Math.min(from + MemoryPrefetcher.READINGS, changes.size());
      List<LifelogChange> next = new ArrayList<>(changes.subList(from, to));
      parts.subjects.prefetch(next, parts.joinIndex);
      for (LifelogChange change : next) {
        listener.beforeChange();
        if (change instanceof LifelogChange.Added reading) {
          reportIfLate(reading, set.number());
        }
        host.apply(change);
      }
      parts.memory.enforce(host::settle);
    }
    host.settle();
  }

  /** Applies a changed type catalog: new subtypes, or new settings for staleness. */
  public void retype(TypeCatalog catalog, Instant now) {
    host.retype(catalog, EpochMicros.of(now));
    host.settle();
  }

  /** Reports each subject removed or changed since the last call, and returns the clock. */
  public Clock save(Consumer<SubjectId> gone, Consumer<EngineCheckpoint.Subject> kept) {
    for (WatchedSubject subject : parts.subjects.takeUnsaved()) {
      if (subject.present) {
        parts.subjects.measure(subject);
        kept.accept(parts.updater.saved(subject));
      } else if (!parts.subjects.isPresent(subject.id)) {
        gone.accept(subject.id);
      }
    }
    return parts.hub.saved();
  }

  public boolean wantsTicks() {
    return host.wantsTicks();
  }

  /** The time of the last clock event at which no source of the query's types had a backlog. */
  public Instant lastTick() {
    return EpochMicros.toInstant(parts.hub.caughtUp());
  }

  /** The number of subjects in memory. */
  public int subjects() {
    return parts.subjects.count();
  }

  private void reportIfLate(LifelogChange.Added reading, long change) {
    WatchedSubject subject = parts.subjects.find(reading.subject());
    if (subject != null
        && subject.present
        && EpochMicros.of(reading.time()) < subject.time
        && subject.traits.reports()
        && Arrays.stream(parts.layout.items).anyMatch(item -> reading.values().get(item) != null)) {
      listener.lateReading(reading, EpochMicros.toInstant(subject.time), change);
    }
  }

  private void measure(WatchedSubject subject) {
    parts.subjects.measure(subject);
    parts.memory.enforce(host::settle);
  }
}
