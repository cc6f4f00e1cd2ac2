package dev.tendril.dens;

import dev.tendril.dens.state.NotificationEntry;
import java.util.UUID;

/** Notified of a replica's committed changes. Runs under the store's lock, so must not block. */
public interface ReplicaListener {
  /** Subscriptions, watchdog assignments or the reachable peers may have changed. */
  default void subscriptionsChanged() {}

  default void inboxChanged(UUID subscription) {}

  /**
   * Another node raised this notification, for a subscription that this agent stores or evaluates.
   * May be called twice. Notifications that this agent raises later follow it in the inbox.
   */
  default void arrived(NotificationEntry notification) {}

  /** The hub erased readings, so {@link AgentReplica#erased} may now be true for more of them. */
  default void erased() {}

  /** Another agent sent these bytes with {@link AgentReplica#broadcast} or {@code send}. */
  default void received(String from, byte[] payload) {}
}
