package dev.tendril.lifelog.migration;

import dev.tendril.history.log.LifelogRowMappers;
import dev.tendril.history.segments.LoggedReading;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.jdbc.core.simple.JdbcClient;

/**
 * The table in which version 0.1.0 kept a row for each reading. It is read in its order on disk,
 * which is quick, and keeps readings together that arrived together.
 */
final class LegacyReadingTable {
  /** The rows after one place on disk (a {@code ctid}), up to and including another. */
  record RowRange(String after, String last) {}

  static final String START = "(0,0)";

  private static final int MOST_BYTES = 128 << 20;
  private static final String IN_RANGE = "r.ctid > ?::tid AND r.ctid <= ?::tid";

  private final JdbcClient db;

  LegacyReadingTable(JdbcClient db) {
    this.db = db;
  }

  long count() {
    return db.sql("SELECT count(*) FROM legacy_readings").query(Long.class).single();
  }

  /** The next rows, limited in bytes as well as in number; empty if there are none. */
  Optional<RowRange> next(String after, int mostRows) {
    return db.sql(
            """
            SELECT max(place)::text FROM (
              SELECT ctid AS place,
                sum(pg_column_size(items)) OVER (ROWS UNBOUNDED PRECEDING) - pg_column_size(items) AS before
              FROM legacy_readings WHERE ctid > ?::tid LIMIT ?
            ) sized WHERE before < ?
            """)
        .params(after, mostRows, MOST_BYTES)
        .query(String.class)
        .optional()
        .map(last -> new RowRange(after, last));
  }

  List<String> types(RowRange range) {
    return db.sql(
            "SELECT DISTINCT type FROM subjects WHERE key IN (SELECT subject FROM legacy_readings r WHERE %s)"
                .formatted(IN_RANGE))
        .params(range.after(), range.last())
        .query((row, index) -> row.getString(1))
        .list();
  }

  /**
   * Leaves out the readings of subjects whose purge was under way. None is marked as erased, since
   * the table of revised readings has those. Close the stream.
   */
  Stream<LoggedReading> readings(RowRange range, String type) {
    return db
        .sql(
            """
            SELECT s.type, s.id, r.time, r.identity, r.received, r.arrival, o.name AS source, r.algorithm, r.items,
              false AS erased
            FROM legacy_readings r JOIN subjects s ON s.key = r.subject LEFT JOIN sources o ON o.key = r.source
            WHERE %s AND s.type = ?
            """
                .formatted(IN_RANGE))
        .params(range.after(), range.last(), type)
        .withFetchSize(100) // A row may hold a megabyte.
        .query(LifelogRowMappers::reading)
        .stream();
  }

  /** Returns how many rows there were. */
  int delete(RowRange range) {
    return db.sql("DELETE FROM legacy_readings r WHERE " + IN_RANGE)
        .params(range.after(), range.last())
        .update();
  }

  void drop() {
    db.sql("DROP TABLE legacy_readings").update();
  }
}
