package dev.tendril.dpl.eval;

import dev.tendril.model.Point;
import dev.tendril.model.Polygon;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The line between two positions. Like a polygon's edge, it is straight in longitude and latitude.
 */
public record TrackSegment(Point from, Point to) {
  /** With no earlier position, the line is just the point. */
  public static TrackSegment of(@Nullable Object previous, Point to) {
    return new TrackSegment(previous instanceof Point from ? from : to, to);
  }

  /** The line as a polygon with no area. */
  public Polygon outline() {
    double end = from.lon() + east();
    var edge =
        from.lat() <= to.lat()
            ? new Polygon.Edge(from.lon(), from.lat(), end, to.lat())
            : new Polygon.Edge(end, to.lat(), from.lon(), from.lat());
    return new Polygon(
        List.of(
            new Polygon.Part(
                List.of(edge),
                Math.min(from.lon(), end),
                edge.y1(),
                Math.max(from.lon(), end),
                edge.y2())));
  }

  boolean touches(Polygon area) {
    return area.contains(to) || area.contains(from) || !cuts(area).isEmpty();
  }

  /** Whether moving the line by so many metres could change the result of {@link #touches}. */
  boolean isBorderline(Polygon area, double metres) {
    return touches(area)
        ? inside(area).allMatch(it -> area.distanceToEdge(it) <= metres)
        : gap(area) <= metres;
  }

  /** The ends of the line, and the middles of its stretches between edges, that are in the area. */
  private Stream<Point> inside(Polygon area) {
    List<Double> cuts = cuts(area);
    Stream<Point> middles =
        IntStream.range(1, cuts.size()).mapToObj(i -> at((cuts.get(i - 1) + cuts.get(i)) / 2));
    return Stream.concat(Stream.of(from, to), middles).filter(area::contains);
  }

  private double gap(Polygon area) {
    Polygon line = outline();
    double gap = Math.min(area.distanceToEdge(from), area.distanceToEdge(to));
    for (Polygon.Part part : area.parts()) {
      for (Polygon.Edge edge : part.edges()) {
        gap = Math.min(gap, line.distanceToEdge(point(edge.y1(), edge.x1())));
        gap = Math.min(gap, line.distanceToEdge(point(edge.y2(), edge.x2())));
      }
    }
    return gap;
  }

  /** The fractions of the line at which it meets an edge, in order. */
  private List<Double> cuts(Polygon area) {
    List<Double> cuts = new ArrayList<>();
    double east = east();
    double north = to.lat() - from.lat();
    for (Polygon.Part part : area.parts()) {
      for (int turn = -360; turn <= 360; turn += 360) {
        double start = from.lon() + turn;
        if (Math.max(start, start + east) < part.west()
            || Math.min(start, start + east) > part.east()) {
          continue;
        }
        for (Polygon.Edge edge : part.edges()) {
          double x = edge.x1() - start;
          double y = edge.y1() - from.lat();
          double width = edge.x2() - edge.x1();
          double height = edge.y2() - edge.y1();
          // Parallel lines divide by zero, and fail the test below.
          double across = east * height - north * width;
          double onLine = (x * height - y * width) / across;
          double onEdge = (x * north - y * east) / across;
          if (onLine >= 0 && onLine <= 1 && onEdge >= 0 && onEdge <= 1) {
            cuts.add(onLine);
          }
        }
      }
    }
    Collections.sort(cuts);
    return cuts;
  }

  private double east() {
    return Math.IEEEremainder(to.lon() - from.lon(), 360);
  }

  private Point at(double fraction) {
    return point(from.lat() + fraction * (to.lat() - from.lat()), from.lon() + fraction * east());
  }

  private static Point point(double lat, double lon) {
    return new Point(lat, Math.IEEEremainder(lon, 360));
  }
}
