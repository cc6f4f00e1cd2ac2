package dev.tendril.query.hierarchies;

import dev.tendril.history.LifelogReader;
import dev.tendril.history.LifelogSnapshot;
import dev.tendril.history.log.ChangeLogReader;
import dev.tendril.model.SubjectState;
import dev.tendril.model.TypeCatalog;
import dev.tendril.platform.FailureTolerantLoop;
import dev.tendril.xpath.gathering.LocalHierarchyStore;
import dev.tendril.xpath.gathering.SubtreeMap;
import dev.tendril.xpath.tree.SubjectLeaf;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Keeps the subtrees that this instance owns in memory, up to date with the change log. */
@Component
final class OwnedSubtreeCache {
  private record Entry(
      StoredHierarchy hierarchy, Map<String, Set<String>> family, LocalHierarchyStore store) {}

  private final HierarchyRepository hierarchies;
  private final SubtreeOwnership ownership;
  private final LifelogReader lifelog;
  private final HierarchyChangeReader changes;
  private final Clock clock;
  private final String self;

  /** Keyed by the hierarchy's version, which is unique across hierarchies. */
  private final Map<Long, Entry> held = new ConcurrentHashMap<>();

  OwnedSubtreeCache(
      HierarchyRepository hierarchies,
      SubtreeOwnership ownership,
      LifelogReader lifelog,
      HierarchyChangeReader changes,
      QueryInstanceClient instances,
      Clock clock) {
    this.hierarchies = hierarchies;
    this.ownership = ownership;
    this.lifelog = lifelog;
    this.changes = changes;
    this.clock = clock;
    self = instances.self();
  }

  /**
   * Returns this instance's subtrees with every change up to {@code number}. They are empty if not
   * yet loaded, or if the type's subtypes or static properties have changed since the load.
   */
  LocalHierarchyStore at(long number, StoredHierarchy hierarchy, TypeCatalog catalog) {
    Entry own = held.get(hierarchy.version());
    return own != null
            && own.family.equals(hierarchy.staticProperties(catalog))
            && catchUp(own, number)
        ? own.store
        : new LocalHierarchyStore(hierarchy.levels(), SubtreeMap.whole(false), number, each -> {});
  }

  /** Loads the subtrees that this instance owns or is taking over, and drops the rest. */
  @Scheduled(fixedDelay = 500)
  synchronized void syncWithClaims() {
    List<StoredHierarchy> all = hierarchies.findByOrderByName();
    held.keySet().retainAll(all.stream().map(StoredHierarchy::version).toList());
    if (!all.isEmpty()) {
      TypeCatalog catalog = lifelog.catalog();
      FailureTolerantLoop.forEach(
          all,
          each -> ownership.find(each).ifPresent(claims -> syncWithClaims(each, claims, catalog)));
    }
  }

  private void syncWithClaims(
      StoredHierarchy hierarchy, SubtreeMap<SubtreeClaim> claims, TypeCatalog catalog) {
    SubtreeMap<Boolean> share = claims.map(claim -> claim.isHeldBy(self));
    Entry own = held.get(hierarchy.version());
    if (own == null
        || !own.store.share().equals(share)
        || !own.family.equals(hierarchy.staticProperties(catalog))) {
      // Queries use the old subtrees until the new ones are loaded.
      held.put(hierarchy.version(), lifelog.snapshot(snapshot -> load(hierarchy, share, snapshot)));
    }
    for (SubtreeClaim claim : claims.places().values()) {
      if (self.equals(claim.heir())) {
        ownership.completeMove(hierarchy, claim.place());
      }
    }
  }

  private static Entry load(
      StoredHierarchy hierarchy, SubtreeMap<Boolean> share, LifelogSnapshot snapshot) {
    Function<SubjectState, SubjectLeaf> placer = hierarchy.placer(snapshot.catalog());
    Consumer<Consumer<SubjectLeaf>> subjects =
        each ->
            snapshot.statesOf(hierarchy.type()).forEach(state -> each.accept(placer.apply(state)));
    var store = new LocalHierarchyStore(hierarchy.levels(), share, snapshot.number(), subjects);
    return new Entry(hierarchy, hierarchy.staticProperties(snapshot.catalog()), store);
  }

  /** Applies new changes in the background, to speed up queries and drop deleted subjects. */
  @Scheduled(fixedDelay = 250)
  void follow() {
    FailureTolerantLoop.forEach(
        held.values(),
        own -> {
          catchUp(own, changes.feedHead());
          own.store.expireCache(clock.instant());
        });
  }

  /** Returns false, and forces a reload, if the needed changes were pruned from the log. */
  private boolean catchUp(Entry own, long number) {
    if (own.store.number() >= number) {
      return true;
    }
    synchronized (own) {
      try {
        if (own.store.number() < number) {
          own.store.apply(changes.since(own.store.number(), own.hierarchy, own.store.share()));
        }
        return true;
      } catch (ChangeLogReader.PrunedException e) {
        held.remove(own.hierarchy.version(), own);
        return false;
      }
    }
  }
}
