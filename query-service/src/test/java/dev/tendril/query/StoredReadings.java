package dev.tendril.query;

import static dev.tendril.query.RunningQueryService.bean;

import dev.tendril.history.LifelogReader;
import dev.tendril.history.log.ChangeSetCache;
import dev.tendril.history.segments.SegmentManifest;
import dev.tendril.history.segments.SegmentWriter;
import dev.tendril.history.storage.SegmentCache;
import dev.tendril.model.ItemValues;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.Reading;
import dev.tendril.model.StalenessSettings;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import dev.tendril.model.columns.ReadingColumns;
import dev.tendril.model.events.ChangeSet;
import dev.tendril.model.events.LifelogChange.AddedBatch;
import dev.tendril.model.events.SmileMessageCodec;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Stores types and readings in the shared service's lifelog, as lifelog-service would. */
public final class StoredReadings {
  private static final String ITEMS =
      "{\"speed\": \"number\", \"door\": \"text\", \"location\": \"point\", \"area\": \"polygon\"}";

  private final JdbcClient db = bean(JdbcClient.class);
  private final Map<SubjectId, SubjectState> states = new HashMap<>();
  private final List<ChangeSet> tail = new ArrayList<>();

  public StoredReadings() {
    db.sql("UPDATE lifelog.head SET compacted = number").update();
  }

  public static Reading reading(String id, Instant time, Map<String, Object> values) {
    return new Reading(id, time, values.hashCode(), ItemValues.of(values), null);
  }

  /** Defines a type with a speed, a door, a location and an area. {@code fresh} may be null. */
  public void define(String type, Duration fresh) {
    db.sql(
            "INSERT INTO lifelog.types (name, declared, fresh_micros) VALUES (?, ?::jsonb, ?::bigint)")
        .params(type, ITEMS, fresh == null ? null : fresh.toMillis() * 1_000)
        .update();
  }

  public void defineNeverStale(String type) {
    define(type, null);
    db.sql("UPDATE lifelog.types SET liveness = ?::jsonb WHERE name = ?")
        .param(JsonMappers.TEXT.writeValueAsString(new StalenessSettings(true, null, List.of())))
        .param(type)
        .update();
  }

  /** Commits the readings as one change, which running engines have not yet heard of. */
  public ChangeSet log(String type, List<Reading> readings) {
    Instant now = Instant.now().truncatedTo(ChronoUnit.MICROS);
    var runs = List.of(new AddedBatch.Run(readings.size(), now, 0));
    var batch = new AddedBatch(type, "test", ReadingColumns.of(readings), runs, Map.of());
    var set = new ChangeSet(bean(LifelogReader.class).head() + 1, now, List.of(batch));
    tail.add(set);
    bean(ChangeSetCache.class).add(set);
    db.sql(
            "INSERT INTO lifelog.changes (number, committed, body, types) VALUES (?, now(), ?, ARRAY[?])")
        .params(set.number(), SmileMessageCodec.SMILE.writeValueAsBytes(set), type)
        .update();
    for (Reading each : readings) {
      states.compute(
          new SubjectId(type, each.subject()),
          (id, state) ->
              state == null
                  ? SubjectState.of(id, each.time(), now, each.values())
                  : state.with(each.time(), now, each.values()));
    }
    batch.readings().subjects().forEach(id -> save(states.get(new SubjectId(type, id))));
    db.sql("UPDATE lifelog.head SET number = ?, saved = ?")
        .params(set.number(), set.number())
        .update();
    return set;
  }

  /** Moves what has been logged into one segment for each type. */
  public void compact() {
    var writer = new SegmentWriter(bean(SegmentCache.class));
    tail.stream()
        .map(set -> set.batches().get(0).type())
        .distinct()
        .forEach(
            type -> writer.fromLog(type, tail, List.of()).ifPresent(new SegmentManifest(db)::add));
    tail.clear();
    db.sql("UPDATE lifelog.head SET compacted = number").update();
  }

  private void save(SubjectState state) {
    db.sql(
            """
            INSERT INTO lifelog.subjects (type, id, time, received, items, older)
            VALUES (?, ?, ?::timestamptz, ?::timestamptz, ?::json, ?::jsonb)
            ON CONFLICT (type, id) DO UPDATE
            SET time = excluded.time, received = excluded.received, items = excluded.items, older = excluded.older
            """)
        .params(state.subject().type(), state.subject().id())
        .params(state.time().toString(), state.received().toString())
        .param(JsonMappers.TEXT.writeValueAsString(state.values()))
        .param(JsonMappers.TEXT.writeValueAsString(state.older()))
        .update();
  }
}
