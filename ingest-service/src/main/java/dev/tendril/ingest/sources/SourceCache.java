package dev.tendril.ingest.sources;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.tendril.api.ApiException;
import dev.tendril.history.types.TypeCatalogReader;
import dev.tendril.model.ReadingSource;
import dev.tendril.model.TypeCatalog;
import dev.tendril.platform.LeasedCache;
import dev.tendril.platform.PeriodicTaskScheduler;
import dev.tendril.platform.PeriodicTaskScheduler.PeriodicTask;
import dev.tendril.readings.decoding.ItemNameCountLimiter;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.springframework.context.annotation.Bean;
import org.springframework.stereotype.Component;

/** Caches all sources and types, even unused ones, so uploads work while the database is down. */
@Component
public final class SourceCache {
  private static final String ALL = "all";
  private static final Duration POLL_INTERVAL = Duration.ofMillis(25);

  private record SourceRow(ReadingSource source, Instant pausedUntil) {}

  private record Snapshot(
      Map<String, SourceRow> sources,
      TypeCatalog catalog,
      Map<String, ItemNameCountLimiter> vocabularies) {}

  private final LeasedCache<String, Snapshot> definitions;
  private final Clock clock;
  private final LoadingCache<String, Set<String>> itemNames =
      Caffeine.newBuilder()
          .expireAfterWrite(Duration.ofHours(1))
          .build(type -> ConcurrentHashMap.newKeySet());
  private final PeriodicTask refreshing;

  SourceCache(
      SourceRepository sources,
      TypeCatalogReader lifelog,
      PeriodicTaskScheduler scheduler,
      Clock clock) {
    this.clock = clock;
    definitions = new LeasedCache<>(all -> Optional.of(load(sources, lifelog)));
    refreshing = scheduler.every(Duration.ofSeconds(1), "definitions", this::current);
  }

  @Bean
  Consumer<String> sourceChanges() {
    return name -> refreshing.wakeUp();
  }

  public ReadingSource source(String name) {
    return stored(name).source();
  }

  /** Returns the source, blocking while its uploads are paused to change or delete its queues. */
  public ReadingSource awaitUnpaused(String name) {
    SourceRow stored = stored(name);
    while (clock.instant().isBefore(stored.pausedUntil())) {
      Uninterruptibles.sleepUninterruptibly(POLL_INTERVAL);
      stored = stored(name);
    }
    return stored.source();
  }

  public boolean has(ReadingSource.Shard shard) {
    SourceRow stored = current().sources().get(shard.source());
    return stored != null && shard.index() < stored.source().shards();
  }

  public ItemNameCountLimiter vocabulary(String type) {
    Snapshot now = current();
    return now.vocabularies()
        .computeIfAbsent(
            type, same -> new ItemNameCountLimiter(type, now.catalog(), itemNames.get(type)));
  }

  /** A throwaway registry of field names, so that previews do not use up the type's limit. */
  public ItemNameCountLimiter scratchVocabulary(String type) {
    return new ItemNameCountLimiter(type, current().catalog(), new HashSet<>());
  }

  private SourceRow stored(String name) {
    SourceRow stored = current().sources().get(name);
    if (stored == null) {
      throw ApiException.missing("source", name);
    }
    return stored;
  }

  private static Snapshot load(SourceRepository sources, TypeCatalogReader lifelog) {
    Map<String, SourceRow> rows = new HashMap<>();
    for (StoredSource stored : sources.findByOrderByName()) {
      ReadingSource source = stored.definition();
      rows.put(source.name(), new SourceRow(source, stored.pausedUntil()));
    }
    return new Snapshot(rows, lifelog.catalog(), new ConcurrentHashMap<>());
  }

  private Snapshot current() {
    return definitions.get(ALL).orElseThrow();
  }
}
