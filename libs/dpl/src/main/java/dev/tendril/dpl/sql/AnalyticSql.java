package dev.tendril.dpl.sql;

import dev.tendril.dpl.eval.ParameterBinder;
import dev.tendril.dpl.plan.AggregateCall;
import dev.tendril.dpl.plan.AnalyticWindow;
import dev.tendril.dpl.plan.DplTimeRules;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.RankOrOffsetCall;
import dev.tendril.model.BadInputException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Builds the SELECT that computes window functions, and passes on all else that results read. */
final class AnalyticSql {
  private final ExprSqlWriter expressions;
  private final String alias;
  private final InputColumns inputs = new InputColumns();
  private final List<String> selected = new ArrayList<>();
  private final Map<Expr, List<String>> columns = new HashMap<>();

  AnalyticSql(ExprSqlWriter expressions, String alias, List<Expr> results) {
    this.expressions = expressions;
    this.alias = alias;
    results.forEach(this::add);
  }

  /** The FROM clause that reads this SELECT, given that SELECT's own FROM and WHERE. */
  String from(String rows) {
    return "FROM (SELECT %s\nFROM (%s)) %s"
        .formatted(SqlValueFormat.selectList(selected), inputs.select(rows), alias);
  }

  /** The columns of {@link #from} that hold each value. */
  Map<Expr, List<String>> columns() {
    return columns;
  }

  private void add(Expr expr) {
    if (expr instanceof Expr.Call call) {
      call.arguments().forEach(this::add);
    } else if (!expr.fixed() && !columns.containsKey(expr)) {
      String name = "v" + columns.size();
      List<String> value =
          expr instanceof Expr.Analytic analytic ? analytic(analytic) : input(expr);
      selected.addAll(SqlValueFormat.named(value, name, expr.type()));
      columns.put(expr, SqlValueFormat.columns(alias + "." + name, expr.type()));
    }
  }

  private List<String> input(Expr value) {
    return inputs.names(expressions.columns(value));
  }

  private List<String> analytic(Expr.Analytic analytic) {
    String over = " OVER (%s)".formatted(window(analytic.window()));
    if (analytic.function() instanceof AggregateCall aggregate) {
      return List.of(new AggregateCallSql(expressions, inputs, over).of(aggregate, null));
    }
    RankOrOffsetCall call = (RankOrOffsetCall) analytic.function();
    List<Expr> in = call.arguments();
    if (in.isEmpty()) {
      return List.of("(%s()%s)::DOUBLE".formatted(call.op(), over));
    }
    List<String> parts = new ArrayList<>();
    for (String value : input(in.get(0))) {
      String rows = in.size() > 1 ? ", " + count(in.get(1), call.op().name()) : "";
      String fallback = in.size() > 2 ? ", " + input(in.get(2)).get(parts.size()) : "";
      String nulls = call.ignoreNulls() ? " IGNORE NULLS" : "";
      parts.add("%s(%s%s%s%s)%s".formatted(call.op(), value, rows, fallback, nulls, over));
    }
    return parts;
  }

  private String window(AnalyticWindow window) {
    List<String> clauses = new ArrayList<>();
    List<String> partition =
        window.partition().stream()
            .flatMap(key -> inputs.names(expressions.comparable(key)).stream())
            .toList();
    if (!partition.isEmpty()) {
      clauses.add("PARTITION BY " + String.join(", ", partition));
    }
    List<String> order =
        window.order().stream()
            .map(term -> SqlValueFormat.sortKey(input(term.value()).get(0), term))
            .toList();
    if (!order.isEmpty()) {
      clauses.add("ORDER BY " + String.join(", ", order));
    }
    AnalyticWindow.Frame frame = window.frame();
    if (frame != null) {
      clauses.add(
          "%s BETWEEN %s AND %s"
              .formatted(
                  frame.range() ? "RANGE" : "ROWS",
                  bound(frame.start(), frame, window),
                  bound(frame.end(), frame, window)));
    }
    return String.join(" ", clauses);
  }

  private String bound(
      AnalyticWindow.Bound bound, AnalyticWindow.Frame frame, AnalyticWindow window) {
    Expr offset = bound.offset();
    if (offset == null) {
      return bound.kind().toString();
    }
    if (!frame.range()) {
      return count(offset, "ROWS") + " " + bound.kind();
    }
    double step = expressions.fixedNumber(offset);
    if (!(step >= 0 && step < DplTimeRules.LONGEST)) {
      throw new BadInputException("RANGE needs an offset from 0 to 1e11.");
    }
    boolean time = window.order().get(0).value().type() == DplType.TIME;
    return (time ? DplTimeRules.micros(step) + "::BIGINT " : step + "::DOUBLE ") + bound.kind();
  }

  private long count(Expr rows, String clause) {
    return (long) ParameterBinder.checkCount(clause, expressions.fixedNumber(rows));
  }
}
