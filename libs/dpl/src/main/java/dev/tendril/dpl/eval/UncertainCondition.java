package dev.tendril.dpl.eval;

import dev.tendril.dpl.plan.DplOp;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.model.Point;
import dev.tendril.model.Polygon;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Computes the possible results (TRUE, FALSE, NULL, as bits) of a condition on uncertain inputs.
 * Each comparison is judged alone, so the set may have extra results but never misses one.
 */
public final class UncertainCondition {
  public static final int TRUE = 1;
  public static final int FALSE = 2;
  public static final int NULL = 4;

  /** With more uncertain DIFF or WITHIN calls than this, a comparison gives both TRUE and FALSE. */
  private static final int MAX_UNCERTAIN_CALLS = 4;

  /** Likewise with more combinations of values to try than this. */
  private static final int MAX_COMBINATIONS = 10_000;

  /** Says how inaccurate or outdated each input column may be. */
  public interface Uncertainty {
    /** The most metres by which a point or polygon may differ from its value in the row. */
    double metres(Expr.Column column);

    /** Whether the value may have changed since it was read. */
    default boolean outdated(Expr.Column column) {
      return false;
    }

    /** The values that an aggregate may have; empty if it may have any. */
    default List<@Nullable Object> values(Expr.Aggregated aggregate) {
      return List.of();
    }
  }

  private interface Subcondition {
    int outcomes(EvalContext frame, Uncertainty uncertainty);
  }

  /** A part of a comparison that may have several values. It gives none if it may have any. */
  private interface Measure {
    List<@Nullable Object> values(EvalContext frame, Uncertainty uncertainty);
  }

  /** A call of DIFF, WITHIN or CROSSES; only the last has a {@code previous} position. */
  private record SpatialCall(
      ExprEvaluator value,
      ExprEvaluator first,
      ExprEvaluator second,
      @Nullable ExprEvaluator previous,
      List<Expr.Column> reads)
      implements Measure {

    /** Returns the call's value, plus the extremes that the positions' errors allow. */
    @Override
    public List<@Nullable Object> values(EvalContext frame, Uncertainty uncertainty) {
      List<@Nullable Object> values = new ArrayList<>(3);
      Object known = value.value(frame);
      values.add(known);
      double error = 0;
      for (Expr.Column column : reads) {
        error += uncertainty.metres(column);
      }
      if (error > 0 && known instanceof Double metres) {
        values.add(Math.max(0, metres - error));
        values.add(metres + error);
      } else if (error > 0
          && known instanceof Boolean inside
          && first.value(frame) instanceof Point point
          && second.value(frame) instanceof Polygon polygon
          && (previous == null
              ? polygon.distanceToEdge(point) <= error
              : TrackSegment.of(previous.value(frame), point).isBorderline(polygon, error))) {
        values.add(!inside);
      }
      return values;
    }
  }

  private final QueryPlan plan;
  private final Subcondition root;

  /** Compiles the AND of the given conditions of the plan. */
  public UncertainCondition(QueryPlan plan, List<Expr> conditions) {
    this.plan = plan;
    root = junction(conditions, FALSE);
  }

  /** Returns the possible results. Overwrites {@code frame.keys}, unused by standing queries. */
  public int of(EvalContext frame, Uncertainty uncertainty) {
    return root.outcomes(frame, uncertainty);
  }

  /** The columns that an expression reads, directly or through a window aggregate. */
  public static Stream<Expr.Column> columns(QueryPlan plan, Expr expr) {
    return expr.walk()
        .flatMap(
            each ->
                each instanceof Expr.Windowed windowed
                    ? plan.windows().get(windowed.index()).aggregate().argument().walk()
                    : Stream.of(each))
        .filter(Expr.Column.class::isInstance)
        .map(Expr.Column.class::cast);
  }

  private Subcondition compile(Expr expr) {
    if (!(expr instanceof Expr.Call call)) {
      return comparison(expr);
    }
    return switch (call.op()) {
      case AND -> junction(call.arguments(), FALSE);
      case OR -> junction(call.arguments(), TRUE);
      case NOT -> negation(compile(call.argument(0)));
      // Tests each bound alone: both extremes of a distance may fail while a middle one passes.
      case BETWEEN -> junction(List.of(atMost(call, 1, 0), atMost(call, 0, 2)), FALSE);
      default -> comparison(expr);
    };
  }

  /** The condition that one of the call's arguments is at most another. */
  private static Expr atMost(Expr.Call call, int low, int high) {
    List<Expr> operands = List.of(call.argument(low), call.argument(high));
    return new Expr.Call(DplOp.AT_MOST, operands, DplType.BOOLEAN);
  }

  private static Subcondition negation(Subcondition inner) {
    return (frame, uncertainty) -> {
      int given = inner.outcomes(frame, uncertainty);
      return (given & NULL) | ((given & TRUE) == 0 ? 0 : FALSE) | ((given & FALSE) == 0 ? 0 : TRUE);
    };
  }

  /** AND if {@code decisive} is FALSE, OR if it is TRUE: one such operand fixes the result. */
  private Subcondition junction(List<Expr> operands, int decisive) {
    List<Subcondition> nodes = operands.stream().map(this::compile).toList();
    int neutral = (TRUE | FALSE) & ~decisive;
    return (frame, uncertainty) -> {
      int inAny = 0;
      int inAll = neutral;
      for (Subcondition node : nodes) {
        int outcomes = node.outcomes(frame, uncertainty);
        if (outcomes == decisive) {
          return decisive;
        }
        inAny |= outcomes;
        inAll &= outcomes;
      }
      return inAll | (inAny & (decisive | NULL));
    };
  }

  private Subcondition comparison(Expr expr) {
    List<Measure> measures = new ArrayList<>();
    ExprEvaluator test = ExprEvaluator.of(withKeys(expr, measures));
    List<Expr.Column> reads = columns(plan, expr).toList();
    if (measures.isEmpty()) {
      return (frame, uncertainty) ->
          outcome(test, frame)
              | (reads.stream().anyMatch(uncertainty::outdated) ? TRUE | FALSE : 0);
    }
    boolean spatial = measures.stream().anyMatch(SpatialCall.class::isInstance);
    // Outdated values that are not positions are taken as exact here. Otherwise an outdated range
    // limit would make the comparison uncertain at any distance.
    return (frame, uncertainty) -> {
      List<List<@Nullable Object>> values = new ArrayList<>(measures.size());
      measures.forEach(measure -> values.add(measure.values(frame, uncertainty)));
      double combinations = 1;
      for (List<@Nullable Object> each : values) {
        combinations *= each.size();
      }
      if (combinations == 0
          || combinations > MAX_COMBINATIONS
          || (!spatial && reads.stream().anyMatch(uncertainty::outdated))
          || values.stream().filter(each -> each.size() > 1).count() > MAX_UNCERTAIN_CALLS) {
        return TRUE | FALSE;
      }
      frame.keys = new Object[measures.size()];
      return eachCombination(test, frame, values, 0);
    };
  }

  private static int eachCombination(
      ExprEvaluator test, EvalContext frame, List<List<@Nullable Object>> values, int key) {
    if (key == values.size()) {
      return outcome(test, frame);
    }
    int outcomes = 0;
    for (Object value : values.get(key)) {
      frame.keys[key] = value;
      outcomes |= eachCombination(test, frame, values, key + 1);
    }
    return outcomes;
  }

  /** Replaces each measure with a variable in {@code frame.keys}, to try other values. */
  private Expr withKeys(Expr expr, List<Measure> measures) {
    if (expr instanceof Expr.Aggregated aggregate) {
      measures.add((frame, uncertainty) -> uncertainty.values(aggregate));
      return new Expr.GroupKey(measures.size() - 1, aggregate.type());
    }
    if (!(expr instanceof Expr.Call call)) {
      return expr;
    }
    if (call.op().isSpatial()) {
      ExprEvaluator first = ExprEvaluator.of(call.argument(0));
      ExprEvaluator second = ExprEvaluator.of(call.argument(1));
      List<Expr.Column> reads = columns(plan, call).distinct().toList();
      ExprEvaluator previous =
          call.op() == DplOp.CROSSES ? ExprEvaluator.of(call.argument(2)) : null;
      measures.add(new SpatialCall(ExprEvaluator.of(call), first, second, previous, reads));
      return new Expr.GroupKey(measures.size() - 1, call.type());
    }
    return call.mapArguments(each -> withKeys(each, measures));
  }

  private static int outcome(ExprEvaluator test, EvalContext frame) {
    return test.value(frame) instanceof Boolean truth ? (truth ? TRUE : FALSE) : NULL;
  }
}
