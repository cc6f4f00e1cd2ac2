package dev.tendril.dpl.sql;

import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.PlanRelation;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.dpl.plan.SelectPlan;
import dev.tendril.dpl.plan.SubqueryRows;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Copies conditions on a subquery's columns into it, so that its scans can skip ids and times. */
final class ConditionPushdown {
  private ConditionPushdown() {}

  /**
   * Adds to a branch those conditions that cannot change the rows which pass them.
   *
   * @param conditions those that read only {@code relation}, of which this is a branch
   */
  static SelectPlan into(SelectPlan branch, PlanRelation relation, List<Expr> conditions) {
    if (branch.arrangement().limit() != null || branch.arrangement().offset() != null) {
      return branch;
    }
    List<Expr> where = new ArrayList<>(branch.where());
    for (Expr condition : conditions) {
      Map<Expr, Expr> inside = new HashMap<>();
      condition
          .columns()
          .forEach(
              column -> source(column, branch, relation).ifPresent(it -> inside.put(column, it)));
      if (!inside.isEmpty() && condition.columns().allMatch(inside::containsKey)) {
        where.add(replaced(condition, inside));
      }
    }
    return new SelectPlan(
        branch.from(), where, branch.grouping(), branch.outputs(), branch.arrangement());
  }

  /**
   * The inner column that an outer one copies, if a test of it keeps whole groups and partitions.
   */
  private static Optional<Expr> source(
      Expr.Column column, SelectPlan branch, PlanRelation relation) {
    SubqueryRows rows = Objects.requireNonNull(relation.subquery());
    Expr output = branch.output(rows.outputOf(relation.fields().get(column.slot())));
    if (!branch.analytics().stream().allMatch(call -> call.window().partition().contains(output))) {
      return Optional.empty();
    }
    QueryPlan.Grouping grouping = branch.grouping();
    Expr value = output;
    if (grouping != null) {
      if (!(output instanceof Expr.GroupKey key)) {
        return Optional.empty();
      }
      value = grouping.keys().get(key.index());
    }
    return Optional.of(value).filter(it -> it instanceof Expr.Column && it.type() == column.type());
  }

  private static Expr replaced(Expr expr, Map<Expr, Expr> columns) {
    return expr instanceof Expr.Call call
        ? call.mapArguments(each -> replaced(each, columns))
        : columns.getOrDefault(expr, expr);
  }
}
