package dev.tendril.model;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.locationtech.jts.geom.Coordinate;
import org.locationtech.jts.geom.Geometry;
import org.locationtech.jts.geom.GeometryFactory;
import org.locationtech.jts.geom.LinearRing;
import org.locationtech.jts.geom.util.AffineTransformation;
import org.locationtech.jts.geom.util.LinearComponentExtracter;
import org.locationtech.jts.io.ParseException;
import org.locationtech.jts.io.WKTReader;
import org.locationtech.jts.operation.valid.IsValidOp;
import org.locationtech.jts.operation.valid.TopologyValidationError;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** Parses and validates a {@link Polygon} in WKT or GeoJSON, with error messages for users. */
final class PolygonReader {
  static final String TOO_FEW_CORNERS =
      "Each ring of a polygon needs three corners, and then the first again.";
  static final String EXPECTED =
      "Write a POLYGON or MULTIPOLYGON in WKT or GeoJSON, such as"
          + " 'POLYGON((24.9 60.1, 25 60.1, 25 60.2, 24.9 60.1))'.";

  private static final int MOST_CORNERS = 10_000;
  private static final GeometryFactory FACTORY = new GeometryFactory();
  private static final Pattern SRID = Pattern.compile("(?i)SRID\\s*=\\s*(\\d{1,9})\\s*;\\s*");
  private static final Pattern POLYGON = Pattern.compile("(?i)(MULTI)?POLYGON");
  private static final Pattern OTHER_SHAPE =
      Pattern.compile("(?i)(MULTI)?(POINT|LINESTRING)|GEOMETRYCOLLECTION");

  private PolygonReader() {}

  static Polygon read(Object shape) {
    return new Polygon(parts(shape).stream().map(PolygonReader::part).toList());
  }

  /** The outlines with their holes, as written and not yet validated. */
  static List<Geometry> parts(Object shape) {
    List<Geometry> polygons = new ArrayList<>();
    try {
      if (!(shape instanceof String text)) {
        geoJson(JsonMappers.TEXT.valueToTree(shape), polygons);
      } else if (text.strip().startsWith("{")) {
        geoJson(JsonMappers.TEXT.readTree(text), polygons);
      } else {
        wkt(withoutSrid(text.strip()), polygons);
      }
    } catch (ParseException | JacksonException e) {
      throw new BadInputException("The polygon cannot be read. " + EXPECTED);
    } catch (IllegalArgumentException e) {
      throw new BadInputException(TOO_FEW_CORNERS);
    }
    polygons.removeIf(Geometry::isEmpty);
    if (polygons.isEmpty()) {
      throw notPolygon("");
    }
    if (polygons.stream().mapToInt(Geometry::getNumPoints).sum() > MOST_CORNERS) {
      throw new BadInputException("The polygon has more than 10,000 corners. Simplify it.");
    }
    return polygons;
  }

  private static String withoutSrid(String text) {
    Matcher srid = SRID.matcher(text);
    if (!srid.lookingAt()) {
      return text;
    }
    if (!srid.group(1).equals("4326")) {
      throw new BadInputException(
          "The polygon has SRID %s. Convert it to longitude and latitude, which is SRID 4326."
              .formatted(srid.group(1)));
    }
    return text.substring(srid.end());
  }

  private static void wkt(String text, List<Geometry> polygons) throws ParseException {
    if (!POLYGON.matcher(text).lookingAt()) {
      throw notPolygon(text);
    }
    Geometry geometry = new WKTReader(FACTORY).read(text);
    for (int i = 0; i < geometry.getNumGeometries(); i++) {
      polygons.add(geometry.getGeometryN(i));
    }
    // JTS stops at the bracket that closes the first shape, and would silently drop a second.
    int depth = 0;
    for (int i = 0; i < text.length() - 1; i++) {
      depth += text.charAt(i) == '(' ? 1 : 0;
      if (text.charAt(i) == ')' && --depth == 0) {
        throw new BadInputException("Text follows the polygon's last bracket. " + EXPECTED);
      }
    }
  }

  private static void geoJson(JsonNode shape, List<Geometry> polygons) {
    String type = shape.path("type").asString("");
    switch (type) {
      case "Polygon" -> polygons.add(polygon(shape.path("coordinates")));
      case "MultiPolygon" -> shape.path("coordinates").forEach(each -> polygons.add(polygon(each)));
      case "Feature" -> geoJson(shape.path("geometry"), polygons);
      case "FeatureCollection" -> shape.path("features").forEach(each -> geoJson(each, polygons));
      default -> throw notPolygon(type);
    }
  }

  private static BadInputException notPolygon(String text) {
    Matcher other = OTHER_SHAPE.matcher(text);
    String what = other.lookingAt() ? "a " + other.group() + ", not" : "not";
    return new BadInputException("This is " + what + " a polygon. " + EXPECTED);
  }

  private static Geometry polygon(JsonNode rings) {
    LinearRing[] holes =
        rings.valueStream().skip(1).map(PolygonReader::ring).toArray(LinearRing[]::new);
    return FACTORY.createPolygon(ring(rings.path(0)), holes);
  }

  private static LinearRing ring(JsonNode corners) {
    var at = corners.valueStream().map(PolygonReader::coordinate);
    return FACTORY.createLinearRing(at.toArray(Coordinate[]::new));
  }

  private static Coordinate coordinate(JsonNode corner) {
    return new Coordinate(corner.path(0).doubleValue(), corner.path(1).doubleValue());
  }

  private static Polygon.Part part(Geometry polygon) {
    List<List<Coordinate>> rings = new ArrayList<>();
    for (Object ring : LinearComponentExtracter.getLines(polygon)) {
      rings.add(Polygon.unwrapped(corners((LinearRing) ring)));
    }
    checkValid(rings);
    return Polygon.Part.of(rings);
  }

  private static List<Point> corners(LinearRing ring) {
    try {
      return Stream.of(ring.getCoordinates()).map(corner -> new Point(corner.y, corner.x)).toList();
    } catch (BadInputException e) {
      throw new BadInputException(e.getMessage() + " A polygon's corners give longitude first.");
    }
  }

  private static void checkValid(List<List<Coordinate>> corners) {
    List<LinearRing> rings =
        corners.stream()
            .map(ring -> FACTORY.createLinearRing(ring.toArray(Coordinate[]::new)))
            .toList();
    LinearRing outline = rings.get(0);
    LinearRing[] holes =
        rings.stream().skip(1).map(hole -> beside(outline, hole)).toArray(LinearRing[]::new);
    TopologyValidationError fault =
        new IsValidOp(FACTORY.createPolygon(outline, holes)).getValidationError();
    if (fault != null) {
      String what = NameRules.fold(fault.getMessage());
      double lon = Math.IEEEremainder(fault.getCoordinate().x, 360);
      throw new BadInputException(
          "The polygon is not valid: %s near %s %s.".formatted(what, lon, fault.getCoordinate().y));
    }
  }

  /** Shifts a hole by 360 degrees if it starts across the 180th meridian from its outline. */
  private static LinearRing beside(LinearRing outline, LinearRing hole) {
    double apart = outline.getEnvelopeInternal().centre().x - hole.getCoordinate().x;
    return (LinearRing)
        AffineTransformation.translationInstance(360 * Math.rint(apart / 360), 0).transform(hole);
  }
}
