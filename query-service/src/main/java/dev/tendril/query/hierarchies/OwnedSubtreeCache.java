package dev.tendril.query.hierarchies;

import com.google.common.collect.Maps;
import dev.tendril.history.LifelogReader;
import dev.tendril.model.TypeCatalog;
import dev.tendril.platform.FailureTolerantLoop;
import dev.tendril.platform.memory.MemoryBudget;
import dev.tendril.platform.memory.MemoryBudget.Use;
import dev.tendril.xpath.balancing.SubtreeClaim;
import dev.tendril.xpath.balancing.SubtreeTally;
import dev.tendril.xpath.gathering.LocalHierarchyStore;
import dev.tendril.xpath.gathering.SubtreeMap;
import java.time.Clock;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Keeps the subtrees that this instance owns in memory, up to date with the change log. */
@Component
final class OwnedSubtreeCache {
  private static final Logger log = LoggerFactory.getLogger(OwnedSubtreeCache.class);

  /** While there is no hierarchy, only one round in this many looks for a new one. */
  private static final int IDLE_ROUNDS = 10;

  private final HierarchyRepository hierarchies;
  private final SubtreeOwnership ownership;
  private final LifelogReader lifelog;
  private final HierarchyChangeReader changes;
  private final MemoryBudget budget;
  private final Clock clock;
  private final String self;

  /** Keyed by the hierarchy's version, which is unique across hierarchies. */
  private final Map<Long, HierarchyShareCache> held = new ConcurrentHashMap<>();

  /** The hierarchies that this instance has recorded as suspended, with the claims of that time. */
  private final Map<Long, SubtreeMap<SubtreeClaim>> suspended = new HashMap<>();

  private long rounds;

  OwnedSubtreeCache(
      HierarchyRepository hierarchies,
      SubtreeOwnership ownership,
      LifelogReader lifelog,
      HierarchyChangeReader changes,
      QueryInstanceClient instances,
      MemoryBudget budget,
      Clock clock) {
    this.budget = budget;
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
    HierarchyShareCache own = held.get(hierarchy.version());
    return own != null && own.family.equals(hierarchy.staticProperties(catalog))
        ? own.at(number)
        : HierarchyShareCache.empty(hierarchy, number);
  }

  /** The bytes that this instance's hierarchies may take in all. */
  long capacity() {
    return budget.held(Use.HIERARCHIES) + budget.free(Use.HIERARCHIES);
  }

  /** The bytes of this instance's subtrees, loaded or not, by the hierarchy's version. */
  Map<Long, SubtreeTally> sizes() {
    return Maps.transformValues(held, HierarchyShareCache::sizes);
  }

  @Scheduled(fixedDelay = 500)
  void pollClaims() {
    if (rounds++ % IDLE_ROUNDS == 0 || !held.isEmpty()) {
      syncWithClaims();
    }
  }

  /** Loads the subtrees that this instance owns or is taking over, and drops the rest. */
  synchronized void syncWithClaims() {
    List<StoredHierarchy> all = hierarchies.findByOrderByName();
    Set<Long> gone = new HashSet<>(held.keySet());
    all.forEach(each -> gone.remove(each.version()));
    gone.stream().map(held::remove).filter(Objects::nonNull).forEach(HierarchyShareCache::close);
    suspended.keySet().removeAll(gone);
    if (!all.isEmpty()) {
      TypeCatalog catalog = lifelog.catalog();
      FailureTolerantLoop.forEach(
          all,
          each -> ownership.find(each).ifPresent(claims -> syncWithClaims(each, claims, catalog)));
    }
  }

  private void syncWithClaims(
      StoredHierarchy hierarchy, SubtreeMap<SubtreeClaim> claims, TypeCatalog catalog) {
    String refusal = current(hierarchy, catalog).hold(SubtreeClaim.heldBy(self, claims));
    List<SubtreeClaim> arriving =
        claims.places().values().stream().filter(claim -> self.equals(claim.heir())).toList();
    if (refusal == null) {
      arriving.forEach(claim -> ownership.completeMove(hierarchy, claim.place()));
      if (suspended.containsKey(hierarchy.version())) {
        ownership.setSuspended(hierarchy, null);
        suspended.remove(hierarchy.version());
      }
    } else if (!arriving.isEmpty()) {
      ownership.abandonMoves(hierarchy);
    } else if (!claims.equals(suspended.get(hierarchy.version()))) {
      log.warn("{}", refusal);
      ownership.setSuspended(hierarchy, refusal);
      suspended.put(hierarchy.version(), claims);
    }
  }

  /** Starts afresh if the type's subtypes or static properties have changed. */
  private HierarchyShareCache current(StoredHierarchy hierarchy, TypeCatalog catalog) {
    Map<String, Set<String>> family = hierarchy.staticProperties(catalog);
    HierarchyShareCache old = held.get(hierarchy.version());
    if (old != null && old.family.equals(family)) {
      return old;
    }
    var fresh =
        new HierarchyShareCache(
            hierarchy, family, lifelog, changes, budget.open(Use.HIERARCHIES), clock);
    held.put(hierarchy.version(), fresh);
    if (old != null) {
      old.close();
    }
    return fresh;
  }

  /** Applies new changes in the background, to speed up queries and drop deleted subjects. */
  @Scheduled(fixedDelay = 250)
  void follow() {
    FailureTolerantLoop.forEach(
        held.values(),
        own -> {
          own.at(changes.feedHead());
          own.trimCache();
        });
  }
}
