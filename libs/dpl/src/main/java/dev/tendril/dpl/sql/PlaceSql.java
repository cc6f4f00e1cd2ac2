package dev.tendril.dpl.sql;

import static dev.tendril.dpl.sql.NumberSql.flush;

import dev.tendril.dpl.plan.Area;
import dev.tendril.model.Point;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * DIFF and WITHIN, step for step as Java does them. A point is an array of latitude and longitude.
 */
final class PlaceSql {
  private PlaceSql() {}

  /** See {@link Point#distanceTo}. LEAST skips a NULL, which the last term puts back. */
  static String distance(String from, String to) {
    String lat1 = "(%s)[1]".formatted(from);
    String lat2 = "(%s)[1]".formatted(to);
    String north = "sin(radians%s / 2)".formatted(flush(lat2 + " - " + lat1));
    String east = "sin(radians%s / 2)".formatted(flush("(%s)[2] - (%s)[2]".formatted(to, from)));
    String haversine =
        "%1$s * %1$s + cos(radians%3$s) * cos(radians%4$s) * %2$s * %2$s"
            .formatted(north, east, flush(lat1), flush(lat2));
    return "(%s * asin(sqrt(LEAST(1, %s))) + 0 * (%s + %s))"
        .formatted(2 * Point.EARTH_RADIUS, haversine, lat1, lat2);
  }

  /** See {@link Area#contains}. */
  static String within(String point, Area area, Bindings bindings) {
    String parts =
        area.parts().stream()
            .map(part -> within(part, bindings))
            .collect(Collectors.joining(" OR "));
    String coordinates =
        "SELECT %s AS x, %s AS y OFFSET 0".formatted(flush("v.a[2]"), flush("v.a[1]"));
    return ExprSql.let(
        "(SELECT CASE WHEN x IS NOT NULL THEN %s END FROM (%s) p)".formatted(parts, coordinates),
        point);
  }

  private static String within(Area.Part part, Bindings bindings) {
    String edges =
        Stream.<ToDoubleFunction<Area.Edge>>of(
                Area.Edge::x1, Area.Edge::y1, Area.Edge::x2, Area.Edge::y2)
            .map(
                coordinate ->
                    bindings.numbers(part.edges().stream().mapToDouble(coordinate).toArray()))
            .collect(Collectors.joining(", "));
    String side = "(x2 - x1) * (y - y1) - (y2 - y1) * (x - x1)";
    return ("CASE WHEN x BETWEEN %1$s AND %2$s AND y BETWEEN %3$s AND %4$s THEN"
            + " (SELECT bool_or(%5$s = 0 AND x BETWEEN LEAST(x1, x2) AND GREATEST(x1, x2))"
            + " OR mod(count(*) FILTER (WHERE %5$s > 0 AND y < y2), 2) = 1"
            + " FROM unnest(%6$s) edge (x1, y1, x2, y2) WHERE y BETWEEN y1 AND y2) ELSE false END")
        .formatted(
            bindings.number(part.west()),
            bindings.number(part.east()),
            bindings.number(part.south()),
            bindings.number(part.north()),
            side,
            edges);
  }
}
