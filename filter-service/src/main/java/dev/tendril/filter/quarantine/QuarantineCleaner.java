package dev.tendril.filter.quarantine;

import static dev.tendril.model.HubComponent.FILTER;

import dev.tendril.model.Reading;
import dev.tendril.model.ReadingSource;
import dev.tendril.model.events.Batch;
import dev.tendril.model.events.Purge;
import dev.tendril.platform.FailureTolerantLoop;
import dev.tendril.platform.broker.BrokerClient;
import dev.tendril.platform.broker.DeadLetterRepository;
import dev.tendril.platform.clients.IngestServiceClient;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import org.springframework.context.annotation.Bean;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** Deletes stored rejected readings when they expire, or when their subject is deleted for good. */
@Component
final class QuarantineCleaner {
  private final QuarantineRepository quarantine;
  private final PurgedSubjectRepository tombstones;
  private final DeadLetterRepository deadLetters;
  private final IngestServiceClient ingest;
  private final Clock clock;

  QuarantineCleaner(
      QuarantineRepository quarantine,
      PurgedSubjectRepository tombstones,
      DeadLetterRepository deadLetters,
      IngestServiceClient ingest,
      Clock clock) {
    this.quarantine = quarantine;
    this.tombstones = tombstones;
    this.deadLetters = deadLetters;
    this.ingest = ingest;
    this.clock = clock;
  }

  @Bean
  Consumer<List<Purge>> purges(TransactionTemplate transactions, BrokerClient broker) {
    return purges -> {
      transactions.executeWithoutResult(status -> purges.forEach(this::applyPurge));
      broker.report(purges.stream().map(purge -> purge.doneBy(FILTER)).toList());
    };
  }

  @Scheduled(initialDelay = 1, fixedDelay = 1, timeUnit = TimeUnit.MINUTES)
  void expireAll() {
    FailureTolerantLoop.forEach(ingest.sources(), this::expire);
  }

  private void expire(ReadingSource source) {
    Duration retention = source.retention();
    if (retention != null) {
      quarantine.expire(source.name(), clock.instant().minus(retention));
    }
  }

  private void applyPurge(Purge purge) {
    tombstones.add(purge.subject(), purge.at());
    quarantine.deleteSubject(purge.subject());
    // Readings sent since the purge belong to a new subject of that name, so they stay.
    BiPredicate<Reading, Instant> covered =
        (reading, received) -> !received.isAfter(purge.at()) || !reading.time().isAfter(purge.at());
    deadLetters.scrub(Batch.class, batch -> Optional.of(batch.without(purge.subject(), covered)));
  }
}
