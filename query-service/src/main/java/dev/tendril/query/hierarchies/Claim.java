package dev.tendril.query.hierarchies;

import dev.tendril.xpath.tree.Place;
import org.jspecify.annotations.Nullable;

/**
 * The ownership of a subtree.
 *
 * @param heir the instance that is loading it, to own it next
 * @param pinned whether an admin chose the owner
 */
record Claim(Place place, String owner, @Nullable String heir, boolean pinned) {
  boolean isHeldBy(String instance) {
    return instance.equals(owner) || instance.equals(heir);
  }
}
