package dev.tendril.dpl.plan;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One SELECT of a {@link QueryPlan}, whose relations, windows and parameters it shares. */
public record SelectPlan(
    List<QueryPlan.Join> from,
    List<Expr> where,
    QueryPlan.@Nullable Grouping grouping,
    List<QueryPlan.Output> outputs,
    QueryPlan.OrderAndLimit arrangement) {

  /** The whole expressions, of any clause, that are evaluated for rows or groups. */
  public Stream<Expr> expressions() {
    List<Expr> all = new ArrayList<>(where);
    from.forEach(join -> all.addAll(join.on()));
    if (grouping != null) {
      all.addAll(grouping.keys());
      grouping.aggregates().stream().flatMap(AggregateCall::inputs).forEach(all::add);
      all.addAll(grouping.having());
    }
    all.addAll(results());
    return all.stream();
  }

  /** The values of the outputs, followed by the sort keys that are not among them. */
  public List<Expr> results() {
    List<Expr> results = new ArrayList<>(outputs.stream().map(QueryPlan.Output::value).toList());
    for (QueryPlan.Order term : arrangement.order()) {
      if (!results.contains(term.value())) {
        results.add(term.value());
      }
    }
    return results;
  }

  /** The distinct calls with {@code OVER (...)}. */
  public List<Expr.Analytic> analytics() {
    return results().stream()
        .flatMap(Expr::walk)
        .filter(Expr.Analytic.class::isInstance)
        .map(Expr.Analytic.class::cast)
        .distinct()
        .toList();
  }

  public Expr output(int index) {
    return outputs.get(index).value();
  }
}
