package dev.tendril.history.segments;

import static org.duckdb.DuckDBColumnType.DOUBLE;
import static org.duckdb.DuckDBColumnType.VARCHAR;

import dev.tendril.model.JsonMappers;
import dev.tendril.model.Point;
import dev.tendril.model.ValueKind;
import org.duckdb.DuckDBColumnType;
import org.jspecify.annotations.Nullable;

/**
 * One of the columns that an item's values are split into. An item gets only those that it needs,
 * which is usually one, or two for a position. The names are part of the stored format.
 */
public enum ValuePart {
  NUMBER,
  /** True for a whole number that was written with a fraction, such as 5.0. */
  FRACTION,
  TEXT,
  BOOLEAN,
  LAT,
  LON,
  /** An object or a list. */
  JSON,
  /** The JSON of a number or point that its other parts only come close to, such as -0.0. */
  EXACT;

  private static final long LARGEST_EXACT = 1L << 53;

  /** Whether it holds numbers, which can be stored as scaled integers. */
  public boolean isNumeric() {
    return this == NUMBER || this == LAT || this == LON;
  }

  DuckDBColumnType type() {
    return switch (this) {
      case NUMBER, LAT, LON -> DOUBLE;
      case FRACTION, BOOLEAN -> DuckDBColumnType.BOOLEAN;
      case TEXT, JSON, EXACT -> VARCHAR;
    };
  }

  /** This part of the value, or null if it has none. Adding 0.0 turns -0.0 into 0.0. */
  @Nullable Object of(Object value) {
    return switch (this) {
      case NUMBER -> value instanceof Number number ? (Object) (number.doubleValue() + 0.0) : null;
      case FRACTION -> value instanceof Double number && isWhole(number) ? (Object) true : null;
      case TEXT -> value instanceof String ? value : null;
      case BOOLEAN -> value instanceof Boolean ? value : null;
      case LAT -> value instanceof Point point ? (Object) (point.lat() + 0.0) : null;
      case LON -> value instanceof Point point ? (Object) (point.lon() + 0.0) : null;
      case JSON -> ValueKind.of(value) == ValueKind.JSON ? json(value) : null;
      case EXACT -> isInexact(value) ? json(value) : null;
    };
  }

  static boolean isWhole(double number) {
    return number == Math.rint(number);
  }

  static boolean isInexact(Object value) {
    if (value instanceof Long whole) {
      return whole > LARGEST_EXACT || whole < -LARGEST_EXACT;
    }
    return value instanceof Point point
        ? isNegativeZero(point.lat()) || isNegativeZero(point.lon())
        : value instanceof Double number && isNegativeZero(number);
  }

  private static boolean isNegativeZero(double number) {
    return Double.compare(number, -0.0) == 0;
  }

  private static String json(Object value) {
    return JsonMappers.TEXT.writeValueAsString(value);
  }
}
