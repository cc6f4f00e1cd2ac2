package dev.tendril.dpl.sql;

import dev.tendril.dpl.plan.DistanceJoin;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.PlanRelation;
import dev.tendril.dpl.plan.PolygonJoin;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.dpl.plan.SelectPlan;
import dev.tendril.model.Point;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/**
 * Turns a join on {@code DIFF(a, b) < bound} into a hash join on 3D grid cubes of twice the bound,
 * so the poles and the 180th meridian need no special case. One side's rows get their cube's id;
 * the other's are repeated for the eight cubes in range. WITHIN uses {@link PolygonJoinSql}.
 */
final class SpatialJoinSql {
  /** The smallest cube edge, in metres. Below it, three coordinates would not fit one bigint. */
  private static final double SMALLEST = 8;

  private static final long Y = 1L << 21;
  private static final long X = 1L << 42;
  private static final String CORNERS =
      LongStream.of(0, 1, Y, Y + 1, X, X + 1, X + Y, X + Y + 1)
          .mapToObj(Long::toString)
          .collect(Collectors.joining(", "));

  private final QueryPlan plan;
  private final ConstantFolder constants;
  private final SqlParameters bindings;
  private final PolygonJoinSql polygons;

  /** The distance joins, keyed by the later of their two relations, whose rows are repeated. */
  private final Map<Integer, DistanceJoin> joins = new TreeMap<>();

  /** The WITHIN joins, keyed by the later of their two relations. */
  private final Map<Integer, PolygonJoin> polygonJoins = new TreeMap<>();

  SpatialJoinSql(
      QueryPlan plan, ConstantFolder constants, SqlParameters bindings, PolygonJoinSql polygons) {
    this.plan = plan;
    this.constants = constants;
    this.bindings = bindings;
    this.polygons = polygons;
    plan.selects().forEach(select -> find(select.from(), select.where()));
    for (Expr part : plan.expressions().flatMap(Expr::walk).toList()) {
      if (part instanceof Expr.Exists exists) {
        find(exists.from(), exists.where());
      }
    }
  }

  /** The equality condition that makes the relation's join hashable; empty if there is none. */
  List<String> condition(int relation) {
    PolygonJoin within = polygonJoins.get(relation);
    if (within != null) {
      int earlier = Math.min(within.point().relation(), within.polygon().relation());
      return List.of("r%1$d.place = pairs%2$d.place%1$d".formatted(earlier, relation));
    }
    DistanceJoin join = joins.get(relation);
    return join == null
        ? List.of()
        : List.of("r%1$d.cell%2$d = r%2$d.cell%2$d".formatted(join.first().relation(), relation));
  }

  /** Whether the join's pairs already satisfy this condition, so that it needs no further test. */
  boolean decides(int relation, Expr condition) {
    return PolygonJoin.of(condition)
        .filter(join -> join.equals(polygonJoins.get(relation)))
        .isPresent();
  }

  /** The relation's entries in WITH: its rows and, for a WITHIN join, the matching pairs. */
  String definition(int relation, String rows) {
    String indexed = withCells(relation, rows);
    if (!paired(relation)) {
      return "r%d AS (%s)".formatted(relation, indexed);
    }
    PolygonJoin within = polygonJoins.get(relation);
    return "r%d AS MATERIALIZED (SELECT *, row_number() OVER () AS place FROM (%s))"
            .formatted(relation, indexed)
        + (within == null ? "" : ",\npairs%d AS (%s)".formatted(relation, polygons.pairs(within)));
  }

  /** The relation's entry in FROM. */
  String from(int relation) {
    return polygonJoins.containsKey(relation)
        ? "(r%1$d JOIN pairs%1$d ON r%1$d.place = pairs%1$d.place%1$d)".formatted(relation)
        : "r" + relation;
  }

  private boolean paired(int relation) {
    return polygonJoins.values().stream()
        .anyMatch(
            join -> join.point().relation() == relation || join.polygon().relation() == relation);
  }

  /** Adds a cell column to the relation's rows for each grid that it takes part in. */
  private String withCells(int relation, String rows) {
    StringBuilder cells = new StringBuilder();
    joins.forEach(
        (repeated, join) -> {
          if (repeated == relation) {
            String corner = cell(join.second(), join.bound(), true);
            cells.append(", %s + unnest([%s]) AS cell%d".formatted(corner, CORNERS, relation));
          } else if (join.first().relation() == relation) {
            cells.append(
                ", %s AS cell%d".formatted(cell(join.first(), join.bound(), false), repeated));
          }
        });
    return cells.isEmpty() ? rows : "SELECT *%s FROM (%s)".formatted(cells, rows);
  }

  private String cell(Expr.Column point, Expr bound, boolean lowestCorner) {
    double metres =
        constants.fold(bound) instanceof Expr.Constant fixed
                && fixed.value() instanceof Double known
            ? Math.min(known, 1e8)
            : 0;
    // The extra metre covers rounding; a chord is never longer than its arc.
    String scale = bindings.number(Point.EARTH_RADIUS / Math.max(SMALLEST, 2 * metres + 1));
    List<String> degrees = SqlValueFormat.columns("c" + point.slot(), point.type());
    String lat = "radians(%s)".formatted(degrees.get(0));
    String lon = "radians(%s)".formatted(degrees.get(1));
    UnaryOperator<String> index =
        axis -> "floor(%s * %s%s)::BIGINT".formatted(axis, scale, lowestCorner ? " - 0.5" : "");
    return "%s * %d + %s * %d + %s"
        .formatted(
            index.apply("cos(%s) * cos(%s)".formatted(lat, lon)),
            X,
            index.apply("cos(%s) * sin(%s)".formatted(lat, lon)),
            Y,
            index.apply("sin(%s)".formatted(lat)));
  }

  private void find(List<QueryPlan.Join> from, List<Expr> where) {
    for (QueryPlan.Join join : from) {
      List<Expr> conditions = join.optional() ? join.on() : where;
      conditions.stream()
          .flatMap(condition -> DistanceJoin.of(condition).stream())
          .filter(near -> near.bound().fixed())
          .filter(
              near ->
                  near.second().relation() == join.relation()
                      && isIndexable(near.first(), from)
                      && isIndexable(near.second(), from))
          .findFirst()
          .ifPresent(near -> joins.put(join.relation(), near));
      if (!joins.containsKey(join.relation())) {
        conditions.stream()
            .flatMap(condition -> PolygonJoin.of(condition).stream())
            .filter(
                within ->
                    Math.max(within.point().relation(), within.polygon().relation())
                            == join.relation()
                        && isIndexable(within.point(), from)
                        && isIndexable(within.polygon(), from))
            .findFirst()
            .ifPresent(within -> polygonJoins.put(join.relation(), within));
      }
    }
  }

  /** Whether the column has many rows, whose cells a join among {@code from} can read. */
  private boolean isIndexable(Expr.Column column, List<QueryPlan.Join> from) {
    PlanRelation relation = plan.relations().get(column.relation());
    // A subquery may read an enclosing query's column after GROUP BY, which keeps no cells.
    boolean grouped =
        from.stream().noneMatch(join -> join.relation() == column.relation())
            && plan.selects()
                .map(SelectPlan::grouping)
                .anyMatch(by -> by != null && by.keys().contains(column));
    return !grouped
        && !relation.correlated()
        && (!relation.self() || relation.rows() != PlanRelation.RowKind.STATE);
  }
}
