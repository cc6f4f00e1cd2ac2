package dev.tendril.view.receptions;

import static dev.tendril.platform.JdbcColumnConverter.json;

import dev.tendril.view.receptions.Reception.RejectedLine;
import dev.tendril.view.receptions.Reception.State;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Reads a reception (an asynchronous job's outcome) by adding up its stored reports. */
@Component
final class ReceptionRepository {
  /**
   * Computes each reception's counts and whether it has ended: an upload ends when all its parts
   * (chunks) are reported. A failure report's total of parts overrides any other total. Negative
   * part numbers are fragments of an oversized part, so they do not count towards the total.
   */
  private static final String STATUS =
      """
      SELECT id, p.stored, p.duplicates, p.dropped, p.rejected, e.result,
        coalesce(e.failure, CASE WHEN p.complete THEN p.failure END) AS reason,
        e.reception IS NOT NULL OR (p.complete AND (p.failure IS NOT NULL OR NOT p.executes)) AS ended
      FROM unnest(?::text[]) AS asked (id)
      CROSS JOIN LATERAL (
        SELECT sum(stored) AS stored, sum(duplicates) AS duplicates, sum(dropped) AS dropped,
          sum(rejected) AS rejected,
          count(*) FILTER (WHERE part >= 0)
            >= coalesce(max(parts) FILTER (WHERE failure IS NOT NULL), max(parts)) AS complete,
          max(failure) AS failure, bool_or(executes) AS executes
        FROM parts WHERE reception = id
      ) p
      LEFT JOIN endings e ON e.reception = id
      """;

  private static final String READ =
      """
      SELECT *, (
        SELECT json_agg(json_build_object('line', line, 'message', message) ORDER BY line, part, place)
        FROM errors WHERE reception = id AND rejected > 0
      ) AS errors, (SELECT max(warnings) FROM parts WHERE reception = id) AS warnings FROM (
      """
          + STATUS
          + ") standing";

  private final JdbcClient db;

  ReceptionRepository(JdbcClient db) {
    this.db = db;
  }

  Reception read(String id) {
    return db.sql(READ).param(new String[] {id}).query((row, index) -> of(row)).single();
  }

  /** Returns the ids of those receptions that are no longer pending. */
  List<String> ended(Collection<String> ids) {
    return db.sql("SELECT id FROM (" + STATUS + ") standing WHERE ended")
        .param(ids.toArray(String[]::new))
        .query((row, index) -> row.getString(1))
        .list();
  }

  private static Reception of(ResultSet row) throws SQLException {
    long stored = row.getLong("stored");
    long duplicates = row.getLong("duplicates");
    long dropped = row.getLong("dropped");
    long rejected = row.getLong("rejected");
    String reason = row.getString("reason");
    String errors = row.getString("errors");
    String warnings = row.getString("warnings");
    State ended = reason == null ? State.DONE : State.FAILED;
    return new Reception(
        row.getString("id"),
        row.getBoolean("ended") ? ended : State.PENDING,
        stored + duplicates + dropped + rejected,
        stored,
        duplicates,
        dropped,
        rejected,
        errors == null ? List.of() : List.of(json(row, "errors", RejectedLine[].class)),
        warnings == null ? null : List.of(json(row, "warnings", String[].class)),
        reason,
        row.getString("result"));
  }
}
