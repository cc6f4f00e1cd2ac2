package dev.tendril.dpl.standing;

import dev.tendril.dpl.plan.IndexedJoin;
import java.util.List;

/** Finds the subjects that may join with a given one. It may return extra ones, but misses none. */
sealed interface JoinIndex permits SpatialJoinIndex, HashJoinIndex, ExtentJoinIndex {
  /**
   * Returns a spatial index for a join by distance, WITHIN or CROSSES, and otherwise a hash index.
   */
  static JoinIndex of(
      SubjectValueLayout layout,
      OutageAwareClock hub,
      BoundQueryPool bindings,
      PlanEvaluator evaluator) {
    if (layout.isSpatial()) {
      return new SpatialJoinIndex(layout, bindings, evaluator);
    }
    return layout.paired == 1
        ? new HashJoinIndex(layout, 0, 0, bindings, evaluator)
        : between(0, 1, layout, hub, bindings, evaluator);
  }

  /** An index of two sides that also allows for the errors of positions. */
  static JoinIndex between(
      int earlier,
      int later,
      SubjectValueLayout layout,
      OutageAwareClock hub,
      BoundQueryPool bindings,
      PlanEvaluator evaluator) {
    IndexedJoin join = layout.joinOf(later).orElse(null);
    return join == null || join.kind() == IndexedJoin.Kind.EQUALITY
        ? new HashJoinIndex(layout, earlier, later, bindings, evaluator)
        : new ExtentJoinIndex(join, layout, hub, bindings, evaluator);
  }

  /** Reindexes the subject after its values changed. */
  void moved(WatchedSubject subject);

  /** Reindexes the subject after a change to its type or to its own subscriptions. */
  default void reindex(WatchedSubject subject) {
    moved(subject);
  }

  /** Reindexes the subject after it has fallen silent, or has stopped being so. */
  default void statusChanged(WatchedSubject subject) {}

  /** Called when the parameters in use change; returns true if all subjects need reindexing. */
  default boolean argumentsChanged() {
    return false;
  }

  /** Loads into the CPU cache what reindexing and searching for these subjects will read. */
  default long fetchSearches(List<WatchedSubject> subjects) {
    return 0;
  }

  /** Loads into the CPU cache what returning this subject from a search will read. */
  default long touch(WatchedSubject found) {
    return 0;
  }

  /** The widest range so far in a join by distance, in metres. */
  default double reach() {
    return 0;
  }

  /** Adds the subjects that may form a row with this one, which is in relation {@code side}. */
  void collect(WatchedSubject subject, int side, List<WatchedSubject> found);
}
