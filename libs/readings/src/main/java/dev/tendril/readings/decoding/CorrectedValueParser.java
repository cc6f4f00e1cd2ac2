package dev.tendril.readings.decoding;

import dev.tendril.model.Point;
import dev.tendril.model.RequestTimeParser;
import dev.tendril.model.TypeCatalog.Property;
import dev.tendril.model.ValueKind;
import org.jspecify.annotations.Nullable;

/**
 * Converts a user's correction of a stored value to the item's kind, such as number or point.
 * Stricter than an upload, which stores undeclared items as sent: a person can fix an error.
 */
public final class CorrectedValueParser {
  private static final UploadTimeParser TIMES = new UploadTimeParser(new UploadOptions(null), null);

  private CorrectedValueParser() {}

  /** Converts a value to its item's kind, or throws. {@code replaced} is the value it corrects. */
  public static Object read(Property property, Object value, @Nullable Object replaced) {
    ValueKind kind = kind(property, value, replaced);
    if (kind == ValueKind.TIME) {
      // Not the upload parser: its errors suggest a zone option, which corrections do not have.
      return RequestTimeParser.parse(value.toString()).toString();
    }
    return kind == ValueKind.POINT && value instanceof Point
        ? value
        : ItemValueConverter.convert(property.name(), value, kind, TIMES);
  }

  /** Infers a number or boolean from text, for an item whose kind is not known yet. */
  public static Object guess(Object value) {
    return value instanceof String text ? ItemValueConverter.guess(text) : value;
  }

  private static ValueKind kind(Property property, Object value, @Nullable Object replaced) {
    // A stored string may be a typo, such as 12,5 among numbers, so it is no guide to the kind.
    if (property.declared() || replaced == null || replaced instanceof String) {
      return property.kind();
    }
    // An undeclared item may have mixed kinds, so allow the kind of the value being replaced.
    ValueKind present = ValueKind.of(replaced);
    boolean takesAnyText = property.kind() == ValueKind.TEXT || property.kind() == ValueKind.JSON;
    return takesAnyText || ValueKind.of(value) == present ? present : property.kind();
  }
}
