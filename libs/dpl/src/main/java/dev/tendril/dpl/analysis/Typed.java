package dev.tendril.dpl.analysis;

import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.Type;
import dev.tendril.dpl.syntax.Place;

/** An analysed expression, with its place for the next error. */
record Typed(Expr expr, Place at) {
  Type type() {
    return expr.type();
  }
}
