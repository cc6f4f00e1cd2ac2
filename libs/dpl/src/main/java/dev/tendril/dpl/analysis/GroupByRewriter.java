package dev.tendril.dpl.analysis;

import dev.tendril.dpl.plan.DplOp;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.dpl.syntax.TextPosition;
import java.util.List;

/** Rewrites a grouped query's expressions to read GROUP BY keys instead of columns. */
record GroupByRewriter(List<Expr> keys, List<QueryPlan.Join> from, QueryAnalyser query) {

  Expr rewrite(Expr value, TextPosition at) {
    if (value.fixed()) {
      return value;
    }
    for (int i = 0; i < keys.size(); i++) {
      if (keys.get(i).equals(value) || sameColumn(keys.get(i), value)) {
        return new Expr.GroupKey(i, value.type());
      }
    }
    for (int i = 0; i < keys.size(); i++) {
      if (holdsAsStored(keys.get(i), value)) {
        Expr stored = new Expr.GroupKey(i, DplType.JSON);
        return new Expr.Call(DplOp.NARROW, List.of(stored), value.type());
      }
    }
    if (value instanceof Expr.Call call) {
      return call.mapArguments(each -> rewrite(each, at));
    }
    if (value instanceof Expr.Analytic analytic) {
      return new Expr.Analytic(
          analytic.function().mapInputs(each -> rewrite(each, at)),
          analytic.window().mapKeys(each -> rewrite(each, at)));
    }
    if (value instanceof Expr.Subquery subquery) {
      subquery.outerValues().forEach(each -> requireKey(each, at));
      List<Expr> arguments = subquery.arguments().stream().map(each -> rewrite(each, at)).toList();
      return new Expr.Subquery(
          subquery.use(), subquery.relation(), arguments, subquery.outerValues());
    }
    value.walk().forEach(each -> requireKey(each, at));
    return value;
  }

  /** A subquery keeps its references to this query's columns, so each must be a key. */
  private void requireKey(Expr value, TextPosition at) {
    int relation = query.windows.relationOf(value);
    if (keys.contains(value) || from.stream().noneMatch(join -> join.relation() == relation)) {
      return;
    }
    String what =
        value instanceof Expr.Column column
            ? "'" + query.sources.field(column).name() + "'"
            : "A window";
    String advice = "Add it to GROUP BY, or put it in an aggregate such as MAX.";
    throw at.error(what + " varies within a group. " + advice);
  }

  /** Whether both read the same stored property: the key as raw JSON, the value as one type. */
  private boolean holdsAsStored(Expr key, Expr value) {
    return key instanceof Expr.Column a
        && value instanceof Expr.Column b
        && a.type() == DplType.JSON
        && a.relation() == b.relation()
        && query.sources.field(a).name().equals(query.sources.field(b).name());
  }

  /** Ignores the type, because an untyped column is coerced separately at each use. */
  private static boolean sameColumn(Expr key, Expr value) {
    return key instanceof Expr.Column a
        && value instanceof Expr.Column b
        && a.relation() == b.relation()
        && a.slot() == b.slot();
  }
}
