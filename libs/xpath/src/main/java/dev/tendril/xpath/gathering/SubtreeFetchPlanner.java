package dev.tendril.xpath.gathering;

import dev.tendril.xpath.language.XPathInputSubtree;
import dev.tendril.xpath.tree.HierarchyPath;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;

/** Splits the subtrees that a query needs into parts: local, cached, or on one other instance. */
final class SubtreeFetchPlanner {
  /** A part that a cached answer covers. */
  record CacheHit(SubtreeQuery subquery, RemoteSubtreeCache.Entry piece) {}

  final List<SubtreeQuery> held = new ArrayList<>();
  final List<CacheHit> cached = new ArrayList<>();
  final Map<String, List<SubtreeQuery>> byOwner = new LinkedHashMap<>();

  private final SubtreeMap<Boolean> share;
  private final SubtreeMap<String> owners;

  private sealed interface DataOrigin {}

  private record LocalOrigin() implements DataOrigin {}

  private record CacheOrigin(RemoteSubtreeCache.Entry piece) implements DataOrigin {}

  private record RemoteOrigin(String instance) implements DataOrigin {}

  private record PlannedRegion(SubtreeWithExclusions region, DataOrigin supply) {}

  SubtreeFetchPlanner(SubtreeMap<Boolean> share, SubtreeMap<String> owners) {
    this.share = share;
    this.owners = owners;
  }

  boolean isLocal() {
    return cached.isEmpty() && byOwner.isEmpty();
  }

  /** Plans one needed subtree, given the cache entries that may serve it, best first. */
  void add(XPathInputSubtree scope, List<RemoteSubtreeCache.Entry> pieces) {
    // The paths at which the data may switch between local, cached and another instance's.
    SortedSet<HierarchyPath> cuts = new TreeSet<>(share.places().keySet());
    cuts.addAll(owners.places().keySet());
    for (RemoteSubtreeCache.Entry entry : pieces) {
      cuts.add(entry.asked.region().place());
      cuts.addAll(entry.asked.region().except());
    }
    cuts.removeIf(cut -> !scope.place().contains(cut));
    cuts.add(scope.place());

    Deque<PlannedRegion> enclosing = new ArrayDeque<>();
    for (HierarchyPath cut : cuts) {
      while (!enclosing.isEmpty() && !enclosing.element().region.place().contains(cut)) {
        enclosing.pop();
      }
      PlannedRegion around = enclosing.peek();
      DataOrigin supply = supply(cut, pieces);
      if (around != null && around.supply.equals(supply)) {
        continue;
      }
      if (around != null) {
        around.region.except().add(cut);
      }
      PlannedRegion cell =
          new PlannedRegion(new SubtreeWithExclusions(cut, new HashSet<>()), supply);
      enclosing.push(cell);
      assign(new SubtreeQuery(cell.region, scope.filter()), supply);
    }
  }

  private DataOrigin supply(HierarchyPath place, List<RemoteSubtreeCache.Entry> pieces) {
    if (share.at(place)) {
      return new LocalOrigin();
    }
    for (RemoteSubtreeCache.Entry entry : pieces) {
      if (entry.asked.region().contains(place)) {
        return new CacheOrigin(entry);
      }
    }
    return new RemoteOrigin(owners.at(place));
  }

  private void assign(SubtreeQuery subquery, DataOrigin supply) {
    if (supply instanceof RemoteOrigin owner) {
      byOwner.computeIfAbsent(owner.instance, unused -> new ArrayList<>()).add(subquery);
    } else if (supply instanceof CacheOrigin hit) {
      cached.add(new CacheHit(subquery, hit.piece));
    } else {
      held.add(subquery);
    }
  }
}
