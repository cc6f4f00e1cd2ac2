package dev.tendril.dpl.plan;

import java.util.Optional;

/** A condition that holds only if the result of a call of {@code DIFF} is at most a bound. */
public record DistanceBound(Expr.Call diff, Expr bound) {

  /** Recognises {@code DIFF(a, b) < bound}, also reversed, inclusive or as BETWEEN. */
  public static Optional<DistanceBound> of(Expr condition) {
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

  private static Optional<DistanceBound> of(Expr distance, Expr bound) {
    return distance instanceof Expr.Call diff && diff.op() == DplOp.DIFF
        ? Optional.of(new DistanceBound(diff, bound))
        : Optional.empty();
  }
}
