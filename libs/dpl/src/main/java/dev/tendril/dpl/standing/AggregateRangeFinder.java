package dev.tendril.dpl.standing;

import dev.tendril.dpl.eval.DplValueConverter;
import dev.tendril.dpl.eval.EvalContext;
import dev.tendril.dpl.eval.ExprEvaluator;
import dev.tendril.dpl.eval.UncertainCondition;
import dev.tendril.dpl.plan.AggregateCall;
import dev.tendril.dpl.plan.DplOp;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.StandingPlan;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Finds the values that a row's aggregates may have, when it is unsure which subjects are among its
 * members. EXISTS is such an aggregate too: a count.
 */
final class AggregateRangeFinder {
  private static final Set<DplOp> ORDERINGS =
      Set.of(DplOp.LESS, DplOp.AT_MOST, DplOp.GREATER, DplOp.AT_LEAST, DplOp.BETWEEN);
  private static final int EITHER = UncertainCondition.TRUE | UncertainCondition.FALSE;

  /** One aggregate, and whether trying only some of its values could miss a match. */
  private record Planned(
      int index,
      int relation,
      AggregateCall call,
      ExprEvaluator argument,
      List<Expr.Column> reads,
      boolean needsAllValues) {}

  /** The arguments of one aggregate, from the sure members and from the possible ones. */
  private static final class Inputs {
    final List<Object> sure = new ArrayList<>();
    final List<Object> possible = new ArrayList<>();
    boolean unknown;
  }

  private final SubjectValueLayout layout;
  private final PlanEvaluator evaluator;
  private final RelatedSubjectIndex related;
  private final Map<Integer, UncertainCondition> memberTests = new TreeMap<>();
  private final List<Planned> aggregates = new ArrayList<>();

  AggregateRangeFinder(
      SubjectValueLayout layout, PlanEvaluator evaluator, RelatedSubjectIndex related) {
    this.layout = layout;
    this.evaluator = evaluator;
    this.related = related;
    layout
        .standing
        .memberConditions()
        .forEach(
            (relation, all) -> memberTests.put(relation, new UncertainCondition(layout.plan, all)));
    for (StandingPlan.FoldedAggregate each : layout.standing.aggregates()) {
      AggregateCall call = each.call();
      boolean sums =
          call.fold() == AggregateCall.AggregateOp.SUM
              || call.fold() == AggregateCall.AggregateOp.AVG;
      aggregates.add(
          new Planned(
              aggregates.size(),
              each.relation(),
              call,
              ExprEvaluator.of(call.argument()),
              UncertainCondition.columns(layout.plan, call.argument()).toList(),
              sums && !isOnlyBounded(new Expr.Aggregated(aggregates.size(), call.type()))));
    }
  }

  /**
   * Fills in the possible values. With {@code jumps}, a member whose position made a suspect jump
   * may still be where it was before.
   */
  void find(EvalContext frame, SubjectTuple row, long now, RowUncertainty doubts, boolean jumps) {
    if (layout.isUnreadable(row.first()) || layout.isUnreadable(row.second())) {
      return;
    }
    List<Inputs> inputs = aggregates.stream().map(each -> new Inputs()).toList();
    memberTests.forEach(
        (relation, test) -> {
          for (WatchedSubject subject : related.near(row, relation)) {
            evaluator.load(relation, subject, now);
            doubts.assume(relation, subject, null);
            int outcomes = test.of(frame, doubts);
            SuspectPositionJump jump = jumps ? subject.status.jump() : null;
            if (jump != null) {
              doubts.assume(relation, subject, jump);
              outcomes |= test.of(frame, doubts);
            }
            boolean unreadable = layout.isUnreadable(subject);
            outcomes |= unreadable && (outcomes & UncertainCondition.NULL) != 0 ? EITHER : 0;
            for (Planned each : aggregates) {
              if (each.relation == relation && (outcomes & UncertainCondition.TRUE) != 0) {
                Inputs own = inputs.get(each.index);
                Object value = each.argument.value(frame);
                own.unknown |=
                    (value == null && unreadable)
                        || each.reads.stream()
                            .anyMatch(
                                it ->
                                    doubts.outdated(it)
                                        || doubts.metres(it) > 0
                                        || (jump != null && it.type() == DplType.POINT));
                if (value != null) {
                  (outcomes == UncertainCondition.TRUE ? own.sure : own.possible).add(value);
                }
              }
            }
          }
        });
    for (Planned each : aggregates) {
      Inputs own = inputs.get(each.index);
      if (!own.unknown && (own.possible.isEmpty() || !each.needsAllValues)) {
        doubts.aggregates.put(each.index, values(each.call, own));
      }
    }
  }

  /**
   * Adds the possible inputs in rising order, and takes them away in the same order. That passes
   * through every possible COUNT, MIN and MAX, and through the extremes of SUM and AVG.
   */
  private static List<@Nullable Object> values(AggregateCall call, Inputs inputs) {
    RunningAggregate running = new RunningAggregate(call);
    inputs.sure.forEach(value -> running.accumulate(value, 1));
    if (call.fold() != AggregateCall.AggregateOp.COUNT) {
      inputs.possible.sort(DplValueConverter::compare);
    }
    Set<@Nullable Object> values = new LinkedHashSet<>();
    values.add(running.value());
    for (int sign : new int[] {1, -1}) {
      for (Object value : inputs.possible) {
        running.accumulate(value, sign);
        values.add(running.value());
      }
    }
    return new ArrayList<>(values);
  }

  private boolean isOnlyBounded(Expr aggregate) {
    return layout.plan.where().stream()
        .flatMap(Expr::walk)
        .noneMatch(
            it ->
                it instanceof Expr.Call call
                    && call.arguments().contains(aggregate)
                    && !ORDERINGS.contains(call.op()));
  }
}
