package dev.tendril.dens;

import dev.tendril.dens.merge.BoundedEntryBatch;
import dev.tendril.dens.merge.MeshMessage;
import dev.tendril.dens.merge.MeshMessage.Hello;
import dev.tendril.dens.merge.MeshMessage.PushEntries;
import dev.tendril.dens.state.NotificationEntry;
import dev.tendril.dens.state.ReplicaDigest;
import dev.tendril.dens.state.ReplicaEntry;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;

/** Collects a transaction's peer messages and listener calls, to run only after the commit. */
final class PostCommitActions implements PeerTransport {
  private final List<Map.Entry<String, MeshMessage>> messages = new ArrayList<>();
  private final Map<String, ReplicaEntry> changedEntries = new LinkedHashMap<>();
  private final Map<String, NotificationEntry> detected = new LinkedHashMap<>();
  private final List<Consumer<ReplicaListener>> calls = new ArrayList<>();
  private final Set<UUID> inboxes = new LinkedHashSet<>();
  private boolean subscriptions;

  @Override
  public void send(String to, MeshMessage message) {
    messages.add(Map.entry(to, message));
  }

  /** Queues the entry for the peers that keep a copy of it. */
  void pushToReplicas(ReplicaEntry entry) {
    changedEntries.merge(entry.key(), entry, ReplicaEntry::join);
  }

  /** Queues the notification for the peers that run its subscription's watchdog. */
  void pushToWatchers(NotificationEntry notification) {
    detected.put(notification.key(), notification);
  }

  void notifyListeners(Consumer<ReplicaListener> call) {
    calls.add(call);
  }

  void inboxChanged(UUID subscription) {
    inboxes.add(subscription);
  }

  void subscriptionsChanged() {
    subscriptions = true;
  }

  boolean changedSubscriptions() {
    return subscriptions;
  }

  /** Sends entries straight to each peer, with no relay whose failure could delay a warning. */
  void dispatch(
      ReachableAgentRanking membership, PeerTransport network, List<ReplicaListener> listeners) {
    if (!changedEntries.isEmpty() || !detected.isEmpty()) {
      for (String member : membership.members()) {
        if (!member.equals(membership.self())) {
          push(member, membership.of(member), network);
        }
      }
    }
    messages.forEach(message -> network.send(message.getKey(), message.getValue()));
    for (ReplicaListener listener : listeners) {
      if (subscriptions) {
        listener.subscriptionsChanged();
      }
      calls.forEach(call -> call.accept(listener));
      inboxes.forEach(listener::inboxChanged);
    }
  }

  private void push(String member, Hello hello, PeerTransport network) {
    BoundedEntryBatch batch = new BoundedEntryBatch();
    for (ReplicaEntry entry : changedEntries.values()) {
      if (ReplicaDigest.has(hello.holds(), entry.branch())) {
        batch.add(entry);
      }
    }
    for (NotificationEntry notification : detected.values()) {
      if (!ReplicaDigest.has(hello.holds(), notification.branch())
          && hello.installed().contains(notification.to().id())) {
        batch.add(notification);
      }
    }
    if (!batch.entries().isEmpty()) {
      network.send(member, new PushEntries(batch.entries()));
    }
  }
}
