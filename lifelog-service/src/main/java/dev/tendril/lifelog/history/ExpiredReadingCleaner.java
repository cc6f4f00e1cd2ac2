package dev.tendril.lifelog.history;

import static dev.tendril.platform.JdbcColumnConverter.instant;
import static dev.tendril.platform.JdbcColumnConverter.timestamp;

import dev.tendril.history.log.LifelogRowMappers;
import dev.tendril.lifelog.history.ReadingRevisionWriter.Revision;
import dev.tendril.lifelog.journal.CachedSubject;
import dev.tendril.lifelog.journal.LifelogTransaction;
import dev.tendril.lifelog.journal.LifelogWriter;
import dev.tendril.lifelog.sources.SourceDefinitionMirror;
import dev.tendril.lifelog.sources.StoredSourceDefinition;
import dev.tendril.lifelog.subjects.SizeLimitedPage;
import dev.tendril.lifelog.subjects.StoredReading;
import dev.tendril.model.SubjectId;
import dev.tendril.platform.FailureTolerantLoop;
import dev.tendril.platform.PeriodicTaskScheduler;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Deletes readings older than their source's retention, and records that in the change log. */
@Component
final class ExpiredReadingCleaner {
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(5);
  private static final Duration FULL_SWEEP_PERIOD = Duration.ofDays(1);
  private static final int CHUNK_SIZE = 1_000;
  private static final int SUBJECTS_PER_CHUNK = 50;

  /** How many readings, erased ones included, a retention would delete, and the cut-off time. */
  record RetentionPreview(long readings, Instant before) {}

  /** When a source's expired readings were last deleted, and when all times were last scanned. */
  private record LastSweep(Instant at, Instant whole) {}

  /** A subject with expired readings, and the time of the oldest. */
  private record ExpiredSubject(SubjectId subject, Instant from) {}

  private final LifelogWriter lifelog;
  private final SourceDefinitionMirror sources;
  private final ReadingRevisionWriter revisionWriter;
  private final JdbcClient db;
  private final Clock clock;
  private final Map<StoredSourceDefinition, LastSweep> swept = new HashMap<>();

  ExpiredReadingCleaner(
      LifelogWriter lifelog,
      SourceDefinitionMirror sources,
      ReadingRevisionWriter revisionWriter,
      JdbcClient db,
      Clock clock,
      PeriodicTaskScheduler scheduler) {
    this.lifelog = lifelog;
    this.sources = sources;
    this.revisionWriter = revisionWriter;
    this.db = db;
    this.clock = clock;
    sources.onChange(scheduler.every(Duration.ofSeconds(1), "retention", this::sweep)::wakeUp);
  }

  /** Counts what a retention would delete. Readings of a deleted source of this name count too. */
  RetentionPreview preview(String source, Duration retention) {
    Instant before = clock.instant().minus(retention);
    String sql =
        "SELECT count(*) FROM readings WHERE time < ? AND source = (SELECT key FROM sources WHERE name = ?)";
    long readings = db.sql(sql).params(timestamp(before), source).query(Long.class).single();
    return new RetentionPreview(readings, before);
  }

  private void sweep() {
    swept.keySet().retainAll(sources.all());
    FailureTolerantLoop.forEach(sources.all(), this::sweep);
  }

  private void sweep(StoredSourceDefinition source) {
    Duration retention = source.definition().retention();
    LastSweep last = swept.get(source);
    Instant now = clock.instant();
    if (retention == null || (last != null && now.isBefore(last.at().plus(pause(retention))))) {
      return;
    }
    // Deleting cannot be undone, so fetch the current retention first.
    sources.refresh();
    // Expired readings are dropped on arrival, so most sweeps scan only the times that expired
    // since the last sweep. That skips the old readings of sources with a longer retention.
    boolean whole = last == null || now.isAfter(last.whole().plus(FULL_SWEEP_PERIOD));
    OffsetDateTime from =
        last == null || whole
            ? OffsetDateTime.MIN
            : timestamp(last.at().minus(retention).minus(LONGEST_PAUSE));
    Instant oldest = now.minus(retention);
    Deque<ExpiredSubject> waiting = new ArrayDeque<>(expiredSubjects(source, from, oldest));
    while (!waiting.isEmpty() && sources.all().contains(source)) {
      lifelog.write(tx -> deleteSome(tx, source, oldest, waiting));
    }
    swept.put(source, new LastSweep(now, last == null || whole ? now : last.whole()));
  }

  private static Duration pause(Duration retention) {
    Duration share = retention.dividedBy(20);
    return share.compareTo(LONGEST_PAUSE) < 0 ? share : LONGEST_PAUSE;
  }

  /** Finds the subjects with expired readings, by one index lookup each instead of a full scan. */
  private List<ExpiredSubject> expiredSubjects(
      StoredSourceDefinition source, OffsetDateTime from, Instant oldest) {
    return db.sql(
            """
            SELECT type, id, expired.time FROM subjects s, LATERAL (
              SELECT time FROM readings WHERE subject = s.key AND time >= ? AND time < ? AND source = ?
              ORDER BY time LIMIT 1
            ) expired
            """)
        .params(from, timestamp(oldest), source.key())
        .query(
            (row, index) ->
                new ExpiredSubject(LifelogRowMappers.subject(row), instant(row, "time")))
        .list();
  }

  /** Deletes about one chunk. Subjects with more expired readings stay in {@code waiting}. */
  private int deleteSome(
      LifelogTransaction tx,
      StoredSourceDefinition source,
      Instant oldest,
      Deque<ExpiredSubject> waiting) {
    int deleted = 0;
    for (int visits = 0;
        visits < SUBJECTS_PER_CHUNK && deleted < CHUNK_SIZE && !waiting.isEmpty();
        visits++) {
      ExpiredSubject holder = waiting.remove();
      Optional<CachedSubject> subject = tx.subjects().find(holder.subject());
      if (subject.isPresent()) {
        SizeLimitedPage<StoredReading> gone = delete(subject.get(), source, holder.from(), oldest);
        var revisions = gone.rows().stream().map(reading -> Revision.erasing(reading, true));
        revisionWriter.logRevisions(tx, subject.get(), revisions.toList());
        deleted += gone.rows().size();
        if (gone.full()) {
          waiting.push(new ExpiredSubject(holder.subject(), gone.last().time()));
          break;
        }
      }
    }
    return deleted;
  }

  private SizeLimitedPage<StoredReading> delete(
      CachedSubject subject, StoredSourceDefinition source, Instant from, Instant oldest) {
    String expired =
        """
        SELECT ctid AS place, %s, r.items::text, r.erased FROM readings r
        WHERE subject = ? AND time >= ? AND time < ? AND source = ? ORDER BY time LIMIT ?
        """
            .formatted(StoredReading.COLUMNS);
    return db.sql(
            """
            WITH piece AS (%s),
            gone AS (DELETE FROM readings WHERE ctid = ANY (ARRAY(SELECT place FROM piece)))
            SELECT * FROM piece ORDER BY bytes
            """
                .formatted(SizeLimitedPage.sql(expired, "time")))
        .params(subject.key(), timestamp(from), timestamp(oldest), source.key(), CHUNK_SIZE)
        .query(SizeLimitedPage.of(CHUNK_SIZE, (row, index) -> StoredReading.read(row)));
  }
}
