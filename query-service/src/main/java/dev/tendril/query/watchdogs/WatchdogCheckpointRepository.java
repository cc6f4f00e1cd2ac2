package dev.tendril.query.watchdogs;

import static dev.tendril.platform.JdbcColumnConverter.json;

import dev.tendril.dpl.standing.EngineCheckpoint;
import dev.tendril.dpl.standing.SharedSubjectItems;
import dev.tendril.dpl.standing.StandingQueryEngine;
import dev.tendril.history.LifelogReader;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.events.SmileMessageCodec;
import dev.tendril.query.late.LateReadings;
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
 * Stores the subjects of each engine, which runs watchdogs (standing queries), as of one change log
 * number. Restarting from current state instead would miss matches that began and ended while it
 * was down.
 */
@Component
final class WatchdogCheckpointRepository {
  private static final int AT_ONCE = 2_000;

  /**
   * An engine's stored position in the change log.
   *
   * @param shared what its subjects hold if many queries share them; else null
   * @param number the last change reflected in its stored matches
   * @param checkpoint the last change reflected in its stored subjects and clock
   */
  record Position(
      @Nullable SharedSubjectItems shared,
      int subjects,
      long number,
      long checkpoint,
      EngineCheckpoint.Clock clock) {}

  private final JdbcClient db;
  private final LifelogReader lifelog;

  WatchdogCheckpointRepository(JdbcClient db, LifelogReader lifelog) {
    this.db = db;
    this.lifelog = lifelog;
  }

  /** Returns the engine's stored position; empty if it has no query running. */
  Optional<Position> position(String id) {
    return db.sql("SELECT * FROM watchdog_engines WHERE id = ? AND checkpoint IS NOT NULL")
        .param(id)
        .query(
            (row, index) ->
                new Position(
                    row.getString("shared") == null
                        ? null
                        : json(row, "shared", SharedSubjectItems.class),
                    row.getInt("subjects"),
                    row.getLong("number"),
                    row.getLong("checkpoint"),
                    json(row, "clock", EngineCheckpoint.Clock.class)))
        .optional();
  }

  void restore(String id, StandingQueryEngine engine) {
    ObjectReader subjects = SmileMessageCodec.SMILE.readerFor(EngineCheckpoint.Subject.class);
    db.sql("SELECT body FROM watchdog_subjects WHERE engine = ?")
        .param(id)
        .withFetchSize(AT_ONCE)
        .query((RowCallbackHandler) row -> engine.restore(subjects.readValue(row.getBytes(1))));
  }

  /** Replaces all stored subjects with those of a newly loaded engine, or with none. */
  void replace(String id, @Nullable LoadedEngine loaded) {
    SharedSubjectItems shared = loaded == null ? null : loaded.shared();
    db.sql("DELETE FROM watchdog_subjects WHERE engine = ?").param(id).update();
    db.sql(
            "UPDATE watchdog_engines SET shared = ?::jsonb, checkpoint = NULL, subjects = 0 WHERE id = ?")
        .param(shared == null ? null : JsonMappers.TEXT.writeValueAsString(shared))
        .param(id)
        .update();
    if (loaded != null) {
      write(id, loaded.engine(), loaded.number());
    }
  }

  /** Stores the subjects that have changed since the last checkpoint. */
  void write(String id, StandingQueryEngine engine, long number) {
    List<String> gone = new ArrayList<>();
    Map<String, byte[]> kept = new LinkedHashMap<>();
    EngineCheckpoint.Clock clock =
        engine.save(
            subject -> gone.add(ApiCaller.ownerOf(subject)),
            saved -> {
              String subjectKey = ApiCaller.ownerOf(saved.state().subject());
              kept.put(subjectKey, SmileMessageCodec.SMILE.writeValueAsBytes(saved));
              if (kept.size() == AT_ONCE) {
                flush(id, kept);
              }
            });
    flush(id, kept);
    if (!gone.isEmpty()) {
      String delete = "DELETE FROM watchdog_subjects WHERE engine = ? AND subject = ANY (?)";
      db.sql(delete).params(id, gone.toArray(String[]::new)).update();
    }
    db.sql(
            "UPDATE watchdog_engines SET number = ?, checkpoint = ?, clock = ?::jsonb, subjects = ? WHERE id = ?")
        .params(number, number, JsonMappers.TEXT.writeValueAsString(clock), engine.subjects(), id)
        .update();
  }

  LateReadings lateReadings(String id) {
    return db.sql(
            "SELECT late_readings FROM watchdog_engines WHERE id = ? AND late_readings IS NOT NULL")
        .param(id)
        .query(
            (row, index) -> SmileMessageCodec.SMILE.readValue(row.getBytes(1), LateReadings.class))
        .optional()
        .orElse(LateReadings.NONE);
  }

  void writeLateReadings(String id, LateReadings late) {
    db.sql("UPDATE watchdog_engines SET late_readings = ? WHERE id = ?")
        .params(SmileMessageCodec.SMILE.writeValueAsBytes(late), id)
        .update();
  }

  /** The change number of the oldest checkpoint, or the head of the log if there is none. */
  long lowest() {
    String sql = "SELECT coalesce(min(checkpoint), ?) FROM watchdog_engines";
    return db.sql(sql).param(lifelog.head()).query(Long.class).single();
  }

  /** Whether every watchdog has started and has no checkpoint older than this change number. */
  boolean allPast(long number) {
    String sql =
        """
        SELECT NOT EXISTS (SELECT FROM watchdogs WHERE answered = 0)
          AND NOT EXISTS (SELECT FROM watchdog_engines WHERE checkpoint < ?)
        """;
    return db.sql(sql).param(number).query(Boolean.class).single();
  }

  private void flush(String id, Map<String, byte[]> subjects) {
    if (!subjects.isEmpty()) {
      db.sql(
              """
              INSERT INTO watchdog_subjects SELECT ?, * FROM unnest(?::text[], ?::bytea[])
              ON CONFLICT (engine, subject) DO UPDATE SET body = excluded.body
              """)
          .params(id, subjects.keySet().toArray(String[]::new))
          .param(subjects.values().toArray(byte[][]::new))
          .update();
      subjects.clear();
    }
  }
}
