package dev.tendril.dpl.sql;

import dev.tendril.dpl.eval.DplValueConverter;
import dev.tendril.dpl.eval.EvalContext;
import dev.tendril.dpl.eval.ExprEvaluator;
import dev.tendril.dpl.eval.ParameterBinder;
import dev.tendril.dpl.plan.AggregateCall;
import dev.tendril.dpl.plan.ArithmeticRules;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.PlanRelation;
import dev.tendril.dpl.plan.QueryPlan;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Runs a plan by brute force, with the in-memory evaluator. */
final class BruteForceRunner {
  private final TestLifelog lifelog;
  private final QueryPlan plan;
  private final EvalContext frame;
  private final TestLifelog.Row[] current;
  private final Map<List<Object>, Object[]> read = new HashMap<>();

  BruteForceRunner(TestLifelog lifelog, String query) {
    this.lifelog = lifelog;
    plan = TestLifelog.plan(query);
    frame = new EvalContext(plan.relations().size());
    frame.arguments = ParameterBinder.bind(plan, RandomDpl.PARAMS);
    frame.now = TestLifelog.NOW;
    current = new TestLifelog.Row[plan.relations().size()];
  }

  List<List<Object>> rows() {
    List<List<Object>> rows = new ArrayList<>();
    List<Expr> outputs = plan.outputs().stream().map(QueryPlan.Output::value).toList();
    QueryPlan.Grouping grouping = plan.grouping();
    if (grouping == null) {
      join(plan.from(), plan.where(), () -> rows.add(values(outputs)));
    } else {
      Map<List<Object>, List<List<Object>>> groups = new HashMap<>();
      if (grouping.keys().isEmpty()) {
        groups.put(List.of(), new ArrayList<>());
      }
      List<Expr> inputs = grouping.aggregates().stream().map(AggregateCall::argument).toList();
      join(
          plan.from(),
          plan.where(),
          () ->
              groups
                  .computeIfAbsent(values(grouping.keys()), key -> new ArrayList<>())
                  .add(values(inputs)));
      groups.forEach(
          (key, members) -> {
            frame.keys = key.toArray();
            frame.aggregates =
                IntStream.range(0, inputs.size())
                    .mapToObj(
                        i ->
                            fold(
                                grouping.aggregates().get(i),
                                members.stream().map(member -> member.get(i))))
                    .toArray();
            if (holds(grouping.having())) {
              rows.add(values(outputs));
            }
          });
    }
    return plan.arrangement().distinct() ? rows.stream().distinct().toList() : rows;
  }

  private void join(List<QueryPlan.Join> from, List<Expr> where, Runnable match) {
    if (from.isEmpty()) {
      frame.windows = plan.windows().stream().map(this::window).toArray();
      if (holds(where)) {
        match.run();
      }
      return;
    }
    QueryPlan.Join join = from.get(0);
    PlanRelation relation = plan.relations().get(join.relation());
    boolean found = false;
    for (TestLifelog.Row row : rowsOf(relation)) {
      current[join.relation()] = row;
      frame.rows[join.relation()] =
          read.computeIfAbsent(
              List.of(join.relation(), row),
              key ->
                  relation.rows() == PlanRelation.RowKind.STATE
                      ? state(relation, row)
                      : fields(relation, row));
      if (holds(join.on())) {
        found = true;
        join(from.subList(1, from.size()), where, match);
      }
    }
    if (join.optional() && !found) {
      frame.rows[join.relation()] = new Object[relation.fields().size()];
      join(from.subList(1, from.size()), where, match);
    }
  }

  private List<TestLifelog.Row> rowsOf(PlanRelation relation) {
    Duration span = ParameterBinder.duration(relation.span(), frame.arguments);
    return (relation.rows() == PlanRelation.RowKind.STATE ? lifelog.subjects : lifelog.readings)
        .stream()
            .filter(
                row ->
                    relation.self()
                        ? row.subject().equals(TestLifelog.SELF)
                        : TestLifelog.CATALOG.isA(row.subject().type(), relation.type()))
            .filter(row -> span == null || row.time().isAfter(TestLifelog.NOW.minus(span)))
            .toList();
  }

  private Object window(QueryPlan.Window window) {
    EvalContext reading = new EvalContext(current.length);
    return fold(
        window.aggregate(),
        lifelog.readings.stream()
            .filter(row -> row.subject().equals(current[window.relation()].subject()))
            .filter(row -> row.time().isAfter(TestLifelog.NOW.minus(window.length())))
            .map(
                row -> {
                  reading.rows[window.relation()] =
                      fields(plan.relations().get(window.relation()), row);
                  return ExprEvaluator.of(window.aggregate().argument()).value(reading);
                }));
  }

  private static Object[] fields(PlanRelation relation, TestLifelog.Row row) {
    return DplValueConverter.row(relation, row.subject().id(), row.time(), row.items(), false);
  }

  private static Object[] state(PlanRelation relation, TestLifelog.Row row) {
    return DplValueConverter.row(
        relation,
        row.subject().id(),
        row.state().shownTime(TestLifelog.CATALOG.staticProperties(row.subject().type())),
        row.items(),
        TestLifelog.CATALOG.isStale(row.state(), TestLifelog.NOW));
  }

  private static Object fold(AggregateCall aggregate, Stream<Object> inputs) {
    List<Object> values =
        (aggregate.distinct() ? inputs.distinct() : inputs).filter(Objects::nonNull).toList();
    Stream<BigDecimal> decimals =
        values.stream().map(value -> ArithmeticRules.decimal((Double) value));
    return switch (aggregate.fold()) {
      case COUNT -> (double) values.size();
      case SUM -> decimals.reduce(BigDecimal::add).map(DplValueConverter::sum).orElse(null);
      case AVG ->
          decimals
              .reduce(BigDecimal::add)
              .map(sum -> DplValueConverter.average(sum, values.size()))
              .orElse(null);
      case MIN -> values.stream().min(DplValueConverter::compare).orElse(null);
      case MAX -> values.stream().max(DplValueConverter::compare).orElse(null);
      default -> throw new IllegalArgumentException("Checked against worked results instead");
    };
  }

  private boolean holds(List<Expr> conditions) {
    return values(conditions).stream().allMatch(value -> Objects.equals(value, true));
  }

  private List<Object> values(List<Expr> exprs) {
    return exprs.stream().map(expr -> ExprEvaluator.of(withoutExists(expr)).value(frame)).toList();
  }

  private Expr withoutExists(Expr expr) {
    if (expr instanceof Expr.Exists exists) {
      boolean[] found = {false};
      join(exists.from(), exists.where(), () -> found[0] = true);
      return new Expr.Constant(found[0], DplType.BOOLEAN);
    }
    return expr instanceof Expr.Call call
        ? new Expr.Call(
            call.op(), call.arguments().stream().map(this::withoutExists).toList(), call.type())
        : expr;
  }
}
