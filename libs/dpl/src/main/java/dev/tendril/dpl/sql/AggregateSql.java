package dev.tendril.dpl.sql;

import dev.tendril.dpl.plan.AggregateCall;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.QueryPlan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Builds one grouped SELECT. */
final class AggregateSql {
  private final ExprSqlWriter expressions;
  private final InputColumns inputs = new InputColumns();
  private final List<String> keys = new ArrayList<>();
  private final List<String> results = new ArrayList<>();

  AggregateSql(ExprSqlWriter expressions) {
    this.expressions = expressions;
  }

  /** Groups by a column of the rows, which keeps its name. */
  void key(String column) {
    keys.add(inputs.name(column));
    results.add(inputs.name(column) + " AS " + column);
  }

  /** Adds a GROUP BY, and returns the columns that hold its values if this SELECT has the alias. */
  Map<Expr, List<String>> add(QueryPlan.Grouping grouping, String alias) {
    Map<Expr, List<String>> columns = new HashMap<>();
    for (int i = 0; i < grouping.keys().size(); i++) {
      Expr key = grouping.keys().get(i);
      key(key, "k" + i);
      List<String> names = SqlValueFormat.columns(alias + ".k" + i, key.type());
      columns.put(new Expr.GroupKey(i, key.type()), names);
      // A subquery names a key by its column, not by its number.
      if (key instanceof Expr.Column || key instanceof Expr.Windowed) {
        columns.put(key, names);
      }
    }
    for (int i = 0; i < grouping.aggregates().size(); i++) {
      AggregateCall aggregate = grouping.aggregates().get(i);
      aggregate(aggregate, "a" + i, null);
      columns.put(new Expr.Aggregated(i, aggregate.type()), List.of(alias + ".a" + i));
    }
    return columns;
  }

  private void key(Expr key, String name) {
    NumberedBucket bucket = expressions.numberedBucket(key).orElse(null);
    if (bucket != null) {
      String number = inputs.name(bucket.number());
      keys.add(number);
      results.add(bucket.start(number) + " AS " + name);
      return;
    }
    List<String> columns = inputs.names(expressions.comparable(key));
    keys.addAll(columns);
    results.addAll(SqlValueFormat.named(columns, name, key.type()));
  }

  /** Adds an aggregate of the rows that meet a condition, or of all if it is null. */
  void aggregate(AggregateCall aggregate, String name, @Nullable String condition) {
    results.add(
        new AggregateCallSql(expressions, inputs, "").of(aggregate, condition) + " AS " + name);
  }

  /** The SELECT, given its FROM and WHERE clauses. */
  String select(String rows) {
    return "SELECT %s\nFROM (%s)%s"
        .formatted(
            results.isEmpty() ? "count(*)" : String.join(", ", results),
            inputs.select(rows),
            keys.isEmpty() ? "\nGROUP BY ()" : "\nGROUP BY " + String.join(", ", keys));
  }
}
