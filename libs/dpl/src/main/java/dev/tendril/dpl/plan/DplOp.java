package dev.tendril.dpl.plan;

import org.jspecify.annotations.Nullable;

/** Every operator and scalar function. A NULL argument gives NULL, except where noted. */
public enum DplOp {
  /** AND and OR take two or more arguments, and follow SQL's three-valued logic. */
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
  /** Arguments: the value, the lower bound and the upper bound. */
  BETWEEN,
  /** Arguments: the value, then the list's members. */
  IN,
  LIKE,
  /** Arguments: pairs of WHEN condition and THEN result, then the ELSE result. */
  CASE,
  /** Arguments: a value, pairs of WHEN value and THEN result, then the ELSE result. */
  CASE_OF,
  /** Converts the argument to the call's result type. */
  CAST,
  /** Returns the argument if it already has the call's result type, or else NULL. */
  NARROW,
  ADD("+"),
  SUBTRACT("-"),
  MULTIPLY("*"),
  DIVIDE("/"),
  NEGATE,
  /** A time plus a duration. */
  SHIFT("+"),
  /** A time minus a time. */
  ELAPSED("-"),
  /** Arguments: JSON, and the name of a member or the index of an element. */
  MEMBER,
  /** BUCKET by a count of calendar months. */
  BUCKET_MONTHS,
  /** DIFF from a point to a polygon, in that order. */
  DIFF_POLYGON,

  // A query can call each constant from here on by its name.
  MOD("%"),
  COALESCE,
  NULLIF,
  LEAST,
  GREATEST,
  ABS,
  SIGN,
  FLOOR,
  CEIL,
  ROUND,
  SQRT,
  POWER,
  EXP,
  LN,
  PI,
  SIN,
  COS,
  TAN,
  ASIN,
  ACOS,
  ATAN,
  ATAN2,
  RADIANS,
  DEGREES,

  /** The {@code ||} operator, over two or more arguments. */
  CONCAT("||"),
  LOWER,
  UPPER,
  TRIM,
  LENGTH,
  SUBSTRING,
  REPLACE,

  NOW,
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
  /** Arguments: a position, a polygon, and the position before, which may be NULL. */
  CROSSES,
  BEARING,
  GEOHASH,

  MOTION,
  OCCUPIED;

  private final @Nullable String symbol;

  DplOp() {
    symbol = null;
  }

  DplOp(String symbol) {
    this.symbol = symbol;
  }

  public boolean isFunction() {
    return compareTo(MOD) >= 0;
  }

  /** Whether it measures a position against a place, so that the position's error matters. */
  public boolean isSpatial() {
    return this == DIFF || this == DIFF_POLYGON || this == WITHIN || this == CROSSES;
  }

  public boolean infix() {
    return symbol != null || this == AND || this == OR || this == LIKE;
  }

  /** The symbol or name that is written in a query. */
  @Override
  public String toString() {
    return symbol == null ? name() : symbol;
  }
}
