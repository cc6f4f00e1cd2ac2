package dev.tendril.agent.outbox;

import dev.tendril.agent.store.AgentDatabase;
import dev.tendril.model.EpochMicros;
import dev.tendril.model.SubjectId;
import dev.tendril.model.events.AgentPurgeNotice;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** Records, as hashes, the subjects whose data the hub deleted (purged), and tells listeners. */
public final class PurgedSubjectRegistry {
  /** Looks up purge times without holding the purged subjects' names. */
  @FunctionalInterface
  public interface PurgeTimes {
    /** When the subject was purged, if ever. Later data belongs to a new subject with that id. */
    Optional<Instant> at(SubjectId subject);
  }

  private static final String HEARD = "purges";

  private final AgentDatabase store;
  private final List<Consumer<PurgeTimes>> listeners = new CopyOnWriteArrayList<>();

  public PurgedSubjectRegistry(AgentDatabase store) {
    this.store = store;
    store.migrate(
        "purges",
        "CREATE TABLE tombstones (hash TEXT PRIMARY KEY, purged INTEGER NOT NULL) WITHOUT ROWID");
  }

  /**
   * Adds a listener that deletes purged subjects' data. It is called outside a transaction with
   * each batch of new purges, and again later if it throws or the agent dies meanwhile.
   */
  public void onPurge(Consumer<PurgeTimes> forgetting) {
    listeners.add(forgetting);
  }

  /** When the subject was last purged, if ever. */
  public Optional<Instant> at(SubjectId subject) {
    String query = "SELECT purged FROM tombstones WHERE hash = ?";
    return store.first(
        query, row -> EpochMicros.toInstant(row.getLong(1)), AgentPurgeNotice.hash(subject));
  }

  /** The sequence number of the last purge applied on this agent. */
  public long lastApplied() {
    return store.note(HEARD).map(Long::valueOf).orElse(0L);
  }

  /** Stores the purges and calls every listener. The list must be in sequence order. */
  public void apply(List<AgentPurgeNotice> news) {
    Map<String, Instant> times = new HashMap<>();
    news.forEach(each -> times.put(each.hash(), each.purged()));
    String replace = "REPLACE INTO tombstones VALUES (?, ?)";
    store.run(sql -> times.forEach((hash, at) -> sql.update(replace, hash, EpochMicros.of(at))));
    PurgeTimes purged = subject -> Optional.ofNullable(times.get(AgentPurgeNotice.hash(subject)));
    listeners.forEach(listener -> listener.accept(purged));
    store.note(HEARD, Long.toString(news.get(news.size() - 1).number()));
  }
}
