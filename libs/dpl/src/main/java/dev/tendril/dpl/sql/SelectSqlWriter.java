package dev.tendril.dpl.sql;

import dev.tendril.dpl.plan.DistanceBound;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.PlanRelation;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.dpl.plan.SelectPlan;
import dev.tendril.model.Point;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Writes the SELECT statement for a plan. Relation {@code n} is {@code rn}. It is defined in WITH,
 * unless it is a subquery that reads a row of an enclosing query.
 */
final class SelectSqlWriter {
  private final QueryPlan plan;
  private final TableScanSql scans;
  private final ConstantFolder constants;
  private final ExprSqlWriter uncorrelated;
  private final SubquerySql subqueries;
  private final SpatialJoinSql spatialJoins;
  private final WindowSql windows;
  private final Map<Integer, TableScanSql.Rows> scanned = new HashMap<>();
  private final Map<Integer, String> definitions = new TreeMap<>();

  SelectSqlWriter(
      QueryPlan plan,
      TableScanSql scans,
      ConstantFolder constants,
      SqlParameters bindings,
      SqlJavaCallbacks engine) {
    this.plan = plan;
    this.scans = scans;
    this.constants = constants;
    subqueries = new SubquerySql(this, engine);
    uncorrelated =
        new ExprSqlWriter(
            plan,
            constants,
            bindings,
            engine,
            subqueries::columns,
            column -> scanned.get(column.relation()));
    spatialJoins =
        new SpatialJoinSql(plan, constants, bindings, new PolygonJoinSql(uncorrelated, engine));
    windows = new WindowSql(plan, scans, uncorrelated, bindings, constants.now());
  }

  String write() {
    String select = select(plan.select(), uncorrelated, false);
    return "WITH %s\n%s".formatted(String.join(",\n", definitions.values()), select);
  }

  /**
   * Writes one SELECT, in which output n is {@code on}.
   *
   * @param compared whether UNION will compare its rows
   */
  String select(SelectPlan select, ExprSqlWriter enclosing, boolean compared) {
    ExprSqlWriter expressions = enclosing;
    String from = rows(select.from(), select.where(), expressions);
    int number = select.from().get(0).relation();
    QueryPlan.Grouping grouping = select.grouping();
    if (grouping != null) {
      AggregateSql groups = new AggregateSql(expressions);
      expressions = expressions.reading(groups.add(grouping, "g" + number));
      from =
          "FROM (%s) g%d%s"
              .formatted(
                  groups.select(from), number, where(List.of(), grouping.having(), expressions));
    }
    if (!select.analytics().isEmpty()) {
      AnalyticSql analytics = new AnalyticSql(expressions, "w" + number, select.results());
      expressions = expressions.reading(analytics.columns());
      from = analytics.from(from);
    }
    return results(select, from, expressions, compared);
  }

  private String results(
      SelectPlan select, String from, ExprSqlWriter expressions, boolean compared) {
    QueryPlan.OrderAndLimit arrangement = select.arrangement();
    List<String> selected = new ArrayList<>();
    Map<Expr, Integer> ordinals = new HashMap<>();
    for (int i = 0; i < select.outputs().size(); i++) {
      Expr value = select.output(i);
      ordinals.put(value, selected.size() + 1);
      List<String> columns =
          compared || arrangement.distinct()
              ? expressions.comparable(value)
              : expressions.columns(value);
      selected.addAll(SqlValueFormat.named(columns, "o" + i, value.type()));
    }
    List<String> order = new ArrayList<>();
    for (QueryPlan.Order term : arrangement.order()) {
      // DISTINCT needs sort keys to be selected. They follow the result's columns, and go unread.
      if (ordinals.putIfAbsent(term.value(), selected.size() + 1) == null) {
        selected.add(expressions.of(term.value()) + " AS s" + selected.size());
      }
      order.add(SqlValueFormat.sortKey(String.valueOf(ordinals.get(term.value())), term));
    }
    return "SELECT %s%s\n%s%s%s%s"
        .formatted(
            arrangement.distinct() ? "DISTINCT " : "",
            String.join(", ", selected),
            from,
            order.isEmpty() ? "" : "\nORDER BY " + String.join(", ", order),
            count("LIMIT", arrangement.limit()),
            count("OFFSET", arrangement.offset()));
  }

  /** Writes FROM and WHERE. */
  String rows(List<QueryPlan.Join> joins, List<Expr> conditions, ExprSqlWriter expressions) {
    List<Expr> where = new ArrayList<>(conditions);
    List<String> cells = new ArrayList<>();
    Set<Integer> joined = new HashSet<>();
    StringBuilder from = new StringBuilder();
    for (QueryPlan.Join join : joins) {
      joined.add(join.relation());
      if (join.optional()) {
        from.append(leftJoin(join, joined, expressions));
      } else {
        from.append(from.isEmpty() ? "FROM " : " CROSS JOIN ")
            .append(relation(join.relation(), where, expressions));
        cells.addAll(spatialJoins.condition(join.relation()));
      }
    }
    return from + where(cells, where, expressions);
  }

  private String leftJoin(QueryPlan.Join join, Set<Integer> joined, ExprSqlWriter expressions) {
    int index = join.relation();
    List<Expr> on = new ArrayList<>(join.on());
    String relation = relation(index, on, expressions);
    String condition = conjunction(spatialJoins.condition(index), on, expressions);
    // DuckDB's ON can hold neither a subquery nor a column of an enclosing query.
    return join.on().stream().allMatch(each -> readsOnly(joined, each))
            && !plan.relations().get(index).correlated()
        ? " LEFT JOIN %s ON %s".formatted(relation, condition)
        : " LEFT JOIN LATERAL (SELECT r%1$d.* FROM %2$s WHERE %3$s) r%1$d ON true"
            .formatted(index, relation, condition);
  }

  /** Returns a relation's FROM entry, and moves the conditions on it alone to its definition. */
  private String relation(int index, List<Expr> conditions, ExprSqlWriter expressions) {
    List<Expr> own = conditions.stream().filter(each -> readsOnly(Set.of(index), each)).toList();
    conditions.removeIf(each -> own.contains(each) || spatialJoins.decides(index, each));
    if (plan.relations().get(index).correlated()) {
      return "(%s) r%d".formatted(filtered(index, own, expressions), index);
    }
    // A reused alias can repeat a subquery, so this relation may be defined already.
    if (!definitions.containsKey(index)) {
      definitions.put(index, spatialJoins.definition(index, filtered(index, own, uncorrelated)));
    }
    return spatialJoins.from(index);
  }

  /** The SELECT of a relation's rows that meet the conditions on it alone. */
  private String filtered(int index, List<Expr> own, ExprSqlWriter expressions) {
    PlanRelation relation = plan.relations().get(index);
    String rows;
    if (relation.subquery() != null) {
      rows = subqueries.rows(relation, own, expressions);
    } else if (relation.derived() != null) {
      rows = scans.derivedRows(relation, own);
    } else {
      TableScanSql.Rows scan = scans.rows(relation, own);
      scanned.put(index, scan);
      rows = scan.select();
    }
    return "SELECT * FROM (%s) r%d%s%s"
        .formatted(rows, index, windows.join(index, own), where(boxes(own), own, expressions));
  }

  private static boolean readsOnly(Set<Integer> relations, Expr condition) {
    return condition
        .walk()
        .noneMatch(
            part ->
                part.isSubquery()
                    || part instanceof Expr.Windowed
                    || (part instanceof Expr.Column column
                        && !relations.contains(column.relation())));
  }

  /** Bounding boxes, which spare most rows the trigonometry of a distance from a fixed point. */
  private List<String> boxes(List<Expr> conditions) {
    List<String> boxes = new ArrayList<>();
    for (Expr condition : conditions) {
      DistanceBound near = DistanceBound.of(constants.fold(condition)).orElse(null);
      if (near == null
          || !(near.bound() instanceof Expr.Constant bound
              && bound.value() instanceof Double metres)) {
        continue;
      }
      for (int side = 0; side < 2; side++) {
        if (near.diff().argument(side) instanceof Expr.Column point
            && near.diff().argument(1 - side) instanceof Expr.Constant fixed
            && fixed.value() instanceof Point centre) {
          GeometrySql.boundingBox(point, centre, metres)
              .forEach(box -> boxes.add(uncorrelated.of(box)));
        }
      }
    }
    return boxes;
  }

  /** The count is written out, since DuckDB takes no bound one in a correlated subquery. */
  private String count(String clause, @Nullable Expr rows) {
    return rows == null ? "" : "\n%s %d".formatted(clause, (long) constants.amount(rows));
  }

  private static String where(
      List<String> written, List<Expr> conditions, ExprSqlWriter expressions) {
    return written.isEmpty() && conditions.isEmpty()
        ? ""
        : " WHERE " + conjunction(written, conditions, expressions);
  }

  private static String conjunction(
      List<String> written, List<Expr> conditions, ExprSqlWriter expressions) {
    List<String> all = new ArrayList<>(written);
    conditions.forEach(condition -> all.add(expressions.of(condition)));
    return all.isEmpty() ? "true" : String.join(" AND ", all);
  }
}
