package dev.tendril.xpath.gathering;

import dev.tendril.model.SubjectId;
import dev.tendril.xpath.language.CompiledXPath;
import dev.tendril.xpath.language.XPathBudget;
import dev.tendril.xpath.language.XPathLimitException;
import dev.tendril.xpath.tree.HierarchyBranch;
import dev.tendril.xpath.tree.HierarchyLevels;
import dev.tendril.xpath.tree.HierarchyPath;
import dev.tendril.xpath.tree.StalenessCutoffs;
import dev.tendril.xpath.tree.SubjectLeaf;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One server instance's in-memory data for a hierarchy: the subtrees it owns, and its cache. */
public final class LocalHierarchyStore {
  /** The locally owned subjects as of one position ({@code number}) in the change log. */
  record Snapshot(long number, HierarchyBranch tree) {}

  /** The most subjects that one query may bring together. */
  static final int MOST_GATHERED = 1_000_000;

  final HierarchyLevels levels;
  final RemoteSubtreeCache cache;
  private final SubtreeMap<Boolean> share;
  private final Map<SubjectId, SubjectLeaf> subjects = new HashMap<>();
  private volatile Snapshot version;

  /**
   * Loads the subtrees that {@code share} marks as owned by this instance.
   *
   * @param all feeds every subject of the hierarchy, as of {@code number}, to a consumer
   */
  public LocalHierarchyStore(
      HierarchyLevels levels,
      SubtreeMap<Boolean> share,
      long number,
      Consumer<Consumer<SubjectLeaf>> all) {
    this.levels = levels;
    this.share = share;
    cache = new RemoteSubtreeCache(number);
    if (share.places().containsValue(true)) {
      all.accept(this::keep);
    }
    version = new Snapshot(number, HierarchyBranch.of(subjects.values()));
  }

  /**
   * Returns a store of other subtrees, sharing the subjects that both hold. Its number is the
   * earlier of the two parts', so apply the changes up to the later one before using it.
   *
   * @param added the subjects that this store lacks, as of {@code number}
   */
  public LocalHierarchyStore withShare(
      SubtreeMap<Boolean> other, long number, List<SubjectLeaf> added) {
    Snapshot now = version;
    return new LocalHierarchyStore(
        levels,
        other,
        Math.min(now.number, number),
        each -> {
          now.tree.forEach(HierarchyPath.ROOT, each);
          added.forEach(each);
        });
  }

  /** The subjects of this instance's subtrees, without the cache. */
  public HierarchyBranch tree() {
    return version.tree;
  }

  /** An estimate of the heap that the subtrees and the cache take. */
  public long bytes() {
    return tree().bytes() + cache.bytes();
  }

  public void clearCache() {
    cache.invalidate(number());
  }

  /** Maps each subtree to whether this instance stores its subjects. */
  public SubtreeMap<Boolean> share() {
    return share;
  }

  public long number() {
    return version.number;
  }

  public synchronized int size() {
    return subjects.size();
  }

  /** Applies the changes since {@link #number}. Running queries keep their older snapshot. */
  public synchronized void apply(HierarchyDelta delta) {
    if (delta.revised()) {
      cache.invalidate(delta.number());
    }
    List<SubjectLeaf> removed =
        delta.touched().stream().map(subjects::remove).filter(Objects::nonNull).toList();
    List<SubjectLeaf> added = delta.present().stream().filter(this::keep).toList();
    version = new Snapshot(delta.number(), version.tree.with(removed, added));
  }

  public void expireCache(Instant now) {
    cache.expire(now);
  }

  /** Answers another instance's subqueries; null if any requested subtree is not stored here. */
  public SubtreeQuery.@Nullable Answers answer(
      List<SubtreeQuery> subqueries, StalenessCutoffs staleness, XPathBudget budget) {
    if (!subqueries.stream().allMatch(subquery -> share.isAll(subquery.region(), true))) {
      return null;
    }
    Snapshot now = version;
    List<List<SubjectLeaf>> answers = new ArrayList<>();
    long weight = 0;
    for (SubtreeQuery subquery : subqueries) {
      var test = CompiledXPath.filter(subquery.filter(), levels, staleness, budget);
      List<SubjectLeaf> found = subquery.region().subjects(now.tree, test);
      answers.add(found);
      weight += SubjectLeaf.weight(found);
      checkWeight(weight);
    }
    return new SubtreeQuery.Answers(now.number, answers);
  }

  /** Throws if the gathered subjects' total {@link SubjectLeaf#weight()} exceeds the limit. */
  public static void checkWeight(long weight) {
    if (weight > MOST_GATHERED) {
      throw XPathLimitException.past("1,000,000 gathered subjects, or fewer large ones");
    }
  }

  Snapshot version() {
    return version;
  }

  private boolean keep(SubjectLeaf subject) {
    boolean held = share.at(subject.parent());
    if (held) {
      subjects.put(subject.key(), subject);
    }
    return held;
  }
}
