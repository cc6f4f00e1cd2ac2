package dev.tendril.dpl.explain;

import dev.tendril.dpl.eval.DplValueConverter;
import dev.tendril.dpl.plan.AggregateCall;
import dev.tendril.dpl.plan.AnalyticWindow;
import dev.tendril.dpl.plan.DplOp;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.dpl.plan.RankOrOffsetCall;
import dev.tendril.model.NameRules;
import dev.tendril.model.UnitConverter;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Prints an expression in DPL-like syntax, with qualified names, in metres and seconds. */
record ExprPrinter(QueryPlan plan, QueryPlan.@Nullable Grouping grouping) {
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
      return of(Objects.requireNonNull(grouping).keys().get(key.index()));
    }
    if (expr instanceof Expr.Aggregated aggregated) {
      return aggregate(Objects.requireNonNull(grouping).aggregates().get(aggregated.index()));
    }
    if (expr instanceof Expr.Windowed windowed) {
      QueryPlan.Window window = plan.windows().get(windowed.index());
      return aggregate(window.aggregate()) + " OVER " + UnitConverter.text(window.length());
    }
    if (expr instanceof Expr.Exists exists) {
      return "EXISTS(%s)".formatted(plan.relations().get(exists.from().get(0).relation()).alias());
    }
    if (expr instanceof Expr.Subquery subquery) {
      String alias = plan.relations().get(subquery.relation()).alias();
      return switch (subquery.use()) {
        case EXISTS -> "EXISTS(%s)".formatted(alias);
        case IN -> "%s IN (%s)".formatted(list(subquery.arguments().subList(0, 1), " "), alias);
        case VALUE -> "(%s)".formatted(alias);
      };
    }
    return expr instanceof Expr.Analytic analytic ? analytic(analytic) : call((Expr.Call) expr);
  }

  String order(List<QueryPlan.Order> terms) {
    return String.join(
        ", ",
        terms.stream().map(term -> of(term.value()) + (term.descending() ? " DESC" : "")).toList());
  }

  private String analytic(Expr.Analytic analytic) {
    AnalyticWindow window = analytic.window();
    List<String> clauses = new ArrayList<>();
    if (!window.partition().isEmpty()) {
      clauses.add("PARTITION BY " + list(window.partition(), ", "));
    }
    if (!window.order().isEmpty()) {
      clauses.add("ORDER BY " + order(window.order()));
    }
    AnalyticWindow.Frame frame = window.frame();
    if (frame != null) {
      String unit = frame.range() ? "RANGE" : "ROWS";
      clauses.add("%s BETWEEN %s AND %s".formatted(unit, bound(frame.start()), bound(frame.end())));
    }
    String function =
        analytic.function() instanceof RankOrOffsetCall call
            ? "%s(%s)%s"
                .formatted(
                    call.op(),
                    list(call.arguments(), ", "),
                    call.ignoreNulls() ? " IGNORE NULLS" : "")
            : aggregate((AggregateCall) analytic.function());
    return "%s OVER (%s)".formatted(function, String.join(" ", clauses));
  }

  private String bound(AnalyticWindow.Bound bound) {
    return (bound.offset() == null ? "" : of(bound.offset()) + " ") + bound.kind();
  }

  private String call(Expr.Call call) {
    List<Expr> in = call.arguments();
    if (call.op().infix()) {
      return list(in, " " + call.op() + " ");
    }
    return switch (call.op()) {
      case IS_NULL -> list(in, " ") + " IS NULL";
      case CROSSES -> "CROSSES(%s)".formatted(list(in.subList(0, 2), ", "));
      case NEGATE -> "-" + list(in, " ");
      case IN ->
          "%s IN (%s)".formatted(list(in.subList(0, 1), " "), list(in.subList(1, in.size()), ", "));
      case BETWEEN ->
          "%s BETWEEN %s".formatted(list(in.subList(0, 1), " "), list(in.subList(1, 3), " AND "));
      case CAST, NARROW -> "CAST(%s AS %s)".formatted(of(in.get(0)), call.type());
      case MEMBER -> "%s[%s]".formatted(of(in.get(0)), of(in.get(1)));
      case DIFF_POLYGON -> "DIFF(%s)".formatted(list(in, ", "));
      default -> "%s(%s)".formatted(call.op(), list(in, ", "));
    };
  }

  private String aggregate(AggregateCall aggregate) {
    boolean star =
        aggregate.fold() == AggregateCall.AggregateOp.COUNT
            && aggregate.argument().equals(new Expr.Constant(true, DplType.BOOLEAN));
    String argument = star ? "*" : of(aggregate.argument());
    argument += aggregate.setting() == null ? "" : ", " + of(aggregate.setting());
    argument += aggregate.order().isEmpty() ? "" : " ORDER BY " + order(aggregate.order());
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
