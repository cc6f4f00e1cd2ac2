package dev.tendril.xpath.gathering;

import dev.tendril.xpath.tree.HierarchyPath;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.function.Function;

/** Maps subtrees to values. A node without a value of its own gets its nearest ancestor's. */
public record SubtreeMap<T>(Map<HierarchyPath, T> places) {
  public SubtreeMap {
    if (!places.containsKey(HierarchyPath.ROOT)) {
      throw new IllegalArgumentException("The root needs a value");
    }
    places = Map.copyOf(places);
  }

  public static <T> SubtreeMap<T> whole(T value) {
    return new SubtreeMap<>(Map.of(HierarchyPath.ROOT, value));
  }

  public T at(HierarchyPath place) {
    int depth = places.size() == 1 ? 0 : place.depth();
    T value = places.get(place.upTo(depth));
    while (value == null) {
      value = places.get(place.upTo(--depth));
    }
    return value;
  }

  /** Maps the values, dropping entries that equal their parent's so that results compare equal. */
  public <R> SubtreeMap<R> map(Function<T, R> change) {
    Map<HierarchyPath, R> changes = new HashMap<>();
    places.forEach(
        (place, value) -> {
          R own = change.apply(value);
          if (place.depth() == 0 || !own.equals(change.apply(at(place.parent())))) {
            changes.put(place, own);
          }
        });
    return new SubtreeMap<>(changes);
  }

  /** Maps each node to a function of its values here and in the other map. */
  public SubtreeMap<T> combine(SubtreeMap<T> other, BinaryOperator<T> function) {
    Map<HierarchyPath, T> both = new HashMap<>(places);
    both.putAll(other.places);
    both.replaceAll((place, value) -> function.apply(at(place), other.at(place)));
    return new SubtreeMap<>(both).map(value -> value);
  }

  /** Whether every node of the subtree, apart from its exclusions, maps to this value. */
  boolean isAll(SubtreeWithExclusions region, T value) {
    return at(region.place()).equals(value)
        && places.entrySet().stream()
            .allMatch(cut -> cut.getValue().equals(value) || !region.contains(cut.getKey()));
  }
}
