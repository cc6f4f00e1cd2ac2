package dev.tendril.dpl.eval;

import dev.tendril.model.BadInputException;
import dev.tendril.model.ItemValues;
import dev.tendril.model.Point;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads the members and elements of JSON values. */
public final class JsonMembers {
  private JsonMembers() {}

  /** Converts parsed JSON as for an item, except that an impossible position stays an object. */
  public static Object value(Object json) {
    try {
      return ItemValues.value(json);
    } catch (BadInputException outOfRange) {
      return json;
    }
  }

  /** Null if there is no such member. An index counts from 0. */
  static @Nullable Object member(Object json, Object key) {
    Object found = null;
    if (json instanceof List<?> list && key instanceof Double index) {
      boolean present = index >= 0 && index < list.size() && index == Math.rint(index);
      found = present ? list.get(index.intValue()) : null;
    } else if (json instanceof Map<?, ?> object && key instanceof String name) {
      found = named(object, name);
    } else if (json instanceof Point point && key instanceof String name) {
      found = named(Map.of("lat", point.lat(), "lon", point.lon()), name);
    }
    return found == null ? null : value(found);
  }

  /**
   * Prefers the exact spelling, and then the one that sorts first, so that the members' order has
   * no effect.
   */
  private static @Nullable Object named(Map<?, ?> object, String name) {
    if (object.containsKey(name)) {
      return object.get(name);
    }
    return object.keySet().stream()
        .map(String::valueOf)
        .filter(name::equalsIgnoreCase)
        .min(Comparator.naturalOrder())
        .map(object::get)
        .orElse(null);
  }
}
