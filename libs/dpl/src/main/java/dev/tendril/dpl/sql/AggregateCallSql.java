package dev.tendril.dpl.sql;

import dev.tendril.dpl.eval.ParameterBinder;
import dev.tendril.dpl.plan.AggregateCall;
import dev.tendril.dpl.plan.AggregateCall.AggregateOp;
import dev.tendril.dpl.plan.DplOp;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.model.BadInputException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.duckdb.DuckDBColumnType;
import org.jspecify.annotations.Nullable;

/**
 * Writes an aggregate of a group or of a window, and selects what it reads in {@code inputs}.
 *
 * @param over the window's OVER clause; empty for a group
 */
record AggregateCallSql(ExprSqlWriter expressions, InputColumns inputs, String over) {
  private static final int LONGEST_TEXT = 1_000_000;
  private static final int LONGEST_SEPARATOR = 100;

  /** The aggregate of the rows that meet a condition, or of all if it is null. */
  String of(AggregateCall aggregate, @Nullable String condition) {
    Expr argument = aggregate.argument();
    // FILTER is a CASE in the plan. Taken apart, its value can still be added as an integer.
    if (condition == null
        && argument instanceof Expr.Call call
        && call.op() == DplOp.CASE
        && call.arguments().size() == 3
        && call.argument(2) instanceof Expr.Constant otherwise
        && otherwise.value() == null) {
      return of(aggregate, call.argument(1), expressions.of(call.argument(0)));
    }
    return of(aggregate, argument, condition);
  }

  private String of(AggregateCall aggregate, Expr argument, @Nullable String condition) {
    AggregateOp fold = aggregate.fold();
    boolean distinct = aggregate.distinct();
    if (fold == AggregateOp.COUNT
        && !distinct
        && condition == null
        && argument instanceof Expr.Constant constant
        && constant.value() != null) {
      return "(count(*)%s)::DOUBLE".formatted(over);
    }
    ScaledColumn scaled =
        switch (fold) {
          case SUM, AVG -> expressions.summand(argument).orElse(null);
          case COUNT, MIN, MAX -> expressions.scaled(argument).orElse(null);
          case MEDIAN, PERCENTILE, STDDEV, STRING_AGG -> null;
        };
    String value = scaled == null ? value(argument, distinct) : scaled.integers();
    String input =
        inputs.name(
            condition == null ? value : "CASE WHEN %s THEN %s END".formatted(condition, value));
    String each = distinct ? "DISTINCT " : "";
    String count = "(count(%s%s)%s)::DOUBLE".formatted(each, input, over);
    String sum =
        scaled == null
            ? ExactSumSql.of(input, distinct, over)
            : ExactSumSql.ofScaled(input, scaled.scale(), distinct, over);
    return switch (fold) {
      case COUNT -> count;
      case SUM -> sum;
      case AVG -> sum + " / " + count;
      case MIN, MAX -> {
        String extreme = extreme(fold, input, argument.type(), over);
        yield scaled == null ? extreme : scaled.toNumber(extreme);
      }
      case MEDIAN, PERCENTILE -> percentile(aggregate, each + ArithmeticSql.toOperand(input));
      case STDDEV -> "stddev_samp(%s%s)%s".formatted(each, ArithmeticSql.toOperand(input), over);
      case STRING_AGG -> joinedTexts(aggregate, input);
    };
  }

  /** MIN or MAX. Only the form that gives a list keeps its texts within DuckDB's memory limit. */
  static String extreme(AggregateOp fold, String column, DplType type, String over) {
    boolean text = SqlValueFormat.sqlType(type) == DuckDBColumnType.VARCHAR && type != DplType.ANY;
    return (text ? "(%s(%s, 1)%s)[1]" : "%s(%s)%s").formatted(fold, column, over);
  }

  /**
   * A group's values go through a list, since DuckDB's memory limit does not count a quantile's.
   */
  private String percentile(AggregateCall aggregate, String values) {
    Expr setting = aggregate.setting();
    double fraction =
        setting == null ? 0.5 : ParameterBinder.checkFraction(expressions.fixedNumber(setting));
    String form =
        over.isEmpty()
            ? "list_aggregate(list(%s), 'quantile_cont', %s::DOUBLE)%s"
            : "quantile_cont(%s, %s::DOUBLE)%s";
    return form.formatted(values, fraction, over);
  }

  /** Texts that tie in ORDER BY are in their own order, so that the rows' order has no effect. */
  private String joinedTexts(AggregateCall aggregate, String input) {
    List<String> order = new ArrayList<>();
    for (QueryPlan.Order term : aggregate.order()) {
      String key = aggregate.distinct() ? input : inputs.name(expressions.of(term.value()));
      order.add(SqlValueFormat.sortKey(key, term));
    }
    order.add(input);
    Expr separator = Objects.requireNonNull(aggregate.setting());
    Expr length = new Expr.Call(DplOp.LENGTH, List.of(separator), DplType.NUMBER);
    double gap = expressions.fixedNumber(length);
    if (!(gap <= LONGEST_SEPARATOR)) {
      throw new BadInputException(
          "STRING_AGG needs a separator of at most %d characters.".formatted(LONGEST_SEPARATOR));
    }
    String texts =
        "list(%s%s ORDER BY %s)"
            .formatted(aggregate.distinct() ? "DISTINCT " : "", input, String.join(", ", order));
    // The length is checked first, since DuckDB's memory limit does not count the joined text.
    return """
        CASE WHEN list_sum(list_transform(%1$s, lambda x: length(x) + %2$d)) - %2$d <= %3$d \
        THEN list_aggregate(%1$s, 'string_agg', %4$s) END"""
        .formatted(texts, (long) gap, LONGEST_TEXT, expressions.of(separator));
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
