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
 * Named values. Each is a {@code Long}, {@code Double}, {@code String}, {@code Boolean}, {@link
 * Point}, or other JSON as a {@code Map} or {@code List}; never null.
 *
 * @param map taken over, not copied: the caller must not change it afterwards
 */
@JsonSerialize(using = ItemsWriter.class)
@JsonDeserialize(using = ItemsReader.class)
public record Items(@JsonValue Map<String, Object> map) {
  public static final Items NONE = new Items(Map.of());
  public static final String LOCATION = "location";

  /** The name for a file's own field called location, when other fields make the point. */
  public static final String LOCATION_TEXT = "locationText";

  public static final int MOST = 1_000;

  public Items {
    map = Collections.unmodifiableMap(map);
  }

  /** Items from parsed JSON. A null is no item; an object of just lat and lon is a point. */
  public static Items of(Map<String, ? extends @Nullable Object> json) {
    Map<String, Object> items = new LinkedHashMap<>();
    json.forEach(
        (name, value) -> {
          if (value != null) {
            items.put(name, value(value));
          }
        });
    return new Items(items);
  }

  /** One parsed JSON value, in the form that items hold. */
  public static Object value(Object json) {
    if (json instanceof Integer whole) {
      return whole.longValue();
    }
    if (json instanceof Number number && !(json instanceof Long || json instanceof Double)) {
      return number.doubleValue();
    }
    if (json instanceof Map<?, ?> object
        && object.size() == 2
        && object.get("lat") instanceof Number lat
        && object.get("lon") instanceof Number lon) {
      return new Point(lat.doubleValue(), lon.doubleValue());
    }
    return json;
  }

  /** The item of this name, in any letter case. */
  public @Nullable Object get(String name) {
    Object value = map.get(name);
    if (value != null) {
      return value;
    }
    String spelling = spelling(name);
    return spelling == null ? null : map.get(spelling);
  }

  /** The values that are points, in their order. */
  public List<Point> points() {
    return map.values().stream().filter(Point.class::isInstance).map(Point.class::cast).toList();
  }

  /** How these items spell the name, if they have it. */
  public @Nullable String spelling(String name) {
    for (String spelling : map.keySet()) {
      if (spelling.equalsIgnoreCase(name)) {
        return spelling;
      }
    }
    return null;
  }

  /** Roughly how many bytes these take in memory. */
  public int footprint() {
    int bytes = 0;
    for (Object value : map.values()) {
      boolean small = value instanceof Number || value instanceof Boolean || value instanceof Point;
      bytes += 80 + (small ? 0 : value.toString().length());
    }
    return bytes;
  }

  /** Returns these items if they can be stored. Everything a user sends passes here first. */
  public Items checked() {
    if (map.size() > MOST) {
      throw new Invalid("A reading has %d items; the most is %d.".formatted(map.size(), MOST));
    }
    Set<String> folded = new HashSet<>();
    map.forEach(
        (name, value) -> {
          if (!folded.add(Names.fold(Names.item(name)))) {
            throw new Invalid(
                "Item '%s' is given twice. Names ignore letter case.".formatted(name));
          }
          check(name, value);
        });
    return this;
  }

  private static void check(String item, @Nullable Object value) {
    if (value instanceof String text) {
      Names.text("Item '" + item + "'", text);
    } else if (value instanceof Number number && !Double.isFinite(number.doubleValue())) {
      throw new Invalid("Item '%s' is not a finite number.".formatted(item));
    } else if (value instanceof List<?> list) {
      list.forEach(element -> check(item, element));
    } else if (value instanceof Map<?, ?> object) {
      object.forEach(
          (key, member) -> {
            check(item, key);
            check(item, member);
          });
    }
  }
}
