package dev.tendril.dpl.standing;

import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.model.SubjectId;
import dev.tendril.model.TypeCatalog;
import dev.tendril.model.events.LifelogChange;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs many one-relation queries on one copy of their type's subjects, with one clock. */
final class SharedPlansHost implements SubscriptionHost {
  /** Holds the subjects, and has no subscriptions. */
  private final SinglePlanHost shared;

  private final StandingQueryListener listener;
  private final Map<QueryPlan, PlanOnSharedSubjects> byPlan = new HashMap<>();
  private final Map<String, PlanOnSharedSubjects> bySubscription = new HashMap<>();
  private final List<PlanOnSharedSubjects> plans = new ArrayList<>();

  SharedPlansHost(SinglePlanHost shared, StandingQueryListener listener) {
    this.shared = shared;
    this.listener = listener;
    shared.parts.verdicts.turnOff();
  }

  @Override
  public void expect(QueryPlan plan, @Nullable Object[] arguments) {
    ParameterizedPlan general = ParameterizedPlan.of(plan);
    obtain(general.plan()).expect(general.arguments(arguments));
  }

  @Override
  public void start(
      String id,
      QueryPlan plan,
      @Nullable SubjectId self,
      @Nullable Object[] arguments,
      List<EngineCheckpoint.Row> rows) {
    ParameterizedPlan general = ParameterizedPlan.of(plan);
    PlanOnSharedSubjects running = obtain(general.plan());
    bySubscription.put(id, running);
    running.start(id, general.arguments(arguments), rows);
  }

  @Override
  public void end(String id) {
    PlanOnSharedSubjects running = bySubscription.remove(id);
    if (running != null) {
      running.host.end(id);
    }
  }

  @Override
  public @Nullable SinglePlanHost planOf(String id) {
    PlanOnSharedSubjects running = bySubscription.get(id);
    return running == null ? null : running.host.planOf(id);
  }

  @Override
  public List<SinglePlanHost> plans() {
    return Stream.concat(Stream.of(shared), plans.stream().map(each -> each.host)).toList();
  }

  @Override
  public void apply(LifelogChange change) {
    if (change instanceof LifelogChange.Added reading) {
      WatchedSubject subject = shared.parts.subjects.findOrAdd(reading.subject());
      if (subject != null) {
        long at = SubjectUpdater.timeOf(reading);
        shared.parts.updater.add(subject, reading, at);
        for (int i = 0; i < plans.size(); i++) {
          plans.get(i).reported(subject, at);
        }
      }
    } else if (change instanceof LifelogChange.Ticked tick) {
      if (shared.applier.tick(tick)) {
        plans.forEach(PlanOnSharedSubjects::tick);
      }
    } else if (change instanceof LifelogChange.CustodyChanged marked) {
      restate(marked.subject(), change);
    } else if (change instanceof LifelogChange.OfSubject own
        && !(own instanceof LifelogChange.Revised)) {
      restate(own.subject(), change);
    }
  }

  @Override
  public void settle() {
    plans.forEach(PlanOnSharedSubjects::settle);
    if (plans.removeIf(PlanOnSharedSubjects::isUnused)) {
      byPlan.values().removeIf(PlanOnSharedSubjects::isUnused);
      bySubscription.values().removeIf(PlanOnSharedSubjects::isUnused);
    }
  }

  @Override
  public void retype(TypeCatalog catalog, long now) {
    shared.applier.retype(catalog);
    plans.forEach(each -> each.retype(catalog));
  }

  /**
   * Ticks (clock events) are always wanted, so that silence has been counted when a query with
   * timers joins.
   */
  @Override
  public boolean wantsTicks() {
    return true;
  }

  private void restate(SubjectId id, LifelogChange change) {
    WatchedSubject before = shared.parts.subjects.find(id);
    shared.apply(change);
    WatchedSubject subject = before == null ? shared.parts.subjects.find(id) : before;
    if (subject != null) {
      plans.forEach(each -> each.restated(subject));
    }
  }

  private PlanOnSharedSubjects obtain(QueryPlan plan) {
    PlanOnSharedSubjects running = byPlan.get(plan);
    if (running == null) {
      running =
          new PlanOnSharedSubjects(
              new SinglePlanHost(shared.parts.sharing(plan, listener)), shared.parts.subjects);
      byPlan.put(plan, running);
      plans.add(running);
    }
    return running;
  }
}
