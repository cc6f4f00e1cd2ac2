package dev.tendril.model;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.annotation.JsonDeserialize;
import tools.jackson.databind.annotation.JsonSerialize;

/**
 * The named values (items) of a reading or a subject. Each is a {@code Long}, {@code Double},
 * {@code String}, {@code Boolean}, {@link Point}, or a JSON {@code Map} or {@code List}.
 *
 * @param map has no null values; it is not copied, so the caller must not change it afterwards
 */
@JsonSerialize(using = ItemsSerializer.class)
@JsonDeserialize(using = ItemsDeserializer.class)
public record ItemValues(@JsonValue Map<String, Object> map) {
  public static final ItemValues NONE = new ItemValues(Map.of());
  public static final String LOCATION = "location";

  /** The new name for a file's "location" column, when other columns give the coordinates. */
  public static final String LOCATION_TEXT = "locationText";

  public ItemValues {
    map = Collections.unmodifiableMap(map);
  }

  /** Converts a parsed JSON object. Nulls are omitted; an object of only lat and lon is a point. */
  public static ItemValues of(Map<String, ? extends @Nullable Object> json) {
    Map<String, Object> items = new LinkedHashMap<>();
    json.forEach(
        (name, value) -> {
          if (value != null) {
            items.put(name, value(value));
          }
        });
    return new ItemValues(items);
  }

  /** Converts one parsed JSON value to the Java type that an item holds. */
  public static Object value(Object json) {
    if (json instanceof Integer whole) {
      return whole.longValue();
    }
    if (json instanceof Number number) {
      return json instanceof Long || json instanceof Double ? json : (Object) number.doubleValue();
    }
    if (json instanceof Map<?, ?> object
        && object.size() == 2
        && object.get("lat") instanceof Number lat
        && object.get("lon") instanceof Number lon) {
      return new Point(lat.doubleValue(), lon.doubleValue());
    }
    return json;
  }

  /** The value of the item with this name, ignoring letter case; null if absent. */
  public @Nullable Object get(String name) {
    Object value = map.get(name);
    if (value != null) {
      return value;
    }
    String spelling = spelling(name);
    return spelling == null ? null : map.get(spelling);
  }

  /** The values that are points, in item order. */
  public List<Point> points() {
    return map.values().stream().filter(Point.class::isInstance).map(Point.class::cast).toList();
  }

  /** The key that equals the name when letter case is ignored; null if there is none. */
  public @Nullable String spelling(String name) {
    for (String spelling : map.keySet()) {
      if (spelling.equalsIgnoreCase(name)) {
        return spelling;
      }
    }
    return null;
  }

  /** Estimates the items' size in memory, in bytes. */
  public int footprint() {
    int bytes = 0;
    for (Object value : map.values()) {
      bytes += footprint(value);
    }
    return bytes;
  }

  /** Estimates the size in memory of one item with this value, in bytes. */
  public static int footprint(Object value) {
    boolean small = value instanceof Number || value instanceof Boolean || value instanceof Point;
    return 80 + (small ? 0 : value.toString().length());
  }

  /** Returns these items if they can be stored, or else throws. Call it on all user input. */
  public ItemValues checked() {
    ItemLimits.check(map);
    Set<String> folded = new HashSet<>();
    map.forEach(
        (name, value) -> {
          if (!folded.add(NameRules.fold(NameRules.item(name)))) {
            throw new BadInputException(
                "Item '%s' is given twice. Names ignore letter case.".formatted(name));
          }
          checkValue(name, value);
        });
    return this;
  }

  /** Throws unless the value can be stored. */
  public static void checkValue(String item, @Nullable Object value) {
    if (value instanceof Number number) {
      if (!Double.isFinite(number.doubleValue())) {
        throw new BadInputException("Item '%s' is not a finite number.".formatted(item));
      }
    } else if (value instanceof String text) {
      NameRules.text("Item '" + item + "'", text);
    } else if (value instanceof List<?> list) {
      list.forEach(element -> checkValue(item, element));
    } else if (value instanceof Map<?, ?> object) {
      object.forEach(
          (key, member) -> {
            checkValue(item, key);
            checkValue(item, member);
          });
    }
  }
}
