package dev.tendril.lifelog.history;

import dev.tendril.api.ApiException;
import dev.tendril.history.segments.LoggedReading;
import dev.tendril.lifelog.journal.CachedSubject;
import dev.tendril.lifelog.journal.LifelogTransaction;
import dev.tendril.model.EpochMicros;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.SubjectId;
import dev.tendril.platform.JdbcColumnConverter;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/**
 * Edits stored readings. The files that hold readings never change, so the new version goes to
 * {@code revised_readings}, the old one to {@code revisions}, and the edit to the change log.
 */
@Component
final class ReadingRevisionWriter {
  private static final String REVISE =
      """
      WITH given AS (
        SELECT * FROM unnest(
          :times::bigint[], :identities::bigint[], :received::bigint[], :arrivals::bigint[],
          :sources::text[], :algorithms::integer[], :erased::boolean[], :items::json[],
          :wasErased::boolean[], :wasItems::json[]
        ) g (time, identity, received, arrival, source, algorithm, erased, items, was_erased, was_items)
      ), present AS (
        INSERT INTO revised_readings (subject, time, identity, received, arrival, source, algorithm, erased, items)
        SELECT :subject, at_micros(time), identity, at_micros(received), arrival,
          (SELECT key FROM sources WHERE name = source), algorithm, erased, items
        FROM given
        ON CONFLICT (subject, time, identity) DO UPDATE SET erased = excluded.erased, items = excluded.items
      )
      INSERT INTO revisions (subject, time, identity, revised, was_erased, was_items, erasure)
      SELECT :subject, at_micros(time), identity, :now, was_erased, was_items, :erasure::uuid FROM given
      """;

  private final JdbcClient db;
  private final CurrentStateRebuilder rebuilder;

  ReadingRevisionWriter(JdbcClient db, CurrentStateRebuilder rebuilder) {
    this.db = db;
    this.rebuilder = rebuilder;
  }

  static CachedSubject subject(LifelogTransaction tx, SubjectId id) {
    return tx.subjects().find(id).orElseThrow(() -> ApiException.missing("subject", id));
  }

  /** Each revision's {@code before} must have been read in this transaction. */
  void revise(
      LifelogTransaction tx,
      CachedSubject subject,
      List<ReadingRevision> revisions,
      @Nullable UUID erasure) {
    if (revisions.isEmpty()) {
      return;
    }
    List<LoggedReading> before = revisions.stream().map(ReadingRevision::before).toList();
    List<LoggedReading> after = revisions.stream().map(ReadingRevision::after).toList();
    db.sql(REVISE)
        .param("subject", subject.key())
        .param("now", JdbcColumnConverter.timestamp(tx.now()))
        .param("erasure", erasure)
        .param("times", micros(after, LoggedReading::time))
        .param("identities", after.stream().mapToLong(LoggedReading::identity).toArray())
        .param("received", micros(after, LoggedReading::received))
        .param("arrivals", after.stream().mapToLong(LoggedReading::arrival).toArray())
        .param("sources", after.stream().map(LoggedReading::source).toArray(String[]::new))
        .param("algorithms", after.stream().mapToInt(LoggedReading::algorithm).toArray())
        .param("erased", after.stream().map(LoggedReading::erased).toArray(Boolean[]::new))
        .param("items", items(after))
        .param("wasErased", before.stream().map(LoggedReading::erased).toArray(Boolean[]::new))
        .param("wasItems", items(before))
        .update();
    revisions.stream().filter(ReadingRevision::visible).forEach(each -> tx.log(each.logEntry()));
    rebuilder.rebuild(tx, revisions);
  }

  private static long[] micros(
      List<LoggedReading> readings, Function<LoggedReading, Instant> time) {
    return readings.stream().map(time).mapToLong(EpochMicros::of).toArray();
  }

  private static String[] items(List<LoggedReading> readings) {
    return readings.stream()
        .map(reading -> JsonMappers.TEXT.writeValueAsString(reading.values()))
        .toArray(String[]::new);
  }
}
