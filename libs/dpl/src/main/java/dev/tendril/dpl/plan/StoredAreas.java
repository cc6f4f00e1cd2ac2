package dev.tendril.dpl.plan;

import dev.tendril.model.Json;
import dev.tendril.model.Point;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a polygon from an item. PostgreSQL must read it the same way, with no parser that could
 * fail, so both go by these patterns. That leaves out the checks that a literal gets: a ring closes
 * itself, and one that crosses itself follows the even-odd rule.
 */
public final class StoredAreas {
  private static final String NUMBER = "-?[0-9]{1,20}(?:[.][0-9]{0,40})?(?:[eE][+-]?[0-9]{1,2})?";

  /** Its group is the bracketed corners. */
  public static final String WKT =
      "(?i)^\\s*(?:MULTI)?POLYGON\\s*(?:Z\\s*)?([(][-+0-9.e,()\\s]*[)])\\s*$";

  public static final String GEOJSON_TYPE = "\"type\"\\s*:\\s*\"(?:Multi)?Polygon\"";
  public static final String GEOJSON = "\"coordinates\"\\s*:\\s*(\\[[-+0-9.eE,\\[\\]\\s]*\\])";
  public static final String GEOJSON_CORNER =
      "\\[\\s*(" + NUMBER + ")\\s*,\\s*(" + NUMBER + ")[^\\[\\]]*\\]";

  public static final String PART_END = "[)]\\s*[)]";
  public static final String RING_END = "[)]";
  public static final String CORNER_END = "[,(]";
  public static final String CORNER =
      "^\\s*(" + NUMBER + ")\\s+(" + NUMBER + ")(?:\\s+" + NUMBER + ")?\\s*$";

  private static final Map<String, Pattern> COMPILED =
      Stream.of(WKT, GEOJSON_TYPE, GEOJSON, GEOJSON_CORNER, PART_END, RING_END, CORNER_END, CORNER)
          .collect(Collectors.toMap(pattern -> pattern, Pattern::compile));

  private StoredAreas() {}

  /** Null unless the value is one polygon or multipolygon, as WKT or GeoJSON. */
  public static @Nullable Area read(Object item) {
    String corners =
        corners(item instanceof String text ? text : Json.TEXT.writeValueAsString(item));
    if (corners == null) {
      return null;
    }
    List<Area.Part> parts = new ArrayList<>();
    for (String part : split(corners, PART_END)) {
      List<List<Point>> rings = new ArrayList<>();
      for (String ring : split(part, RING_END)) {
        List<Point> points = split(ring, CORNER_END).stream().map(StoredAreas::corner).toList();
        if (points.contains(null)) {
          return null;
        }
        rings.add(points);
      }
      if (rings.stream().anyMatch(ring -> !ring.isEmpty())) {
        parts.add(Area.Part.of(rings));
      }
    }
    return parts.isEmpty() ? null : new Area(parts);
  }

  /** In the notation of WKT. */
  private static @Nullable String corners(String text) {
    Matcher wkt = pattern(WKT).matcher(text);
    if (wkt.matches()) {
      return wkt.group(1);
    }
    List<String> found =
        pattern(GEOJSON).matcher(text).results().map(each -> each.group(1)).toList();
    if (found.size() != 1 || !pattern(GEOJSON_TYPE).matcher(text).find()) {
      return null;
    }
    return pattern(GEOJSON_CORNER)
        .matcher(found.get(0))
        .replaceAll("$1 $2")
        .replace('[', '(')
        .replace(']', ')');
  }

  private static @Nullable Point corner(String text) {
    Matcher corner = pattern(CORNER).matcher(text);
    if (!corner.matches()) {
      return null;
    }
    double lon = Double.parseDouble(corner.group(1));
    double lat = Double.parseDouble(corner.group(2));
    return Math.abs(lat) <= 90 && Math.abs(lon) <= 180 ? new Point(lat, lon) : null;
  }

  private static List<String> split(String text, String end) {
    return pattern(end).splitAsStream(text).filter(piece -> !piece.isBlank()).toList();
  }

  private static Pattern pattern(String source) {
    return Objects.requireNonNull(COMPILED.get(source));
  }
}
