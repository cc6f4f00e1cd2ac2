package dev.tendril.dpl.analysis;

import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.syntax.HasTextPosition;
import dev.tendril.dpl.syntax.TextPosition;

/** An analysed expression, with its position in the query text for error messages. */
record ExprWithPosition(Expr expr, TextPosition at) implements HasTextPosition {
  DplType type() {
    return expr.type();
  }
}
