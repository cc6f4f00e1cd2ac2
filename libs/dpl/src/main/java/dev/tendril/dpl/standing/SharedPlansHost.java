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
  private final Map<QueryPlan, SparsePlan> byPlan = new HashMap<>();
  private final Map<String, SparsePlan> bySubscription = new HashMap<>();
  private final List<SparsePlan> plans = new ArrayList<>();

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
    SparsePlan sparse = obtain(general.plan());
    bySubscription.put(id, sparse);
    sparse.start(id, general.arguments(arguments), rows);
  }

  @Override
  public void end(String id) {
    SparsePlan sparse = bySubscription.remove(id);
    if (sparse != null) {
      sparse.host.end(id);
    }
  }

  @Override
  public @Nullable SinglePlanHost planOf(String id) {
    SparsePlan sparse = bySubscription.get(id);
    return sparse == null ? null : sparse.host.planOf(id);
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
        plans.forEach(SparsePlan::tick);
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
    plans.forEach(SparsePlan::settle);
    if (plans.removeIf(SparsePlan::isUnused)) {
      byPlan.values().removeIf(SparsePlan::isUnused);
      bySubscription.values().removeIf(SparsePlan::isUnused);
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

  private SparsePlan obtain(QueryPlan plan) {
    SparsePlan sparse = byPlan.get(plan);
    if (sparse == null) {
      sparse =
          new SparsePlan(
              new SinglePlanHost(shared.parts.sharing(plan, listener)), shared.parts.subjects);
      byPlan.put(plan, sparse);
      plans.add(sparse);
    }
    return sparse;
  }
}
