package dev.tendril.dpl.plan;

import dev.tendril.model.NameRules;
import dev.tendril.model.Polygon;
import dev.tendril.model.ValueKind;

/** The type of an expression. Each constant names the Java class of its values; any may be null. */
public enum DplType {
  /** A finite {@code Double}. */
  NUMBER,
  /** Metres, as a {@code Double}. */
  DISTANCE,
  /** Seconds, as a {@code Double}. */
  DURATION,
  /** A {@code String}. */
  TEXT,
  /** A {@code Boolean}. */
  BOOLEAN,
  /** An {@code Instant}, in whole microseconds. */
  TIME,
  /** A {@code Point}. */
  POINT,
  /** An item's raw stored value, of any type. */
  JSON,
  /** A {@link Polygon}: a literal, a parameter, or an item that WITHIN reads. */
  POLYGON,
  /** A {@code ZoneId}; only literals and parameters have this type. */
  ZONE,
  /** An {@code ImageRegion}; only sensor tasks have this type. */
  REGION,
  /** A {@code CameraFrameAnalyser}; only sensor tasks have this type. */
  FRAME,
  /** Unknown until run time: NULL, an item of READING, or an item of a Self of unknown type. */
  ANY;

  /** A polygon property maps to JSON: it is returned as stored, and only WITHIN parses it. */
  public static DplType of(ValueKind kind) {
    return kind == ValueKind.POLYGON ? JSON : valueOf(kind.name());
  }

  public boolean numeric() {
    return this == NUMBER || this == DISTANCE || this == DURATION;
  }

  /** Whether values of this type can only be function arguments, never results. */
  public boolean argumentOnly() {
    return this == POLYGON || this == ZONE || this == REGION || this == FRAME;
  }

  /** Whether {@code <} and ORDER BY apply. */
  public boolean ordered() {
    return numeric() || this == TEXT || this == TIME || this == BOOLEAN || this == ANY;
  }

  /** The type's name in an error message, such as "a distance". */
  public String description() {
    return switch (this) {
      case TEXT -> "text";
      case JSON -> "JSON";
      case ANY -> "an item";
      default -> "a " + this;
    };
  }

  @Override
  public String toString() {
    return NameRules.fold(name());
  }
}
