package dev.tendril.dpl.eval;

import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.Op;
import dev.tendril.dpl.plan.Type;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A compiled expression. It keeps no state, and no value makes it throw. */
@FunctionalInterface
public interface Evaluator {
  /** A value of the expression's {@link Type}, or null. */
  @Nullable Object value(Frame frame);

  /** Whether the value is TRUE, rather than FALSE or NULL. */
  default boolean holds(Frame frame) {
    return value(frame) instanceof Boolean truth && truth;
  }

  static Evaluator of(Expr expr) {
    return Closures.compile(expr);
  }

  /** Holds when all the conditions do, and so when there is none. */
  static Evaluator all(List<Expr> conditions) {
    return conditions.size() == 1
        ? of(conditions.get(0))
        : of(new Expr.Call(Op.AND, conditions, Type.BOOLEAN));
  }
}
