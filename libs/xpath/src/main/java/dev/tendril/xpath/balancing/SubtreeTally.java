package dev.tendril.xpath.balancing;

import dev.tendril.xpath.tree.HierarchyPath;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Adds up an amount, such as work or bytes, by place in a hierarchy. Its memory is bounded: the
 * amounts of the smallest subtrees are counted at their ancestors.
 */
public final class SubtreeTally {
  /** What was counted at a place, without what was counted below it. */
  public record PlaceAmount(HierarchyPath place, double amount) {}

  static final int MOST_PLACES = 2_000;

  private final Map<HierarchyPath, Double> amounts = new HashMap<>();

  public synchronized void add(HierarchyPath place, double amount) {
    HierarchyPath counted = place;
    while (!counted.isOwnable()) {
      counted = counted.parent();
    }
    amounts.merge(counted, amount, Double::sum);
    if (amounts.size() > MOST_PLACES) {
      keepLargestSubtrees();
    }
  }

  /** Scales every amount, and forgets those that have become negligible. */
  public synchronized void decay(double factor) {
    amounts.replaceAll((place, amount) -> amount * factor);
    amounts.values().removeIf(amount -> amount < 1e-4);
  }

  public synchronized List<PlaceAmount> amounts() {
    return amounts.entrySet().stream()
        .map(each -> new PlaceAmount(each.getKey(), each.getValue()))
        .toList();
  }

  /**
   * Each subtree's total.
   *
   * @param separate the subtrees that do not count towards their ancestors
   */
  synchronized Map<HierarchyPath, Double> totals(Predicate<HierarchyPath> separate) {
    Map<HierarchyPath, Double> totals = new HashMap<>();
    amounts.forEach(
        (place, amount) -> {
          HierarchyPath above = place;
          totals.merge(above, amount, Double::sum);
          while (above.depth() > 0 && !separate.test(above)) {
            above = above.parent();
            totals.merge(above, amount, Double::sum);
          }
        });
    return totals;
  }

  private void keepLargestSubtrees() {
    Map<HierarchyPath, Double> totals = totals(place -> false);
    Map<HierarchyPath, Double> kept = new HashMap<>(Map.of(HierarchyPath.ROOT, 0.0));
    totals.keySet().stream()
        .sorted(
            Comparator.<HierarchyPath, Double>comparing(totals::get, Comparator.reverseOrder())
                .thenComparing(HierarchyPath::depth))
        .limit(MOST_PLACES / 2)
        .forEach(place -> kept.put(place, 0.0));
    amounts.forEach(
        (place, amount) -> {
          HierarchyPath nearest = place;
          while (!kept.containsKey(nearest)) {
            nearest = nearest.parent();
          }
          kept.merge(nearest, amount, Double::sum);
        });
    amounts.clear();
    amounts.putAll(kept);
  }
}
