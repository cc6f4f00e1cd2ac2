package dev.tendril.dpl.sql;

import dev.tendril.dpl.plan.DplOp;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.PolygonJoin;
import dev.tendril.model.Polygon;
import java.util.List;
import java.util.function.DoubleBinaryOperator;
import java.util.function.ToDoubleFunction;

/**
 * Writes a hash join that finds the pairs matching {@code WITHIN}. Each polygon picks a grid whose
 * cells are at least its size, and is repeated for the up to four cells that its box touches. Each
 * point is repeated for every grid in use, at its longitude and at ±360.
 */
record PolygonJoinSql(ExprSqlWriter expressions, SqlJavaCallbacks engine) {
  private static final String PAIRS =
      """
      WITH sized AS MATERIALIZED (
        SELECT *, power(2, ceil(log2(GREATEST(east - west, north - south, 1e-4)))) AS size
        FROM (SELECT *, %3$s AS west, %4$s AS south, %5$s AS east, %6$s AS north FROM r%1$d)
        WHERE west IS NOT NULL)
      SELECT DISTINCT r%1$d.place AS place%1$d, r%2$d.place AS place%2$d
      FROM (SELECT *, unnest(generate_series(floor(south / size)::BIGINT, floor(north / size)::BIGINT)) AS j
        FROM (SELECT *, unnest(generate_series(floor(west / size)::BIGINT, floor(east / size)::BIGINT)) AS i
          FROM sized)) r%1$d
      JOIN (SELECT *, floor(x / size)::BIGINT AS i, floor(y / size)::BIGINT AS j
        FROM (SELECT *, %7$s AS y, %8$s + unnest([0, 360, -360]) AS x FROM r%2$d)
        CROSS JOIN (SELECT DISTINCT size FROM sized)
        WHERE x BETWEEN (SELECT min(west) FROM sized) AND (SELECT max(east) FROM sized)) r%2$d
      USING (size, i, j)
      WHERE CASE WHEN x BETWEEN west AND east AND y BETWEEN south AND north THEN %9$s END""";

  /** Selects pairs of row numbers, which both relations must have in a {@code place} column. */
  String pairs(PolygonJoin join) {
    List<String> point = expressions.columns(join.point());
    return PAIRS.formatted(
        join.polygon().relation(),
        join.point().relation(),
        extreme(join, Polygon.Part::west, Math::min),
        extreme(join, Polygon.Part::south, Math::min),
        extreme(join, Polygon.Part::east, Math::max),
        extreme(join, Polygon.Part::north, Math::max),
        point.get(0),
        point.get(1),
        expressions.of(
            new Expr.Call(DplOp.WITHIN, List.of(join.point(), join.polygon()), DplType.BOOLEAN)));
  }

  /** SQL for one side of the box around all parts of the polygon. */
  private String extreme(
      PolygonJoin join, ToDoubleFunction<Polygon.Part> side, DoubleBinaryOperator outermost) {
    return engine.sql(
        expressions.of(join.polygon()),
        DplType.POLYGON,
        DplType.NUMBER,
        area -> ((Polygon) area).parts().stream().mapToDouble(side).reduce(outermost).orElse(0));
  }
}
