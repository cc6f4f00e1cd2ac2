package dev.tendril.dens;

import dev.tendril.dens.state.EntryStore;
import dev.tendril.dens.state.Notification;
import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** An agent's store, with the indexes that inboxes need. */
public interface Disk extends EntryStore {
  /**
   * A notification, and its place on this disk.
   *
   * @param position grows with each arrival, and is never used twice
   * @param since for how many milliseconds the node had run when it arrived
   */
  record Held(Notification notification, long position, long since) {}

  /** Where a waiting notification stands. */
  record Slot(String key, long position) {}

  /** Of one subscription's notifications on this disk. */
  record Counts(int waiting, int removed) {}

  /**
   * Runs the work as a transaction, or as part of the caller's. Only one runs at a time, which is
   * all the locking that a replica has.
   */
  <T> T atomically(Supplier<T> work);

  /** Runs the action once this transaction is durable, before the next one starts. */
  void afterCommit(Runnable action);

  /** Runs the action if this transaction fails. */
  void onRollback(Runnable action);

  /** Sets the {@link Held#since} of what arrives from now on. */
  void stamp(long now);

  /** The first of a subscription's waiting notifications after a position. */
  List<Held> waiting(UUID subscription, long after, int limit);

  /** What waits from one node, from this sequence on, by sequence. */
  List<Slot> waitingFrom(UUID subscription, String node, long sequence);

  /** Gives the entry a new position, after all others. */
  void moveLast(String key);

  @Nullable Held find(String id);

  Counts counts(UUID subscription);

  /** The subscriptions for which something waits. */
  List<UUID> inboxes();
}
