package dev.tendril.query.watchdogs;

import static dev.tendril.platform.JdbcColumnConverter.json;

import dev.tendril.dpl.standing.EngineCheckpoint;
import dev.tendril.dpl.standing.StandingQueryEngine;
import dev.tendril.dpl.watching.WatchdogDefinition;
import dev.tendril.history.LifelogReader;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.events.SmileMessageCodec;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.RowCallbackHandler;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import tools.jackson.databind.ObjectReader;

/**
 * Stores the subjects of each watchdog (standing query) as of one change log number. Restarting
 * from current state instead would miss matches that began and ended while the watchdog was down.
 */
@Component
final class WatchdogCheckpointRepository {
  private static final int AT_ONCE = 2_000;

  /**
   * A watchdog's stored position in the change log.
   *
   * @param number the last change reflected in its stored matches
   * @param checkpoint the last change reflected in its stored subjects and clock
   */
  record Position(
      WatchdogDefinition definition, long number, long checkpoint, EngineCheckpoint.Clock clock) {}

  private final JdbcClient db;
  private final LifelogReader lifelog;

  WatchdogCheckpointRepository(JdbcClient db, LifelogReader lifelog) {
    this.db = db;
    this.lifelog = lifelog;
  }

  /** Returns the watchdog's stored position; empty if it has no query running. */
  Optional<Position> position(String watchdog) {
    return db.sql("SELECT * FROM watchdogs WHERE id = ? AND definition IS NOT NULL")
        .param(watchdog)
        .query(
            (row, index) ->
                new Position(
                    json(row, "definition", WatchdogDefinition.class),
                    row.getLong("number"),
                    row.getLong("checkpoint"),
                    json(row, "clock", EngineCheckpoint.Clock.class)))
        .optional();
  }

  void restore(String watchdog, StandingQueryEngine engine) {
    ObjectReader subjects = SmileMessageCodec.SMILE.readerFor(EngineCheckpoint.Subject.class);
    db.sql("SELECT body FROM watchdog_subjects WHERE watchdog = ?")
        .param(watchdog)
        .withFetchSize(AT_ONCE)
        .query((RowCallbackHandler) row -> engine.restore(subjects.readValue(row.getBytes(1))));
  }

  /** Replaces the definition and deletes the stored subjects; {@link #write} stores new ones. */
  void redefine(String watchdog, @Nullable WatchdogDefinition definition) {
    db.sql("DELETE FROM watchdog_subjects WHERE watchdog = ?").param(watchdog).update();
    db.sql("UPDATE watchdogs SET definition = ?::jsonb, subjects = 0 WHERE id = ?")
        .param(definition == null ? null : JsonMappers.TEXT.writeValueAsString(definition))
        .param(watchdog)
        .update();
  }

  /** Stores the subjects that have changed since the last checkpoint. */
  void write(String watchdog, StandingQueryEngine engine, long number) {
    List<String> gone = new ArrayList<>();
    Map<String, byte[]> kept = new LinkedHashMap<>();
    EngineCheckpoint.Clock clock =
        engine.save(
            subject -> gone.add(ApiCaller.ownerOf(subject)),
            saved -> {
              String subjectKey = ApiCaller.ownerOf(saved.state().subject());
              kept.put(subjectKey, SmileMessageCodec.SMILE.writeValueAsBytes(saved));
              if (kept.size() == AT_ONCE) {
                flush(watchdog, kept);
              }
            });
    flush(watchdog, kept);
    if (!gone.isEmpty()) {
      String delete = "DELETE FROM watchdog_subjects WHERE watchdog = ? AND subject = ANY (?)";
      db.sql(delete).params(watchdog, gone.toArray(String[]::new)).update();
    }
    db.sql("UPDATE watchdogs SET checkpoint = ?, clock = ?::jsonb, subjects = ? WHERE id = ?")
        .params(number, JsonMappers.TEXT.writeValueAsString(clock), engine.subjects(), watchdog)
        .update();
  }

  /** The change number of the oldest checkpoint, or the head of the log if there is none. */
  long lowest() {
    String sql = "SELECT coalesce(min(checkpoint), ?) FROM watchdogs WHERE definition IS NOT NULL";
    return db.sql(sql).param(lifelog.head()).query(Long.class).single();
  }

  /** Whether every watchdog has started and has no checkpoint older than this change number. */
  boolean allPast(long number) {
    String sql =
        """
        SELECT NOT EXISTS (
          SELECT FROM watchdogs
          WHERE answered = 0 OR (definition IS NOT NULL AND checkpoint < ?))
        """;
    return db.sql(sql).param(number).query(Boolean.class).single();
  }

  private void flush(String watchdog, Map<String, byte[]> subjects) {
    if (!subjects.isEmpty()) {
      db.sql(
              """
              INSERT INTO watchdog_subjects SELECT ?, * FROM unnest(?::text[], ?::bytea[])
              ON CONFLICT (watchdog, subject) DO UPDATE SET body = excluded.body
              """)
          .params(watchdog, subjects.keySet().toArray(String[]::new))
          .param(subjects.values().toArray(byte[][]::new))
          .update();
      subjects.clear();
    }
  }
}
