package dev.tendril.dpl.sql;

import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.model.EpochMicros;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Adds window n to the rows of its relation as the column {@code wn}. A relation's windows share
 * one pass over the readings, grouped by subject.
 */
record WindowSql(
    QueryPlan plan,
    TableScanSql scans,
    ExprSqlWriter expressions,
    SqlParameters bindings,
    Instant now) {

  /** A reading counts from the earlier of its time and its arrival. */
  private static final String TIME = "epoch_us(LEAST(time, received))";

  /** The join to put after the relation in FROM, given the conditions on it alone; may be empty. */
  String join(int relation, List<Expr> conditions) {
    List<Integer> windows =
        IntStream.range(0, plan.windows().size())
            .filter(index -> plan.windows().get(index).relation() == relation)
            .boxed()
            .toList();
    if (windows.isEmpty()) {
      return "";
    }
    Instant earliest = Collections.min(windows.stream().map(this::start).toList());
    TableScanSql.Rows readings =
        scans.readingsAfter(earliest, plan.relations().get(relation), conditions);
    AggregateSql groups = new AggregateSql(expressions.over(readings));
    groups.key("type");
    groups.key("id");
    for (int index : windows) {
      String inWindow = TIME + " > " + bindings.integer(EpochMicros.of(start(index)));
      groups.aggregate(plan.windows().get(index).aggregate(), "w" + index, inWindow);
    }
    String rows =
        "FROM (%s) r%d WHERE %s <= %s"
            .formatted(readings.select(), relation, TIME, bindings.integer(EpochMicros.of(now)));
    return "\nLEFT JOIN (%s) USING (type, id)".formatted(groups.select(rows));
  }

  private Instant start(int window) {
    return now.minus(plan.windows().get(window).length());
  }
}
