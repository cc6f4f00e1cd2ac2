package dev.tendril.dpl.plan;

import java.util.Optional;

/**
 * A join on {@code DIFF(a, b) < bound}. A spatial index can find candidates, to be tested exactly.
 *
 * @param first the point column of the relation that comes earlier in the plan
 * @param bound in metres; it may read parameters, and columns of at most one of the relations
 */
public record DistanceJoin(Expr.Column first, Expr.Column second, Expr bound) {

  public Expr.Column on(int side) {
    return side == 0 ? first : second;
  }

  /** The plan's first distance join. The hub's index and agents' filters must use the same one. */
  public static Optional<DistanceJoin> firstIn(QueryPlan plan) {
    return plan.where().stream().flatMap(condition -> of(condition).stream()).findFirst();
  }

  /** Recognises {@code DIFF(a.x, b.y) < bound}, also reversed, inclusive or as BETWEEN. */
  public static Optional<DistanceJoin> of(Expr condition) {
    return DistanceBound.of(condition).flatMap(near -> of(near.diff(), near.bound()));
  }

  private static Optional<DistanceJoin> of(Expr.Call diff, Expr bound) {
    if (diff.argument(0) instanceof Expr.Column a
        && diff.argument(1) instanceof Expr.Column b
        && a.relation() != b.relation()
        && (decidedBy(a.relation(), bound) || decidedBy(b.relation(), bound))) {
      boolean inOrder = a.relation() < b.relation();
      return Optional.of(new DistanceJoin(inOrder ? a : b, inOrder ? b : a, bound));
    }
    return Optional.empty();
  }

  /** Whether the bound reads only this relation, and nothing that may change with time alone. */
  private static boolean decidedBy(int relation, Expr bound) {
    if (bound instanceof Expr.Call call) {
      return call.op() != DplOp.NOW
          && call.arguments().stream().allMatch(each -> decidedBy(relation, each));
    }
    return bound instanceof Expr.Column column
        ? column.relation() == relation && column.type() != DplType.BOOLEAN
        : bound.fixed();
  }
}
