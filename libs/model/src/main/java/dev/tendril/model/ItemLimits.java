package dev.tendril.model;

import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The limits on items (a reading's named values) and on the columns and records that carry them.
 * Those on files and results are above those on what is stored, so every export can be imported.
 */
public final class ItemLimits {
  /**
   * The most items in a reading. It also bounds a type's declared properties and, apart from those,
   * its undeclared item names.
   */
  public static final int ITEMS = 2_000;

  /** Columns in a CSV file or a query: both kinds of a type's items, with room to spare. */
  public static final int COLUMNS = 5_000;

  /** Characters in a reading's items, written as JSON. */
  public static final int READING_CHARACTERS = 1_000_000;

  /** Characters in one record of an upload. Escaping can make a reading six times as long. */
  public static final int RECORD_CHARACTERS = 8 * READING_CHARACTERS;

  /** Levels of nesting in an item's value. */
  public static final int VALUE_DEPTH = 30;

  /** JSON writes a control character as six characters. */
  private static final int LONGEST_ESCAPE = 6;

  /** At least the characters of a number or point in JSON, with the punctuation of an item. */
  private static final int LONGEST_SCALAR = 80;

  private ItemLimits() {}

  /** Whether these are more than {@link #ITEMS} names. A location always fits, so is left out. */
  public static boolean tooMany(Collection<String> names) {
    return names.size() > ITEMS && names.stream().filter(ItemLimits::counts).count() > ITEMS;
  }

  /** Whether the item counts towards {@link #ITEMS}. */
  public static boolean counts(String item) {
    return !item.equalsIgnoreCase(ItemValues.LOCATION);
  }

  /** Throws if a reading's items are too many, too deeply nested or too long. */
  public static void check(Map<String, Object> items) {
    if (tooMany(items.keySet())) {
      throw new BadInputException(
          "A reading has %d items; the most is %d and a location.".formatted(items.size(), ITEMS));
    }
    // The bound spares nearly every reading the cost of being written as JSON.
    if (lengthBound(items, 0) > READING_CHARACTERS
        && JsonMappers.TEXT.writeValueAsString(items).length() > READING_CHARACTERS) {
      throw new BadInputException(
          String.format(
              Locale.ROOT,
              "As JSON, the reading's items are longer than %,d characters.",
              READING_CHARACTERS));
    }
  }

  /** At least the value's length as JSON. Throws if the value is nested too deeply. */
  private static long lengthBound(@Nullable Object value, int depth) {
    long length = LONGEST_SCALAR;
    if (value instanceof Number) {
      // Numbers are the commonest, so they skip the instanceof tests below, which are slow when
      // they fail.
      return length;
    }
    if (value instanceof String text) {
      length += (long) LONGEST_ESCAPE * text.length();
    } else if (value instanceof Map<?, ?> object) {
      checkDepth(depth);
      for (Map.Entry<?, ?> member : object.entrySet()) {
        length += lengthBound(member.getKey(), depth) + lengthBound(member.getValue(), depth + 1);
      }
    } else if (value instanceof List<?> list) {
      checkDepth(depth);
      for (Object element : list) {
        length += lengthBound(element, depth + 1);
      }
    }
    return length;
  }

  private static void checkDepth(int depth) {
    if (depth > VALUE_DEPTH) {
      throw new BadInputException(
          "An item's value is nested deeper than %d levels.".formatted(VALUE_DEPTH));
    }
  }
}
