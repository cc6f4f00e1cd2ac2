package dev.tendril.model;

import java.util.ArrayList;
import java.util.List;
import org.locationtech.jts.geom.Coordinate;
import org.locationtech.jts.geom.Envelope;
import org.locationtech.jts.geom.LineSegment;

/**
 * An area of the globe, in one or more parts with holes. An edge is straight in longitude and
 * latitude and takes the short way round, except that one from -180 to 180 goes all the way.
 */
public record Polygon(List<Part> parts) {
  /** A ring across the 180th meridian extends past ±180, so a point is tested at each shift. */
  private static final double[] LONGITUDE_SHIFTS = {0, 360, -360};

  /** The edges of one outline and its holes, with their bounding box. Longitudes may pass 180. */
  public record Part(List<Edge> edges, double west, double south, double east, double north) {

    /** Builds a part from rings that {@link #unwrapped} has prepared. */
    static Part of(List<List<Coordinate>> rings) {
      List<Edge> edges = new ArrayList<>();
      Envelope box = new Envelope();
      for (List<Coordinate> ring : rings) {
        for (int i = 0; i < ring.size(); i++) {
          edges.add(Edge.between(ring.get(i), ring.get((i + 1) % ring.size())));
          box.expandToInclude(ring.get(i));
        }
      }
      return new Part(
          List.copyOf(edges), box.getMinX(), box.getMinY(), box.getMaxX(), box.getMaxY());
    }

    private boolean contains(double lon, double y) {
      if (y < south || y > north) {
        return false;
      }
      boolean inside = false;
      for (double turn : LONGITUDE_SHIFTS) {
        double x = lon + turn;
        if (x < west || x > east) {
          continue;
        }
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
      }
      return inside;
    }
  }

  /** An edge from its southern end (x1, y1) to its northern end; x is longitude. */
  public record Edge(double x1, double y1, double x2, double y2) {

    private static Edge between(Coordinate a, Coordinate b) {
      return a.y > b.y ? between(b, a) : new Edge(a.x, a.y, b.x, b.y);
    }
  }

  /**
   * Parses WKT, with or without {@code SRID=4326;}, or GeoJSON as text or already parsed. For a
   * stored item's value, use {@link StoredPolygonReader}.
   *
   * @throws BadInputException if the shape is not a valid polygon
   */
  public static Polygon of(Object shape) {
    return PolygonReader.read(shape);
  }

  /** Whether the point is inside the polygon or on its boundary. */
  public boolean contains(Point point) {
    for (Part part : parts) {
      if (part.contains(point.lon(), point.lat())) {
        return true;
      }
    }
    return false;
  }

  /**
   * The metres to the nearest edge, from inside or outside. That edge is found on a flat map around
   * the point, so from hundreds of kilometres away the result can be a little too large.
   */
  public double distanceToEdge(Point point) {
    double narrowing = Math.cos(Math.toRadians(point.lat()));
    Coordinate origin = new Coordinate(0, point.lat());
    Coordinate nearest = new Coordinate(Double.MAX_VALUE, 0);
    for (Part part : parts) {
      for (Edge e : part.edges) {
        double lon = point.lon() + 360 * Math.rint(((e.x1 + e.x2) / 2 - point.lon()) / 360);
        Coordinate closest =
            new LineSegment((e.x1 - lon) * narrowing, e.y1, (e.x2 - lon) * narrowing, e.y2)
                .closestPoint(origin);
        if (closest.distance(origin) < nearest.distance(origin)) {
          nearest = closest;
        }
      }
    }
    return point.distanceTo(
        new Point(nearest.y, Math.IEEEremainder(point.lon() + nearest.x / narrowing, 360)));
  }

  /**
   * Shifts a ring's longitudes by multiples of 360, so that no edge jumps at the 180th meridian.
   *
   * @throws BadInputException if the ring has under three edges or circles the globe
   */
  static List<Coordinate> unwrapped(List<Point> ring) {
    List<Coordinate> corners = new ArrayList<>(ring.size());
    double turn = 0;
    int edges = 0;
    for (int i = 0; i < ring.size(); i++) {
      Point from = ring.get(i);
      Point to = ring.get((i + 1) % ring.size());
      // Adding zero turns -0.0 into 0.0, so that equal polygons have equal corners.
      corners.add(new Coordinate(from.lon() + turn, from.lat() + 0.0));
      double step = to.lon() - from.lon();
      turn -= Math.abs(step) > 180 && Math.abs(step) < 360 ? 360 * Math.signum(step) : 0;
      edges += step != 0 || to.lat() != from.lat() ? 1 : 0;
    }
    if (edges < 3) {
      throw new BadInputException(PolygonReader.TOO_FEW_CORNERS);
    }
    if (turn != 0) {
      throw new BadInputException(
          "The polygon goes right round the globe, since each edge takes the short way."
              + " Add corners, so that no edge spans more than 180 degrees of longitude.");
    }
    return corners;
  }
}
