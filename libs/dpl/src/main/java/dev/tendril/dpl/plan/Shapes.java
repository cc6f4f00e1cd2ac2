package dev.tendril.dpl.plan;

import dev.tendril.model.Invalid;
import dev.tendril.model.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.locationtech.jts.geom.Coordinate;
import org.locationtech.jts.geom.Geometry;
import org.locationtech.jts.geom.GeometryFactory;
import org.locationtech.jts.geom.LinearRing;
import org.locationtech.jts.geom.Polygon;
import org.locationtech.jts.io.ParseException;
import org.locationtech.jts.io.WKTReader;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** Reads polygons from WKT and GeoJSON. */
final class Shapes {
  private static final GeometryFactory FACTORY = new GeometryFactory();
  private static final Pattern WKT = Pattern.compile("(?i)(MULTI)?POLYGON");
  private static final String EXPECTED =
      "Write a POLYGON or MULTIPOLYGON in WKT or GeoJSON, such as"
          + " 'POLYGON((24.9 60.1, 25 60.1, 25 60.2, 24.9 60.1))'.";

  private Shapes() {}

  static List<Polygon> polygons(Object shape) {
    List<Polygon> polygons = new ArrayList<>();
    try {
      if (!(shape instanceof String text)) {
        geoJson(Json.TEXT.valueToTree(shape), polygons);
      } else if (text.strip().startsWith("{")) {
        geoJson(Json.TEXT.readTree(text), polygons);
      } else if (WKT.matcher(text.strip()).lookingAt()) {
        Geometry geometry = new WKTReader(FACTORY).read(text);
        for (int i = 0; i < geometry.getNumGeometries(); i++) {
          polygons.add((Polygon) geometry.getGeometryN(i));
        }
      }
    } catch (ParseException | JacksonException e) {
      throw new Invalid("The polygon cannot be read. " + EXPECTED);
    } catch (IllegalArgumentException e) {
      throw new Invalid("Each ring of a polygon needs three corners, and then the first again.");
    }
    polygons.removeIf(Polygon::isEmpty);
    if (polygons.isEmpty()) {
      throw new Invalid("This is not a polygon. " + EXPECTED);
    }
    return polygons;
  }

  private static void geoJson(JsonNode shape, List<Polygon> polygons) {
    switch (shape.path("type").asString("")) {
      case "Polygon" -> polygons.add(polygon(shape.path("coordinates")));
      case "MultiPolygon" -> shape.path("coordinates").forEach(each -> polygons.add(polygon(each)));
      case "Feature" -> geoJson(shape.path("geometry"), polygons);
      case "FeatureCollection" -> shape.path("features").forEach(each -> geoJson(each, polygons));
      default -> throw new Invalid("This is not a polygon. " + EXPECTED);
    }
  }

  private static Polygon polygon(JsonNode rings) {
    LinearRing[] holes = rings.valueStream().skip(1).map(Shapes::ring).toArray(LinearRing[]::new);
    return FACTORY.createPolygon(ring(rings.path(0)), holes);
  }

  private static LinearRing ring(JsonNode corners) {
    return FACTORY.createLinearRing(
        corners
            .valueStream()
            .map(
                corner ->
                    new Coordinate(corner.path(0).doubleValue(), corner.path(1).doubleValue()))
            .toArray(Coordinate[]::new));
  }
}
