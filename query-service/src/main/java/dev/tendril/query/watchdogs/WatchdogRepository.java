package dev.tendril.query.watchdogs;

import static dev.tendril.platform.JdbcColumnConverter.json;

import com.google.common.collect.ImmutableMap;
import dev.tendril.dpl.watching.WatchdogDefinition;
import dev.tendril.dpl.watching.WatchdogTarget;
import dev.tendril.model.JsonMappers;
import dev.tendril.platform.persistence.StatementBatch;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Stores the watchdogs (standing queries), each with the engine that runs it. */
@Component
final class WatchdogRepository {
  /**
   * A watchdog's row.
   *
   * @param asked numbers the latest request to start or end a subscription, or to reload
   */
  record StoredWatchdog(String id, WatchdogTarget target, long asked) {}

  private final JdbcClient db;

  WatchdogRepository(JdbcClient db) {
    this.db = db;
  }

  List<StoredWatchdog> ofEngine(String engine) {
    return select("engine = ?", engine);
  }

  /** Those with a request that has not been handled. */
  List<StoredWatchdog> asked(String engine) {
    return select("engine = ? AND asked > answered", engine);
  }

  /** What a watchdog's stored rows were computed by; empty if its query does not run. */
  Optional<WatchdogDefinition> definition(String watchdog) {
    return db.sql("SELECT definition FROM watchdogs WHERE id = ? AND definition IS NOT NULL")
        .param(watchdog)
        .query((row, index) -> json(row, "definition", WatchdogDefinition.class))
        .optional();
  }

  void redefine(StatementBatch batch, String watchdog, @Nullable WatchdogDefinition definition) {
    String text = definition == null ? null : JsonMappers.TEXT.writeValueAsString(definition);
    batch.add("UPDATE watchdogs SET definition = ?::jsonb WHERE id = ?", text, watchdog);
  }

  void answer(StatementBatch batch, StoredWatchdog handled) {
    batch.add(
        "UPDATE watchdogs SET answered = greatest(answered, ?) WHERE id = ?",
        handled.asked(),
        handled.id());
  }

  /** Gives a watchdog to another engine, and asks that engine to take it up. */
  void move(String watchdog, String engine) {
    db.sql("UPDATE watchdogs SET engine = ?, asked = asked + 1 WHERE id = ?")
        .params(engine, watchdog)
        .update();
  }

  /**
   * Deletes those of these watchdogs that have no subscription or open request, and returns them.
   */
  List<String> deleteUnused(Collection<String> watchdogs) {
    String sql =
        """
        DELETE FROM watchdogs d WHERE id = ANY (?) AND asked = answered
          AND NOT EXISTS (SELECT FROM watches WHERE watchdog = d.id)
        RETURNING id
        """;
    return db.sql(sql)
        .param(watchdogs.toArray(String[]::new))
        .query((row, index) -> row.getString(1))
        .list();
  }

  /** Asks the watchdogs of a saved query to reload it. Returns each watchdog's request number. */
  Map<String, Long> requestReview(String service) {
    String sql =
        "UPDATE watchdogs SET asked = asked + 1 WHERE target ->> 'service' = ? RETURNING id, asked";
    var asked =
        db.sql(sql)
            .param(service)
            .query((row, index) -> Map.entry(row.getString(1), row.getLong(2)));
    return ImmutableMap.copyOf(asked.list());
  }

  boolean answered(Map<String, Long> requests) {
    return db.sql(
            """
            SELECT NOT EXISTS (SELECT FROM watchdogs JOIN jsonb_each(?::jsonb) ON key = id
              WHERE answered < value::bigint)
            """)
        .param(JsonMappers.TEXT.writeValueAsString(requests))
        .query(Boolean.class)
        .single();
  }

  private List<StoredWatchdog> select(String condition, String engine) {
    return db.sql("SELECT id, target, asked FROM watchdogs WHERE " + condition + " ORDER BY id")
        .param(engine)
        .query(
            (row, index) ->
                new StoredWatchdog(
                    row.getString("id"),
                    json(row, "target", WatchdogTarget.class),
                    row.getLong("asked")))
        .list();
  }
}
