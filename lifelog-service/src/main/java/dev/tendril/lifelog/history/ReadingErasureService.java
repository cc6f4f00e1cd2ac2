package dev.tendril.lifelog.history;

import dev.tendril.api.ApiException;
import dev.tendril.api.PagingParams;
import dev.tendril.history.LifelogReader;
import dev.tendril.history.log.LifelogRowMappers;
import dev.tendril.history.segments.LoggedReading;
import dev.tendril.history.segments.ReadingFilter;
import dev.tendril.history.segments.ReadingOrder;
import dev.tendril.lifelog.journal.LifelogTransaction;
import dev.tendril.lifelog.journal.LifelogWriter;
import dev.tendril.lifelog.subjects.SizeLimitedPage;
import dev.tendril.lifelog.subjects.SlicedReadingScanner;
import dev.tendril.lifelog.subjects.SubjectAccessChecker.ResolvedSubject;
import dev.tendril.model.EpochMicros;
import dev.tendril.model.JsonMappers;
import dev.tendril.platform.JdbcColumnConverter;
import io.swagger.v3.oas.annotations.media.Schema;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Erases readings by time and area, and undoes that, in chunks so that live writes can go on. */
@Component
final class ReadingErasureService {
  record Erasure(
      UUID id,
      Instant created,
      ErasureRequest criteria,
      @Schema(description = "How many readings it erased") long readings,
      @Nullable Instant undone) {}

  private static final int CHUNK_SIZE = 1_000;

  private final LifelogWriter lifelog;
  private final LifelogReader reader;
  private final SlicedReadingScanner scanner;
  private final ReadingRevisionWriter revisionWriter;
  private final CurrentStateRebuilder rebuilder;
  private final JdbcClient db;
  private final Clock clock;

  ReadingErasureService(
      LifelogWriter lifelog,
      LifelogReader reader,
      SlicedReadingScanner scanner,
      ReadingRevisionWriter revisionWriter,
      CurrentStateRebuilder rebuilder,
      JdbcClient db,
      Clock clock) {
    this.lifelog = lifelog;
    this.reader = reader;
    this.scanner = scanner;
    this.revisionWriter = revisionWriter;
    this.rebuilder = rebuilder;
    this.db = db;
    this.clock = clock;
  }

  Erasure erase(ResolvedSubject subject, ErasureRequest request) {
    // Include erased readings, so they stay erased if their first erasure is undone.
    ReadingFilter filter = request.span().narrow(ReadingFilter.ofSubject(subject.id())).erasedToo();
    Predicate<LoggedReading> place = request.place();
    UUID id = UUID.randomUUID();
    String criteria = JsonMappers.TEXT.writeValueAsString(request);
    db.sql(
            "INSERT INTO erasures (id, subject, created, criteria) SELECT ?, key, ?, ?::jsonb FROM subjects WHERE key = ?")
        .params(id, JdbcColumnConverter.timestamp(clock.instant()), criteria, subject.key())
        .update();
    scanner.byTime(
        filter,
        chunk -> {
          erase(subject, chunk.stream().filter(place).toList(), place, id);
          return true;
        });
    return get(subject, id);
  }

  private void erase(
      ResolvedSubject subject, List<LoggedReading> found, Predicate<LoggedReading> place, UUID id) {
    if (found.isEmpty()) {
      return;
    }
    rebuilder.prefetch(subject.id(), found);
    lifelog.write(
        tx -> {
          List<LoggedReading> chosen = asTheyAreNow(subject, found).stream().filter(place).toList();
          setErased(tx, subject, chosen, true, id);
          return db.sql("UPDATE erasures SET readings = readings + ? WHERE id = ?")
              .params(chosen.stream().filter(reading -> !reading.erased()).count(), id)
              .update();
        });
  }

  /** The readings were found outside the writer's lock, so they may have changed or expired. */
  private List<LoggedReading> asTheyAreNow(ResolvedSubject subject, List<LoggedReading> found) {
    Set<Long> arrivals = found.stream().map(LoggedReading::arrival).collect(Collectors.toSet());
    long[] times = found.stream().mapToLong(reading -> EpochMicros.of(reading.time())).toArray();
    List<LoggedReading> present = new ArrayList<>();
    reader
        .joined()
        .readings()
        .forEach(
            ReadingFilter.ofSubject(subject.id())
                .atTimes(times)
                .erasedToo()
                .order(ReadingOrder.TIME),
            reading -> {
              if (arrivals.contains(reading.arrival())) {
                present.add(reading);
              }
            });
    return present;
  }

  /** Restores the erasure's readings, except those that another request has also erased. */
  Erasure undo(ResolvedSubject subject, UUID id) {
    get(subject, id);
    db.sql("UPDATE erasures SET undone = coalesce(undone, ?) WHERE id = ?")
        .params(JdbcColumnConverter.timestamp(clock.instant()), id)
        .update();
    SizeLimitedPage<LoggedReading> chunk = null;
    do {
      OffsetDateTime from =
          chunk == null ? OffsetDateTime.MIN : JdbcColumnConverter.timestamp(chunk.last().time());
      chunk =
          lifelog.write(
              tx -> {
                SizeLimitedPage<LoggedReading> released = restorable(subject, id, from);
                setErased(tx, subject, released.rows(), false, null);
                return released;
              });
    } while (chunk.full());
    return get(subject, id);
  }

  Erasure get(ResolvedSubject subject, UUID id) {
    return db.sql("SELECT * FROM erasures WHERE subject = ? AND id = ?")
        .params(subject.key(), id)
        .query(ReadingErasureService::erasure)
        .optional()
        .orElseThrow(() -> ApiException.missing("erasure", id));
  }

  List<Erasure> list(ResolvedSubject subject, PagingParams paging) {
    OffsetDateTime after = paging.after(OffsetDateTime::parse).orElse(OffsetDateTime.MIN);
    return db.sql(
            "SELECT * FROM erasures WHERE subject = ? AND created > ? ORDER BY created LIMIT ?")
        .params(subject.key(), after, paging.fetch())
        .query(ReadingErasureService::erasure)
        .list();
  }

  private void setErased(
      LifelogTransaction tx,
      ResolvedSubject subject,
      List<LoggedReading> chosen,
      boolean erased,
      @Nullable UUID erasure) {
    List<ReadingRevision> revisions =
        chosen.stream().map(reading -> ReadingRevision.erasing(reading, erased)).toList();
    revisionWriter.revise(tx, ReadingRevisionWriter.subject(tx, subject.id()), revisions, erasure);
  }

  /** Returns this erasure's readings that no other erasure, bulk or single, still keeps erased. */
  private SizeLimitedPage<LoggedReading> restorable(
      ResolvedSubject subject, UUID erasure, OffsetDateTime from) {
    String query =
        """
        SELECT s.type, s.id, r.time, r.identity, r.received, r.arrival, r.algorithm, r.items::text, r.erased,
          (SELECT name FROM sources WHERE key = r.source) AS source
        FROM revisions e JOIN revised_readings r USING (subject, time, identity) JOIN subjects s ON s.key = e.subject
        WHERE e.subject = ? AND e.erasure = ? AND e.time >= ? AND r.erased AND (
          SELECT max(o.serial) FILTER (WHERE NOT o.was_erased)
            > coalesce(max(o.serial) FILTER (WHERE x.undone IS NULL), 0)
          FROM revisions o LEFT JOIN erasures x ON x.id = o.erasure
          WHERE (o.subject, o.time, o.identity) = (e.subject, e.time, e.identity)
        ) ORDER BY e.time LIMIT ?
        """;
    return db.sql(SizeLimitedPage.sql(query, "time"))
        .params(subject.key(), erasure, from, CHUNK_SIZE)
        .query(SizeLimitedPage.of(CHUNK_SIZE, LifelogRowMappers::reading));
  }

  private static Erasure erasure(ResultSet row, int index) throws SQLException {
    return new Erasure(
        row.getObject("id", UUID.class),
        JdbcColumnConverter.instant(row, "created"),
        JdbcColumnConverter.json(row, "criteria", ErasureRequest.class),
        row.getLong("readings"),
        JdbcColumnConverter.timeOrNull(row, "undone"));
  }
}
