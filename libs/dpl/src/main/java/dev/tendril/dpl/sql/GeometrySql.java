package dev.tendril.dpl.sql;

import dev.tendril.model.Point;
import java.util.List;

/** Writes distances on the globe. A point is given as the SQL of its latitude and longitude. */
final class GeometrySql {
  private GeometrySql() {}

  /** Mirrors {@link Point#distanceTo}. The last term keeps a NULL input NULL, despite LEAST. */
  static String distance(List<String> from, List<String> to) {
    String north = "sin(radians(%s - %s) / 2)".formatted(to.get(0), from.get(0));
    String east = "sin(radians(%s - %s) / 2)".formatted(to.get(1), from.get(1));
    String haversine =
        "%1$s * %1$s + cos(radians(%3$s)) * cos(radians(%4$s)) * %2$s * %2$s"
            .formatted(north, east, from.get(0), to.get(0));
    return "(%s * asin(sqrt(LEAST(1, %s))) + 0 * (%s + %s))"
        .formatted(2 * Point.EARTH_RADIUS, haversine, from.get(0), to.get(0));
  }

  /** A cheap condition that holds for every point within some metres of the centre. */
  static String boundingBox(
      List<String> point, Point centre, double metres, SqlParameters bindings) {
    // The extra metre covers rounding.
    double angle = (Math.max(0, metres) + 1) / Point.EARTH_RADIUS;
    double height = Math.toDegrees(angle);
    String band = between(point.get(0), centre.lat(), height, bindings);
    if (Math.abs(centre.lat()) + height >= 90) {
      return band;
    }
    double width =
        Math.toDegrees(Math.asin(Math.sin(angle) / Math.cos(Math.toRadians(centre.lat()))));
    return Math.abs(centre.lon()) + width < 180
        ? band + " AND " + between(point.get(1), centre.lon(), width, bindings)
        : band;
  }

  private static String between(String value, double middle, double reach, SqlParameters bindings) {
    return "%s BETWEEN %s AND %s"
        .formatted(value, bindings.number(middle - reach), bindings.number(middle + reach));
  }
}
