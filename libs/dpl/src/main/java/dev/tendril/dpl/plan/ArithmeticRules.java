package dev.tendril.dpl.plan;

import java.math.BigDecimal;
import tools.jackson.core.io.NumberOutput;

/**
 * Numeric rules shared by the in-memory and SQL back ends. Operands are first limited to a range in
 * which no result overflows or underflows.
 */
public final class ArithmeticRules {
  /** Arithmetic on a number this large gives NULL. */
  public static final double HUGE = 1e150;

  /** Adding and then subtracting this rounds tiny numbers to zero, and leaves others unchanged. */
  public static final double TINY = 1e-100;

  /** The pattern of numeric text. No match can overflow a double. */
  public static final String TEXT =
      "^ *([+-]?(?:[0-9]{1,100}(?:[.][0-9]{0,100})?|[.][0-9]{1,100})(?:[eE][+-]?[0-9]{1,2})?) *$";

  private ArithmeticRules() {}

  public static double flushTiny(double number) {
    return number + TINY - TINY;
  }

  /** Rounds a tiny operand to zero, and turns a huge one into NaN, which later becomes NULL. */
  public static double toOperand(double number) {
    return Math.abs(number) < HUGE ? flushTiny(number) : Double.NaN;
  }

  /**
   * The shortest decimal that parses back to this number. SUM adds these exactly, so its result
   * does not depend on row order, or on rows that were added and later removed.
   */
  public static BigDecimal decimal(double number) {
    return new BigDecimal(NumberOutput.toString(number, true));
  }
}
