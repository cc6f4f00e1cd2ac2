package dev.tendril.xpath.gathering;

import dev.tendril.xpath.language.XPathInputSubtree;
import dev.tendril.xpath.tree.HierarchyBranch;
import dev.tendril.xpath.tree.HierarchyPath;
import dev.tendril.xpath.tree.SubjectLeaf;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** Caches subtrees fetched from other server instances, for reuse by equal or narrower queries. */
final class RemoteSubtreeCache {
  /** One cached answer to a subquery. Entries are compared by identity. */
  static final class Entry {
    final SubtreeQuery asked;
    final Instant at;
    final HierarchyBranch tree;
    private final long weight;

    Entry(SubtreeQuery asked, Instant at, List<SubjectLeaf> subjects) {
      this.asked = asked;
      this.at = at;
      tree = HierarchyBranch.of(subjects);
      // A minimum weight caps the number of entries, because a look-up scans them all.
      weight = Math.max(SubjectLeaf.weight(subjects), CAPACITY / 1_000);
    }
  }

  /** The most total weight to keep, in units of {@link SubjectLeaf#weight()}. */
  static final int CAPACITY = 250_000;

  private static final Duration KEPT = Duration.ofHours(1);

  /** The cached answers, newest first. */
  private final Deque<Entry> pieces = new ArrayDeque<>();

  private long revisedAt;

  RemoteSubtreeCache(long number) {
    revisedAt = number;
  }

  /** Returns the entries that are recent enough and overlap the scope, newest first. */
  synchronized List<Entry> find(XPathInputSubtree scope, Instant notBefore) {
    HierarchyPath at = scope.place();
    return pieces.stream()
        .filter(
            entry ->
                !entry.at.isBefore(notBefore) && scope.filter().containsAll(entry.asked.filter()))
        .filter(
            entry -> entry.asked.region().contains(at) || at.contains(entry.asked.region().place()))
        .toList();
  }

  /** Caches an answer, unless it was computed before the cache was last cleared. */
  synchronized void put(Entry entry, long number) {
    if (number < revisedAt) {
      return;
    }
    pieces.removeIf(old -> old.asked.equals(entry.asked));
    pieces.addFirst(entry);
    long weight = pieces.stream().mapToLong(each -> each.weight).sum();
    while (weight > CAPACITY) {
      weight -= pieces.removeLast().weight;
    }
  }

  /** Clears the cache after a correction or erasure, so that erased data is never served. */
  synchronized void invalidate(long number) {
    revisedAt = number;
    pieces.clear();
  }

  synchronized long bytes() {
    return pieces.stream().mapToLong(entry -> entry.tree.bytes()).sum();
  }

  synchronized void expire(Instant now) {
    pieces.removeIf(entry -> entry.at.isBefore(now.minus(KEPT)));
  }
}
