package dev.tendril.dpl.plan;

/**
 * A function of many rows. It skips NULLs, and all but COUNT give NULL when no value is left.
 *
 * @param argument a constant for {@code COUNT(*)}
 */
public record Aggregate(Fold fold, Expr argument, boolean distinct) {
  /** The five functions. */
  public enum Fold {
    COUNT,
    SUM,
    AVG,
    MIN,
    MAX
  }

  public Type type() {
    return fold == Fold.COUNT ? Type.NUMBER : argument.type();
  }
}
