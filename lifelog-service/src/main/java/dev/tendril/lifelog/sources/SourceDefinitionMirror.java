package dev.tendril.lifelog.sources;

import dev.tendril.model.JsonMappers;
import dev.tendril.model.ReadingSource;
import dev.tendril.platform.PeriodicTaskScheduler;
import dev.tendril.platform.PeriodicTaskScheduler.PeriodicTask;
import dev.tendril.platform.clients.IngestServiceClient;
import dev.tendril.platform.peers.ServiceInstanceRegistry;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Copies source definitions from ingest-service to a local table, for use while it is down. */
@Component
public final class SourceDefinitionMirror {
  private final JdbcClient db;
  private final IngestServiceClient ingest;
  private final List<Runnable> watchers = new CopyOnWriteArrayList<>();
  private final PeriodicTask refreshing;
  private volatile Map<String, ReadingSource> known = Map.of();

  SourceDefinitionMirror(
      JdbcClient db,
      IngestServiceClient ingest,
      ServiceInstanceRegistry registry,
      PeriodicTaskScheduler scheduler) {
    this.db = db;
    this.ingest = ingest;
    refreshing = scheduler.every(Duration.ofSeconds(3), "sources", this::refresh);
    registry.onChange(refreshing::wakeUp);
  }

  @Bean
  Consumer<String> sourceChanges() {
    return name -> refreshing.wakeUp();
  }

  public Collection<ReadingSource> all() {
    return known.values();
  }

  public Optional<ReadingSource> named(String name) {
    return Optional.ofNullable(known.get(name));
  }

  /** Registers a callback for changes to the sources. It must return quickly. */
  public void onChange(Runnable watcher) {
    watchers.add(watcher);
  }

  /** Fetches the definitions now, or throws. Call it before work that needs current ones. */
  public synchronized void refresh() {
    try {
      copy(ingest.sources());
    } finally {
      Map<String, ReadingSource> stored = read();
      if (!stored.equals(known)) {
        known = stored;
        watchers.forEach(Runnable::run);
      }
    }
  }

  private void copy(List<ReadingSource> sources) {
    // Not an upsert, which would consume a sequence value on every refresh.
    db.sql(
            """
            WITH given AS (SELECT value ->> 'name' AS name, value FROM jsonb_array_elements(?::jsonb)),
            changed AS (
              UPDATE sources s SET definition = given.value FROM sources old LEFT JOIN given USING (name)
              WHERE s.key = old.key AND s.definition IS DISTINCT FROM given.value
            )
            INSERT INTO sources (name, definition)
            SELECT * FROM given WHERE name NOT IN (SELECT name FROM sources) ON CONFLICT DO NOTHING
            """)
        .param(JsonMappers.TEXT.writeValueAsString(sources))
        .update();
  }

  private Map<String, ReadingSource> read() {
    Map<String, ReadingSource> stored = new HashMap<>();
    db.sql("SELECT definition FROM sources WHERE definition IS NOT NULL")
        .query(
            row -> {
              var source = JsonMappers.TEXT.readValue(row.getString(1), ReadingSource.class);
              stored.put(source.name(), source);
            });
    return Map.copyOf(stored);
  }
}
