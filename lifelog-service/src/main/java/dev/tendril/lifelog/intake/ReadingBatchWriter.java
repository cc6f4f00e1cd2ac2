package dev.tendril.lifelog.intake;

import dev.tendril.lifelog.duplicates.DuplicateCheck;
import dev.tendril.lifelog.duplicates.KeyCache;
import dev.tendril.lifelog.journal.LifelogTransaction;
import dev.tendril.lifelog.journal.LifelogWriter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.stereotype.Component;

/**
 * Stores the new readings of some parts (chunks of uploads) and the parts' counts in one commit.
 */
@Component
final class ReadingBatchWriter {
  private final LifelogWriter lifelog;
  private final KeyCache keys;
  private final MeterRegistry meters;
  private final Timer delay;
  private final Clock clock;

  ReadingBatchWriter(LifelogWriter lifelog, KeyCache keys, MeterRegistry meters, Clock clock) {
    this.lifelog = lifelog;
    this.keys = keys;
    this.meters = meters;
    this.clock = clock;
    delay = meters.timer("tendril.readings.delay");
  }

  /** Returns an outcome for each part. */
  List<PartOutcome> store(IncomingReadings incoming, OutcomeStore store) {
    List<PartOutcome> outcomes;
    try {
      outcomes = write(incoming, store, false);
    } catch (DuplicateKeyException redelivery) {
      // The part's readings looked new because none was stored the first time.
      outcomes = write(incoming, store, true);
    }
    meters
        .counter("tendril.readings.stored", "source", incoming.source())
        .increment(PartOutcome.newlyStored(outcomes));
    Instant now = clock.instant();
    incoming.parts().forEach(part -> delay.record(Duration.between(part.received(), now)));
    return outcomes;
  }

  private List<PartOutcome> write(
      IncomingReadings incoming, OutcomeStore store, boolean restoreAll) {
    DuplicateCheck check = keys.startCheck(incoming.readings());
    // Kept across attempts, or each might check other subjects and fetch keys anew.
    BitSet postponed = new BitSet();
    while (true) {
      var outcomes =
          lifelog.write(tx -> attempt(tx, incoming, postponed, check, store, restoreAll));
      if (outcomes.isPresent()) {
        return outcomes.get();
      }
      check.fetch();
    }
  }

  /** Returns empty, having stored nothing, if the check for duplicates must first fetch keys. */
  private Optional<List<PartOutcome>> attempt(
      LifelogTransaction tx,
      IncomingReadings incoming,
      BitSet postponed,
      DuplicateCheck check,
      OutcomeStore store,
      boolean restoreAll) {
    AdmittedRows rows = new AdmittedRows(tx, incoming, postponed);
    List<PartOutcome> outcomes = incoming.parts().stream().map(PartOutcome::new).toList();
    // A part whose readings are all plainly new is no redelivery, which saves a query.
    List<PartOutcome> doubtful = new ArrayList<>();
    for (int part = 0; part < outcomes.size(); part++) {
      if (restoreAll || !rows.plainlyNew(incoming.start(part), incoming.end(part))) {
        doubtful.add(outcomes.get(part));
      }
    }
    if (!doubtful.isEmpty()) {
      store.restore(doubtful);
    }
    for (int part = 0; part < outcomes.size(); part++) {
      if (outcomes.get(part).redelivered) {
        rows.withinSpan().clear(incoming.start(part), incoming.end(part));
      }
    }
    Optional<DuplicateCheck.Result> checked = check.attempt(tx, rows.withinSpan(), rows::subject);
    if (checked.isEmpty()) {
      return Optional.empty();
    }
    new ReadingAppender(tx, incoming, rows, checked.get()).append(outcomes);
    List<PartOutcome> fresh = outcomes.stream().filter(each -> !each.redelivered).toList();
    if (!fresh.isEmpty()) {
      store.save(tx, incoming, fresh);
    }
    return Optional.of(outcomes);
  }
}
