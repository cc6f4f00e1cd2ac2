package dev.tendril.query.watchdogs;

import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.dpl.standing.SharedSubjectItems;
import dev.tendril.dpl.standing.StandingQueryEngine;
import dev.tendril.model.TypeCatalog;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An engine with its subjects. Closing it gives its memory back to the budget.
 *
 * @param number the last change that it reflected when it was loaded
 * @param shared what its subjects hold if many queries share them; else null
 */
record LoadedEngine(
    StandingQueryEngine engine,
    long number,
    List<String> types,
    @Nullable SharedSubjectItems shared,
    BudgetedEngineListener listener)
    implements AutoCloseable {
  /** Whether another query can join without a new load of the subjects. */
  boolean canAdd(QueryPlan plan, TypeCatalog catalog) {
    return shared != null
        && shared.covers(plan)
        && shared.catalog().sameStalenessRules(catalog, types);
  }

  @Override
  public void close() {
    listener.close();
  }
}
