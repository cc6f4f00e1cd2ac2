package dev.tendril.dpl.syntax;

import dev.tendril.dpl.plan.AnalyticWindow.BoundKind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What follows OVER in a query's syntax tree. */
public sealed interface WindowAst {

  /** A subject's recent readings, as in {@code OVER 5 minutes}. */
  record Sliding(SyntaxNode length) implements WindowAst {}

  /** A name from the WINDOW clause. */
  record Reference(Identifier name) implements WindowAst {}

  /** Rows of the query, as in {@code OVER (PARTITION BY id ORDER BY time)}. */
  record Partitioned(List<SyntaxNode> partition, List<SelectAst.Order> order, @Nullable Frame frame)
      implements WindowAst {}

  /** {@code ROWS} or {@code RANGE}, with its two ends. */
  record Frame(boolean range, Bound start, Bound end, TextPosition at) implements HasTextPosition {}

  /** One end of a frame. Only PRECEDING and FOLLOWING have an offset. */
  record Bound(BoundKind kind, @Nullable SyntaxNode offset) {}
}
