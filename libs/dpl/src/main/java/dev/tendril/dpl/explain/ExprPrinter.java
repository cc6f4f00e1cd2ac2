package dev.tendril.dpl.explain;

import dev.tendril.dpl.eval.DplValueConverter;
import dev.tendril.dpl.plan.AggregateCall;
import dev.tendril.dpl.plan.DplOp;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.model.NameRules;
import dev.tendril.model.UnitConverter;
import java.util.List;
import java.util.Objects;

/** Prints an expression in DPL-like syntax, with qualified names, in metres and seconds. */
record ExprPrinter(QueryPlan plan) {
  private static final int LONGEST = 2_000;

  /** Joins the expressions, cut short past {@link #LONGEST} since aliases can repeat long ones. */
  String list(List<Expr> exprs, String separator) {
    StringBuilder text = new StringBuilder();
    for (Expr expr : exprs) {
      text.append(text.isEmpty() ? "" : separator);
      if (text.length() > LONGEST) {
        return text + "...";
      }
      text.append(bracketed(expr, separator) ? "(" + of(expr) + ")" : of(expr));
    }
    return text.toString();
  }

  String of(Expr expr) {
    if (expr instanceof Expr.Constant constant) {
      return constant(constant);
    }
    if (expr instanceof Expr.Parameter parameter) {
      return ":" + parameter.name();
    }
    if (expr instanceof Expr.Column column) {
      return plan.relations().get(column.relation()).alias() + "." + plan.field(column).name();
    }
    if (expr instanceof Expr.GroupKey key) {
      return of(Objects.requireNonNull(plan.grouping()).keys().get(key.index()));
    }
    if (expr instanceof Expr.Aggregated aggregated) {
      return aggregate(
          Objects.requireNonNull(plan.grouping()).aggregates().get(aggregated.index()));
    }
    if (expr instanceof Expr.Windowed windowed) {
      QueryPlan.Window window = plan.windows().get(windowed.index());
      return aggregate(window.aggregate()) + " OVER " + UnitConverter.text(window.length());
    }
    if (expr instanceof Expr.Exists exists) {
      return "EXISTS(%s)".formatted(plan.relations().get(exists.from().get(0).relation()).alias());
    }
    return call((Expr.Call) expr);
  }

  private String call(Expr.Call call) {
    List<Expr> in = call.arguments();
    if (call.op().infix()) {
      return list(in, " " + call.op() + " ");
    }
    return switch (call.op()) {
      case IS_NULL -> list(in, " ") + " IS NULL";
      case NEGATE -> "-" + list(in, " ");
      case IN ->
          "%s IN (%s)".formatted(list(in.subList(0, 1), " "), list(in.subList(1, in.size()), ", "));
      case BETWEEN ->
          "%s BETWEEN %s".formatted(list(in.subList(0, 1), " "), list(in.subList(1, 3), " AND "));
      case CAST, NARROW -> "CAST(%s AS %s)".formatted(of(in.get(0)), call.type());
      default -> "%s(%s)".formatted(call.op(), list(in, ", "));
    };
  }

  private String aggregate(AggregateCall aggregate) {
    boolean star =
        aggregate.fold() == AggregateCall.AggregateOp.COUNT
            && aggregate.argument().equals(new Expr.Constant(true, DplType.BOOLEAN));
    String argument = star ? "*" : of(aggregate.argument());
    return aggregate.fold() + (aggregate.distinct() ? "(DISTINCT " : "(") + argument + ")";
  }

  private static String constant(Expr.Constant constant) {
    Object value = constant.value();
    if (value == null) {
      return "NULL";
    }
    return switch (constant.type()) {
      case DISTANCE -> DplValueConverter.json(value) + " m";
      case DURATION -> DplValueConverter.json(value) + " s";
      case POLYGON -> "a polygon";
      case NUMBER, BOOLEAN -> String.valueOf(DplValueConverter.json(value));
      default -> "'" + NameRules.excerpt(value.toString()).replace("'", "''") + "'";
    };
  }

  private static boolean bracketed(Expr expr, String separator) {
    if (!(expr instanceof Expr.Call call && call.op().infix()) || separator.equals(", ")) {
      return false;
    }
    boolean logical = separator.equals(" AND ") || separator.equals(" OR ");
    return !logical || call.op() == DplOp.AND || call.op() == DplOp.OR;
  }
}
