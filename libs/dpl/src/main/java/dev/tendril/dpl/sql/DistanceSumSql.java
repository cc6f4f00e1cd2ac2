package dev.tendril.dpl.sql;

import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.dpl.plan.SubqueryRows;
import java.util.List;

/**
 * Lets SUM and AVG add the results of DIFF as whole nanometres, which is finer than DIFF's own
 * error. Such a sum is as independent of the rows' order as {@link ExactSumSql}'s, and calls no
 * Java.
 */
final class DistanceSumSql {
  private DistanceSumSql() {}

  /** Whether every value is NULL, zero or a result of DIFF, and so fits a BIGINT. */
  static boolean matches(Expr expr, QueryPlan plan) {
    if (expr instanceof Expr.Column column) {
      SubqueryRows rows = plan.relations().get(column.relation()).subquery();
      return rows != null
          && rows.branches().stream()
              .allMatch(branch -> matches(branch.output(rows.outputOf(plan.field(column))), plan));
    }
    if (!(expr instanceof Expr.Call call)) {
      return false;
    }
    List<Expr> in = call.arguments();
    return switch (call.op()) {
      case DIFF -> true;
      case COALESCE -> in.size() == 2 && isNothing(in.get(1)) && matches(in.get(0), plan);
      case CASE -> in.size() == 3 && isNothing(in.get(2)) && matches(in.get(1), plan);
      default -> false;
    };
  }

  static ScaledColumn inNanometres(String metres) {
    return new ScaledColumn("(%s * 1e9)::BIGINT".formatted(metres), 9);
  }

  private static boolean isNothing(Expr expr) {
    return expr instanceof Expr.Constant constant
        && (constant.value() == null || constant.value().equals(0.0));
  }
}
