package dev.tendril.dpl.standing;

import dev.tendril.dpl.eval.ExprEvaluator;
import dev.tendril.dpl.plan.DplOp;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.model.Verdict.Reason;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** Tracks subjects that lack a position or polygon that WHERE needs, and so could be anywhere. */
final class MissingPositionTracker {
  /** A subject without a position is tracked for at least this long after its last reading. */
  private static final long LEAST_SILENCE = TimeUnit.HOURS.toMicros(1);

  private final SubjectValueLayout layout;
  private final OutageAwareClock hub;
  private final BoundQueryPool bindings;
  private final PlanEvaluator evaluator;
  private final List<Expr.Column> measured;

  /** For each relation in FROM, the conditions that read only that relation's items. */
  private final List<ExprEvaluator> filters;

  private final Map<WatchedSubject, Expr.Column> missing = new LinkedHashMap<>();

  MissingPositionTracker(
      SubjectValueLayout layout,
      OutageAwareClock hub,
      BoundQueryPool bindings,
      PlanEvaluator evaluator) {
    this.layout = layout;
    this.hub = hub;
    this.bindings = bindings;
    this.evaluator = evaluator;
    measured =
        layout.plan.where().stream()
            .filter(it -> layout.selfSide == SubjectValueLayout.NONE || layout.readsBothSides(it))
            .flatMap(Expr::walk)
            .filter(Expr.Call.class::isInstance)
            .map(Expr.Call.class::cast)
            .filter(call -> call.op() == DplOp.DIFF || call.op() == DplOp.WITHIN)
            .flatMap(call -> call.arguments().stream())
            .filter(Expr.Column.class::isInstance)
            .map(Expr.Column.class::cast)
            .filter(it -> it.type() == DplType.POINT || it.type() == DplType.POLYGON)
            .filter(
                it -> !layout.isSelf(it.relation()) && layout.slotOf(it) != SubjectValueLayout.NONE)
            .toList();
    filters = IntStream.range(0, layout.sides).mapToObj(this::filter).toList();
  }

  /** Rechecks the subject, and returns when to stop tracking it; NEVER if no timer is needed. */
  long review(WatchedSubject subject) {
    for (Expr.Column column : measured) {
      int side = column.relation();
      if (!subject.has(layout.slotOf(column))
          && bindings.isOnSide(subject, side)
          && hub.now() <= until(subject, column)
          && !Boolean.FALSE.equals(
              evaluator.value(filters.get(side), side, subject, new Object[0]))) {
        missing.put(subject, column);
        return until(subject, column);
      }
    }
    missing.remove(subject);
    return OutageAwareClock.NEVER;
  }

  /** The warning about the first tracked subject, if {@code sides} accepts its relation. */
  Optional<Reason> reason(IntPredicate sides) {
    return missing.entrySet().stream()
        .limit(1)
        .filter(it -> sides.test(it.getValue().relation()))
        .map(
            it -> VerdictReasons.lacks(it.getKey().traits, layout.plan.field(it.getValue()).name()))
        .findFirst();
  }

  /**
   * When tracking ends: never for a missing polygon or fixed position, else after a long silence.
   */
  private long until(WatchedSubject subject, Expr.Column column) {
    SubjectTypeSettings traits = subject.traits;
    boolean lasting = !traits.reports() || traits.staticSlots().get(layout.slotOf(column));
    return lasting || column.type() == DplType.POLYGON
        ? OutageAwareClock.NEVER
        : subject.heard() + Math.max(traits.trust(), LEAST_SILENCE);
  }

  private ExprEvaluator filter(int side) {
    var timeless = layout.plan.where().stream().filter(it -> !layout.followsClock(it));
    return ExprEvaluator.all(
        timeless.filter(it -> it.walk().allMatch(part -> isOwn(part, side))).toList());
  }

  private static boolean isOwn(Expr part, int side) {
    return part instanceof Expr.Column column
        ? column.relation() == side
        : !(part instanceof Expr.Parameter || part instanceof Expr.Windowed);
  }
}
