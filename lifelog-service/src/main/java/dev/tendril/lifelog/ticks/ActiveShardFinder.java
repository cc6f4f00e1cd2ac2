package dev.tendril.lifelog.ticks;

import dev.tendril.model.HubComponent;
import dev.tendril.model.ReadingSource.Shard;
import dev.tendril.platform.clients.IngestServiceClient;
import dev.tendril.platform.clients.IngestServiceClient.ShardActivity;
import dev.tendril.platform.peers.InstanceHeartbeat;
import dev.tendril.platform.peers.ServiceInstanceRegistry;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.stereotype.Component;

/** Asks each instance of ingest-service which shards (queues of readings) it has published to. */
@Component
final class ActiveShardFinder {
  /** Short, so that one frozen instance does not stop every timer. */
  private static final long TIMEOUT_MILLIS = 500;

  private final IngestServiceClient ingest;
  private final ServiceInstanceRegistry registry;
  private final Executor callers;
  private final AtomicBoolean instancesChanged = new AtomicBoolean();

  /** By instance id: where the instance's next answer starts. */
  private final Map<String, Long> cursors = new HashMap<>();

  ActiveShardFinder(IngestServiceClient ingest, ServiceInstanceRegistry registry) {
    this.ingest = ingest;
    this.registry = registry;
    var threads = new CustomizableThreadFactory("shard-activity-");
    threads.setDaemon(true);
    callers = Executors.newCachedThreadPool(threads);
    registry.onChange(() -> instancesChanged.set(true));
  }

  /**
   * Tells which shards may have had readings since the previous call. That is every shard if an
   * instance has come, has gone or does not answer, since its publishes are then unknown.
   */
  Predicate<Shard> sinceLastCall() {
    boolean unsure = instancesChanged.getAndSet(false);
    Map<String, CompletableFuture<ShardActivity>> answers = new HashMap<>();
    registry.live(HubComponent.INGEST).forEach(each -> answers.put(each.id(), ask(each)));
    unsure |= answers.isEmpty() || !answers.keySet().equals(cursors.keySet());
    cursors.keySet().retainAll(answers.keySet());
    Set<Shard> active = new HashSet<>();
    for (var answer : answers.entrySet()) {
      try {
        ShardActivity activity = answer.getValue().join();
        active.addAll(activity.shards());
        cursors.put(answer.getKey(), activity.cursor());
      } catch (CompletionException unanswered) {
        // Remembered all the same, so that its departure is noticed.
        cursors.putIfAbsent(answer.getKey(), 0L);
        unsure = true;
      }
    }
    return unsure ? any -> true : active::contains;
  }

  private CompletableFuture<ShardActivity> ask(InstanceHeartbeat instance) {
    long after = cursors.getOrDefault(instance.id(), 0L);
    return CompletableFuture.supplyAsync(() -> ingest.shardActivity(instance, after), callers)
        .orTimeout(TIMEOUT_MILLIS, TimeUnit.MILLISECONDS);
  }
}
