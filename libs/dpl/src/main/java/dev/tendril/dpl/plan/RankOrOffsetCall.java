package dev.tendril.dpl.plan;

import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * A function of a row's place in its window.
 *
 * @param arguments none for a rank; else the value and, for LAG and LEAD, an offset and a default
 */
public record RankOrOffsetCall(PositionalOp op, List<Expr> arguments, boolean ignoreNulls)
    implements AnalyticFunction {
  public enum PositionalOp {
    ROW_NUMBER,
    RANK,
    DENSE_RANK,
    FIRST_VALUE,
    LAST_VALUE,
    LAG,
    LEAD
  }

  @Override
  public DplType type() {
    return arguments.isEmpty() ? DplType.NUMBER : arguments.get(0).type();
  }

  @Override
  public Stream<Expr> inputs() {
    return arguments.stream();
  }

  @Override
  public RankOrOffsetCall mapInputs(UnaryOperator<Expr> change) {
    return new RankOrOffsetCall(op, inputs().map(change).toList(), ignoreNulls);
  }
}
