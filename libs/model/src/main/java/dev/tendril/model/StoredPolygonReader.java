package dev.tendril.model;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.locationtech.jts.geom.Coordinate;

/**
 * Parses a stored item as a polygon. It is more lenient than {@link Polygon#of}: rings close
 * automatically, and a self-crossing ring follows the even-odd rule.
 */
public final class StoredPolygonReader {
  private static final String NUMBER =
      "[-+]?(?:[0-9]{1,20}(?:[.][0-9]{0,60})?|[.][0-9]{1,60})(?:[eE][+-]?[0-9]{1,2})?";

  /** Matches a WKT polygon or multipolygon; group 1 is the bracketed list of corners. */
  private static final Pattern WKT =
      Pattern.compile(
          "(?i)^\\s*(?:SRID\\s*=\\s*4326\\s*;\\s*)?(?:MULTI)?POLYGON\\s*(?:[ZM]\\s*)?([(][-+0-9.e,()\\s]*[)])\\s*$");

  private static final Pattern GEOJSON_TYPE =
      Pattern.compile("\"type\"\\s*:\\s*\"(?:Multi)?Polygon\"");
  private static final Pattern GEOJSON =
      Pattern.compile("\"coordinates\"\\s*:\\s*(\\[[-+0-9.eE,\\[\\]\\s]*\\])");
  private static final Pattern GEOJSON_CORNER =
      Pattern.compile("\\[\\s*([-+0-9.eE]+)\\s*,\\s*([-+0-9.eE]+)[^\\[\\]]*\\]");
  private static final Pattern PART_END = Pattern.compile("[)]\\s*[)]");
  private static final Pattern RING_END = Pattern.compile("[)]");
  private static final Pattern CORNER_END = Pattern.compile("[,(]");
  private static final Pattern CORNER =
      Pattern.compile("^\\s*(" + NUMBER + ")\\s+(" + NUMBER + ")(?:\\s+" + NUMBER + ")?\\s*$");

  private StoredPolygonReader() {}

  /** Returns the value unchanged if it is a valid polygon that queries can read, or else throws. */
  public static Object checked(String item, Object value) {
    try {
      if (!Polygon.of(value).equals(read(value))) {
        throw new BadInputException("The polygon cannot be read. " + PolygonReader.EXPECTED);
      }
      return value;
    } catch (BadInputException e) {
      throw new BadInputException(
          "'%s' is declared as polygon. %s".formatted(item, e.getMessage()));
    }
  }

  /** Returns null unless the value is WKT or GeoJSON that holds only polygons. */
  public static @Nullable Polygon read(Object item) {
    String text = item instanceof String given ? given : JsonMappers.TEXT.writeValueAsString(item);
    List<Polygon.Part> parts = new ArrayList<>();
    try {
      for (String part : split(corners(text), PART_END)) {
        List<List<Coordinate>> rings = new ArrayList<>();
        for (String ring : split(part, RING_END)) {
          var corners = split(ring, CORNER_END).stream().map(StoredPolygonReader::corner).toList();
          if (!corners.isEmpty()) {
            rings.add(Polygon.unwrapped(corners));
          }
        }
        if (!rings.isEmpty()) {
          parts.add(Polygon.Part.of(rings));
        }
      }
    } catch (BadInputException unreadable) {
      return null;
    }
    return parts.isEmpty() ? null : new Polygon(List.copyOf(parts));
  }

  /** Extracts the corners of WKT or GeoJSON text in WKT notation; empty if there are none. */
  private static String corners(String text) {
    Matcher wkt = WKT.matcher(text);
    if (wkt.matches()) {
      return wkt.group(1);
    }
    List<String> found = GEOJSON.matcher(text).results().map(each -> each.group(1)).toList();
    if (found.size() != GEOJSON_TYPE.matcher(text).results().count()) {
      return "";
    }
    String pairs = GEOJSON_CORNER.matcher(String.join("", found)).replaceAll("$1 $2");
    return pairs.replace('[', '(').replace(']', ')');
  }

  private static Point corner(String text) {
    Matcher corner = CORNER.matcher(text);
    if (!corner.matches()) {
      throw new BadInputException("A corner is not two numbers.");
    }
    return new Point(Double.parseDouble(corner.group(2)), Double.parseDouble(corner.group(1)));
  }

  private static List<String> split(String text, Pattern end) {
    return end.splitAsStream(text).filter(piece -> !piece.isBlank()).toList();
  }
}
