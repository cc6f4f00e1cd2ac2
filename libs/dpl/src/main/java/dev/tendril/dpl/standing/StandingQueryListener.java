package dev.tendril.dpl.standing;

import dev.tendril.model.SubjectId;
import dev.tendril.model.events.LifelogChange;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Receives an engine's output. Store everything from one engine call in one transaction. */
@FunctionalInterface
public interface StandingQueryListener {
  void notice(SubscriberNotice notice);

  /**
   * Reports a row's new state, or null if the row is gone. It is not called for the rows of a
   * subscription that ends or is suspended, which are all gone.
   */
  default void rowChanged(
      String subscription, List<SubjectId> subjects, @Nullable SavedRowState state) {}

  /** The subscription's overall state may have changed. Fetch it after the engine call returns. */
  default void verdictChanged(String subscription) {}

  /**
   * A reading is about to be applied that is older than its subject's newest, so what it shows may
   * cause no notice.
   *
   * @param change the number of the change set that added it
   */
  default void lateReading(LifelogChange.Added reading, Instant newest, long change) {}

  /** Asks to set the engine's memory to so many bytes in all. Returns false to refuse growth. */
  default boolean reserve(long bytes) {
    return true;
  }

  /** Tells a subscriber why the query's rows got no memory, and what helps. */
  default String memoryRefusal() {
    return EngineMemoryException.MESSAGE + " Narrow the query, and subscribe again.";
  }

  /**
   * Called before each change is applied. It may throw, to stop an engine that is then discarded.
   */
  default void beforeChange() {}
}
