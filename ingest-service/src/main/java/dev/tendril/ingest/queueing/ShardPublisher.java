package dev.tendril.ingest.queueing;

import com.google.common.collect.Maps;
import dev.tendril.model.ReadingSource.Shard;
import dev.tendril.model.events.Batch;
import dev.tendril.platform.OutageException;
import dev.tendril.platform.broker.BrokerClient;
import dev.tendril.platform.broker.BrokerDestinations;
import dev.tendril.platform.broker.MessageTooLargeException;
import dev.tendril.platform.clients.IngestServiceClient.ShardActivity;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/**
 * Publishes parts (chunks) of uploads to shards, the queues of a source. To keep order, a shard has
 * one unconfirmed message at a time. Parts that arrive meanwhile share the next message.
 */
@Component
public final class ShardPublisher {
  /** An upload starts a new part after this many readings. */
  public static final int PART_READINGS = 500;

  public static final int PART_BYTES = 1 << 20;

  /** A message takes no more parts once it has this many readings, or {@code PART_BYTES}. */
  private static final int MESSAGE_READINGS = 8 * PART_READINGS;

  private record PendingPart(
      String type, Batch.Part part, int bytes, CompletableFuture<Void> sent) {
    int count() {
      return Math.max(1, part.readings().size() + part.rejected().size());
    }

    /** Fails this part; as retryable, if the cause was that another upload's part was too large. */
    void fail(Throwable failure) {
      boolean anothers =
          failure.getCause() instanceof MessageTooLargeException refusal
              && !refusal.concerns(part.reception());
      sent.completeExceptionally(
          anothers ? new OutageException("The broker did not confirm.") : failure);
    }
  }

  private final BrokerClient broker;

  /** The waiting parts of each shard. A shard is a key only while a publish is due or running. */
  private final Map<Shard, Queue<PendingPart>> busy = new HashMap<>();

  /** The shards whose first publish waits for {@link #flush}. Guarded by {@code busy}. */
  private final List<Shard> due = new ArrayList<>();

  /** For each shard, {@code steps} as of its last publish or confirm. Guarded by {@code busy}. */
  private final Map<Shard, Long> lastActive = new HashMap<>();

  private long steps;

  ShardPublisher(BrokerClient broker) {
    this.broker = broker;
  }

  /**
   * Queues a part. The future completes when the broker confirms the part, or fails with an {@code
   * OutageException}. Call {@link #flush} before waiting for it.
   */
  public CompletableFuture<Void> queue(Shard shard, String type, Batch.Part part, int bytes) {
    PendingPart pending = new PendingPart(type, part, bytes, new CompletableFuture<>());
    synchronized (busy) {
      if (!busy.containsKey(shard)) {
        due.add(shard);
      }
      busy.computeIfAbsent(shard, idle -> new ArrayDeque<>()).add(pending);
    }
    return pending.sent();
  }

  /** Publishes the queued parts of every shard that has no confirm pending. */
  public void flush() {
    List<Shard> shards;
    synchronized (busy) {
      shards = List.copyOf(due);
      due.clear();
    }
    shards.forEach(shard -> publish(shard, take(shard, false)));
  }

  /** The shards that have parts under way, or have had since the cursor. */
  ShardActivity activity(long after) {
    synchronized (busy) {
      Set<Shard> active = new HashSet<>(busy.keySet());
      active.addAll(Maps.filterValues(lastActive, step -> step > after).keySet());
      return new ShardActivity(active, steps);
    }
  }

  private void publish(Shard shard, List<PendingPart> group) {
    Batch batch =
        new Batch(shard, group.get(0).type(), group.stream().map(PendingPart::part).toList(), null);
    // With thenCompose, an encoding error also reaches onConfirm, which frees the shard.
    CompletableFuture<Void> unused =
        CompletableFuture.completedFuture(batch)
            .thenCompose(message -> broker.sendAsync(BrokerDestinations.source(shard), message))
            .whenComplete((confirmed, failure) -> onConfirm(shard, group, failure));
  }

  private void onConfirm(Shard shard, List<PendingPart> group, @Nullable Throwable failure) {
    List<PendingPart> next = take(shard, failure != null);
    if (failure != null) {
      // Fail the queued parts too: each would wait for its own timeout, and could break the order.
      group.forEach(pending -> pending.fail(failure));
      next.forEach(pending -> pending.fail(failure));
      return;
    }
    group.forEach(pending -> pending.sent().complete(null));
    if (!next.isEmpty()) {
      publish(shard, next);
    }
  }

  private List<PendingPart> take(Shard shard, boolean all) {
    synchronized (busy) {
      lastActive.put(shard, ++steps);
      Queue<PendingPart> parts = busy.remove(shard);
      if (parts == null || parts.isEmpty() || all) {
        return parts == null ? List.of() : List.copyOf(parts);
      }
      busy.put(shard, parts);
      List<PendingPart> group = new ArrayList<>();
      String type = parts.element().type();
      int readings = 0;
      int bytes = 0;
      while (!parts.isEmpty()
          && parts.element().type().equals(type)
          && readings < MESSAGE_READINGS
          && bytes < PART_BYTES) {
        PendingPart next = parts.remove();
        group.add(next);
        readings += next.count();
        bytes += next.bytes();
      }
      return group;
    }
  }
}
