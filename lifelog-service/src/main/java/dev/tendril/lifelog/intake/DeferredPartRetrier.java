package dev.tendril.lifelog.intake;

import dev.tendril.lifelog.intake.DeferredReadingRepository.DeferredPart;
import dev.tendril.lifelog.journal.LifelogTransaction;
import dev.tendril.lifelog.sources.SourceDefinitionMirror;
import dev.tendril.model.ReadingSource;
import dev.tendril.model.SubjectState;
import dev.tendril.model.events.Batch;
import dev.tendril.platform.broker.BrokerClient;
import dev.tendril.platform.broker.BrokerDestinations;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/**
 * Stores the readings in {@link DeferredReadingRepository} once they can be checked, and then
 * reports the counts of their part (a chunk of an upload). Any instance can take up any step after
 * a crash.
 */
@Component
final class DeferredPartRetrier {
  /** Ends a round early, since during an outage every part would fail. */
  private static final int FAILURES_PER_ROUND = 10;

  private final DeferredReadingRepository deferred;
  private final ReadingBatchWriter writer;
  private final SourceDefinitionMirror sources;
  private final BrokerClient broker;

  DeferredPartRetrier(
      DeferredReadingRepository deferred,
      ReadingBatchWriter writer,
      SourceDefinitionMirror sources,
      BrokerClient broker) {
    this.deferred = deferred;
    this.writer = writer;
    this.sources = sources;
    this.broker = broker;
  }

  @Scheduled(initialDelay = 3, fixedDelay = 3, timeUnit = TimeUnit.SECONDS)
  synchronized void retry() {
    List<Long> due = deferred.due();
    if (!due.isEmpty()) {
      // Fetch the sources' current retention before dropping any reading as too old.
      sources.refresh();
    }
    for (int next = 0, failures = 0; next < due.size() && failures < FAILURES_PER_ROUND; next++) {
      long key = due.get(next);
      deferred.postpone(key);
      while (deferred.lock(key).map(this::storeSome).orElse(false)) {
        // Subjects with large states need several commits.
      }
      Optional<DeferredPart> done = deferred.lock(key).filter(it -> it.part().readings().isEmpty());
      done.ifPresent(this::report);
      failures += done.isPresent() ? 0 : 1;
    }
  }

  /** Returns whether another commit would get further at once. */
  private boolean storeSome(DeferredPart waiting) {
    Batch batch = waiting.batch();
    Duration retention =
        sources.named(batch.shard().source()).map(ReadingSource::retention).orElse(null);
    var incoming = new IncomingReadings(batch.shard(), retention, batch.type(), batch.parts());
    PartOutcome outcome = writer.store(incoming, new RemainderStore(waiting)).get(0);
    return outcome.lackedMemory && outcome.undecided.cardinality() < incoming.readings().size();
  }

  private void report(DeferredPart done) {
    if (done.part().rejected().stream()
        .anyMatch(it -> it.message().equals(SubjectState.TOO_LARGE))) {
      // filter-service stores rejections, and ignores those that it has.
      broker.send(BrokerDestinations.source(done.batch().shard()), done.batch());
    }
    PartOutcome outcome = new PartOutcome(done.part());
    outcome.stored = done.stored();
    outcome.duplicates = done.duplicates();
    broker.report(List.of(outcome.report(done.batch().type())));
    deferred.delete(done.key());
  }

  /** Adds a try's outcome to the deferred part, which is left with the readings that still wait. */
  private final class RemainderStore implements OutcomeStore {
    private final DeferredPart waiting;

    RemainderStore(DeferredPart waiting) {
      this.waiting = waiting;
    }

    /** Skips the try if another instance or a purge has changed the part since it was read. */
    @Override
    public void restore(List<PartOutcome> outcomes) {
      outcomes.get(0).redelivered =
          deferred.lock(waiting.key()).filter(now -> now.version() == waiting.version()).isEmpty();
    }

    @Override
    public void save(LifelogTransaction tx, IncomingReadings incoming, List<PartOutcome> outcomes) {
      PartOutcome outcome = outcomes.get(0);
      if (outcome.undecided.cardinality() < waiting.part().readings().size()) {
        deferred.update(
            waiting.key(),
            incoming.batchOf(outcome.remainder()),
            waiting.stored() + outcome.stored,
            waiting.duplicates() + outcome.duplicates);
      }
    }
  }
}
