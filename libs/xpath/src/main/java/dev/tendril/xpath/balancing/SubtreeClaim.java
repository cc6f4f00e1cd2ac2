package dev.tendril.xpath.balancing;

import dev.tendril.xpath.gathering.SubtreeMap;
import dev.tendril.xpath.tree.HierarchyPath;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Which query-service instance owns a subtree of a hierarchy.
 *
 * @param heir during a move, the instance that is loading the subtree to own it next
 * @param moved when the last move began; null if there was none since the last takeover
 */
public record SubtreeClaim(
    HierarchyPath place,
    String owner,
    @Nullable String heir,
    OwnerChoice chosenBy,
    @Nullable Instant moved) {

  /** The subtrees that an instance keeps in memory. */
  public static SubtreeMap<Boolean> heldBy(String instance, SubtreeMap<SubtreeClaim> claims) {
    return claims.map(claim -> claim.isKeptBy(instance, claims));
  }

  public boolean isHeldBy(String instance) {
    return instance.equals(owner) || instance.equals(heir);
  }

  /** The owner once any move has completed. */
  String nextOwner() {
    return heir == null ? owner : heir;
  }

  /**
   * Whether those who hold the parent keep a copy. They do after a split for load, so that the
   * split slows no query that reaches across it.
   */
  boolean isCopiedByParent() {
    return chosenBy == OwnerChoice.LOAD && place.depth() > 0;
  }

  private boolean isKeptBy(String instance, SubtreeMap<SubtreeClaim> claims) {
    return isHeldBy(instance)
        || (isCopiedByParent() && claims.at(place.parent()).isKeptBy(instance, claims));
  }
}
