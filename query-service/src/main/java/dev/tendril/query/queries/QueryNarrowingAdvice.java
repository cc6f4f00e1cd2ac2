package dev.tendril.query.queries;

import dev.tendril.dpl.plan.PlanRelation;
import dev.tendril.dpl.plan.QueryPlan;
import java.util.ArrayList;
import java.util.List;

/** Says how to narrow a query that ran out of time or memory, naming only clauses that apply. */
final class QueryNarrowingAdvice {
  private static final int MANY_COLUMNS = 20;

  private QueryNarrowingAdvice() {}

  static String of(QueryPlan plan) {
    List<String> steps = new ArrayList<>();
    List<PlanRelation> histories =
        plan.relations().stream()
            .filter(relation -> relation.rows() == PlanRelation.RowKind.HISTORY)
            .toList();
    if (histories.stream().anyMatch(history -> history.span() == null)) {
      steps.add("give HISTORY a duration");
    } else if (!histories.isEmpty()) {
      steps.add("give HISTORY a shorter duration");
    }
    if (plan.selects().anyMatch(select -> select.from().size() > 1)) {
      steps.add("give each join a condition that few rows meet");
    }
    if (plan.outputs().size() > MANY_COLUMNS) {
      steps.add("select fewer columns");
    }
    steps.add("keep fewer rows with WHERE");
    return "Narrow it: %s.".formatted(String.join(", or ", steps));
  }
}
