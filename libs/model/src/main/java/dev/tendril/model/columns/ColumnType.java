package dev.tendril.model.columns;

import dev.tendril.model.Point;
import dev.tendril.model.ValueKind;
import java.util.List;

/** The Java type of a column's values. */
public enum ColumnType {
  LONG(ValueKind.NUMBER),
  DOUBLE(ValueKind.NUMBER),
  TEXT(ValueKind.TEXT),
  BOOLEAN(ValueKind.BOOLEAN),
  POINT(ValueKind.POINT),
  JSON(ValueKind.JSON);

  /** A type is stored as its index in this list, so add new types at the end. */
  static final List<ColumnType> BY_CODE = List.of(LONG, DOUBLE, TEXT, BOOLEAN, POINT, JSON);

  private final ValueKind kind;

  ColumnType(ValueKind kind) {
    this.kind = kind;
  }

  public static ColumnType of(Object value) {
    if (value instanceof Double) {
      return DOUBLE;
    }
    if (value instanceof Long) {
      return LONG;
    }
    if (value instanceof Point) {
      return POINT;
    }
    if (value instanceof String) {
      return TEXT;
    }
    return value instanceof Boolean ? BOOLEAN : JSON;
  }

  public ValueKind kind() {
    return kind;
  }
}
