package dev.tendril.query.replay;

import dev.tendril.dpl.eval.ParameterBinder;
import dev.tendril.dpl.plan.DplOp;
import dev.tendril.dpl.plan.PlanRelation;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.dpl.standing.EngineCheckpoint;
import dev.tendril.dpl.standing.SharedSubjectItems;
import dev.tendril.dpl.standing.StandingQueryEngine;
import dev.tendril.history.duckdb.QueryDeadline;
import dev.tendril.history.segments.LoggedReading;
import dev.tendril.model.EpochMicros;
import dev.tendril.model.TypeCatalog;
import dev.tendril.model.events.ChangeSet;
import dev.tendril.model.events.LifelogChange;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Gives a standing-query engine past readings as if each arrived at its own time, with the ticks
 * (clock events, which fire timers) that a hub would have written between them.
 */
final class ReplayEngine {
  /** Times in this class are in microseconds. A hub ticks twice a second. */
  private static final long TICK = 500_000;

  /** Short enough that the quickest EVERY has none of its updates merged. */
  private static final long TICK_FOR_UPDATES = 10 * TICK;

  /** While no subject reports, ticks may be this part of the silence apart. */
  private static final int SILENCE_DIVISOR = 1_000;

  private static final int BATCH = 1_024;

  final StandingQueryEngine engine;

  private final List<ReplaySubscriber> subscribers;
  private final Instant start;
  private final QueryDeadline deadline;
  private final long tickInSilence;

  /**
   * Whether a tick comes just before each reading, so that no timer depends on where ticks fall.
   */
  private final boolean exact;

  private final List<LifelogChange> batch = new ArrayList<>();
  private long clock;
  private long lastReading;
  private long unmeasured;

  ReplayEngine(
      List<ReplaySubscriber> subscribers,
      TypeCatalog catalog,
      Instant start,
      QueryDeadline deadline,
      ReplayListener listener) {
    this.subscribers = subscribers;
    this.start = start;
    this.deadline = deadline;
    clock = EpochMicros.of(start);
    lastReading = clock;
    List<QueryPlan> plans = subscribers.stream().map(ReplaySubscriber::plan).distinct().toList();
    boolean readsClock = plans.stream().anyMatch(ReplayEngine::readsClock);
    boolean updates = plans.stream().anyMatch(plan -> plan.timing().every() != null);
    // Any other timer is dated at its deadline, however long the tick that fires it.
    tickInSilence = readsClock ? TICK : updates ? TICK_FOR_UPDATES : Long.MAX_VALUE;
    exact = !readsClock && plans.stream().anyMatch(plan -> hasTimers(plan, catalog));
    var saved = new EngineCheckpoint.Clock(0, clock);
    // With shared subjects, a tick tests only the rows that time can change.
    engine =
        SharedSubjectItems.typeServing(plans.get(0))
            .filter(type -> plans.size() > 1 || readsClock)
            .map(type -> SharedSubjectItems.readBy(type, plans, catalog))
            .map(items -> StandingQueryEngine.shared(items, catalog, saved, listener))
            .orElseGet(() -> new StandingQueryEngine(plans.get(0), catalog, saved, listener));
  }

  /** Starts the subscriptions, once the subjects are loaded. */
  void subscribe() {
    subscribers.forEach(
        it -> engine.expect(it.plan(), ParameterBinder.bind(it.plan(), it.params())));
    for (ReplaySubscriber each : subscribers) {
      deadline.check();
      var arguments = ParameterBinder.bind(each.plan(), each.params());
      engine.subscribe(each.id(), each.plan(), each.self(), arguments, List.of());
    }
  }

  /** Takes the next reading in time order. It has its effects by the next {@link #flush}. */
  void add(LoggedReading reading) {
    long time = EpochMicros.of(reading.time());
    tickBefore(time);
    lastReading = time;
    queue(
        new LifelogChange.Added(
            reading.subject(), reading.source(), reading.time(), reading.time(), reading.values()));
  }

  /** Fires the timers that are due by this time. */
  void finish(Instant end) {
    tickBefore(EpochMicros.of(end));
    tick(Math.max(clock, EpochMicros.of(end)));
    flush();
  }

  void flush() {
    deadline.check();
    engine.apply(new ChangeSet(0, start, batch));
    unmeasured += batch.size();
    batch.clear();
    if (unmeasured > 100L * engine.subjects() + BATCH) {
      // Saving is when an engine measures its subjects' long values and windows.
      engine.save(gone -> {}, kept -> {});
      unmeasured = 0;
    }
  }

  private void tickBefore(long time) {
    long last = exact ? time - 1 : onTick(time - 1);
    while (clock < last) {
      long step = Math.max(tickInSilence, (clock - lastReading) / SILENCE_DIVISOR);
      tick(last - clock <= step ? last : onTick(clock + step));
    }
  }

  private void tick(long time) {
    Duration elapsed = Duration.of(time - clock, ChronoUnit.MICROS);
    clock = time;
    queue(new LifelogChange.Ticked(EpochMicros.toInstant(time), elapsed, Set.of()));
  }

  private void queue(LifelogChange change) {
    batch.add(change);
    if (batch.size() == BATCH) {
      flush();
    }
  }

  private static long onTick(long time) {
    return time - Math.floorMod(time, TICK);
  }

  private static boolean hasTimers(QueryPlan plan, TypeCatalog catalog) {
    return !plan.timing().equals(QueryPlan.Timing.NONE)
        || !plan.windows().isEmpty()
        || plan.types().stream()
            .flatMap(type -> catalog.familyNames(type).stream())
            .anyMatch(type -> catalog.fresh(type).isPresent());
  }

  private static boolean readsClock(QueryPlan plan) {
    return plan.expressions().anyMatch(expr -> expr.uses(DplOp.NOW))
        || plan.relations().stream()
            .flatMap(relation -> relation.fields().stream())
            .anyMatch(field -> field.origin() == PlanRelation.FieldOrigin.STALE);
  }
}
