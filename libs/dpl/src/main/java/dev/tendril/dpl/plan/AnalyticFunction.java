package dev.tendril.dpl.plan;

import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** A function that can be computed over a window of a query's rows. */
public sealed interface AnalyticFunction permits AggregateCall, RankOrOffsetCall {
  DplType type();

  /** The expressions that it evaluates for each row. */
  Stream<Expr> inputs();

  AnalyticFunction mapInputs(UnaryOperator<Expr> change);
}
