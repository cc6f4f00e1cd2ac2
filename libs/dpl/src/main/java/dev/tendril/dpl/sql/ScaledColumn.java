package dev.tendril.dpl.sql;

import dev.tendril.dpl.plan.DplOp;

/**
 * A column of numbers that are also stored as integers of at most 15 digits, each the number times
 * 10^scale. Those add exactly, and DuckDB compares them without converting each.
 *
 * @param integers the SQL of the integers
 */
record ScaledColumn(String integers, int scale) {
  /** Past this, a double does not hold the power of ten exactly. */
  static final int LARGEST_SCALE = 22;

  private static final long LIMIT = 1_000_000_000_000_000L;

  /** SQL for the number that one of the integers stands for. */
  String toNumber(String integer) {
    return "%s / 1e%d".formatted(integer, scale);
  }

  /** SQL that compares the number with a bound by an order operator, or for equality. */
  String compare(DplOp op, double bound, SqlParameters bindings) {
    if (op == DplOp.EQUAL) {
      return between(bound, bound, bindings);
    }
    boolean below = op == DplOp.LESS || op == DplOp.AT_MOST;
    long first = firstAbove(bound, op == DplOp.LESS || op == DplOp.AT_LEAST);
    return "(%s %s %s)".formatted(integers, below ? "<" : ">=", bindings.integer(first));
  }

  String between(double least, double most, SqlParameters bindings) {
    return "(%s BETWEEN %s AND %s)"
        .formatted(
            integers,
            bindings.integer(firstAbove(least, true)),
            bindings.integer(firstAbove(most, false) - 1));
  }

  /** The least integer whose number is above the bound or, if {@code orEqual}, at it. */
  private long firstAbove(double bound, boolean orEqual) {
    double unit = Math.pow(10, scale);
    long integer = (long) Math.max(-LIMIT, Math.min(LIMIT, bound * unit - 2));
    while (integer < LIMIT && (orEqual ? integer / unit < bound : integer / unit <= bound)) {
      integer++;
    }
    return integer;
  }
}
