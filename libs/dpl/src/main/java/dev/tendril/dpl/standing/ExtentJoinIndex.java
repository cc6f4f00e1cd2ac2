package dev.tendril.dpl.standing;

import dev.tendril.dpl.eval.ExprEvaluator;
import dev.tendril.dpl.eval.ParameterBinder;
import dev.tendril.dpl.eval.PositionAccuracy;
import dev.tendril.dpl.eval.TrackSegment;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.IndexedJoin;
import dev.tendril.model.GeoDisc;
import dev.tendril.model.Point;
import dev.tendril.model.Polygon;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the candidates of a spatial join in which both sides cover an area: a line for CROSSES, a
 * polygon or a range, each widened by the subject's accuracy and, if it is silent, its drift.
 */
final class ExtentJoinIndex implements JoinIndex, UncertainPositionIndex.Extents {
  /** In metres. It gives even an exact point an area. */
  private static final double SLACK = 0.1;

  private final IndexedJoin join;
  private final SubjectValueLayout layout;
  private final OutageAwareClock hub;
  private final BoundQueryPool bindings;
  private final PlanEvaluator evaluator;
  private final UncertainPositionIndex index;
  private final @Nullable ExprEvaluator range;
  private final int rangeRelation;

  /**
   * The parameter values for which ranges are measured. If the range reads no item, only those that
   * give the widest.
   */
  private List<@Nullable Object[]> arguments = List.of();

  ExtentJoinIndex(
      IndexedJoin join,
      SubjectValueLayout layout,
      OutageAwareClock hub,
      BoundQueryPool bindings,
      PlanEvaluator evaluator) {
    this.join = join;
    this.layout = layout;
    this.hub = hub;
    this.bindings = bindings;
    this.evaluator = evaluator;
    Expr bound = join.range();
    range = bound == null ? null : ExprEvaluator.of(bound);
    rangeRelation =
        Stream.ofNullable(bound).flatMap(Expr::columns).findFirst().orElse(join.one()).relation();
    index = new UncertainPositionIndex(this, layout);
  }

  @Override
  public void moved(WatchedSubject subject) {
    boolean outdated =
        hub.now() > Math.min(subject.trustedUntil(slot(0)), subject.trustedUntil(slot(1)));
    index.reindex(subject, subject.status.silent || outdated);
  }

  @Override
  public void statusChanged(WatchedSubject subject) {
    moved(subject);
  }

  @Override
  public boolean argumentsChanged() {
    Expr bound = join.range();
    if (bound == null) {
      return false;
    }
    List<@Nullable Object[]> inUse = bindings.argumentsInUse().stream().map(List::toArray).toList();
    if (!bound.fixed()) {
      arguments = inUse;
      return true;
    }
    boolean wider = false;
    for (@Nullable Object[] choice : inUse) {
      if (arguments.isEmpty()
          || metres(ParameterBinder.fixed(bound, choice))
              > metres(ParameterBinder.fixed(bound, arguments.get(0)))) {
        arguments = Collections.singletonList(choice);
        wider = true;
      }
    }
    return wider;
  }

  @Override
  public void collect(WatchedSubject subject, int relation, List<WatchedSubject> found) {
    List<WatchedSubject> near = new ArrayList<>();
    index.collect(subject, relation == join.one().relation() ? 0 : 1, near);
    found.addAll(new LinkedHashSet<>(near));
  }

  @Override
  public int slot(int side) {
    return layout.slotOf(column(side));
  }

  @Override
  public @Nullable GeoDisc extent(WatchedSubject subject, int side) {
    Expr.Column column = column(side);
    Object place =
        bindings.isOnSide(subject, column.relation())
            ? subject.read(slot(side), column.type())
            : null;
    if (!(place instanceof Point at)) {
      return place instanceof Polygon area ? SpatialJoinIndex.boundingDisc(area) : null;
    }
    EngineCheckpoint.Fix start = subject.status.lineStart();
    if (join.kind() == IndexedJoin.Kind.CROSSES && start != null) {
      GeoDisc line = SpatialJoinIndex.boundingDisc(new TrackSegment(start.point(), at).outline());
      return disc(line.centre(), line.radius() + start.accuracy());
    }
    double radius = 0;
    if (range != null && column.relation() == rangeRelation) {
      for (@Nullable Object[] choice : arguments) {
        radius = Math.max(radius, metres(evaluator.value(range, rangeRelation, subject, choice)));
      }
    }
    return disc(at, radius);
  }

  private Expr.Column column(int side) {
    return side == 0 ? join.one() : join.other();
  }

  private static GeoDisc disc(Point centre, double radius) {
    return new GeoDisc(centre, Math.min(radius + SLACK, PositionAccuracy.ANYWHERE));
  }

  private static double metres(@Nullable Object range) {
    return range instanceof Double metres ? metres : 0;
  }
}
