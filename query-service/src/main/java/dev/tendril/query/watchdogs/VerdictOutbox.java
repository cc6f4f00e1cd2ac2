package dev.tendril.query.watchdogs;

import dev.tendril.model.JsonMappers;
import dev.tendril.model.VerdictUpdate;
import dev.tendril.model.events.SmileMessageCodec;
import dev.tendril.platform.persistence.StatementBatch;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/**
 * Keeps verdicts (each subscription's clear, warning or unknown) until notification-service
 * confirms them. The copy sent by broker may be delayed, leaving an outdated "clear" in force.
 */
@Component
final class VerdictOutbox {
  private static final int MOST_AT_ONCE = 2_000;
  private static final int MOST_BYTES = 4_000_000;

  /**
   * The oldest unconfirmed verdicts.
   *
   * @param more whether further verdicts did not fit in the batch
   * @param overdue whether a verdict that did not fit has waited over two seconds
   */
  record Batch(List<VerdictUpdate> verdicts, boolean more, boolean overdue) {}

  private record PendingVerdict(Optional<VerdictUpdate> verdict, boolean old) {}

  private final JdbcClient db;

  VerdictOutbox(JdbcClient db) {
    this.db = db;
  }

  /** Call in the transaction that stores the matches from which the verdicts were computed. */
  void put(StatementBatch batch, List<VerdictUpdate> verdicts) {
    if (!verdicts.isEmpty()) {
      batch.add(
          """
          INSERT INTO unconfirmed_verdicts (stated, subscription, revision, body)
          SELECT now(), * FROM unnest(?::text[], ?::bigint[], ?::bytea[])
          ON CONFLICT (subscription) DO UPDATE
            SET revision = excluded.revision, stated = excluded.stated, body = excluded.body
          """,
          verdicts.stream().map(VerdictUpdate::subscription).toArray(String[]::new),
          verdicts.stream().mapToLong(VerdictUpdate::revision).toArray(),
          verdicts.stream().map(SmileMessageCodec.SMILE::writeValueAsBytes).toArray(byte[][]::new));
    }
  }

  /** Deletes confirmed verdicts. Locked rows are skipped to avoid deadlock, and are sent again. */
  void confirm(Map<String, Long> revisions) {
    if (!revisions.isEmpty()) {
      String sql =
          """
          DELETE FROM unconfirmed_verdicts WHERE subscription IN (
            SELECT subscription FROM unconfirmed_verdicts v
            JOIN jsonb_each(?::jsonb) ON key = subscription AND revision <= value::bigint
            FOR UPDATE OF v SKIP LOCKED)
          """;
      db.sql(sql).param(JsonMappers.TEXT.writeValueAsString(revisions)).update();
    }
  }

  Optional<VerdictUpdate> find(String subscription) {
    String sql = "SELECT body FROM unconfirmed_verdicts WHERE subscription = ?";
    return db.sql(sql).param(subscription).query((row, index) -> read(row.getBytes(1))).optional();
  }

  Batch oldest() {
    List<PendingVerdict> waiting =
        db.sql(
                """
                SELECT CASE WHEN count(*) OVER line <= :most
                    AND sum(length(body)) OVER line - length(body) < :bytes THEN body END,
                  stated < now() - interval '2 seconds'
                FROM unconfirmed_verdicts WINDOW line AS (ORDER BY stated ROWS UNBOUNDED PRECEDING)
                ORDER BY stated LIMIT :most + 1
                """)
            .param("most", MOST_AT_ONCE)
            .param("bytes", MOST_BYTES)
            .query(
                (row, index) ->
                    new PendingVerdict(
                        Optional.ofNullable(row.getBytes(1)).map(VerdictOutbox::read),
                        row.getBoolean(2)))
            .list();
    return new Batch(
        waiting.stream().flatMap(each -> each.verdict().stream()).toList(),
        waiting.stream().anyMatch(each -> each.verdict().isEmpty()),
        waiting.stream().anyMatch(each -> each.verdict().isEmpty() && each.old()));
  }

  private static VerdictUpdate read(byte[] body) {
    return SmileMessageCodec.SMILE.readValue(body, VerdictUpdate.class);
  }
}
