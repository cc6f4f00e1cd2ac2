package dev.tendril.dpl.plan;

import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An aggregate function call. It skips NULLs, and all but COUNT give NULL if no value is left.
 *
 * @param argument a constant for {@code COUNT(*)}. FILTER is held as a CASE around it.
 * @param setting PERCENTILE's fraction or STRING_AGG's separator, which reads no row
 * @param order the order in which STRING_AGG joins its texts
 */
public record AggregateCall(
    AggregateOp fold,
    Expr argument,
    boolean distinct,
    @Nullable Expr setting,
    List<QueryPlan.Order> order)
    implements AnalyticFunction {
  public enum AggregateOp {
    COUNT,
    SUM,
    AVG,
    MIN,
    MAX,

    // Only one-off queries have the rest.
    MEDIAN,
    PERCENTILE,
    STDDEV,
    STRING_AGG;

    /** Whether views and standing queries can keep it up to date as rows come and go. */
    public boolean incremental() {
      return compareTo(MAX) <= 0;
    }
  }

  public AggregateCall(AggregateOp fold, Expr argument, boolean distinct) {
    this(fold, argument, distinct, null, List.of());
  }

  @Override
  public DplType type() {
    return fold == AggregateOp.COUNT ? DplType.NUMBER : argument.type();
  }

  @Override
  public Stream<Expr> inputs() {
    return Stream.concat(Stream.of(argument), order.stream().map(QueryPlan.Order::value));
  }

  @Override
  public AggregateCall mapInputs(UnaryOperator<Expr> change) {
    List<QueryPlan.Order> changed = order.stream().map(term -> term.map(change)).toList();
    return new AggregateCall(fold, change.apply(argument), distinct, setting, changed);
  }
}
