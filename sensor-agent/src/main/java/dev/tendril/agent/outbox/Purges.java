package dev.tendril.agent.outbox;

import dev.tendril.model.SubjectId;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** Tells the parts of the agent which subjects the hub has purged. */
public final class Purges {
  /** Tells a purged subject without naming it. */
  @FunctionalInterface
  public interface Purged {
    /** When the subject was purged, if it was. What is dated after that belongs to a new one. */
    Optional<Instant> at(SubjectId subject);
  }

  private final List<Consumer<Purged>> holders = new CopyOnWriteArrayList<>();

  /**
   * Adds what makes a part forget, in its tables and in memory. It is called outside a transaction,
   * on news of a purge, and again later if it throws or the agent dies meanwhile.
   */
  public void onPurge(Consumer<Purged> forgetting) {
    holders.add(forgetting);
  }

  void tell(Purged purged) {
    holders.forEach(holder -> holder.accept(purged));
  }
}
