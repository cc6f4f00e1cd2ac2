package dev.tendril.dpl.plan;

import java.util.Optional;

/**
 * A condition that holds only for two points within a bound of each other, which is what a spatial
 * index needs to know. The condition must still be tested on what the index finds.
 *
 * @param first of the relation that comes earlier in the plan
 * @param bound metres, decided by parameters and by columns of at most one of the two relations
 */
public record Proximity(Expr.Column first, Expr.Column second, Expr bound) {

  /** The one that a standing plan joins by: its index, its doubts and its agents must agree. */
  public static Optional<Proximity> firstIn(Plan plan) {
    return plan.where().stream().flatMap(condition -> of(condition).stream()).findFirst();
  }

  /** Recognises {@code DIFF(a.x, b.y) < bound}, in any of its spellings. */
  public static Optional<Proximity> of(Expr condition) {
    if (!(condition instanceof Expr.Call call)) {
      return Optional.empty();
    }
    return switch (call.op()) {
      case LESS, AT_MOST -> of(call.argument(0), call.argument(1));
      case GREATER, AT_LEAST -> of(call.argument(1), call.argument(0));
      case BETWEEN -> of(call.argument(0), call.argument(2));
      default -> Optional.empty();
    };
  }

  private static Optional<Proximity> of(Expr distance, Expr bound) {
    if (distance instanceof Expr.Call diff
        && diff.op() == Op.DIFF
        && diff.argument(0) instanceof Expr.Column a
        && diff.argument(1) instanceof Expr.Column b
        && a.relation() != b.relation()
        && (decidedBy(a.relation(), bound) || decidedBy(b.relation(), bound))) {
      return Optional.of(
          a.relation() < b.relation() ? new Proximity(a, b, bound) : new Proximity(b, a, bound));
    }
    return Optional.empty();
  }

  /** A boolean column may be {@code stale}, which changes with the clock, as windows do. */
  private static boolean decidedBy(int relation, Expr bound) {
    if (bound instanceof Expr.Call call) {
      return call.op() != Op.NOW
          && call.arguments().stream().allMatch(each -> decidedBy(relation, each));
    }
    return bound instanceof Expr.Column column
        ? column.relation() == relation && column.type() != Type.BOOLEAN
        : bound.fixed();
  }
}
