package dev.tendril.dpl.plan;

import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rows that {@code OVER (...)} gives a function.
 *
 * @param frame null for SQL's default: from the partition's start to the last row that sorts equal
 */
public record AnalyticWindow(
    List<Expr> partition, List<QueryPlan.Order> order, @Nullable Frame frame) {

  /** The ends count rows or, if {@code range}, differences in the value of ORDER BY. */
  public record Frame(boolean range, Bound start, Bound end) {}

  /** One end of a frame. The offset of PRECEDING or FOLLOWING is a constant or a parameter. */
  public record Bound(BoundKind kind, @Nullable Expr offset) {}

  /** In the order in which they lie in a partition. */
  public enum BoundKind {
    UNBOUNDED_PRECEDING,
    PRECEDING,
    CURRENT_ROW,
    FOLLOWING,
    UNBOUNDED_FOLLOWING;

    @Override
    public String toString() {
      return name().replace('_', ' ');
    }
  }

  public Stream<Expr> keys() {
    return Stream.concat(partition.stream(), order.stream().map(QueryPlan.Order::value));
  }

  public AnalyticWindow mapKeys(UnaryOperator<Expr> change) {
    return new AnalyticWindow(
        partition.stream().map(change).toList(),
        order.stream().map(term -> term.map(change)).toList(),
        frame);
  }
}
