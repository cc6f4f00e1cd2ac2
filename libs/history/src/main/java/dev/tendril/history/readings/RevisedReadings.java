package dev.tendril.history.readings;

import dev.tendril.history.log.LifelogRowMappers;
import dev.tendril.history.segments.Deletion;
import dev.tendril.history.segments.LoggedReading;
import dev.tendril.history.segments.ReadingFilter;
import dev.tendril.model.EpochMicros;
import dev.tendril.platform.JdbcColumnConverter;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.springframework.jdbc.core.RowCallbackHandler;
import org.springframework.jdbc.core.simple.JdbcClient;

/**
 * Reads the overlay: the table with the present version of each reading that was ever corrected or
 * erased, which replaces the copy in a file or in the change log.
 */
final class RevisedReadings {
  private static final String MATCHING =
      """
      FROM lifelog.subjects s JOIN lifelog.revised_readings r ON r.subject = s.key %s
      WHERE s.type = ANY (:types) AND r.time BETWEEN :earliest AND :latest %s
      """;

  /** The first revision after a time kept the version that stood at that time. */
  private static final String VERSION =
      """
      JOIN lifelog.sources o ON o.key = r.source
      LEFT JOIN LATERAL (
        SELECT was_items::text AS items, was_erased AS erased FROM lifelog.revisions e
        WHERE (e.subject, e.time, e.identity) = (r.subject, r.time, r.identity)
          AND e.revised > :revisedBy::timestamptz AND r.received <= :revisedBy::timestamptz
        ORDER BY serial LIMIT 1
      ) old ON true
      """;

  private static final String COLUMNS =
      """
      SELECT s.type, s.id, r.time, r.identity, r.received, r.arrival, o.name AS source, r.algorithm,
        coalesce(old.items, r.items::text) AS items, coalesce(old.erased, r.erased) AS erased
      """;

  private final JdbcClient db;

  RevisedReadings(JdbcClient db) {
    this.db = db;
  }

  /** Whether any has the filter's subjects and times. */
  boolean exist(ReadingFilter filter) {
    return statement("SELECT EXISTS (SELECT " + from(filter, "") + ")", filter)
        .query(Boolean.class)
        .single();
  }

  /**
   * The sorted arrivals, within inclusive bounds, of those that have the filter's subjects and
   * times.
   */
  long[] arrivals(ReadingFilter filter, long first, long last) {
    LongStream.Builder arrivals = LongStream.builder();
    statement(
            "SELECT r.arrival " + from(filter, "") + " AND r.arrival BETWEEN :first AND :last",
            filter)
        .param("first", first)
        .param("last", last)
        .withFetchSize(10_000)
        .query((RowCallbackHandler) row -> arrivals.accept(row.getLong(1)));
    return arrivals.build().sorted().toArray();
  }

  /** The matching readings, in the filter's order if that is by time. Close the stream. */
  Stream<LoggedReading> matching(ReadingFilter filter, List<Deletion> deletions) {
    String visible = filter.includesErased() ? "" : " AND NOT coalesce(old.erased, r.erased)";
    String order =
        switch (filter.order()) {
          case TIME -> " ORDER BY r.time, r.arrival";
          case NEWEST_FIRST -> " ORDER BY r.time DESC, r.arrival DESC";
          case NONE, SUBJECT_TIME, SUBJECT_ARRIVAL -> "";
        };
    Instant revisedBy = filter.revisedBy();
    return statement(COLUMNS + from(filter, VERSION) + visible + order, filter)
        .param("revisedBy", revisedBy == null ? null : JdbcColumnConverter.timestamp(revisedBy))
        .withFetchSize(32) // A row may hold a megabyte.
        .query(LifelogRowMappers::reading)
        .stream()
        .filter(reading -> filter.matches(reading) && !Deletion.anyHides(deletions, reading));
  }

  private static String from(ReadingFilter filter, String joins) {
    return MATCHING.formatted(joins, filter.ids() == null ? "" : "AND s.id = ANY (:ids)");
  }

  private JdbcClient.StatementSpec statement(String sql, ReadingFilter filter) {
    Set<String> ids = filter.ids();
    return db.sql(sql)
        .param("types", filter.types().toArray(String[]::new))
        .param("ids", ids == null ? null : ids.toArray(String[]::new))
        .param("earliest", JdbcColumnConverter.timestamp(EpochMicros.toInstant(filter.earliest())))
        .param("latest", JdbcColumnConverter.timestamp(EpochMicros.toInstant(filter.latest())));
  }
}
