package dev.tendril.lifelog.ticks;

import dev.tendril.model.EpochMicros;
import dev.tendril.model.ReadingSource;
import dev.tendril.model.ReadingSource.Shard;
import dev.tendril.model.events.Batch;
import dev.tendril.platform.broker.BroadcastTopic;
import dev.tendril.platform.broker.BrokerClient;
import dev.tendril.platform.broker.BrokerDestinations;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.springframework.context.annotation.Bean;
import org.springframework.stereotype.Component;

/**
 * Detects backlogs by sending an empty batch (a probe) through each shard (queue) of a source.
 * Queue length would not do, because it omits messages that a stuck filter-service has prefetched.
 */
@Component
public final class ShardBacklogProber {
  private record ProbeReturned(Shard shard, long sent) {}

  /** Broadcast, because the instance that consumes a probe may not be the one that sent it. */
  private static final BroadcastTopic<ProbeReturned> RETURNED = new BroadcastTopic<>("probes");

  private static final Duration TIMEOUT = Duration.ofSeconds(2);

  /** A probe that has not returned after this long may be lost, so another is sent. */
  private static final long OVERDUE_MICROS = 10_000_000;

  private final BrokerClient broker;
  private final Map<Shard, Long> inFlight = new HashMap<>();

  /** The shards that a probe has found empty, and that have had no readings since. */
  private final Set<Shard> idle = new HashSet<>();

  ShardBacklogProber(BrokerClient broker) {
    this.broker = broker;
  }

  @Bean
  Consumer<ProbeReturned> probes() {
    return returned -> complete(returned.shard(), returned.sent());
  }

  /** Called when a probe arrives, which means that all readings queued before it are stored. */
  public void returned(Shard shard, long sent) {
    if (!complete(shard, sent)) {
      broker.broadcast(RETURNED, new ProbeReturned(shard, sent));
    }
  }

  /**
   * Probes the sources' shards, except idle ones, and returns the sources that time out, with their
   * types.
   *
   * @param active the shards that may have had readings since the previous call
   */
  synchronized Map<String, String> backlogs(
      Collection<ReadingSource> sources, Predicate<Shard> active, Instant now)
      throws InterruptedException {
    long stamp = EpochMicros.of(now);
    Map<Shard, String> types = new HashMap<>();
    for (ReadingSource source : sources) {
      source.allShards().forEach(shard -> types.put(shard, source.type()));
    }
    idle.removeIf(shard -> active.test(shard) || !types.containsKey(shard));
    types.keySet().removeAll(idle);
    inFlight.keySet().retainAll(types.keySet());
    Set<Shard> awaited = new HashSet<>();
    types.forEach(
        (shard, type) -> {
          Long earlier = inFlight.get(shard);
          if (earlier == null) {
            awaited.add(shard);
          }
          if (earlier == null || Math.abs(stamp - earlier) > OVERDUE_MICROS) {
            inFlight.put(shard, stamp);
            // Send failures are ignored: the probe never returns, so the shard counts as stalled.
            var unused =
                broker.sendAsync(
                    BrokerDestinations.source(shard), new Batch(shard, type, List.of(), stamp));
          }
        });
    // Do not wait for shards that were already behind, or one backlog would slow every timer.
    long deadline = System.nanoTime() + TIMEOUT.toNanos();
    while (deadline - System.nanoTime() > 0 && awaited.stream().anyMatch(inFlight::containsKey)) {
      TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
    }
    awaited.stream().filter(shard -> !inFlight.containsKey(shard)).forEach(idle::add);
    types.keySet().removeAll(idle);
    Map<String, String> backlogs = new HashMap<>();
    types.forEach((shard, type) -> backlogs.put(shard.source(), type));
    return backlogs;
  }

  private synchronized boolean complete(Shard shard, long sent) {
    notifyAll();
    return inFlight.remove(shard, sent);
  }
}
