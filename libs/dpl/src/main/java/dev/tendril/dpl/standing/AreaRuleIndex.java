package dev.tendril.dpl.standing;

import dev.tendril.dpl.eval.EvalContext;
import dev.tendril.dpl.eval.ParameterBinder;
import dev.tendril.dpl.plan.DistanceBound;
import dev.tendril.dpl.plan.DplOp;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.model.GeoDisc;
import dev.tendril.model.Point;
import dev.tendril.model.Polygon;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Indexes a query's bindings (sets of parameter values) by the fixed circle or polygon that a
 * subject's position must be in.
 */
final class AreaRuleIndex implements RuleIndex {
  /** Up to this many bindings are all returned, and need no spatial index. */
  private static final int FEW = 2;

  /** Gives a binding's area as a disc that covers it; null if the area is NULL. */
  private interface AreaFinder {
    @Nullable GeoDisc of(@Nullable Object[] arguments);
  }

  private final int slot;
  private final boolean doubtsJumps;
  private final AreaFinder areas;

  /** Each binding's id in {@link #index}, or {@link SpatialGrid#NONE}. */
  private final Map<BoundQuery, Integer> discs = new LinkedHashMap<>();

  private @Nullable ProximityIndex<BoundQuery> index;

  private AreaRuleIndex(int slot, boolean doubtsJumps, AreaFinder areas) {
    this.doubtsJumps = doubtsJumps;
    this.slot = slot;
    this.areas = areas;
  }

  static Optional<Supplier<RuleIndex>> serving(Expr condition, SubjectValueLayout layout) {
    if (condition instanceof Expr.Call call
        && call.op() == DplOp.WITHIN
        && call.argument(1).fixed()) {
      return serving(
          call.argument(0),
          layout,
          arguments ->
              ParameterBinder.fixed(call.argument(1), arguments) instanceof Polygon polygon
                  ? SpatialJoinIndex.boundingDisc(polygon)
                  : null);
    }
    return DistanceBound.of(condition).flatMap(near -> serving(near, layout));
  }

  private static Optional<Supplier<RuleIndex>> serving(
      DistanceBound near, SubjectValueLayout layout) {
    int fixed = near.diff().argument(0).fixed() ? 0 : 1;
    Expr centre = near.diff().argument(fixed);
    if (!centre.fixed() || !near.bound().fixed()) {
      return Optional.empty();
    }
    return serving(
        near.diff().argument(1 - fixed),
        layout,
        arguments ->
            ParameterBinder.fixed(centre, arguments) instanceof Point at
                    && ParameterBinder.fixed(near.bound(), arguments) instanceof Double metres
                ? new GeoDisc(at, Math.max(0, metres))
                : null);
  }

  private static Optional<Supplier<RuleIndex>> serving(
      Expr position, SubjectValueLayout layout, AreaFinder areas) {
    return position instanceof Expr.Column column
            && layout.slotOf(column) != SubjectValueLayout.NONE
        ? Optional.of(
            () -> new AreaRuleIndex(layout.slotOf(column), layout.needsSecondReading, areas))
        : Optional.empty();
  }

  @Override
  public void add(BoundQuery binding) {
    discs.put(binding, place(binding));
    if (index == null && discs.size() > FEW) {
      index = new ProximityIndex<>();
      discs.replaceAll((each, none) -> place(each));
    }
  }

  @Override
  public void remove(BoundQuery binding) {
    int disc = Objects.requireNonNull(discs.remove(binding));
    if (index != null && disc != SpatialGrid.NONE) {
      index.removeDisc(disc);
    }
  }

  @Override
  public boolean isEmpty() {
    return discs.isEmpty();
  }

  @Override
  public void collect(WatchedSubject subject, EvalContext row, List<BoundQuery> found) {
    if (subject.value(slot) instanceof Point at
        && (index == null || !index.discsNear(at, reach(subject, at), found))) {
      found.addAll(discs.keySet());
    }
  }

  /** How many metres from its last position the subject may be. */
  private double reach(WatchedSubject subject, Point at) {
    SuspectPositionJump jump = doubtsJumps ? subject.status.jump() : null;
    double accuracy = subject.accuracyOf(slot);
    return jump == null || jump.slot() != slot
        ? accuracy
        : Math.max(accuracy, jump.from().distanceTo(at) + jump.largestError(subject.traits));
  }

  private int place(BoundQuery binding) {
    GeoDisc area = areas.of(binding.arguments);
    return index == null || area == null
        ? SpatialGrid.NONE
        : index.placeDisc(SpatialGrid.NONE, binding, area.centre(), area.radius());
  }
}
