package dev.tendril.dpl.standing;

import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.model.SubjectId;
import dev.tendril.model.TypeCatalog;
import dev.tendril.model.events.LifelogChange;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs the subscriptions of one plan, on that plan's own subjects. */
final class SinglePlanHost implements SubscriptionHost {
  final QueryEngineComponents parts;
  final SubscriptionLifecycle watches;
  final QueryEngineUpdater applier;

  SinglePlanHost(QueryEngineComponents parts) {
    this.parts = parts;
    watches = new SubscriptionLifecycle(parts);
    applier = new QueryEngineUpdater(parts, watches);
  }

  @Override
  public void expect(QueryPlan plan, @Nullable Object[] arguments) {}

  @Override
  public void start(
      String id,
      QueryPlan plan,
      @Nullable SubjectId self,
      @Nullable Object[] arguments,
      List<EngineCheckpoint.Row> rows) {
    watches.start(id, self, arguments, rows);
    applier.endStep();
  }

  @Override
  public void end(String id) {
    watches.end(id);
  }

  @Override
  public @Nullable SinglePlanHost planOf(String id) {
    return watches.find(id) == null ? null : this;
  }

  @Override
  public List<SinglePlanHost> plans() {
    return List.of(this);
  }

  @Override
  public void apply(LifelogChange change) {
    applier.apply(change);
  }

  @Override
  public void settle() {
    applier.retestRevisedWindows();
    watches.updateVerdicts();
  }

  @Override
  public void retype(TypeCatalog catalog, long now) {
    applier.wakeIfUntimed(now);
    applier.retype(catalog);
  }

  @Override
  public boolean wantsTicks() {
    return applier.wantsTicks() || parts.heldRows.any();
  }
}
