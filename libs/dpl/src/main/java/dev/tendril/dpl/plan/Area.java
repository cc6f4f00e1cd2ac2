package dev.tendril.dpl.plan;

import dev.tendril.model.Invalid;
import dev.tendril.model.Names;
import dev.tendril.model.Point;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.locationtech.jts.geom.Envelope;
import org.locationtech.jts.geom.Geometry;
import org.locationtech.jts.geom.LineString;
import org.locationtech.jts.geom.Polygon;
import org.locationtech.jts.operation.valid.IsValidOp;
import org.locationtech.jts.operation.valid.TopologyValidationError;

/**
 * One or more polygons, whose edges are straight in longitude and latitude. Both back ends run the
 * same arithmetic over the same edges, so they agree even about a point on the boundary.
 */
public record Area(List<Part> parts) {
  private static final int MOST_CORNERS = 10_000;

  /** One polygon: the edges of its outline and its holes, and the box around them. */
  public record Part(List<Edge> edges, double west, double south, double east, double north) {
    static Part of(List<List<Point>> rings) {
      List<Edge> edges = new ArrayList<>();
      Envelope box = new Envelope();
      for (List<Point> ring : rings) {
        for (int i = 0; i < ring.size(); i++) {
          Edge edge = Edge.between(ring.get(i), ring.get((i + 1) % ring.size()));
          edges.add(edge);
          box.expandToInclude(new Envelope(edge.x1, edge.x2, edge.y1, edge.y2));
        }
      }
      return new Part(
          List.copyOf(edges), box.getMinX(), box.getMinY(), box.getMaxX(), box.getMaxY());
    }

    boolean contains(double x, double y) {
      if (x < west || x > east || y < south || y > north) {
        return false;
      }
      boolean inside = false;
      for (Edge e : edges) {
        if (y < e.y1 || y > e.y2) {
          continue;
        }
        double side = (e.x2 - e.x1) * (y - e.y1) - (e.y2 - e.y1) * (x - e.x1);
        if (side == 0 && x >= Math.min(e.x1, e.x2) && x <= Math.max(e.x1, e.x2)) {
          return true;
        }
        inside ^= side > 0 && y < e.y2;
      }
      return inside;
    }
  }

  /** From its southern end to its northern one; x is longitude. */
  public record Edge(double x1, double y1, double x2, double y2) {
    static Edge between(Point a, Point b) {
      return a.lat() > b.lat()
          ? between(b, a)
          : new Edge(
              Numbers.flush(a.lon()),
              Numbers.flush(a.lat()),
              Numbers.flush(b.lon()),
              Numbers.flush(b.lat()));
    }
  }

  /** Reads WKT or GeoJSON, the latter as text or already parsed. */
  public static Area of(Object shape) {
    List<Polygon> polygons = Shapes.polygons(shape);
    if (polygons.stream().mapToInt(Geometry::getNumPoints).sum() > MOST_CORNERS) {
      throw new Invalid("The polygon has more than 10,000 corners. Simplify it.");
    }
    return new Area(polygons.stream().map(Area::part).toList());
  }

  /** The boundary counts as inside. */
  public boolean contains(Point point) {
    double x = Numbers.flush(point.lon());
    double y = Numbers.flush(point.lat());
    for (Part part : parts) {
      if (part.contains(x, y)) {
        return true;
      }
    }
    return false;
  }

  private static Part part(Polygon polygon) {
    List<List<Point>> rings = new ArrayList<>();
    rings.add(corners(polygon.getExteriorRing()));
    for (int hole = 0; hole < polygon.getNumInteriorRing(); hole++) {
      rings.add(corners(polygon.getInteriorRingN(hole)));
    }
    TopologyValidationError fault = new IsValidOp(polygon).getValidationError();
    if (fault != null) {
      throw new Invalid(
          "The polygon is not valid: %s near %s %s."
              .formatted(
                  Names.fold(fault.getMessage()),
                  fault.getCoordinate().x,
                  fault.getCoordinate().y));
    }
    return Part.of(rings);
  }

  private static List<Point> corners(LineString ring) {
    try {
      return Stream.of(ring.getCoordinates()).map(corner -> new Point(corner.y, corner.x)).toList();
    } catch (Invalid e) {
      throw new Invalid(e.getMessage() + " A polygon's corners give longitude first.");
    }
  }
}
