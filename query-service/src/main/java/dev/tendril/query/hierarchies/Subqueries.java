package dev.tendril.query.hierarchies;

import dev.tendril.xpath.gathering.Subquery;
import dev.tendril.xpath.tree.Staleness;
import java.util.List;

/**
 * What one instance asks of another.
 *
 * @param number the answers must have every change up to this one
 */
record Subqueries(
    String hierarchy, long version, long number, Staleness staleness, List<Subquery> subqueries) {
  static final String PATH = "/internal/hierarchies/subqueries";
}
