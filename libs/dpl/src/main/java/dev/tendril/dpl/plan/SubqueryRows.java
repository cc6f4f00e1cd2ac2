package dev.tendril.dpl.plan;

import java.util.List;

/**
 * The rows of a subquery, a UNION or a name from WITH. All branches have the same column types, and
 * the first names the columns.
 *
 * @param deduplicated how many of the first branches lose their repeated rows, taken together
 * @param outerValues the columns and sliding windows of enclosing queries that it reads
 */
public record SubqueryRows(List<SelectPlan> branches, int deduplicated, List<Expr> outerValues) {

  public List<QueryPlan.Output> outputs() {
    return branches.get(0).outputs();
  }

  /** The index of the output that a field of the relation reads. */
  public int outputOf(PlanRelation.Field field) {
    return outputs().stream().map(QueryPlan.Output::name).toList().indexOf(field.name());
  }
}
