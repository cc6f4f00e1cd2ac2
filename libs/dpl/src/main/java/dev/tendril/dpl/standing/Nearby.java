package dev.tendril.dpl.standing;

import dev.tendril.dpl.eval.Evaluator;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.Proximity;
import dev.tendril.model.Point;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Partners by distance. The side that decides the range stands in the index as discs: the one whose
 * items the range reads, or else Self, so that one subscriber's wide range slows nobody else's.
 */
final class Nearby implements Partners {
  private final ProximityIndex<Subject> index = new ProximityIndex<>();
  private final int[] comingDots = new int[LookAhead.READINGS];
  private final int[] comingDiscs = new int[LookAhead.READINGS];
  private final Bindings bindings;
  private final Evaluation evaluation;
  private final Evaluator range;
  private final boolean rangeReadsItems;
  private final boolean rangeReadsParameters;
  private final boolean discIsSelf;
  private final int discSide;
  private final int discSlot;
  private final int dotSlot;
  private List<@Nullable Object[]> arguments = List.of();

  /** The widest range of all, once it has been worked out, where no subject has its own. */
  private double common = Double.NaN;

  private double reach;

  Nearby(Proximity proximity, Layout layout, Bindings bindings, Evaluation evaluation) {
    this.bindings = bindings;
    this.evaluation = evaluation;
    Expr bound = proximity.bound();
    range = Evaluator.of(bound);
    rangeReadsItems = !bound.fixed();
    rangeReadsParameters = bound.walk().anyMatch(Expr.Parameter.class::isInstance);
    discSide =
        bound
            .walk()
            .mapToInt(each -> each instanceof Expr.Column it ? it.relation() : Layout.NONE)
            .filter(side -> side != Layout.NONE)
            .findFirst()
            .orElse(Math.max(layout.selfSide, 0));
    discIsSelf = discSide == layout.selfSide;
    int firstSlot = layout.slotOfField[0][proximity.first().slot()];
    int secondSlot = layout.slotOfField[1][proximity.second().slot()];
    discSlot = discSide == 0 ? firstSlot : secondSlot;
    dotSlot = discSide == 0 ? secondSlot : firstSlot;
  }

  @Override
  public void moved(Subject subject) {
    if (bindings.plays(subject, 1 - discSide) && subject.value(dotSlot) instanceof Point at) {
      subject.dot = index.placeDot(subject.dot, subject, at);
    } else if (subject.dot != Grid.NONE) {
      index.removeDot(subject.dot);
      subject.dot = Grid.NONE;
    }
    if (bindings.plays(subject, discSide) && subject.value(discSlot) instanceof Point at) {
      if (rangeReadsItems || subject.disc == Grid.NONE) {
        subject.radius = Math.nextUp((float) radius(subject));
        reach = Math.max(reach, subject.radius);
      }
      subject.disc = index.placeDisc(subject.disc, subject, at, subject.radius);
    } else {
      dropDisc(subject);
    }
  }

  @Override
  public void rebound(Subject subject) {
    dropDisc(subject);
    moved(subject);
  }

  @Override
  public double reach() {
    return reach;
  }

  @Override
  public boolean reargued() {
    if (discIsSelf || (!rangeReadsParameters && !arguments.isEmpty())) {
      return false;
    }
    arguments = bindings.argumentsInUse().stream().map(List::toArray).toList();
    common = Double.NaN;
    return true;
  }

  @Override
  public void collect(Subject subject, int side, List<Subject> found) {
    if (side == discSide && subject.disc != Grid.NONE) {
      index.dotsIn(subject.disc, found);
    } else if (side != discSide && subject.dot != Grid.NONE) {
      index.discsOver(subject.dot, found);
    }
  }

  @Override
  public long fetchSearches(List<Subject> subjects) {
    for (int i = 0; i < subjects.size(); i++) {
      comingDots[i] = subjects.get(i).dot;
      comingDiscs[i] = subjects.get(i).disc;
    }
    return index.fetchSearches(comingDots, comingDiscs, subjects.size());
  }

  @Override
  public long touch(Subject found) {
    return index.touchOwner(found.dot, found.disc);
  }

  private void dropDisc(Subject subject) {
    if (subject.disc != Grid.NONE) {
      index.removeDisc(subject.disc);
      subject.disc = Grid.NONE;
    }
  }

  private double radius(Subject subject) {
    if (discIsSelf && subject.bindings != null) {
      return widest(subject, subject.bindings.stream().map(it -> it.arguments).toList());
    }
    if (rangeReadsItems || Double.isNaN(common)) {
      common = widest(subject, arguments);
    }
    return common;
  }

  private double widest(Subject subject, List<@Nullable Object[]> choices) {
    double widest = 0;
    for (@Nullable Object[] choice : choices) {
      if (evaluation.value(range, discSide, subject, choice) instanceof Double metres) {
        widest = Math.max(widest, metres);
      }
    }
    return widest;
  }
}
