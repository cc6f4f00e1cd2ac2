package dev.tendril.dpl.standing;

import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.model.SubjectId;
import dev.tendril.model.TypeCatalog;
import dev.tendril.model.events.LifelogChange;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Runs the subscriptions of an engine: those of its one plan, or those of many on shared subjects.
 */
sealed interface SubscriptionHost permits SinglePlanHost, SharedPlansHost {
  /** Announces a subscription that is about to start. */
  void expect(QueryPlan plan, @Nullable Object[] arguments);

  void start(
      String id,
      QueryPlan plan,
      @Nullable SubjectId self,
      @Nullable Object[] arguments,
      List<EngineCheckpoint.Row> rows);

  void end(String id);

  /** The plan that runs this subscription; null if none does. */
  @Nullable SinglePlanHost planOf(String id);

  /** Every plan that runs, and the one that holds the subjects. */
  List<SinglePlanHost> plans();

  void apply(LifelogChange change);

  /** Finishes a call of the engine, and reports the changed verdicts (overall states). */
  void settle();

  void retype(TypeCatalog catalog, long now);

  boolean wantsTicks();
}
