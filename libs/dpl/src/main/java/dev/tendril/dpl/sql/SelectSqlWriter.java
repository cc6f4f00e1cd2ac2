package dev.tendril.dpl.sql;

import dev.tendril.dpl.plan.DistanceBound;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.model.Point;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Writes the SELECT statement for a plan. Relation {@code n} is defined in WITH as {@code rn}. */
final class SelectSqlWriter {
  private final QueryPlan plan;
  private final TableScanSql scans;
  private final ConstantFolder constants;
  private final SqlParameters bindings;
  private final ExprSqlWriter expressions;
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
    this.bindings = bindings;
    expressions =
        new ExprSqlWriter(plan.windows(), constants, bindings, engine, this::exists, this::scanOf);
    spatialJoins =
        new SpatialJoinSql(plan, constants, bindings, new PolygonJoinSql(expressions, engine));
    windows = new WindowSql(plan, scans, expressions, bindings, constants.now());
  }

  String write() {
    QueryPlan.Grouping grouping = plan.grouping();
    QueryPlan.OrderAndLimit arrangement = plan.arrangement();
    String rows = rows(plan.from(), plan.where());
    String from = grouping == null ? rows : groups(grouping, rows);
    List<String> selected = new ArrayList<>();
    Map<Expr, Integer> ordinals = new HashMap<>();
    for (QueryPlan.Output output : plan.outputs()) {
      Expr value = output.value();
      ordinals.put(value, selected.size() + 1);
      selected.addAll(
          arrangement.distinct() ? expressions.comparable(value) : expressions.columns(value));
    }
    List<String> order = new ArrayList<>();
    for (QueryPlan.Order term : arrangement.order()) {
      // DISTINCT needs sort keys to be selected. They follow the result's columns, and go unread.
      if (ordinals.putIfAbsent(term.value(), selected.size() + 1) == null) {
        selected.add(expressions.of(term.value()));
      }
      order.add(
          ordinals.get(term.value())
              + (term.descending() ? " DESC" : "")
              + (term.nullsFirst() ? " NULLS FIRST" : " NULLS LAST"));
    }
    return "WITH %s\nSELECT %s%s\n%s%s%s%s"
        .formatted(
            String.join(",\n", definitions.values()),
            arrangement.distinct() ? "DISTINCT " : "",
            String.join(", ", selected),
            from,
            order.isEmpty() ? "" : "\nORDER BY " + String.join(", ", order),
            count("LIMIT", arrangement.limit()),
            count("OFFSET", arrangement.offset()));
  }

  private String exists(Expr.Exists exists) {
    return "EXISTS (SELECT 1 %s)".formatted(rows(exists.from(), exists.where()));
  }

  private TableScanSql.Rows scanOf(Expr.Column column) {
    return Objects.requireNonNull(scanned.get(column.relation()));
  }

  private String rows(List<QueryPlan.Join> joins, List<Expr> conditions) {
    List<Expr> where = new ArrayList<>(conditions);
    List<String> cells = new ArrayList<>();
    Set<Integer> joined = new HashSet<>();
    StringBuilder from = new StringBuilder();
    for (QueryPlan.Join join : joins) {
      joined.add(join.relation());
      if (join.optional()) {
        from.append(leftJoin(join, joined));
      } else {
        from.append(from.isEmpty() ? "FROM " : " CROSS JOIN ")
            .append(relation(join.relation(), where));
        cells.addAll(spatialJoins.condition(join.relation()));
      }
    }
    return from + where(cells, where);
  }

  private String leftJoin(QueryPlan.Join join, Set<Integer> joined) {
    int index = join.relation();
    List<Expr> on = new ArrayList<>(join.on());
    String relation = relation(index, on);
    String condition = conjunction(spatialJoins.condition(index), on);
    // DuckDB's ON can hold neither a subquery nor a column of an enclosing query.
    return join.on().stream().allMatch(each -> readsOnly(joined, each))
        ? " LEFT JOIN %s ON %s".formatted(relation, condition)
        : " LEFT JOIN LATERAL (SELECT r%1$d.* FROM %2$s WHERE %3$s) r%1$d ON true"
            .formatted(index, relation, condition);
  }

  /** Returns a relation's FROM entry, and moves the conditions on it alone to its definition. */
  private String relation(int index, List<Expr> conditions) {
    List<Expr> own = conditions.stream().filter(each -> readsOnly(Set.of(index), each)).toList();
    conditions.removeIf(each -> own.contains(each) || spatialJoins.decides(index, each));
    // A reused alias can repeat an EXISTS subquery, so this relation may be defined already.
    if (!scanned.containsKey(index)) {
      TableScanSql.Rows rows = scans.rows(plan.relations().get(index), own);
      scanned.put(index, rows);
      String select =
          "SELECT * FROM (%s) r%d%s%s"
              .formatted(rows.select(), index, windows.join(index, own), where(boxes(own), own));
      definitions.put(index, spatialJoins.definition(index, select));
    }
    return spatialJoins.from(index);
  }

  private static boolean readsOnly(Set<Integer> relations, Expr condition) {
    return condition
        .walk()
        .noneMatch(
            part ->
                part instanceof Expr.Exists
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
              .forEach(box -> boxes.add(expressions.of(box)));
        }
      }
    }
    return boxes;
  }

  private String groups(QueryPlan.Grouping grouping, String rows) {
    AggregateSql groups = new AggregateSql(expressions);
    for (int i = 0; i < grouping.keys().size(); i++) {
      groups.key(grouping.keys().get(i), "k" + i);
    }
    for (int i = 0; i < grouping.aggregates().size(); i++) {
      groups.aggregate(grouping.aggregates().get(i), "a" + i, null);
    }
    return "FROM (%s) g%s".formatted(groups.select(rows), where(List.of(), grouping.having()));
  }

  private String count(String clause, @Nullable Expr rows) {
    return rows == null
        ? ""
        : "\n%s %s".formatted(clause, bindings.integer((long) constants.amount(rows)));
  }

  private String where(List<String> written, List<Expr> conditions) {
    return written.isEmpty() && conditions.isEmpty()
        ? ""
        : " WHERE " + conjunction(written, conditions);
  }

  private String conjunction(List<String> written, List<Expr> conditions) {
    List<String> all = new ArrayList<>(written);
    conditions.forEach(condition -> all.add(expressions.of(condition)));
    return all.isEmpty() ? "true" : String.join(" AND ", all);
  }
}
