package dev.tendril.model;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.locationtech.jts.geom.Geometry;
import org.locationtech.jts.geom.util.LinearComponentExtracter;

/** A point or an area, as GeoJSON writes it. */
public record GeoJsonGeometry(String type, List<?> coordinates) {
  private static final Pattern POLYGON = Pattern.compile("(?i)polygon");

  /** The geometry of a point, or of a polygon in WKT or GeoJSON; null for any other value. */
  public static @Nullable GeoJsonGeometry of(Object value) {
    if (value instanceof Point point) {
      return new GeoJsonGeometry("Point", List.of(point.lon(), point.lat()));
    }
    if (!(value instanceof Map || (value instanceof String text && POLYGON.matcher(text).find()))) {
      return null;
    }
    try {
      var parts = PolygonReader.parts(value).stream().map(GeoJsonGeometry::rings).toList();
      return parts.size() == 1
          ? new GeoJsonGeometry("Polygon", parts.get(0))
          : new GeoJsonGeometry("MultiPolygon", parts);
    } catch (BadInputException noPolygon) {
      return null;
    }
  }

  private static List<List<List<Double>>> rings(Geometry polygon) {
    List<List<List<Double>>> rings = new ArrayList<>();
    for (Object ring : LinearComponentExtracter.getLines(polygon)) {
      rings.add(
          Stream.of(((Geometry) ring).getCoordinates()).map(at -> List.of(at.x, at.y)).toList());
    }
    return rings;
  }
}
