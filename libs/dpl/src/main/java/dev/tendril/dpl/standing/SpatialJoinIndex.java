package dev.tendril.dpl.standing;

import dev.tendril.dpl.eval.ExprEvaluator;
import dev.tendril.dpl.eval.PositionAccuracy;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.PolygonJoin;
import dev.tendril.model.GeoDisc;
import dev.tendril.model.Point;
import dev.tendril.model.Polygon;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Finds join candidates by position. One side (relation) is indexed as points ("dots"), the other
 * as discs of the join's range. The disc side is the one whose items set the range, or else Self,
 * so that one subscriber's wide range slows no other. For WITHIN, discs enclose the polygons.
 */
final class SpatialJoinIndex implements JoinIndex, UncertainPositionIndex.Extents {
  private final ProximityIndex<WatchedSubject> index = new ProximityIndex<>();
  private final int[] comingDots = new int[MemoryPrefetcher.READINGS];
  private final int[] comingDiscs = new int[MemoryPrefetcher.READINGS];
  private final BoundQueryPool bindings;
  private final PlanEvaluator evaluator;

  /** The distance bound of the join; null in a join by WITHIN. */
  private final @Nullable ExprEvaluator range;

  private final boolean rangeReadsItems;
  private final boolean rangeReadsParameters;
  private final boolean discIsSelf;
  private final int discSide;
  private final int discSlot;
  private final int dotSlot;
  private List<@Nullable Object[]> arguments = List.of();

  /** Caches the widest range when all subjects share it; NaN until computed. */
  private double common = Double.NaN;

  private double reach;

  SpatialJoinIndex(SubjectValueLayout layout, BoundQueryPool bindings, PlanEvaluator evaluator) {
    this.bindings = bindings;
    this.evaluator = evaluator;
    Expr bound = layout.proximity == null ? null : layout.proximity.bound();
    range = bound == null ? null : ExprEvaluator.of(bound);
    rangeReadsItems = bound != null && !bound.fixed();
    rangeReadsParameters = bound != null && bound.walk().anyMatch(Expr.Parameter.class::isInstance);
    if (layout.proximity != null) {
      var rangeSide = layout.proximity.bound().columns().map(Expr.Column::relation).findFirst();
      discSide = rangeSide.orElse(Math.max(layout.selfSide, 0));
      discSlot = layout.slotOf(layout.proximity.on(discSide));
      dotSlot = layout.slotOf(layout.proximity.on(1 - discSide));
    } else {
      PolygonJoin within = Objects.requireNonNull(layout.containment);
      discSide = within.polygon().relation();
      discSlot = layout.slotOf(within.polygon());
      dotSlot = layout.slotOf(within.point());
    }
    discIsSelf = discSide == layout.selfSide;
  }

  @Override
  public int slot(int side) {
    return side == discSide ? discSlot : dotSlot;
  }

  @Override
  public @Nullable GeoDisc extent(WatchedSubject subject, int side) {
    if ((side == discSide ? subject.disc : subject.dot) == SpatialGrid.NONE) {
      return null;
    }
    if (side == discSide && range == null) {
      return zone(subject);
    }
    double radius = side == discSide ? Math.min(subject.radius, PositionAccuracy.ANYWHERE) : 0;
    return subject.value(slot(side)) instanceof Point at ? new GeoDisc(at, radius) : null;
  }

  @Override
  public void moved(WatchedSubject subject) {
    if (bindings.isOnSide(subject, 1 - discSide) && subject.value(dotSlot) instanceof Point at) {
      subject.dot = index.placeDot(subject.dot, subject, at);
    } else if (subject.dot != SpatialGrid.NONE) {
      index.removeDot(subject.dot);
      subject.dot = SpatialGrid.NONE;
    }
    if (range == null) {
      GeoDisc zone = bindings.isOnSide(subject, discSide) ? zone(subject) : null;
      if (zone == null) {
        dropDisc(subject);
      } else {
        subject.disc = index.placeDisc(subject.disc, subject, zone.centre(), zone.radius());
      }
    } else if (bindings.isOnSide(subject, discSide)
        && subject.value(discSlot) instanceof Point at) {
      if (rangeReadsItems || subject.disc == SpatialGrid.NONE) {
        subject.radius = Math.nextUp((float) radius(subject, range));
        reach = Math.max(reach, subject.radius);
      }
      subject.disc = index.placeDisc(subject.disc, subject, at, subject.radius);
    } else {
      dropDisc(subject);
    }
  }

  @Override
  public void reindex(WatchedSubject subject) {
    dropDisc(subject);
    moved(subject);
  }

  @Override
  public double reach() {
    return reach;
  }

  @Override
  public boolean argumentsChanged() {
    if (range == null || discIsSelf || (!rangeReadsParameters && !arguments.isEmpty())) {
      return false;
    }
    arguments = bindings.argumentsInUse().stream().map(List::toArray).toList();
    common = Double.NaN;
    return true;
  }

  @Override
  public void collect(WatchedSubject subject, int side, List<WatchedSubject> found) {
    if (side == discSide && subject.disc != SpatialGrid.NONE) {
      index.dotsIn(subject.disc, found);
    } else if (side != discSide && subject.dot != SpatialGrid.NONE) {
      index.discsOver(subject.dot, found);
    }
  }

  @Override
  public long fetchSearches(List<WatchedSubject> subjects) {
    for (int i = 0; i < subjects.size(); i++) {
      comingDots[i] = subjects.get(i).dot;
      comingDiscs[i] = subjects.get(i).disc;
    }
    return index.fetchSearches(comingDots, comingDiscs, subjects.size());
  }

  @Override
  public long touch(WatchedSubject found) {
    return index.touchOwner(found.dot, found.disc);
  }

  private void dropDisc(WatchedSubject subject) {
    if (subject.disc != SpatialGrid.NONE) {
      index.removeDisc(subject.disc);
      subject.disc = SpatialGrid.NONE;
    }
  }

  private @Nullable GeoDisc zone(WatchedSubject subject) {
    Object zone = subject.read(discSlot, DplType.POLYGON);
    return zone instanceof Polygon polygon ? boundingDisc(polygon) : null;
  }

  private double radius(WatchedSubject subject, ExprEvaluator bound) {
    if (discIsSelf && subject.bindings != null) {
      return widest(subject, bound, subject.bindings.stream().map(it -> it.arguments).toList());
    }
    if (rangeReadsItems || Double.isNaN(common)) {
      common = widest(subject, bound, arguments);
    }
    return common;
  }

  private double widest(
      WatchedSubject subject, ExprEvaluator bound, List<@Nullable Object[]> choices) {
    double widest = 0;
    for (@Nullable Object[] choice : choices) {
      if (evaluator.value(bound, discSide, subject, choice) instanceof Double metres) {
        widest = Math.max(widest, metres);
      }
    }
    return widest;
  }

  /** Returns a disc that covers every part of the polygon, though not the smallest such disc. */
  static GeoDisc boundingDisc(Polygon polygon) {
    Point centre = centre(polygon.parts().get(0));
    double radius = 0;
    for (Polygon.Part part : polygon.parts()) {
      radius = Math.max(radius, centre.distanceTo(centre(part)) + reachOf(part));
    }
    return new GeoDisc(centre, Math.min(radius, PositionAccuracy.ANYWHERE));
  }

  private static Point centre(Polygon.Part part) {
    return point((part.south() + part.north()) / 2, (part.west() + part.east()) / 2);
  }

  /** The distance from the centre of the part's bounding box to the box's furthest corner. */
  private static double reachOf(Polygon.Part part) {
    if (part.east() - part.west() >= 180) {
      return PositionAccuracy.ANYWHERE;
    }
    Point centre = centre(part);
    return Math.max(
        centre.distanceTo(point(part.south(), part.west())),
        centre.distanceTo(point(part.north(), part.west())));
  }

  private static Point point(double lat, double lon) {
    return new Point(lat, Math.IEEEremainder(lon, 360));
  }
}
