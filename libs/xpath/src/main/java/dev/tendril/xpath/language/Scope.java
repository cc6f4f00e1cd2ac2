package dev.tendril.xpath.language;

import dev.tendril.xpath.tree.Place;
import java.util.Set;

/**
 * Subjects that a query needs: those at or below a place that pass every predicate of a filter.
 * More of the document does no harm.
 */
public record Scope(Place place, Set<String> filter) {
  boolean covers(Scope other) {
    return place.contains(other.place) && other.filter.containsAll(filter);
  }
}
