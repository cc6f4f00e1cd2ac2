package dev.tendril.dpl.standing;

import java.util.List;

/** Finds the subjects that may join with a given one. It may return extra ones, but misses none. */
sealed interface JoinIndex permits SpatialJoinIndex, HashJoinIndex {
  /** Returns a spatial index for a join by distance or WITHIN, and otherwise a hash index. */
  static JoinIndex of(SubjectValueLayout layout, BoundQueryPool bindings, PlanEvaluator evaluator) {
    return layout.isSpatial()
        ? new SpatialJoinIndex(layout, bindings, evaluator)
        : new HashJoinIndex(layout, bindings, evaluator);
  }

  /** Reindexes the subject after its values changed. */
  void moved(WatchedSubject subject);

  /** Reindexes the subject after a change to its type or to its own subscriptions. */
  default void reindex(WatchedSubject subject) {
    moved(subject);
  }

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
