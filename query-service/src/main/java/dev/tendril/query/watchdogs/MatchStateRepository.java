package dev.tendril.query.watchdogs;

import static dev.tendril.platform.JdbcColumnConverter.json;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import dev.tendril.dpl.standing.EngineCheckpoint;
import dev.tendril.dpl.standing.SavedRowState;
import dev.tendril.dpl.watching.ResultRowKey;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.SubjectId;
import dev.tendril.platform.persistence.StatementBatch;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.RowCallbackHandler;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Stores the rows that each subscription matches, with their last notification and timers. */
@Component
final class MatchStateRepository {
  private final JdbcClient db;

  MatchStateRepository(JdbcClient db) {
    this.db = db;
  }

  /** Returns the stored rows of watchdogs (standing queries), keyed by subscription. */
  ListMultimap<String, EngineCheckpoint.Row> ofWatchdogs(List<String> watchdogs) {
    ListMultimap<String, EngineCheckpoint.Row> rows = ArrayListMultimap.create();
    db.sql(
            """
            SELECT r.* FROM watch_rows r JOIN watches w USING (subscription)
            WHERE w.watchdog = ANY (?) ORDER BY first, second, third
            """)
        .param(watchdogs.toArray(String[]::new))
        .query((RowCallbackHandler) row -> rows.put(row.getString("subscription"), read(row)));
    return rows;
  }

  /** The rows whose subscriber was last told {@code unknown}, and that are still undecided. */
  List<EngineCheckpoint.Row> stale(String subscription) {
    String sql =
        """
        SELECT * FROM watch_rows WHERE subscription = ? AND state ->> 'told' = 'UNKNOWN'
          AND state ->> 'phase' IN ('STALE', 'WAITING')
        ORDER BY first, second, third
        """;
    return db.sql(sql).param(subscription).query((row, index) -> read(row)).list();
  }

  /** Upserts each row's state, and deletes the rows whose state is null. */
  void write(StatementBatch batch, Map<ResultRowKey, @Nullable SavedRowState> changes) {
    if (changes.isEmpty()) {
      return;
    }
    List<ResultRowKey> keys = List.copyOf(changes.keySet());
    batch.add(
        """
        WITH new AS (
          SELECT * FROM unnest(?::text[], ?::text[], ?::text[], ?::text[], ?::jsonb[])
            AS given (subscription, first, second, third, state)
        ), gone AS (
          DELETE FROM watch_rows old USING new WHERE new.state IS NULL
            AND (old.subscription, old.first, old.second, old.third)
            = (new.subscription, new.first, new.second, new.third)
        )
        INSERT INTO watch_rows (subscription, first, second, third, state)
        SELECT * FROM new WHERE state IS NOT NULL
        ON CONFLICT (subscription, first, second, third) DO UPDATE SET state = excluded.state
        """,
        keys.stream().map(ResultRowKey::subscription).toArray(String[]::new),
        keys.stream().map(key -> subject(key, 0)).toArray(String[]::new),
        keys.stream().map(key -> subject(key, 1)).toArray(String[]::new),
        keys.stream().map(key -> subject(key, 2)).toArray(String[]::new),
        keys.stream()
            .map(changes::get)
            .map(state -> state == null ? null : JsonMappers.TEXT.writeValueAsString(state))
            .toArray(String[]::new));
  }

  void clear(StatementBatch batch, Collection<String> subscriptions) {
    if (!subscriptions.isEmpty()) {
      String sql = "DELETE FROM watch_rows WHERE subscription = ANY (?)";
      batch.add(sql, (Object) subscriptions.toArray(String[]::new));
    }
  }

  private static String subject(ResultRowKey row, int side) {
    return side < row.subjects().size() ? row.subjects().get(side).toString() : "";
  }

  private static EngineCheckpoint.Row read(ResultSet row) throws SQLException {
    return new EngineCheckpoint.Row(
        Stream.of(row.getString("first"), row.getString("second"), row.getString("third"))
            .filter(subject -> !subject.isEmpty())
            .map(SubjectId::parse)
            .toList(),
        json(row, "state", SavedRowState.class));
  }
}
