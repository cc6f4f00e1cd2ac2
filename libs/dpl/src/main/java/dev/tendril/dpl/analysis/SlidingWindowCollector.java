package dev.tendril.dpl.analysis;

import dev.tendril.dpl.eval.ParameterBinder;
import dev.tendril.dpl.plan.AggregateCall;
import dev.tendril.dpl.plan.DplOp;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.PlanRelation;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.dpl.syntax.TextPosition;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** Collects and numbers a query's distinct sliding windows, such as AVG(x) OVER 5 minutes. */
final class SlidingWindowCollector {
  private final QueryKind use;
  private final RelationResolver sources;
  private final List<QueryPlan.Window> windows = new ArrayList<>();

  SlidingWindowCollector(QueryKind use, RelationResolver sources) {
    this.use = use;
    this.sources = sources;
  }

  List<QueryPlan.Window> all() {
    return List.copyOf(windows);
  }

  /** The relation whose row a column or a sliding window belongs to; -1 for any other value. */
  int relationOf(Expr value) {
    if (value instanceof Expr.Windowed windowed) {
      return windows.get(windowed.index()).relation();
    }
    return value instanceof Expr.Column column ? column.relation() : -1;
  }

  Expr window(AggregateCall aggregate, Expr length, TextPosition at, RelationScope scope) {
    use.require("OVER", at, QueryKind.ONE_OFF, QueryKind.STANDING);
    Set<Integer> read = new HashSet<>();
    for (Expr part : aggregate.argument().walk().toList()) {
      if (part instanceof Expr.Column column
          && sources.field(column).origin() != PlanRelation.FieldOrigin.STALE) {
        read.add(column.relation());
      } else if (!(part instanceof Expr.Constant
          || (part instanceof Expr.Call call && call.op() != DplOp.NOW))) {
        throw at.error("A window can read only its subject's readings and literals.");
      }
    }
    if (read.isEmpty()) {
      scope.sources().forEach(source -> read.add(source.index()));
    }
    int relation = read.iterator().next();
    if (read.size() > 1 || sources.relation(relation).rows() != PlanRelation.RowKind.STATE) {
      throw at.error(
          "A window belongs to one relation of current state, as in AVG(a.speed) OVER 5 minutes.");
    }
    Duration duration = Objects.requireNonNull(ParameterBinder.duration(length, new Object[0]));
    return new Expr.Windowed(
        indexIn(windows, new QueryPlan.Window(relation, aggregate, duration)), aggregate.type());
  }

  /** Adds the element unless it is there, and returns its index. */
  static <T> int indexIn(List<T> known, T element) {
    if (!known.contains(element)) {
      known.add(element);
    }
    return known.indexOf(element);
  }
}
