package dev.tendril.dpl.eval;

import dev.tendril.model.Point;
import dev.tendril.model.Polygon;
import org.jspecify.annotations.Nullable;

/** Evaluates DPL's functions of positions. StrictMath gives the same digits on every machine. */
final class GeoFunctions {
  private static final String GEOHASH_DIGITS = "0123456789bcdefghjkmnpqrstuvwxyz";
  private static final int BITS_A_DIGIT = 5;
  private static final int LONGEST_GEOHASH = 12;

  private GeoFunctions() {}

  static @Nullable Point point(double lat, double lon) {
    return Math.abs(lat) <= 90 && Math.abs(lon) <= 180 ? new Point(lat, lon) : null;
  }

  static double distance(Point point, Polygon area) {
    return area.contains(point) ? 0 : area.distanceToEdge(point);
  }

  /** The degrees clockwise from north at which the great circle sets out; null for one place. */
  static @Nullable Double bearing(Point from, Point to) {
    if (from.lat() == to.lat() && from.lon() == to.lon()) {
      return null;
    }
    double start = Math.toRadians(from.lat());
    double end = Math.toRadians(to.lat());
    double turn = Math.toRadians(to.lon() - from.lon());
    double east = StrictMath.sin(turn) * StrictMath.cos(end);
    double north =
        StrictMath.cos(start) * StrictMath.sin(end)
            - StrictMath.sin(start) * StrictMath.cos(end) * StrictMath.cos(turn);
    return (Math.toDegrees(StrictMath.atan2(east, north)) + 360) % 360;
  }

  /** Each bit halves the cell, by longitude and latitude in turn. */
  static @Nullable String geohash(Point point, double length) {
    if (length < 1 || length > LONGEST_GEOHASH || length != Math.rint(length)) {
      return null;
    }
    double[] place = {point.lon(), point.lat()};
    double[] middle = {0, 0};
    double[] step = {90, 45};
    StringBuilder hash = new StringBuilder();
    int digit = 0;
    for (int bit = 0; hash.length() < length; bit++) {
      int axis = bit % 2;
      boolean upper = place[axis] >= middle[axis];
      middle[axis] += upper ? step[axis] : -step[axis];
      step[axis] /= 2;
      digit = 2 * digit + (upper ? 1 : 0);
      if ((bit + 1) % BITS_A_DIGIT == 0) {
        hash.append(GEOHASH_DIGITS.charAt(digit));
        digit = 0;
      }
    }
    return hash.toString();
  }
}
