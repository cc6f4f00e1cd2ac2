package dev.tendril.lifelog.history;

import com.google.common.collect.Lists;
import dev.tendril.history.LifelogReader;
import dev.tendril.history.log.ChangeLogReader;
import dev.tendril.history.segments.LoggedReading;
import dev.tendril.history.segments.ReadingFilter;
import dev.tendril.lifelog.journal.CachedSubject;
import dev.tendril.lifelog.journal.LifelogTransaction;
import dev.tendril.model.EpochMicros;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectType;
import dev.tendril.model.events.ChangeSet;
import dev.tendril.model.events.LifelogChange;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.springframework.jdbc.core.simple.JdbcClient;

/**
 * Deletes one source's readings that are dated before a time, oldest first, a chunk to a commit.
 * Each commit logs the chunk and moves a cursor in {@code deletions} over it. That hides the
 * readings at once, and compaction later removes them from the files.
 */
final class RetentionSweep {
  /**
   * A moved cursor gets a new row, since a compaction that is under way will delete the old one
   * after removing only what that hid.
   */
  private static final String MOVE_CURSOR =
      """
      WITH passed AS (
        DELETE FROM deletions
        WHERE type = ANY (:types) AND source = :source AND arrived_before <= :arrivedBefore
          AND (through_time, through_arrival) <= (:time, :arrival)
      )
      INSERT INTO deletions (type, arrived_before, source, through_time, through_arrival)
      SELECT unnest(:types::text[]), :arrivedBefore, :source, :time, :arrival
      """;

  private static final String DELETE_REVISED =
      """
      DELETE FROM revised_readings WHERE ctid = ANY (ARRAY(
        SELECT r.ctid FROM unnest(?::bigint[], ?::bigint[], ?::bigint[]) gone (subject, time, identity),
        LATERAL (
          SELECT ctid FROM revised_readings
          WHERE (subject, time, identity) = (gone.subject, at_micros(gone.time), gone.identity) LIMIT 1
        ) r))
      """;

  private final JdbcClient db;
  private final LifelogReader lifelog;
  private final CurrentStateRebuilder rebuilder;
  private final String source;
  private final Instant before;
  private final long arrivedBefore;

  /** No change up to this number has outdated what the sweep has read. */
  private long checked;

  RetentionSweep(
      JdbcClient db,
      LifelogReader lifelog,
      CurrentStateRebuilder rebuilder,
      String source,
      Instant before) {
    this.db = db;
    this.lifelog = lifelog;
    this.rebuilder = rebuilder;
    this.source = source;
    this.before = before;
    checked = lifelog.head();
    arrivedBefore = ChangeSet.arrival(checked + 1, 0);
  }

  /** The readings to delete, erased ones too. The source may once have had another type. */
  ReadingFilter expired() {
    return ReadingFilter.ofTypes(lifelog.catalog().types().stream().map(SubjectType::name).toList())
        .source(source)
        .to(before)
        .arrivedBefore(arrivedBefore)
        .erasedToo();
  }

  /**
   * Deletes the next of the {@link #expired} readings, which were read outside the writer's lock.
   * Returns how many: fewer than all if their subjects' states do not fit in memory, and none,
   * which ends the sweep, if they may have changed since.
   */
  int delete(LifelogTransaction tx, List<LoggedReading> next) {
    if (outdated(tx)) {
      return 0;
    }
    Map<SubjectId, CachedSubject> subjects =
        tx.subjects()
            .getOrCreate(new LinkedHashSet<>(Lists.transform(next, LoggedReading::subject)));
    List<LoggedReading> chunk =
        next.stream().takeWhile(reading -> subjects.containsKey(reading.subject())).toList();
    LoggedReading last = chunk.get(chunk.size() - 1);
    db.sql(MOVE_CURSOR)
        .param(
            "types",
            chunk.stream().map(each -> each.subject().type()).distinct().toArray(String[]::new))
        .param("source", source)
        .param("arrivedBefore", arrivedBefore)
        .param("time", EpochMicros.of(last.time()))
        .param("arrival", last.arrival())
        .update();

    db.sql(DELETE_REVISED)
        .param(
            chunk.stream()
                .mapToLong(reading -> Objects.requireNonNull(subjects.get(reading.subject())).key())
                .toArray())
        .param(chunk.stream().mapToLong(reading -> EpochMicros.of(reading.time())).toArray())
        .param(chunk.stream().mapToLong(LoggedReading::identity).toArray())
        .update();
    List<ReadingRevision> revisions =
        chunk.stream().map(reading -> ReadingRevision.erasing(reading, true)).toList();
    // Log those that were erased too: the check for duplicates must forget them.
    revisions.forEach(revision -> tx.log(revision.expiryLogEntry()));
    rebuilder.rebuild(tx, revisions);
    checked = tx.number();
    return chunk.size();
  }

  /** Whether a purge, an edit or another instance's sweep has touched the expired readings. */
  private boolean outdated(LifelogTransaction tx) {
    try {
      for (ChangeSet set : lifelog.joined().log().between(checked, tx.head().number())) {
        if (set.entries().stream().anyMatch(this::touchesExpired)) {
          return true;
        }
      }
      return false;
    } catch (ChangeLogReader.PrunedException e) {
      return true;
    }
  }

  private boolean touchesExpired(LifelogChange change) {
    return change instanceof LifelogChange.Purged
        || (change instanceof LifelogChange.Revised revised
            && revised.source().equals(source)
            && revised.time().isBefore(before));
  }
}
