package dev.tendril.xpath.balancing;

import static java.util.Comparator.comparingDouble;

import dev.tendril.xpath.balancing.HierarchyUsage.MovableSubtree;
import dev.tendril.xpath.tree.HierarchyPath;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/**
 * Chooses subtrees to move from instances that are too full or too busy. Moves start at a higher
 * threshold than they stop at, so that noise in the measurements moves nothing back.
 */
public final class SubtreeBalancer {
  /** Gives a subtree of a hierarchy to an instance. */
  public record PlannedMove(long hierarchy, HierarchyPath place, String to, OwnerChoice chosenBy) {}

  /** How long nothing in a subtree is moved for load, after the subtree has moved. */
  public static final Duration HOLD = Duration.ofMinutes(5);

  /**
   * A claim records a subtree's owner. Each query reads all of its hierarchy's, so there should be
   * few.
   */
  static final int MOST_CLAIMS = 200;

  // Parts of an instance's capacity: it sheds above the first, and takes up to the second.
  private static final double FULL = 0.8;
  private static final double ROOMY = 0.7;

  /** Queries a second, below which an instance keeps its work. */
  private static final double BUSY = 10;

  // Ratios of two instances' work: moves start above the first, and go on down to the second.
  private static final double UNEVEN = 1.5;
  private static final double EVEN = 1.1;

  /** The ratio above which a subtree that has moved before may move again. */
  private static final double VERY_UNEVEN = 2;

  /** A smaller part of an instance's work or bytes is not worth a claim. */
  private static final double NEGLIGIBLE = 0.001;

  private final Map<String, Long> capacities;
  private final List<HierarchyUsage> hierarchies;
  private final Instant now;
  private final List<PlannedMove> moves = new ArrayList<>();
  private boolean veryUneven;

  private SubtreeBalancer(
      Map<String, Long> capacities, List<HierarchyUsage> hierarchies, Instant now) {
    this.capacities = capacities;
    this.hierarchies = new ArrayList<>(hierarchies);
    this.now = now;
  }

  /**
   * Returns the moves to start now.
   *
   * @param capacities the live instances, with the bytes that each may use for hierarchies
   */
  public static List<PlannedMove> plan(
      Map<String, Long> capacities, List<HierarchyUsage> hierarchies, Instant now) {
    var balancer = new SubtreeBalancer(capacities, hierarchies, now);
    boolean moved = true;
    while (moved) {
      moved = balancer.anyPair(balancer::fullness, balancer::moveForSize);
    }
    moved = balancer.anyPair(balancer::work, balancer::startMovingForLoad);
    while (moved) {
      moved = balancer.anyPair(balancer::work, balancer::moveForLoad);
    }
    balancer.hierarchies.forEach(balancer::returnUnusedSplits);
    return balancer.moves;
  }

  /** Tries a move from the highest instances to the lowest ones, until one is made. */
  private boolean anyPair(ToDoubleFunction<String> measure, BiPredicate<String, String> move) {
    List<String> order =
        capacities.keySet().stream().sorted().sorted(comparingDouble(measure)).toList();
    for (int from = order.size() - 1; from > 0; from--) {
      for (int to = 0; to < from; to++) {
        if (move.test(order.get(from), order.get(to))) {
          return true;
        }
      }
    }
    return false;
  }

  private boolean moveForSize(String from, String to) {
    if (fullness(from) <= FULL) {
      return false;
    }
    double held = bytes(from);
    double toEvenOut = held - (held + bytes(to)) * capacity(from) / (capacity(from) + capacity(to));
    Optional<MovableSubtree> best =
        fitting(to)
            .filter(each -> each.hierarchy().holds(from, each.place()))
            .filter(each -> each.bytes() > held * NEGLIGIBLE)
            .min(closestTo(toEvenOut, MovableSubtree::bytes));
    best.ifPresent(subtree -> move(subtree, to, OwnerChoice.SIZE));
    return best.isPresent();
  }

  private boolean startMovingForLoad(String from, String to) {
    veryUneven = work(from) > work(to) * VERY_UNEVEN;
    return work(from) > Math.max(BUSY, work(to) * UNEVEN) && moveForLoad(from, to);
  }

  private boolean moveForLoad(String from, String to) {
    double work = work(from);
    double gap = work - work(to);
    if (work <= work(to) * EVEN) {
      return false;
    }
    Optional<MovableSubtree> best =
        fitting(to)
            .filter(each -> each.claim().owner().equals(from) && isSettled(each))
            .filter(each -> veryUneven || each.claim().moved() == null)
            // Moving nearly all of the difference would only make the two change places.
            .filter(each -> each.work() > work * NEGLIGIBLE && each.work() < gap * 0.75)
            .min(closestTo(gap / 2, MovableSubtree::work));
    best.ifPresent(subtree -> move(subtree, to, choiceForLoad(subtree)));
    return best.isPresent();
  }

  /** A subtree that its parent's owner does not copy stays so, since there may be no room. */
  private static OwnerChoice choiceForLoad(MovableSubtree subtree) {
    boolean uncopied =
        subtree.hasOwnClaim() && subtree.place().depth() > 0 && !subtree.claim().isCopiedByParent();
    return uncopied ? subtree.claim().chosenBy() : OwnerChoice.LOAD;
  }

  /** Makes room for new claims: one with the same owner as its parent is deleted in time. */
  private void returnUnusedSplits(HierarchyUsage hierarchy) {
    if (hierarchy.claims().places().size() < MOST_CLAIMS) {
      return;
    }
    List<MovableSubtree> unused =
        hierarchy
            .movableSubtrees()
            .filter(each -> each.hasOwnClaim() && each.claim().isCopiedByParent())
            .filter(each -> each.work() < BUSY * NEGLIGIBLE && isSettled(each))
            .toList();
    for (MovableSubtree subtree : unused) {
      String to = hierarchy.claims().at(subtree.place().parent()).nextOwner();
      if (!to.equals(subtree.claim().owner())) {
        moves.add(new PlannedMove(hierarchy.id, subtree.place(), to, OwnerChoice.LOAD));
      }
    }
  }

  /** The subtrees for which there is a claim to spare, and room on the instance. */
  private Stream<MovableSubtree> fitting(String to) {
    double room = capacity(to) * ROOMY - bytes(to);
    return hierarchies.stream()
        .flatMap(HierarchyUsage::movableSubtrees)
        .filter(each -> each.bytes() <= room || each.hierarchy().holds(to, each.place()))
        .filter(
            each -> each.hasOwnClaim() || each.hierarchy().claims().places().size() < MOST_CLAIMS);
  }

  private static Comparator<MovableSubtree> closestTo(
      double wanted, ToDoubleFunction<MovableSubtree> measure) {
    return comparingDouble((MovableSubtree each) -> Math.abs(measure.applyAsDouble(each) - wanted))
        .thenComparingDouble(MovableSubtree::bytes)
        .thenComparing(MovableSubtree::place);
  }

  private boolean isSettled(MovableSubtree subtree) {
    Instant moved = subtree.claim().moved();
    return moved == null || moved.plus(HOLD).isBefore(now);
  }

  private void move(MovableSubtree subtree, String to, OwnerChoice chosenBy) {
    HierarchyUsage before = subtree.hierarchy();
    hierarchies.set(hierarchies.indexOf(before), before.after(subtree.place(), to, chosenBy, now));
    moves.add(new PlannedMove(before.id, subtree.place(), to, chosenBy));
  }

  private double work(String instance) {
    return hierarchies.stream().mapToDouble(each -> each.workOf(instance)).sum();
  }

  private double bytes(String instance) {
    return hierarchies.stream().mapToDouble(each -> each.bytesOf(instance)).sum();
  }

  private double capacity(String instance) {
    return Math.max(1, Objects.requireNonNull(capacities.get(instance)));
  }

  private double fullness(String instance) {
    return bytes(instance) / capacity(instance);
  }
}
