package dev.tendril.dpl.sql;

import dev.tendril.dpl.plan.ArithmeticRules;
import dev.tendril.dpl.plan.DplOp;
import dev.tendril.dpl.plan.DplTimeRules;
import dev.tendril.model.EpochMicros;

/** Writes the arithmetic that is common enough to do in SQL. Each operand is written repeatedly. */
final class ArithmeticSql {
  private static final long FIRST = EpochMicros.of(DplTimeRules.FIRST);
  private static final long LAST = EpochMicros.of(DplTimeRules.LAST);

  private ArithmeticSql() {}

  /** One of the four operations, on numbers that {@link #toOperand} would leave as they are. */
  static String of(DplOp op, String a, String b) {
    return op == DplOp.DIVIDE
        ? "(%s / NULLIF(%s, 0))".formatted(a, b)
        : "(%s %s %s)".formatted(a, op, b);
  }

  /** IEEE 754 rounds a root exactly, so this equals Java's. A negative number gives NULL. */
  static String squareRoot(String number) {
    return "sqrt(CASE WHEN %1$s >= 0 THEN %1$s END)".formatted(number);
  }

  /** Mirrors {@link ArithmeticRules#toOperand}. */
  static String toOperand(String number) {
    return "CASE WHEN abs(%1$s) < %2$s THEN %1$s + %3$s - %3$s END"
        .formatted(number, ArithmeticRules.HUGE, ArithmeticRules.TINY);
  }

  /** BUCKET in UTC, with a width in microseconds. A start outside the range of times is NULL. */
  static String bucket(String time, long width, SqlParameters bindings) {
    long pastLastBucket = LAST + Math.floorMod(FIRST - LAST, width);
    return "CASE WHEN %1$s BETWEEN %2$s AND %3$s THEN %1$s - (%1$s + %4$d) %% %5$s END"
        .formatted(
            time,
            bindings.integer(FIRST + width),
            bindings.integer(pastLastBucket - 1),
            -FIRST,
            bindings.integer(width));
  }
}
