package dev.tendril.dpl.plan;

import org.jspecify.annotations.Nullable;

/** Every operator and scalar function. Unless it says otherwise, a NULL argument gives NULL. */
public enum Op {
  /** Two or more arguments, in SQL's three-valued logic. */
  AND,
  OR,
  NOT,
  EQUAL("="),
  UNEQUAL("<>"),
  LESS("<"),
  AT_MOST("<="),
  GREATER(">"),
  AT_LEAST(">="),
  IS_NULL,
  /** The value, its lower bound and its upper bound. */
  BETWEEN,
  /** The value, then the candidates. */
  IN,
  LIKE,
  /** Pairs of condition and result, then the result otherwise. */
  CASE,
  /** A value, pairs of candidate and result, then the result otherwise. */
  CASE_OF,
  /** Converts to the call's type. */
  CAST,
  /** The argument if it happens to be of the call's type, or else NULL. */
  NARROW,
  COALESCE,
  NULLIF,
  LEAST,
  GREATEST,

  ADD("+"),
  SUBTRACT("-"),
  MULTIPLY("*"),
  DIVIDE("/"),
  MOD("%"),
  NEGATE,
  ABS,
  SIGN,
  FLOOR,
  CEIL,
  ROUND,
  SQRT,
  POWER,
  EXP,
  LN,

  /** The {@code ||} operator, over two or more arguments. */
  CONCAT("||"),
  LOWER,
  UPPER,
  TRIM,
  LENGTH,
  SUBSTRING,
  REPLACE,

  NOW,
  /** A time plus a duration. */
  SHIFT("+"),
  /** A time minus a time. */
  ELAPSED("-"),
  BUCKET,
  YEAR,
  MONTH,
  DAY,
  WEEKDAY,
  HOUR,
  MINUTE,

  POINT,
  LAT,
  LON,
  DIFF,
  WITHIN,

  MOTION,
  OCCUPIED;

  private final @Nullable String symbol;

  Op() {
    symbol = null;
  }

  Op(String symbol) {
    this.symbol = symbol;
  }

  public boolean infix() {
    return symbol != null || this == AND || this == OR || this == LIKE;
  }

  /** As it is written in a query. */
  @Override
  public String toString() {
    return symbol == null ? name() : symbol;
  }
}
