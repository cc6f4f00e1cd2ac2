package dev.tendril.readings.decoding;

import dev.tendril.model.AccuracyParser;
import dev.tendril.model.ItemValues;
import dev.tendril.model.NameRules;
import dev.tendril.model.Point;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Removes the placeholder locations that GPS receivers send when they have no fix. */
public final class InvalidGpsFixFilter {
  private static final Set<String> VALIDITY =
      Set.of("valid", "fix", "fix_valid", "fixvalid", "gps_valid", "gpsvalid", "gps_fix", "gpsfix");

  /** Values of a validity field that mean "no fix". NMEA uses V, for void. */
  private static final Set<String> INVALID =
      Set.of("false", "0", "0.0", "no", "n", "v", "void", "invalid", "none", "no fix", "nofix");

  private InvalidGpsFixFilter() {}

  /** Whether {@link #clean} would remove any of these values. */
  public static boolean wouldAlter(ItemValues values) {
    Map<String, Object> cleaned = new HashMap<>(values.map());
    return clean(cleaned) || cleaned.size() < values.map().size();
  }

  /**
   * Removes an accuracy of 0, and a location that is 0,0, flagged invalid or of negative accuracy.
   *
   * @return whether a location was removed
   */
  static boolean clean(Map<String, Object> values) {
    String location = null;
    String accuracy = null;
    boolean none = false;
    for (Map.Entry<String, Object> item : values.entrySet()) {
      String name = NameRules.fold(item.getKey());
      if (name.equals(ItemValues.LOCATION)) {
        location = item.getKey();
        none |= isOrigin(item.getValue());
      } else if (accuracy == null && AccuracyParser.isName(name)) {
        accuracy = item.getKey();
      } else if (VALIDITY.contains(name)) {
        none |= INVALID.contains(NameRules.fold(String.valueOf(item.getValue()).strip()));
      }
    }
    if (location == null) {
      return false;
    }
    double metres = accuracy == null ? Double.NaN : number(values.get(accuracy));
    none |= metres < 0;
    if (none) {
      values.remove(location);
    }
    // Remove the accuracy with its location, or it would apply to the subject's previous location.
    if (accuracy != null && (none || metres == 0)) {
      values.remove(accuracy);
    }
    return none;
  }

  private static boolean isOrigin(@Nullable Object location) {
    if (location instanceof Point stored) {
      return stored.lat() == 0 && stored.lon() == 0;
    }
    Object point =
        location instanceof String text ? ItemValueConverter.position(text.strip()) : location;
    return number(JsonValueParser.any(point, "lat", "latitude")) == 0
        && number(JsonValueParser.any(point, "lon", "lng", "longitude")) == 0;
  }

  private static double number(@Nullable Object value) {
    Number number = GpsFixBuilder.number(value);
    return number == null ? Double.NaN : number.doubleValue();
  }
}
