package dev.tendril.xpath.balancing;

import dev.tendril.xpath.gathering.SubtreeMap;
import dev.tendril.xpath.tree.HierarchyPath;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/**
 * How one hierarchy's work and bytes are divided among the instances, once all its moves have
 * completed. A claim records a subtree's owner.
 */
public final class HierarchyUsage {
  /**
   * A subtree that could be given to another instance.
   *
   * @param claim the claim that covers it now, which may be an ancestor's
   * @param work the work that would go with it
   * @param bytes the memory that its owner needs for it
   */
  record MovableSubtree(
      HierarchyUsage hierarchy,
      HierarchyPath place,
      SubtreeClaim claim,
      double work,
      double bytes) {
    boolean hasOwnClaim() {
      return place.equals(claim.place());
    }
  }

  final long id;
  private final SubtreeTally work;
  private final SubtreeTally bytes;
  private final SubtreeMap<SubtreeClaim> claims;
  private final Map<HierarchyPath, Double> workTotals;
  private final Map<HierarchyPath, Double> byteTotals;
  private final Map<String, SubtreeMap<Boolean>> shares = new HashMap<>();

  /** Work is in queries a second, each counted at the smallest subtree that has all it reads. */
  public HierarchyUsage(
      long id, SubtreeMap<SubtreeClaim> claims, SubtreeTally work, SubtreeTally bytes) {
    this.id = id;
    this.claims = claims;
    this.work = work;
    this.bytes = bytes;
    Map<HierarchyPath, SubtreeClaim> places = claims.places();
    workTotals = work.totals(places::containsKey);
    byteTotals =
        bytes.totals(place -> places.containsKey(place) && !claims.at(place).isCopiedByParent());
  }

  /** The usage after a move, which the balancer may not follow with another of that subtree. */
  HierarchyUsage after(HierarchyPath place, String to, OwnerChoice chosenBy, Instant now) {
    Map<HierarchyPath, SubtreeClaim> places = new HashMap<>(claims.places());
    places.put(place, new SubtreeClaim(place, to, to, chosenBy, now));
    return new HierarchyUsage(id, new SubtreeMap<>(places), work, bytes);
  }

  SubtreeMap<SubtreeClaim> claims() {
    return claims;
  }

  double workOf(String instance) {
    return claims.places().values().stream()
        .filter(claim -> claim.nextOwner().equals(instance))
        .mapToDouble(claim -> workTotals.getOrDefault(claim.place(), 0.0))
        .sum();
  }

  double bytesOf(String instance) {
    return claims.places().values().stream()
        .filter(claim -> claim.nextOwner().equals(instance))
        .filter(claim -> !(claim.isCopiedByParent() && holds(instance, claim.place().parent())))
        .mapToDouble(claim -> byteTotals.getOrDefault(claim.place(), 0.0))
        .sum();
  }

  boolean holds(String instance, HierarchyPath place) {
    return shares.computeIfAbsent(instance, each -> SubtreeClaim.heldBy(each, claims)).at(place);
  }

  /** The known subtrees, except where an admin chose the owner or a move is under way. */
  Stream<MovableSubtree> movableSubtrees() {
    return Stream.of(claims.places(), workTotals, byteTotals)
        .flatMap(places -> places.keySet().stream())
        .distinct()
        .map(
            place ->
                new MovableSubtree(
                    this,
                    place,
                    claims.at(place),
                    workTotals.getOrDefault(place, 0.0),
                    byteTotals.getOrDefault(place, 0.0)))
        .filter(each -> each.claim.chosenBy() != OwnerChoice.ADMIN && each.claim.heir() == null);
  }
}
