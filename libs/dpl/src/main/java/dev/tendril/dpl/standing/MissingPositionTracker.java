package dev.tendril.dpl.standing;

import dev.tendril.dpl.eval.ExprEvaluator;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.model.Verdict.Reason;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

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

  /** In a query of one relation, its conditions with parameters too. */
  private final ExprEvaluator boundFilter;

  private final Map<WatchedSubject, Expr.Column> missing = new LinkedHashMap<>();
  private Set<WatchedSubject> touched = new HashSet<>();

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
        layout.tested.stream()
            .filter(it -> layout.selfSide == SubjectValueLayout.NONE || layout.readsBothSides(it))
            .flatMap(Expr::walk)
            .filter(Expr.Call.class::isInstance)
            .map(Expr.Call.class::cast)
            .filter(call -> call.op().isSpatial())
            .flatMap(call -> call.arguments().stream())
            .filter(Expr.Column.class::isInstance)
            .map(Expr.Column.class::cast)
            .filter(it -> it.type() == DplType.POINT || it.type() == DplType.POLYGON)
            .filter(
                it -> !layout.isSelf(it.relation()) && layout.slotOf(it) != SubjectValueLayout.NONE)
            .toList();
    filters =
        IntStream.range(0, layout.relations)
            .mapToObj(side -> filter(side, part -> isOwn(part, side)))
            .toList();
    boundFilter = filter(0, part -> !(part instanceof Expr.Windowed));
  }

  /** Rechecks the subject, and returns when to stop tracking it; NEVER if no timer is needed. */
  long review(WatchedSubject subject) {
    Expr.Column column = lacked(subject);
    Expr.Column before = column == null ? missing.remove(subject) : missing.put(subject, column);
    if (layout.isSingleWithoutSelf() && (column != null || before != null)) {
      touched.add(subject);
    }
    return column == null ? OutageAwareClock.NEVER : until(subject, column);
  }

  /** The column for whose lack the subject is to be tracked; null if there is none. */
  Expr.@Nullable Column lacked(WatchedSubject subject) {
    for (int i = 0; i < measured.size(); i++) {
      Expr.Column column = measured.get(i);
      int side = column.relation();
      if (!subject.has(layout.slotOf(column))
          && bindings.isOnSide(subject, side)
          && hub.now() <= until(subject, column)
          && !Boolean.FALSE.equals(
              evaluator.value(filters.get(side), side, subject, new Object[0]))) {
        return column;
      }
    }
    return null;
  }

  Set<WatchedSubject> subjects() {
    return missing.keySet();
  }

  /**
   * In a query of one relation, the subjects reviewed since the last call that are or were tracked.
   */
  Set<WatchedSubject> takeTouched() {
    Set<WatchedSubject> taken = touched;
    touched = new HashSet<>();
    return taken;
  }

  /**
   * Whether the subject is tracked, and fails no condition of a one-relation query with these
   * values.
   */
  boolean concerns(BoundQuery binding, WatchedSubject subject) {
    return missing.containsKey(subject)
        && !Boolean.FALSE.equals(evaluator.value(boundFilter, 0, subject, binding.arguments));
  }

  /** The warning about a tracked subject. */
  Reason reason(WatchedSubject subject) {
    return VerdictReasons.lacks(
        subject.traits, layout.plan.field(Objects.requireNonNull(missing.get(subject))).name());
  }

  /** The warning about the first tracked subject, if {@code sides} accepts its relation. */
  Optional<Reason> reason(IntPredicate sides) {
    return missing.entrySet().stream()
        .limit(1)
        .filter(it -> sides.test(it.getValue().relation()))
        .map(it -> reason(it.getKey()))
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

  private ExprEvaluator filter(int side, Predicate<Expr> allowedPart) {
    var timeless =
        layout.standing.conditionsOn(side).stream().filter(it -> !layout.followsClock(it));
    return ExprEvaluator.all(timeless.filter(it -> it.walk().allMatch(allowedPart)).toList());
  }

  private static boolean isOwn(Expr part, int side) {
    return part instanceof Expr.Column column
        ? column.relation() == side
        : !(part instanceof Expr.Parameter
            || part instanceof Expr.Aggregated
            || part instanceof Expr.Windowed);
  }
}
