package dev.tendril.agent.outbox;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import dev.tendril.agent.outbox.ReadingOutbox.BatchHeader;
import dev.tendril.agent.outbox.ReadingOutbox.SourceAndKey;
import dev.tendril.agent.runtime.AgentPeriodicScheduler;
import dev.tendril.agent.store.AgentDatabase;
import dev.tendril.agent.store.AgentSourceCatalog;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.Reading;
import dev.tendril.model.SubjectId;
import dev.tendril.model.events.OutboxBatch;
import dev.tendril.model.events.OutboxRelayRequest;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Predicate;

/** Removes from the outbox, and wipes from disk, the data of subjects the hub deleted (purged). */
public final class OutboxPurger {
  private static final Duration BETWEEN_SCRUBS = Duration.ofSeconds(3);

  private final AgentDatabase store;
  private final AgentSourceCatalog sources;
  private final ReadingOutbox outbox;
  private final AgentReceptionTracker receptions;

  private final AtomicBoolean asked = new AtomicBoolean();
  private final AgentPeriodicScheduler.PeriodicTask task;
  private volatile Predicate<SourceAndKey> refused = lane -> false;

  public OutboxPurger(
      AgentPeriodicScheduler scheduler,
      AgentDatabase store,
      AgentSourceCatalog sources,
      ReadingOutbox outbox,
      PurgedSubjectRegistry purges,
      AgentReceptionTracker receptions) {
    this.store = store;
    this.sources = sources;
    this.outbox = outbox;
    this.receptions = receptions;

    purges.onPurge(this::sweep);
    scheduler.every(BETWEEN_SCRUBS, "scrub", this::scrub);
    task = scheduler.every(Duration.ofMinutes(1), "sweep", () -> sweepIfAsked(purges));
  }

  /** Sets the test for whether the hub currently refuses the readings of a source and API key. */
  void treatAsRevoked(Predicate<SourceAndKey> lanes) {
    refused = lanes;
  }

  /** Requests a pass over the outbox, as a batch the hub refused may hold a purged subject. */
  void soon() {
    asked.set(true);
    task.wakeUp();
  }

  /** Wipes deleted data from the files. Periodic, since other code also deletes purged data. */
  private void scrub() {
    outbox.shrink();
    store.truncateWal();
  }

  private void sweepIfAsked(PurgedSubjectRegistry purges) {
    if (asked.getAndSet(false) && purges.lastApplied() > 0) {
      sweep(purges::at);
    }
  }

  private void sweep(PurgedSubjectRegistry.PurgeTimes purged) {
    LoadingCache<SubjectId, Optional<Instant>> times =
        CacheBuilder.newBuilder().maximumSize(10_000).build(CacheLoader.from(purged::at));
    List<BatchHeader> page = outbox.after(0, OutboxRelayRequest.MOST_BATCHES);
    while (!page.isEmpty()) {
      // One transaction per batch, so that new readings are not blocked for long.
      page.forEach(entry -> store.run(sql -> sweep(entry, times::getUnchecked)));
      page = outbox.after(page.get(page.size() - 1).number(), OutboxRelayRequest.MOST_BATCHES);
    }
  }

  private void sweep(BatchHeader entry, PurgedSubjectRegistry.PurgeTimes purged) {
    String type = sources.typeOf(entry.lane().source()).orElse(null);
    byte[] json = outbox.json(entry).orElse(null);
    if (type == null || json == null) {
      return;
    }
    OutboxBatch batch = JsonMappers.TEXT.readValue(json, OutboxBatch.class);
    Function<String, Optional<Instant>> purgedAt = id -> purged.at(new SubjectId(type, id));
    OutboxBatch rest = batch.without(id -> purgedAt.apply(id).isPresent());
    // Keep readings dated after the purge, unless the hub refuses their key as revoked.
    if (entry.lane().key() == null || !refused.test(entry.lane())) {
      Predicate<Reading> later =
          it -> purgedAt.apply(it.subject()).map(it.time()::isAfter).orElse(true);
      rest = rest.with(batch.readings().stream().filter(later).toList());
    }
    int gone = batch.size() - rest.size();
    if (gone == 0) {
      return;
    }
    if (rest.hasNoReadings()) {
      outbox.remove(entry);
    } else {
      outbox.replace(entry, rest);
    }
    receptions.dropped(entry.number(), gone, rest.hasNoReadings());
  }
}
