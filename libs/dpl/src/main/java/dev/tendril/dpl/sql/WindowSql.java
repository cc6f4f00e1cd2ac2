package dev.tendril.dpl.sql;

import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.model.EpochMicros;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Adds window n to the rows of its relation as the column {@code wn}. The windows of one length
 * share one pass over the readings, grouped by subject.
 */
record WindowSql(
    QueryPlan plan,
    TableScanSql scans,
    ExprSqlWriter expressions,
    SqlParameters bindings,
    Instant now) {

  /** The joins to put after the relation in FROM, given the conditions on it alone. */
  String joins(int relation, List<Expr> conditions) {
    Map<Duration, List<Integer>> byLength = new TreeMap<>();
    for (int index = 0; index < plan.windows().size(); index++) {
      QueryPlan.Window window = plan.windows().get(index);
      if (window.relation() == relation) {
        byLength.computeIfAbsent(window.length(), length -> new ArrayList<>()).add(index);
      }
    }
    StringBuilder joins = new StringBuilder();
    byLength.forEach(
        (length, windows) ->
            joins.append(
                "\nLEFT JOIN (%s) USING (type, id)"
                    .formatted(select(relation, conditions, now.minus(length), windows))));
    return joins.toString();
  }

  private String select(int relation, List<Expr> conditions, Instant start, List<Integer> windows) {
    TableScanSql.Rows readings =
        scans.readingsAfter(start, plan.relations().get(relation), conditions);
    AggregateSql groups = new AggregateSql(expressions.over(readings));
    groups.key("type");
    groups.key("id");
    windows.forEach(index -> groups.aggregate(plan.windows().get(index).aggregate(), "w" + index));
    // A reading counts from the earlier of its time and its arrival.
    return groups.select(
        "FROM (%s) r%d WHERE epoch_us(received) > %s AND epoch_us(LEAST(time, received)) <= %s"
            .formatted(
                readings.select(),
                relation,
                bindings.integer(EpochMicros.of(start)),
                bindings.integer(EpochMicros.of(now))));
  }
}
