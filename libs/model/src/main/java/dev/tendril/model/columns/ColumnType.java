package dev.tendril.model.columns;

import dev.tendril.model.Point;
import dev.tendril.model.ValueKind;

/** The Java type of a column's values. The ordinals are stored, so add new types at the end. */
public enum ColumnType {
  LONG(ValueKind.NUMBER),
  DOUBLE(ValueKind.NUMBER),
  TEXT(ValueKind.TEXT),
  BOOLEAN(ValueKind.BOOLEAN),
  POINT(ValueKind.POINT),
  JSON(ValueKind.JSON);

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
