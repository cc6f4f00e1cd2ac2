package dev.tendril.lifelog.intake;

import static dev.tendril.model.events.ChangeSet.BULK;

import com.google.common.collect.Sets;
import dev.tendril.lifelog.journal.ChangeLogConsumerTracker;
import dev.tendril.lifelog.journal.LifelogWriter;
import dev.tendril.lifelog.sources.SourceDefinitionMirror;
import dev.tendril.lifelog.ticks.ShardBacklogProber;
import dev.tendril.model.ReadingSource;
import dev.tendril.model.ReadingSource.Shard;
import dev.tendril.model.events.Batch;
import dev.tendril.model.events.Batch.Part;
import dev.tendril.model.events.ReceptionReport;
import dev.tendril.platform.broker.BrokerClient;
import dev.tendril.platform.broker.BrokerDestinations;
import dev.tendril.platform.broker.QueueConsumerHandle;
import dev.tendril.platform.broker.QueueMessageHandler;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Runs one consumer on each queue of filtered readings, as sources are created and deleted. */
@Component
final class FilteredReadingConsumers {
  /** Identifies a part (a chunk of an upload), which one group of messages may hold twice. */
  private record PartId(String reception, int index) {}

  private final SourceDefinitionMirror sources;
  private final BrokerClient broker;
  private final ReadingBatchWriter writer;
  private final PartOutcomeRepository outcomeStore;
  private final DeferredPartRetrier retrier;
  private final ReceptionReportBatcher reporter;
  private final LifelogWriter lifelog;
  private final ChangeLogConsumerTracker followers;
  private final ShardBacklogProber prober;
  private final Clock clock;
  private final Map<Shard, QueueConsumerHandle> consumers = new HashMap<>();

  FilteredReadingConsumers(
      SourceDefinitionMirror sources,
      BrokerClient broker,
      ReadingBatchWriter writer,
      PartOutcomeRepository outcomeStore,
      DeferredPartRetrier retrier,
      ReceptionReportBatcher reporter,
      LifelogWriter lifelog,
      ChangeLogConsumerTracker followers,
      ShardBacklogProber prober,
      Clock clock) {
    this.sources = sources;
    this.broker = broker;
    this.writer = writer;
    this.outcomeStore = outcomeStore;
    this.retrier = retrier;
    this.reporter = reporter;
    this.lifelog = lifelog;
    this.followers = followers;
    this.prober = prober;
    this.clock = clock;
    sources.onChange(this::syncConsumers);
  }

  private synchronized void syncConsumers() {
    Map<Shard, ReadingSource> wanted = new HashMap<>();
    for (ReadingSource source : sources.all()) {
      source.allShards().forEach(shard -> wanted.put(shard, source));
    }
    for (Shard gone : Sets.difference(consumers.keySet(), wanted.keySet()).immutableCopy()) {
      Objects.requireNonNull(consumers.get(gone)).close();
      consumers.remove(gone);
    }
    wanted.forEach(
        (shard, source) -> {
          if (!consumers.containsKey(shard)) {
            var handler = new ShardHandler(shard, source);
            consumers.put(shard, broker.consume(BrokerDestinations.accepted(shard), handler));
          }
        });
  }

  private final class ShardHandler implements QueueMessageHandler<Batch> {
    private final Shard shard;
    private final ReadingSource first;
    private final BacklogThrottle throttle = new BacklogThrottle(followers);
    private CompletableFuture<?> reported = CompletableFuture.completedFuture(true);

    ShardHandler(Shard shard, ReadingSource first) {
      this.shard = shard;
      this.first = first;
    }

    @Override
    public void accept(List<Batch> batches) {
      // A source that is deleted and defined again may have another type.
      Map<String, Map<PartId, Part>> byType = new LinkedHashMap<>();
      for (Batch batch : batches) {
        for (Part part : batch.parts()) {
          byType
              .computeIfAbsent(batch.type(), type -> new LinkedHashMap<>())
              .putIfAbsent(new PartId(part.reception(), part.index()), part);
        }
      }
      if (!byType.isEmpty()) {
        List<ReceptionReport> reports = new ArrayList<>();
        byType.forEach((type, parts) -> store(type, List.copyOf(parts.values()), reports));
        reported = reporter.report(reports, batches.size());
      }
      for (Batch batch : batches) {
        if (batch.probe() != null) {
          prober.returned(shard, batch.probe());
        }
      }
    }

    @Override
    public CompletableFuture<?> finished() {
      return reported;
    }

    @Override
    public void abandoned(Batch batch) {
      String reason =
          "Part of it could not be stored, and waits as a dead letter in lifelog-service.";
      broker.report(
          batch.parts().stream()
              .<ReceptionReport>map(part -> new ReceptionReport.Failure(part.reception(), reason))
              .toList());
    }

    private void store(String type, List<Part> parts, List<ReceptionReport> reports) {
      IncomingReadings incoming = new IncomingReadings(shard, retention(), type, parts);
      if (incoming.readings().size() >= BULK) {
        throttle.awaitTurn();
      }
      // Fetch the source's current retention before dropping any reading as too old.
      if (incoming.anyExpired(clock.instant())) {
        sources.refresh();
        incoming = new IncomingReadings(shard, retention(), type, parts);
      }
      long start = System.nanoTime();
      List<PartOutcome> outcomes = writer.store(incoming, outcomeStore);
      boolean large = PartOutcome.newlyStored(outcomes) >= BULK;
      throttle.wrote(lifelog.lastWritten(), System.nanoTime() - start, large);
      for (PartOutcome outcome : outcomes) {
        if (outcome.anyRefused()) {
          broker.send(BrokerDestinations.source(shard), incoming.batchOf(outcome.forQuarantine()));
        }
        if (!outcome.deferred) {
          reports.add(outcome.report(type));
        }
      }
      if (outcomes.stream().anyMatch(outcome -> outcome.lackedMemory)) {
        // Now, so that the queue's later readings do not overtake the rest.
        retrier.retry();
      }
    }

    private @Nullable Duration retention() {
      return sources.named(shard.source()).orElse(first).retention();
    }
  }
}
