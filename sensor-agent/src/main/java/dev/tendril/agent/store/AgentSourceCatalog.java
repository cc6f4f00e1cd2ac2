package dev.tendril.agent.store;

import com.google.common.collect.Maps;
import dev.tendril.api.ApiException;
import dev.tendril.model.NameRules;
import dev.tendril.model.ReadingSource;
import dev.tendril.model.TypeCatalog;
import dev.tendril.readings.decoding.ItemNameCountLimiter;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The agent's copy of the hub's sources (named streams of readings) and subject types. */
public final class AgentSourceCatalog {
  private record Snapshot(
      Map<String, ReadingSource> sources,
      TypeCatalog catalog,
      Map<String, ItemNameCountLimiter> vocabularies) {}

  private final AgentDatabase store;
  private final Map<String, String> types = new ConcurrentHashMap<>();
  private boolean asked;
  private volatile @Nullable Snapshot known;
  private volatile Runnable refresh = () -> {};

  public AgentSourceCatalog(AgentDatabase store) {
    this.store = store;
    store.migrate(
        "definitions", "CREATE TABLE source_types (source TEXT PRIMARY KEY, type TEXT NOT NULL)");
    String query = "SELECT * FROM source_types";
    store.run(sql -> sql.forEach(query, row -> types.put(row.getString(1), row.getString(2))));
  }

  public void update(Collection<ReadingSource> sources, TypeCatalog catalog) {
    for (ReadingSource source : sources) {
      if (!source.type().equals(types.get(source.name()))) {
        store.update("REPLACE INTO source_types VALUES (?, ?)", source.name(), source.type());
        types.put(source.name(), source.type());
      }
    }
    var byName = Maps.uniqueIndex(sources, ReadingSource::name);
    known = new Snapshot(byName, catalog, new ConcurrentHashMap<>());
  }

  /** Sets the action that refetches sources when one is not found. It may block but not throw. */
  public void refreshWith(Runnable asking) {
    refresh = asking;
  }

  /** Whether the definitions have ever been received from the hub. */
  public boolean known() {
    return known != null;
  }

  /** The source's subject type. Kept after the site loses the source, for still queued readings. */
  public Optional<String> typeOf(String source) {
    return Optional.ofNullable(types.get(source));
  }

  /** Looks the source up in the local copy, without calling the hub. */
  public Optional<ReadingSource> find(String name) {
    Snapshot now = known;
    return Optional.ofNullable(now == null ? null : now.sources().get(name));
  }

  /**
   * The source to decode readings for. Before the first contact with the hub, any name is accepted
   * and the hub validates it later. May call the hub, so use it outside a transaction.
   */
  public ReadingSource forWriting(String name) {
    if (known == null) {
      askOnce();
    }
    if (known == null) {
      return unknown(NameRules.definition("source", name));
    }
    if (find(name).isEmpty()) {
      refresh.run();
    }
    return find(name).orElseThrow(() -> ApiException.missing("source", name));
  }

  /** A placeholder for a source whose definition has not been received. */
  public static ReadingSource unknown(String name) {
    return new ReadingSource(name, "Unknown", null, 1, null, 0);
  }

  public ItemNameCountLimiter vocabulary(String type) {
    Snapshot now = known;
    if (now == null) {
      return new ItemNameCountLimiter(type, new TypeCatalog(List.of()), new HashSet<>());
    }
    return now.vocabularies()
        .computeIfAbsent(
            type, it -> new ItemNameCountLimiter(it, now.catalog(), ConcurrentHashMap.newKeySet()));
  }

  /** Tries the hub once, so that a new agent's first readings are decoded with their types. */
  private synchronized void askOnce() {
    if (!asked) {
      refresh.run();
      asked = true;
    }
  }
}
