package dev.tendril.dpl.sql;

import dev.tendril.dpl.plan.DplOp;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.dpl.plan.SelectPlan;
import dev.tendril.model.BadInputException;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Limits the texts that a query builds or copies for each row, since each may be a megabyte. */
final class TextCountLimit {
  private static final int MOST_TEXTS = 200;

  private static final Set<DplOp> MAKE_TEXT =
      EnumSet.of(
          DplOp.CONCAT, DplOp.LOWER, DplOp.UPPER, DplOp.TRIM, DplOp.SUBSTRING, DplOp.REPLACE);

  private TextCountLimit() {}

  static void check(QueryPlan plan) {
    int texts =
        plan.expressions().flatMap(Expr::walk).mapToInt(TextCountLimit::built).sum()
            + plan.selects().mapToInt(TextCountLimit::copied).sum();
    if (texts > MOST_TEXTS) {
      throw new BadInputException(
          "The query joins, changes or copies more than %d texts for each row. Split it."
              .formatted(MOST_TEXTS));
    }
  }

  private static int built(Expr expr) {
    if (expr instanceof Expr.Call call && MAKE_TEXT.contains(call.op()) && !call.fixed()) {
      return call.op() == DplOp.CONCAT ? call.arguments().size() : 1;
    }
    return 0;
  }

  private static int copied(SelectPlan select) {
    QueryPlan.Grouping grouping = select.grouping();
    return copied(select.outputs().stream().map(QueryPlan.Output::value).toList())
        + copied(select.arrangement().order().stream().map(QueryPlan.Order::value).toList())
        + copied(grouping == null ? List.of() : grouping.keys())
        + copied(List.<Expr>copyOf(select.analytics()));
  }

  /** Counts the texts that a result or sort copies, except the first copy of each stored item. */
  private static int copied(List<Expr> values) {
    Set<Expr> items = new HashSet<>();
    int copies = 0;
    for (Expr value : values) {
      boolean large =
          !value.fixed() && (value.type() == DplType.TEXT || value.type() == DplType.JSON);
      if (large && built(value) == 0 && !(value instanceof Expr.Column && items.add(value))) {
        copies++;
      }
    }
    return copies;
  }
}
