package dev.tendril.dpl.sql;

import dev.tendril.dpl.plan.DplOp;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.Expr;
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

  /** Cheap conditions that hold for every point within some metres of the centre. */
  static List<Expr> boundingBox(Expr point, Point centre, double metres) {
    // The extra metre covers rounding.
    double angle = (Math.max(0, metres) + 1) / Point.EARTH_RADIUS;
    double height = Math.toDegrees(angle);
    Expr band = between(DplOp.LAT, point, centre.lat(), height);
    if (Math.abs(centre.lat()) + height >= 90) {
      return List.of(band);
    }
    double width =
        Math.toDegrees(Math.asin(Math.sin(angle) / Math.cos(Math.toRadians(centre.lat()))));
    return Math.abs(centre.lon()) + width < 180
        ? List.of(band, between(DplOp.LON, point, centre.lon(), width))
        : List.of(band);
  }

  private static Expr between(DplOp coordinate, Expr point, double middle, double reach) {
    return new Expr.Call(
        DplOp.BETWEEN,
        List.of(
            new Expr.Call(coordinate, List.of(point), DplType.NUMBER),
            new Expr.Constant(middle - reach, DplType.NUMBER),
            new Expr.Constant(middle + reach, DplType.NUMBER)),
        DplType.BOOLEAN);
  }
}
