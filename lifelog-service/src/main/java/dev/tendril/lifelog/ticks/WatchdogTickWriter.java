package dev.tendril.lifelog.ticks;

import dev.tendril.lifelog.journal.ChangeLogConsumerTracker;
import dev.tendril.lifelog.journal.LifelogWriter;
import dev.tendril.lifelog.sources.SourceDefinitionMirror;
import dev.tendril.model.HubComponent;
import dev.tendril.model.ReadingSource;
import dev.tendril.model.ReadingSource.Shard;
import dev.tendril.model.TypeCatalog;
import dev.tendril.model.events.LifelogChange;
import dev.tendril.platform.peers.InstanceHeartbeat;
import dev.tendril.platform.peers.ServiceInstanceRegistry;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/**
 * Writes a tick (a clock entry) to the change log twice a second, to advance alert queries' timers.
 * Ticks stop while uploads cannot get in, so that devices do not seem to fall silent.
 */
@Component
final class WatchdogTickWriter {
  /** A longer gap between two ticks was an outage, and does not count as time passing. */
  private static final Duration LONGEST_GAP = Duration.ofSeconds(3);

  private final LifelogWriter lifelog;
  private final ShardBacklogProber prober;
  private final ActiveShardFinder activeShards;
  private final SourceDefinitionMirror sources;
  private final ChangeLogConsumerTracker followers;
  private final ServiceInstanceRegistry registry;
  private final Clock clock;

  /** The subject types at the last tick. A newer subtype's timers therefore miss one tick. */
  private TypeCatalog catalog = new TypeCatalog(List.of());

  private long lastTick = System.nanoTime() - 2 * LONGEST_GAP.toNanos();

  WatchdogTickWriter(
      LifelogWriter lifelog,
      ShardBacklogProber prober,
      ActiveShardFinder activeShards,
      SourceDefinitionMirror sources,
      ChangeLogConsumerTracker followers,
      ServiceInstanceRegistry registry,
      Clock clock) {
    this.lifelog = lifelog;
    this.prober = prober;
    this.activeShards = activeShards;
    this.sources = sources;
    this.followers = followers;
    this.registry = registry;
    this.clock = clock;
  }

  @Scheduled(fixedDelay = 500)
  void tick() {
    Set<String> timedTypes = followers.timedTypes();
    if (timedTypes.isEmpty()
        || !leads()
        || !registry.readyNow(HubComponent.GATEWAY)
        || !registry.readyNow(HubComponent.INGEST)) {
      return;
    }
    long now = System.nanoTime();
    Instant at = clock.instant();
    Duration gap = Duration.ofNanos(now - lastTick);
    Duration elapsed = gap.compareTo(LONGEST_GAP) > 0 ? Duration.ZERO : gap;
    // Probing a source for a backlog costs two durable messages, so skip types without timers.
    List<ReadingSource> probed = new ArrayList<>();
    Set<String> unprobed = new HashSet<>();
    for (ReadingSource source : sources.all()) {
      String type = source.type();
      if (timedTypes.stream().anyMatch(timed -> catalog.isA(type, timed))) {
        probed.add(source);
      } else {
        unprobed.add(type);
      }
    }
    // Without a filter, an idle source's next reading would be delayed, and its verdicts must say
    // so.
    boolean filtering = registry.readyNow(HubComponent.FILTER);
    Predicate<Shard> active = filtering ? activeShards.sinceLastCall() : any -> true;
    Map<String, String> backlogs;
    try {
      backlogs = prober.backlogs(probed, active, at);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return;
    }
    catalog =
        lifelog.write(
            tx -> {
              TypeCatalog types = tx.types().catalog();
              Set<String> stalled =
                  unprobed.stream().map(types::storedName).collect(Collectors.toSet());
              backlogs.replaceAll((source, type) -> types.storedName(type));
              tx.log(new LifelogChange.Ticked(at, elapsed, stalled, backlogs));
              return types;
            });
    lastTick = now;
  }

  /** Whether this is the first live instance. If all wrote ticks, timers would run too fast. */
  private boolean leads() {
    List<InstanceHeartbeat> instances = registry.live(HubComponent.LIFELOG);
    return !instances.isEmpty() && instances.get(0).id().equals(registry.self());
  }
}
