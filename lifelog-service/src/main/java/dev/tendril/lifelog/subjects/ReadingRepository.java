package dev.tendril.lifelog.subjects;

import dev.tendril.api.ApiException;
import dev.tendril.model.RequestTimeParser;
import dev.tendril.platform.JdbcColumnConverter;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Reads one subject's readings in chunks, oldest first. */
@Component
public final class ReadingRepository {
  /** A paging position: the time and arrival number of the last reading returned. */
  public record Cursor(Instant time, long arrival) {
    public static Cursor of(StoredReading reading) {
      return new Cursor(reading.time(), reading.arrival());
    }

    static Cursor parse(String text) {
      String[] halves = text.split(" ", -1);
      return new Cursor(RequestTimeParser.parse(halves[0]), Long.parseLong(halves[1]));
    }

    @Override
    public String toString() {
      return time + " " + arrival;
    }
  }

  /**
   * Selects the readings to return.
   *
   * @param item only readings with this item, in its stored spelling
   * @param asOf return them as they were at this time, before later corrections and erasures
   */
  public record Criteria(
      long subject,
      ReadingTimeRange span,
      @Nullable String item,
      @Nullable Instant asOf,
      boolean erasedToo) {}

  private static final String AS_IT_IS = "LATERAL (SELECT r.items, r.erased) v";

  /** Selects a reading as it was at {@code asOf}, from the old values kept by the next edit. */
  private static final String AS_IT_WAS =
      """
      LATERAL (
        SELECT items, erased OR r.received > :asOf AS erased FROM (
          SELECT serial, was_items AS items, was_erased AS erased FROM revisions e
          WHERE (e.subject, e.time, e.identity) = (r.subject, r.time, r.identity) AND revised > :asOf
          UNION ALL SELECT NULL, r.items, r.erased
        ) versions ORDER BY serial LIMIT 1
      ) v
      """;

  private final JdbcClient db;

  ReadingRepository(JdbcClient db) {
    this.db = db;
  }

  public SizeLimitedPage<StoredReading> after(
      @Nullable Cursor place, Criteria criteria, int limit) {
    Instant asOf = criteria.asOf();
    ReadingTimeRange span = criteria.span();
    String query =
        """
        SELECT %s, v.items::text, v.erased FROM readings r, %s
        WHERE r.subject = :subject AND r.time >= greatest(:from, :after) AND r.time < :to
          AND (r.time > :after OR r.arrival > :arrival)
          AND (:erasedToo OR NOT v.erased) AND (:item::text IS NULL OR jsonb_exists(v.items, :item))
        ORDER BY r.time, r.arrival LIMIT :limit
        """
            .formatted(StoredReading.COLUMNS, asOf == null ? AS_IT_IS : AS_IT_WAS);
    return db.sql(SizeLimitedPage.sql(query, "time, arrival"))
        .param("subject", criteria.subject())
        .param("from", span.start())
        .param("to", span.end())
        .param("after", place == null ? span.start() : JdbcColumnConverter.timestamp(place.time()))
        .param("arrival", place == null ? -1 : place.arrival())
        .param("item", criteria.item())
        .param("asOf", asOf == null ? null : JdbcColumnConverter.timestamp(asOf))
        .param("erasedToo", criteria.erasedToo())
        .param("limit", limit)
        .query(SizeLimitedPage.of(limit, (row, index) -> StoredReading.read(row)));
  }

  /** One reading, erased or not. */
  public StoredReading get(long subject, ReadingId id) {
    return db.sql(
            "SELECT %s, r.items, r.erased FROM readings r WHERE subject = ? AND time = ? AND identity = ?"
                .formatted(StoredReading.COLUMNS))
        .params(subject, JdbcColumnConverter.timestamp(id.time()), id.identity())
        .query((row, index) -> StoredReading.read(row))
        .optional()
        .orElseThrow(() -> ApiException.missing("reading", id));
  }
}
