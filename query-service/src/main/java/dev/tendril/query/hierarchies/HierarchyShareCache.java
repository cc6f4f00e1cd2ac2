package dev.tendril.query.hierarchies;

import dev.tendril.history.LifelogReader;
import dev.tendril.history.LifelogSnapshot;
import dev.tendril.history.log.ChangeLogReader;
import dev.tendril.model.SubjectState;
import dev.tendril.platform.memory.MemoryBudget.Reservation;
import dev.tendril.xpath.balancing.SubtreeTally;
import dev.tendril.xpath.gathering.LocalHierarchyStore;
import dev.tendril.xpath.gathering.SubtreeMap;
import dev.tendril.xpath.tree.HierarchyBranch;
import dev.tendril.xpath.tree.SubjectLeaf;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * This instance's share of one hierarchy: the subtrees that it owns or copies, held in memory as
 * far as the memory budget allows.
 */
final class HierarchyShareCache implements AutoCloseable {
  /** A share that did not fit, with the sizes of the subtrees that are not loaded. */
  private record Shortfall(SubtreeMap<Boolean> share, SubtreeTally sizes, long bytes, Instant at) {}

  /** The subjects that a new share adds, as of a change number. */
  private record Addition(long number, List<SubjectLeaf> subjects) {}

  private static final SubtreeMap<Boolean> NOTHING = SubtreeMap.whole(false);

  /** After this, a share that did not fit is measured again, since it may have shrunk. */
  private static final Duration RETRY = Duration.ofMinutes(5);

  /** By type, the static properties with which the subjects are loaded. */
  final Map<String, Set<String>> family;

  private final StoredHierarchy hierarchy;
  private final LifelogReader lifelog;
  private final HierarchyChangeReader changes;
  private final Reservation memory;
  private final Clock clock;
  private volatile LocalHierarchyStore store;
  private volatile @Nullable Shortfall shortfall;

  /** Reserved for subjects that are being loaded. */
  private long loadingBytes;

  private boolean closed;

  HierarchyShareCache(
      StoredHierarchy hierarchy,
      Map<String, Set<String>> family,
      LifelogReader lifelog,
      HierarchyChangeReader changes,
      Reservation memory,
      Clock clock) {
    this.hierarchy = hierarchy;
    this.family = family;
    this.lifelog = lifelog;
    this.changes = changes;
    this.memory = memory;
    this.clock = clock;
    store = empty(hierarchy, lifelog.head());
  }

  static LocalHierarchyStore empty(StoredHierarchy hierarchy, long number) {
    return new LocalHierarchyStore(hierarchy.levels(), NOTHING, number, each -> {});
  }

  /**
   * The subtrees with every change up to {@code number}. None are left if they have outgrown the
   * budget or the changes were pruned from the log, until {@link #hold} is called again.
   */
  LocalHierarchyStore at(long number) {
    LocalHierarchyStore current = store;
    if (current.number() >= number) {
      return current;
    }
    synchronized (this) {
      replaceStore(store, number);
      return store;
    }
  }

  /**
   * Loads the subtrees that are missing from a share, and drops those outside it. Queries use the
   * old ones meanwhile. Call it from one thread at a time.
   *
   * @return null if the whole share is held, or else why not
   */
  @Nullable String hold(SubtreeMap<Boolean> share) {
    Shortfall last = shortfall;
    if (store.share().equals(share)) {
      shortfall = null;
    } else if (last == null || !last.share.equals(share) || isWorthRetrying(last)) {
      load(share);
    }
    Shortfall now = shortfall;
    return now == null
        ? null
        : "Hierarchy '%s' is suspended: it needs %d MB more on one instance. %s Another query instance would take a part of it."
            .formatted(hierarchy.name(), 1 + (now.bytes >> 20), memory.refusal());
  }

  /** The bytes of the share's subtrees, loaded or not. */
  SubtreeTally sizes() {
    SubtreeTally sizes = new SubtreeTally();
    HierarchyBranch tree = store.tree();
    tree.forEachSize(tree.bytes() / 1_000, sizes::add);
    Shortfall missing = shortfall;
    if (missing != null) {
      missing.sizes.amounts().forEach(each -> sizes.add(each.place(), each.amount()));
    }
    return sizes;
  }

  /** Drops old cached answers, and all of them if the budget has no room. */
  synchronized void trimCache() {
    store.expireCache(clock.instant());
    reserve(store, loadingBytes);
  }

  @Override
  public synchronized void close() {
    closed = true;
    memory.close();
  }

  private boolean isWorthRetrying(Shortfall last) {
    // A tenth to spare, so that a share at the very edge is not loaded and dropped again and again.
    boolean fits = reserveForLoading(last.bytes + (last.bytes + store.bytes()) / 10);
    reserveForLoading(0);
    return fits || last.at.plus(RETRY).isBefore(clock.instant());
  }

  private void load(SubtreeMap<Boolean> share) {
    // Dropping comes first, since it makes room.
    LocalHierarchyStore old = store;
    SubtreeMap<Boolean> kept = share.combine(old.share(), Boolean::logicalAnd);
    if (!kept.equals(old.share())) {
      changeShare(old, kept, new Addition(old.number(), List.of()));
    }
    LocalHierarchyStore narrowed = store;
    if (!narrowed.share().equals(share)) {
      try {
        lifelog
            .snapshot(snapshot -> read(snapshot, share, narrowed.share()))
            .ifPresent(added -> changeShare(narrowed, share, added));
      } finally {
        reserveForLoading(0);
      }
    }
  }

  private void changeShare(LocalHierarchyStore old, SubtreeMap<Boolean> share, Addition added) {
    LocalHierarchyStore next = old.withShare(share, added.number, added.subjects);
    synchronized (this) {
      loadingBytes = 0;
      shortfall = null;
      replaceStore(next, Math.max(added.number, old.number()));
    }
  }

  /** Reads the subjects that a share adds. If they do not fit, it only measures them. */
  private Optional<Addition> read(
      LifelogSnapshot snapshot, SubtreeMap<Boolean> share, SubtreeMap<Boolean> loaded) {
    Function<SubjectState, SubjectLeaf> placer = hierarchy.placer(snapshot.catalog());
    List<SubjectLeaf> subjects = new ArrayList<>();
    SubtreeTally sizes = new SubtreeTally();
    long bytes = 0;
    boolean fits = true;
    for (SubjectState state : snapshot.statesOf(hierarchy.type())) {
      SubjectLeaf subject = placer.apply(state);
      if (!share.at(subject.parent()) || loaded.at(subject.parent())) {
        continue;
      }
      subjects.add(subject);
      bytes += subject.bytes();
      if (!fits || !reserveForLoading(bytes)) {
        fits = false;
        subjects.forEach(each -> sizes.add(each.parent(), (double) each.bytes()));
        subjects.clear();
        reserveForLoading(0);
      }
    }
    if (!fits) {
      shortfall = new Shortfall(share, sizes, bytes, clock.instant());
    }
    return fits ? Optional.of(new Addition(snapshot.number(), subjects)) : Optional.empty();
  }

  /** Brings a store up to a change number and uses it, or none if that is not possible. */
  private void replaceStore(LocalHierarchyStore next, long number) {
    try {
      if (next.number() < number) {
        next.apply(changes.since(next.number(), hierarchy, next.share()));
      }
      store = next;
      if (reserve(next, loadingBytes)) {
        return;
      }
      shortfall = new Shortfall(next.share(), sizes(), next.bytes(), clock.instant());
    } catch (ChangeLogReader.PrunedException e) {
      shortfall = null;
    }
    store = empty(hierarchy, number);
    reserve(store, loadingBytes);
  }

  private synchronized boolean reserveForLoading(long bytes) {
    boolean fits = reserve(store, bytes);
    loadingBytes = fits ? bytes : loadingBytes;
    return fits;
  }

  private boolean reserve(LocalHierarchyStore held, long more) {
    if (closed || memory.tryResize(held.bytes() + more)) {
      return true;
    }
    held.clearCache();
    return memory.tryResize(held.bytes() + more);
  }
}
