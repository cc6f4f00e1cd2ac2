package dev.tendril.dens;

import dev.tendril.dens.state.AuditStamp;
import dev.tendril.dens.state.DeliveryState;
import dev.tendril.dens.state.NotificationEntry;
import dev.tendril.dens.state.ReplicaDigest;
import dev.tendril.dens.state.ReplicaEntryStore;
import dev.tendril.model.events.SmileMessageCodec;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/**
 * Stores acknowledgements that reach this agent before their notification, which the user read at
 * another agent. Each is applied when its notification arrives.
 */
final class EarlyAckBuffer {
  private static final String STORE_KEY = "early acks";
  private static final int MAX_ACKS = 2_000;

  /** Acks expire because an id may be mistyped, or its notification already deleted. */
  private static final long TTL_MILLIS = Duration.ofDays(7).toMillis();

  record Ack(UUID subscription, String id, AuditStamp by, long since, boolean receipt) {
    DeliveryState fate() {
      return receipt ? DeliveryState.receivedBy(by) : DeliveryState.acknowledgedBy(by);
    }

    static String key(String id, boolean receipt) {
      return receipt ? id + " receipt" : id;
    }
  }

  private final ReplicaEntryStore store;
  private final Map<String, Ack> acks = new LinkedHashMap<>();
  private long branches;
  private boolean unsaved;

  EarlyAckBuffer(ReplicaEntryStore store) {
    this.store = store;
    byte[] kept = store.note(STORE_KEY);
    if (kept != null) {
      Arrays.stream(SmileMessageCodec.SMILE.readValue(kept, Ack[].class)).forEach(this::add);
    }
    unsaved = false;
  }

  /** A bit set of the replica's buckets (branches) that hold the acknowledged inboxes. */
  long branches() {
    return branches;
  }

  void add(Ack ack) {
    acks.putIfAbsent(Ack.key(ack.id(), ack.receipt()), ack);
    if (acks.size() > MAX_ACKS) {
      acks.remove(acks.keySet().iterator().next());
    }
    branches |= ReplicaDigest.bit(ReplicaDigest.branchOf(ack.subscription()));
    unsaved = true;
  }

  /** The notification with its buffered acks applied, or empty if they change nothing. */
  Optional<NotificationEntry> applyTo(NotificationEntry arrival) {
    NotificationEntry marked = arrival;
    for (boolean receipt : List.of(true, false)) {
      Ack ack = acks.remove(Ack.key(arrival.id(), receipt));
      if (ack != null) {
        unsaved = true;
        marked = marked.with(ack.fate());
      }
    }
    return marked.fate().equals(arrival.fate()) ? Optional.empty() : Optional.of(marked);
  }

  void save(long now) {
    if (!acks.isEmpty() && acks.values().iterator().next().since() + TTL_MILLIS < now) {
      unsaved |= acks.values().removeIf(ack -> ack.since() + TTL_MILLIS < now);
    }
    if (unsaved) {
      unsaved = false;
      store.note(
          STORE_KEY, SmileMessageCodec.SMILE.writeValueAsBytes(acks.values().toArray(Ack[]::new)));
      branches = 0;
      acks.values()
          .forEach(
              ack -> branches |= ReplicaDigest.bit(ReplicaDigest.branchOf(ack.subscription())));
    }
  }
}
