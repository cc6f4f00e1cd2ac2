package dev.tendril.lifelog.ticks;

import dev.tendril.lifelog.sources.KnownSource;
import dev.tendril.model.Micros;
import dev.tendril.model.Source;
import dev.tendril.model.Source.Shard;
import dev.tendril.model.events.Batch;
import dev.tendril.platform.broker.Broker;
import dev.tendril.platform.broker.Channels;
import dev.tendril.platform.broker.Topic;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.springframework.stereotype.Component;

/**
 * Learns which shards have no backlog by sending an empty batch the way that readings go. A queue's
 * length would not tell: it leaves out what a stuck filter has fetched.
 */
@Component
public final class Probes {
  private record Returned(Shard shard, long sent) {}

  /** Another instance may be the one that consumes the shard. */
  private static final Topic<Returned> RETURNED = new Topic<>("probes", Returned.class);

  private static final Duration PATIENCE = Duration.ofSeconds(2);

  /** A probe that is out this long may be lost, so another is sent. */
  private static final long OVERDUE_MICROS = 10_000_000;

  private final Broker broker;
  private final Map<Shard, Long> out = new HashMap<>();

  Probes(Broker broker) {
    this.broker = broker;
    broker.listen(RETURNED, returned -> settle(returned.shard(), returned.sent()));
  }

  /** Everything that was ahead of this probe has been stored. */
  public void returned(Shard shard, long sent) {
    if (!settle(shard, sent)) {
      broker.broadcast(RETURNED, new Returned(shard, sent));
    }
  }

  /** Probes every shard, and names the types of those that do not answer in time. */
  synchronized Set<String> stalledTypes(Collection<KnownSource> sources, Instant now)
      throws InterruptedException {
    long stamp = Micros.of(now);
    Map<Shard, String> types = new HashMap<>();
    for (KnownSource known : sources) {
      Source source = known.definition();
      source.allShards().forEach(shard -> types.put(shard, source.type()));
    }
    out.keySet().retainAll(types.keySet());
    Set<Shard> awaited = new HashSet<>();
    types.forEach(
        (shard, type) -> {
          Long earlier = out.get(shard);
          if (earlier == null) {
            awaited.add(shard);
          }
          if (earlier == null || Math.abs(stamp - earlier) > OVERDUE_MICROS) {
            out.put(shard, stamp);
            // A probe that cannot be sent does not return, which says all there is to say.
            var unused =
                broker.sendAsync(Channels.source(shard), new Batch(shard, type, List.of(), stamp));
          }
        });
    // Shards that were already behind are not waited for, or one backlog would slow every clock.
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (deadline - System.nanoTime() > 0 && awaited.stream().anyMatch(out::containsKey)) {
      TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
    }
    Set<String> stalled = new HashSet<>();
    types.forEach(
        (shard, type) -> {
          if (!awaited.contains(shard) || out.containsKey(shard)) {
            stalled.add(type);
          }
        });
    return stalled;
  }

  private synchronized boolean settle(Shard shard, long sent) {
    notifyAll();
    return out.remove(shard, sent);
  }
}
