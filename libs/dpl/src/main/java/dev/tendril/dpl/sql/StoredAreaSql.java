package dev.tendril.dpl.sql;

import static dev.tendril.dpl.sql.NumberSql.flush;

import dev.tendril.dpl.plan.StoredAreas;

/**
 * A polygon in an item, read as {@link StoredAreas} does. It becomes an array of rows: first the
 * box around it, then each edge with the number of its part.
 */
final class StoredAreaSql {
  private static final String READ =
      """
      (SELECT CASE WHEN bool_and(COALESCE(abs(x) <= 180 AND abs(y) <= 90, false)) THEN
        ARRAY[ARRAY[0, min(x), min(y), max(x), max(y)]]
        || array_agg(CASE WHEN y <= y2 THEN ARRAY[part, x, y, x2, y2] ELSE ARRAY[part, x2, y2, x, y] END) END
      FROM (SELECT part, x, y, COALESCE(lead(x) OVER w, first_value(x) OVER w) AS x2,
          COALESCE(lead(y) OVER w, first_value(y) OVER w) AS y2
        FROM regexp_split_to_table(%s, %s) WITH ORDINALITY p (rings, part),
          regexp_split_to_table(rings, %s) WITH ORDINALITY r (corners, ring),
          regexp_split_to_table(corners, %s) WITH ORDINALITY c (corner, place),
          LATERAL (SELECT %s AS x, %s AS y FROM regexp_match(corner, %s) xy) located
        WHERE corner ~ '\\S' WINDOW w AS (PARTITION BY part, ring ORDER BY place)) edges)""";

  private static final String CORNERS =
      """
      COALESCE(substring(v.a FROM %s), CASE WHEN v.a ~ %s AND regexp_count(v.a, %3$s) = 1
        THEN translate(regexp_replace(substring(v.a FROM %3$s), %4$s, '\\1 \\2', 'g'), '[]', '()') END)""";

  private static final String WITHIN =
      """
      (SELECT CASE WHEN x BETWEEN v.b[1][2] AND v.b[1][4] AND y BETWEEN v.b[1][3] AND v.b[1][5] THEN
        EXISTS (SELECT FROM (SELECT v.b[i][1], v.b[i][2], v.b[i][3], v.b[i][4], v.b[i][5]
          FROM generate_series(2, array_length(v.b, 1)) i) edge (part, x1, y1, x2, y2)
          WHERE y BETWEEN y1 AND y2 GROUP BY part HAVING %s)
        WHEN x IS NOT NULL AND v.b IS NOT NULL THEN false END FROM (%s) p)""";

  private StoredAreaSql() {}

  static String read(String json, Bindings bindings) {
    String corners =
        CORNERS.formatted(
            bindings.word(StoredAreas.WKT),
            bindings.word(StoredAreas.GEOJSON_TYPE),
            bindings.word(StoredAreas.GEOJSON),
            bindings.word(StoredAreas.GEOJSON_CORNER));
    return ExprSql.let(
        READ.formatted(
            corners,
            bindings.word(StoredAreas.PART_END),
            bindings.word(StoredAreas.RING_END),
            bindings.word(StoredAreas.CORNER_END),
            flush("xy[1]::float8"),
            flush("xy[2]::float8"),
            bindings.word(StoredAreas.CORNER)),
        "(%s #>> '{}') COLLATE \"C\"".formatted(json));
  }

  static String within(String point, String area) {
    return ExprSql.let(WITHIN.formatted(PlaceSql.ENCLOSED, PlaceSql.COORDINATES), point, area);
  }
}
