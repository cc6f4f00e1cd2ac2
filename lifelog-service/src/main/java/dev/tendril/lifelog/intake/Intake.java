package dev.tendril.lifelog.intake;

import dev.tendril.lifelog.intake.Outcomes.Counts;
import dev.tendril.lifelog.intake.Outcomes.PartId;
import dev.tendril.lifelog.journal.Arrival;
import dev.tendril.lifelog.journal.Entry;
import dev.tendril.lifelog.journal.Journal;
import dev.tendril.lifelog.journal.Subject;
import dev.tendril.lifelog.journal.Tombstone;
import dev.tendril.lifelog.sources.KnownSource;
import dev.tendril.model.Items;
import dev.tendril.model.Json;
import dev.tendril.model.Micros;
import dev.tendril.model.Reading;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import dev.tendril.model.SubjectType;
import dev.tendril.model.events.Batch;
import dev.tendril.model.events.Batch.Part;
import dev.tendril.model.events.Change;
import dev.tendril.model.marks.Custody;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.springframework.jdbc.core.RowCallbackHandler;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Stores batches: readings, current state, counts and the change log, all in one commit. */
@Component
final class Intake {
  private record Arriving(
      SubjectType type, SubjectId subject, Part part, int place, Counts counts) {
    Reading reading() {
      return part.readings().get(place);
    }
  }

  private final Journal journal;
  private final JdbcClient db;
  private final Outcomes outcomes;
  private final MeterRegistry meters;
  private final Timer delay;
  private final Clock clock;

  Intake(Journal journal, JdbcClient db, Outcomes outcomes, MeterRegistry meters, Clock clock) {
    this.clock = clock;
    this.journal = journal;
    this.db = db;
    this.outcomes = outcomes;
    this.meters = meters;
    delay = meters.timer("tendril.readings.delay");
  }

  /** Returns the counts of every part. One that was stored before has the same as then. */
  Outcomes.Ledger store(KnownSource source, List<Batch> batches) {
    Outcomes.Ledger ledger =
        journal.write(
            entry -> {
              Outcomes.Ledger open = outcomes.open(batches);
              List<Arriving> admitted = admit(entry, source, arriving(entry, batches, open));
              if (!admitted.isEmpty()) {
                add(entry, source, admitted);
              }
              outcomes.save(open, entry.now());
              return open;
            });
    meters
        .counter("tendril.readings.stored", "source", source.definition().name())
        .increment(ledger.newlyStored());
    Instant now = clock.instant();
    batches.stream()
        .flatMap(batch -> batch.parts().stream())
        .forEach(part -> delay.record(Duration.between(part.received(), now)));
    return ledger;
  }

  boolean anyExpired(KnownSource source, List<Batch> batches) {
    Instant oldest = source.oldestKept(clock.instant());
    return batches.stream()
        .flatMap(batch -> batch.parts().stream())
        .flatMap(part -> part.readings().stream())
        .anyMatch(reading -> reading.time().isBefore(oldest));
  }

  private static List<Arriving> arriving(Entry entry, List<Batch> batches, Outcomes.Ledger ledger) {
    List<Arriving> arriving = new ArrayList<>();
    for (Batch batch : batches) {
      SubjectType type = entry.types().obtain(batch.type());
      for (Part part : batch.parts()) {
        ledger
            .begin(PartId.of(part))
            .ifPresent(
                counts -> {
                  for (int place = 0; place < part.readings().size(); place++) {
                    arriving.add(
                        new Arriving(
                            type,
                            new SubjectId(type.name(), part.readings().get(place).subject()),
                            part,
                            place,
                            counts));
                  }
                });
      }
    }
    return arriving;
  }

  /** Drops what a purge or the source's retention has already ruled out. */
  private static List<Arriving> admit(Entry entry, KnownSource source, List<Arriving> arriving) {
    Instant oldest = source.oldestKept(entry.now());
    Map<SubjectId, Tombstone> tombstones = entry.subjects().tombstones(subjects(arriving));
    List<Arriving> admitted = new ArrayList<>(arriving.size());
    for (Arriving next : arriving) {
      Tombstone tombstone = tombstones.get(next.subject());
      if (next.reading().time().isBefore(oldest)
          || (tombstone != null && tombstone.bars(next.reading(), next.part().received()))) {
        next.counts().dropped++;
      } else {
        admitted.add(next);
      }
    }
    return admitted;
  }

  private void add(Entry entry, KnownSource source, List<Arriving> admitted) {
    Map<SubjectId, Subject> subjects = entry.subjects().obtain(subjects(admitted));
    Function<Arriving, Subject> subjectOf =
        next -> Objects.requireNonNull(subjects.get(next.subject()));
    List<Items> values =
        admitted.stream()
            .map(next -> entry.types().spelled(next.type(), next.reading().values()))
            .toList();
    BitSet stored = insert(entry, source, admitted, subjectOf, values);
    for (int i = 0; i < admitted.size(); i++) {
      Arriving next = admitted.get(i);
      Subject subject = subjectOf.apply(next);
      Instant time = next.reading().time();
      Instant received = next.part().received();
      SubjectState state = subject.state();
      SubjectState after =
          state == null
              ? SubjectState.of(subject.id(), time, received, values.get(i))
              : stored.get(i) ? state.with(time, received, values.get(i)) : state;
      if (stored.get(i) && state != null && after.outgrows(state)) {
        takeBack(subject, next);
        continue;
      }
      Instant at = SubjectState.effective(time, received);
      Custody custody =
          Custody.after(
              subject.custody(), state, at, values.get(i), next.reading().marks(), stored.get(i));
      boolean marked = !Objects.equals(custody, subject.custody());
      if (marked) {
        entry.subjects().mark(subject, custody);
      }
      if (!stored.get(i)) {
        next.counts().duplicates++;
        if (marked) {
          entry.log(subject, new Change.Marked(subject.id(), custody));
        }
        continue;
      }
      next.counts().stored++;
      entry.subjects().restate(subject, after);
      entry.log(
          subject,
          new Change.Added(
              subject.id(), source.definition().name(), time, received, values.get(i), custody));
    }
  }

  /** Only after the insert is it known which readings are new, and so what the state becomes. */
  private void takeBack(Subject subject, Arriving refused) {
    db.sql("DELETE FROM readings WHERE subject = ? AND time = at_micros(?) AND identity = ?")
        .params(subject.key(), Micros.of(refused.reading().time()), refused.reading().identity())
        .update();
    refused.counts().refused.add(refused.place());
  }

  /** Inserts in one statement, and tells which of the readings were new. */
  private BitSet insert(
      Entry entry,
      KnownSource source,
      List<Arriving> readings,
      Function<Arriving, Subject> subjectOf,
      List<Items> values) {
    long first = Arrival.of(entry.number(), readings.size()) - readings.size();
    BitSet stored = new BitSet(readings.size());
    db.sql(
            """
            INSERT INTO readings (subject, time, identity, received, arrival, source, algorithm, items)
            SELECT subject, at_micros(time), identity, at_micros(received), ? + place - 1, ?, algorithm, items::jsonb
            FROM unnest(?::bigint[], ?::bigint[], ?::bigint[], ?::bigint[], ?::integer[], ?::text[])
              WITH ORDINALITY AS n (subject, time, identity, received, algorithm, items, place)
            ON CONFLICT DO NOTHING RETURNING arrival
            """)
        .params(
            first,
            source.key(),
            readings.stream().mapToLong(next -> subjectOf.apply(next).key()).toArray(),
            readings.stream().mapToLong(next -> Micros.of(next.reading().time())).toArray(),
            readings.stream().mapToLong(next -> next.reading().identity()).toArray(),
            readings.stream().mapToLong(next -> Micros.of(next.part().received())).toArray(),
            readings.stream().mapToInt(next -> next.part().algorithm()).toArray(),
            values.stream().map(Json.TEXT::writeValueAsString).toArray(String[]::new))
        .query((RowCallbackHandler) row -> stored.set((int) (row.getLong(1) - first)));
    return stored;
  }

  private static Set<SubjectId> subjects(List<Arriving> readings) {
    Set<SubjectId> subjects = new LinkedHashSet<>();
    readings.forEach(next -> subjects.add(next.subject()));
    return subjects;
  }
}
