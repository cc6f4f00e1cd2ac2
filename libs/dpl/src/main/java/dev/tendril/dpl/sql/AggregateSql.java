package dev.tendril.dpl.sql;

import dev.tendril.dpl.plan.AggregateCall;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.Expr;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Builds one grouped SELECT. An inner SELECT names each input, so that it is evaluated once. */
final class AggregateSql {
  private final ExprSqlWriter expressions;
  private final List<String> inputs = new ArrayList<>();
  private final List<String> keys = new ArrayList<>();
  private final List<String> results = new ArrayList<>();

  AggregateSql(ExprSqlWriter expressions) {
    this.expressions = expressions;
  }

  /** Groups by a column of the rows, which keeps its name. */
  void key(String column) {
    inputs.add(column);
    keys.add(column);
    results.add(column);
  }

  void key(Expr key, String name) {
    NumberedBucket bucket = expressions.numberedBucket(key).orElse(null);
    if (bucket != null) {
      String number = name + "_number";
      inputs.add(bucket.number() + " AS " + number);
      keys.add(number);
      results.add(bucket.start(number) + " AS " + name);
      return;
    }
    List<String> columns = SqlValueFormat.columns(name, key.type());
    inputs.addAll(SqlValueFormat.named(expressions.comparable(key), name, key.type()));
    keys.addAll(columns);
    results.addAll(columns);
  }

  /** Adds an aggregate of the rows that meet a condition, or of all if it is null. */
  void aggregate(AggregateCall aggregate, String name, @Nullable String condition) {
    results.add(result(aggregate, name + "_input", condition) + " AS " + name);
  }

  /** The SELECT, given its FROM and WHERE clauses. */
  String select(String rows) {
    return "SELECT %s\nFROM (SELECT %s %s)\nGROUP BY %s"
        .formatted(
            results.isEmpty() ? "count(*)" : String.join(", ", results),
            inputs.isEmpty() ? "true" : String.join(", ", inputs),
            rows,
            keys.isEmpty() ? "()" : String.join(", ", keys));
  }

  private String result(AggregateCall aggregate, String input, @Nullable String condition) {
    Expr argument = aggregate.argument();
    boolean distinct = aggregate.distinct();
    if (aggregate.fold() == AggregateCall.AggregateOp.COUNT
        && !distinct
        && condition == null
        && argument instanceof Expr.Constant constant
        && constant.value() != null) {
      return "count(*)::DOUBLE";
    }
    ScaledColumn scaled = expressions.scaled(argument).orElse(null);
    String value = scaled == null ? value(argument, distinct) : scaled.integers();
    String counted =
        condition == null ? value : "CASE WHEN %s THEN %s END".formatted(condition, value);
    inputs.add(counted + " AS " + input);
    String count = "count(%s%s)::DOUBLE".formatted(distinct ? "DISTINCT " : "", input);
    String sum =
        scaled == null
            ? ExactSumSql.of(input, distinct)
            : ExactSumSql.ofScaled(input, scaled.scale(), distinct);
    return switch (aggregate.fold()) {
      case COUNT -> count;
      case SUM -> sum;
      case AVG -> sum + " / " + count;
      case MIN, MAX -> {
        // Only the form that gives a list keeps its texts within DuckDB's memory limit.
        String form = argument.type() == DplType.TEXT ? "%s(%s, 1)[1]" : "%s(%s)";
        String extreme = form.formatted(aggregate.fold(), input);
        yield scaled == null ? extreme : scaled.toNumber(extreme);
      }
    };
  }

  private String value(Expr argument, boolean distinct) {
    List<String> value =
        distinct ? expressions.comparable(argument) : expressions.columns(argument);
    return argument.type() == DplType.POINT && distinct
        ? "CASE WHEN %1$s IS NOT NULL THEN row(%1$s, %2$s) END"
            .formatted(value.get(0), value.get(1))
        : value.get(0);
  }
}
