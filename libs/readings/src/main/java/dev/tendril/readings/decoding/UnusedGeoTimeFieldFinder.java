package dev.tendril.readings.decoding;

import dev.tendril.model.ItemValues;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds unused fields, such as a hemisphere or a zone, that may modify a position or a time. */
public final class UnusedGeoTimeFieldFinder {
  public static final Pattern CLOCK =
      Pattern.compile("(?i)\\d{1,2}:\\d\\d(:\\d\\d([.,]\\d+)?)?\\h?([ap]m|z|[+-][\\d:]+)?");

  /** Matches WGS 84, and the European, North American and Australian datums within 2 m of it. */
  private static final Pattern WGS_84 =
      Pattern.compile("(?i)(crs|wgs)[ :_-]?(19)?84|\\b(4326|4979|4258|4269|4283|7844)\\b");

  private static final Pattern SYSTEM =
      Pattern.compile("crs|srs|srid|epsg|(map|geodetic)datum|projection|coordinatesystem");
  private static final Pattern PART_OF_POSITION =
      Pattern.compile(".*hemis(ph|f).*|(lat|lon|coord)\\p{L}*units?");
  private static final Pattern PART_OF_DAY =
      Pattern.compile(".*time|time.*|hours?|hr|hh|hhmm(ss)?|minutes?|hora|heure|stunde|.*zeit");
  private static final Pattern ZONE = Pattern.compile(".*timezone.*|tz.*|(utc|gmt)offset.*");
  private static final Pattern HALF_OF_DAY = Pattern.compile("(?i)[ap]\\.?m\\.?");
  private static final Pattern DATE =
      Pattern.compile("\\d{5}|\\d{8}|(?=.*[-/ ]|.*\\..*\\.)[^:T]{6,20}");
  private static final Pattern ZONED =
      Pattern.compile("(?i)[\\d.,]{9,}|.*:\\d\\d.*(z|utc|gmt|[+-]\\d[\\d:]*|])\\)?");

  private UnusedGeoTimeFieldFinder() {}

  public static boolean isWgs84(Object system) {
    return WGS_84.matcher(system.toString()).find();
  }

  public static boolean isDateAlone(String time) {
    return DATE.matcher(time).matches();
  }

  public static boolean lacksZone(String time) {
    return time.length() <= 100 && !ZONED.matcher(time).matches();
  }

  static List<String> ofPosition(Map<String, Object> items) {
    if (!(items.get(ItemValues.LOCATION) instanceof Map<?, ?> location)) {
      return List.of();
    }
    boolean sided =
        location.values().stream().noneMatch(degrees -> String.valueOf(degrees).startsWith("-"))
            && Arrays.stream(CoordinateAxis.values())
                .allMatch(axis -> items.values().stream().anyMatch(v -> axis.isSide("" + v)));
    return items.keySet().stream()
        .filter(name -> qualifiesPosition(name, String.valueOf(items.get(name)), sided))
        .toList();
  }

  private static boolean qualifiesPosition(String name, String value, boolean sided) {
    for (CoordinateAxis axis : CoordinateAxis.values()) {
      if ((sided && axis.isSide(value))
          || axis.surelyNamesSide(name)
          || axis.namesMinutes(name)
          || axis.namesSeconds(name)) {
        return true;
      }
    }
    return PART_OF_POSITION.matcher(CoordinateAxis.normalize(name)).matches()
        || (SYSTEM.matcher(CoordinateAxis.normalize(name)).matches() && !isWgs84(value));
  }

  static List<String> ofTime(Map<String, Object> items, @Nullable Object time) {
    if (!(time instanceof String text) || !lacksZone(text)) {
      return List.of();
    }
    return items.keySet().stream()
        .filter(name -> qualifiesTime(name, String.valueOf(items.get(name)), text))
        .toList();
  }

  private static boolean qualifiesTime(String field, String value, String time) {
    String name = CoordinateAxis.normalize(field);
    return ZONE.matcher(name).matches()
        || HALF_OF_DAY.matcher(value).matches()
        || (isDateAlone(time)
            && (PART_OF_DAY.matcher(name).matches() || CLOCK.matcher(value).matches()));
  }
}
