package dev.tendril.history.readings;

import com.zaxxer.hikari.HikariDataSource;
import dev.tendril.history.LifelogReader;
import dev.tendril.history.duckdb.QueryDeadline;
import dev.tendril.history.log.ChangeSetCache;
import dev.tendril.history.segments.Deletion;
import dev.tendril.history.segments.LoggedReading;
import dev.tendril.history.segments.ReadingFilter;
import dev.tendril.history.segments.Segment;
import dev.tendril.history.segments.SegmentManifest;
import dev.tendril.history.segments.SegmentWriter;
import dev.tendril.history.storage.SegmentCache;
import dev.tendril.history.storage.SegmentStore;
import dev.tendril.model.EpochMicros;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.Reading;
import dev.tendril.model.SubjectId;
import dev.tendril.model.columns.ReadingColumns;
import dev.tendril.model.events.ChangeSet;
import dev.tendril.model.events.LifelogChange.AddedBatch;
import dev.tendril.model.events.SmileMessageCodec;
import dev.tendril.platform.JdbcColumnConverter;
import dev.tendril.testkit.LifelogSchema;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.support.JdbcTransactionManager;

/** Writes a lifelog's tables as lifelog-service would, in a database of its own. */
final class HistoryFixture implements AutoCloseable {
  static final List<String> TYPES = List.of("Van", "Crane");
  static final List<String> SOURCES = List.of("phones", "files");

  final HikariDataSource database = new HikariDataSource();
  final JdbcClient db = JdbcClient.create(database);
  final SegmentManifest manifest = new SegmentManifest(db);
  final SegmentCache cache;
  final SegmentWriter writer;
  private final LifelogReader reader;
  private final List<ChangeSet> tail = new ArrayList<>();
  private long number;

  HistoryFixture() throws IOException {
    database.setJdbcUrl(LifelogSchema.freshDatabase().url());
    database.setSchema("lifelog");
    database.setMaximumPoolSize(3);
    cache = new SegmentCache(new SegmentStore(database), Path.of("target/cache"), 1L << 30);
    writer = new SegmentWriter(cache);
    reader =
        new LifelogReader(
            database, new JdbcTransactionManager(database), new ChangeSetCache(), cache);
    TYPES.forEach(type -> db.sql("INSERT INTO types (name) VALUES (?)").param(type).update());
    SOURCES.forEach(name -> db.sql("INSERT INTO sources (name) VALUES (?)").param(name).update());
  }

  <T> T read(Function<ReadingHistory, T> work) {
    return reader.snapshot(snapshot -> work.apply(snapshot.readings()));
  }

  List<LoggedReading> list(ReadingFilter filter) {
    return read(history -> history.list(filter));
  }

  long count(ReadingFilter filter) {
    return read(history -> history.count(filter));
  }

  static AddedBatch batch(String type, String source, Instant received, List<Reading> readings) {
    var run = new AddedBatch.Run(readings.size(), received, readings.size() % 3);
    return new AddedBatch(type, source, ReadingColumns.of(readings), List.of(run), Map.of());
  }

  /** Logs the batches as one change, and returns their readings. */
  List<LoggedReading> log(AddedBatch... batches) {
    ChangeSet set = new ChangeSet(++number, Instant.EPOCH, List.of(batches));
    tail.add(set);
    db.sql("INSERT INTO changes (number, committed, body, types) VALUES (?, now(), ?, ?)")
        .params(number, SmileMessageCodec.SMILE.writeValueAsBytes(set))
        .param(Arrays.stream(batches).map(AddedBatch::type).toArray(String[]::new))
        .update();
    db.sql("UPDATE head SET number = ?").param(number).update();
    List<LoggedReading> logged = new ArrayList<>();
    for (AddedBatch batch : batches) {
      for (Reading reading : batch.readings()) {
        logged.add(
            new LoggedReading(
                new SubjectId(batch.type(), reading.subject()),
                reading.time(),
                reading.identity(),
                batch.received(0),
                ChangeSet.arrival(number, logged.size()),
                batch.source(),
                batch.algorithm(0),
                reading.values(),
                false));
      }
    }
    return logged;
  }

  void compact() {
    TYPES.forEach(type -> writer.fromLog(type, tail, Deletion.all(db)).ifPresent(manifest::add));
    tail.clear();
    db.sql("UPDATE head SET compacted = number").update();
  }

  void merge(List<Segment> segments) {
    writer.merge(segments, Deletion.all(db)).ifPresent(manifest::add);
    manifest.remove(segments);
  }

  void revise(LoggedReading before, LoggedReading after, Instant when) {
    SubjectId id = before.subject();
    db.sql("INSERT INTO subjects (type, id) VALUES (?, ?) ON CONFLICT DO NOTHING")
        .params(id.type(), id.id())
        .update();
    db.sql(
            """
            WITH kept AS (
              INSERT INTO revised_readings (subject, time, identity, received, arrival, source, algorithm, erased, items)
              SELECT s.key, ?, ?, ?, ?, o.key, ?, ?, ?::json FROM subjects s, sources o
              WHERE (s.type, s.id, o.name) = (?, ?, ?)
              ON CONFLICT (subject, time, identity) DO UPDATE SET erased = excluded.erased, items = excluded.items
              RETURNING subject, time, identity
            )
            INSERT INTO revisions (subject, time, identity, revised, was_erased, was_items)
            SELECT *, ?, ?, ?::json FROM kept
            """)
        .params(JdbcColumnConverter.timestamp(after.time()), after.identity())
        .params(JdbcColumnConverter.timestamp(after.received()), after.arrival(), after.algorithm())
        .params(after.erased(), JsonMappers.TEXT.writeValueAsString(after.values()))
        .params(id.type(), id.id(), after.source(), JdbcColumnConverter.timestamp(when))
        .params(before.erased(), JsonMappers.TEXT.writeValueAsString(before.values()))
        .update();
  }

  void purge(SubjectId subject) {
    db.sql("INSERT INTO deletions (type, arrived_before, id) VALUES (?, ?, ?)")
        .params(subject.type(), ChangeSet.arrival(number + 1, 0), subject.id())
        .update();
  }

  /** Deletes the readings of its type and source up to this one. */
  void expireThrough(LoggedReading last) {
    db.sql(
            "INSERT INTO deletions (type, arrived_before, source, through_time, through_arrival) VALUES (?, ?, ?, ?, ?)")
        .params(last.subject().type(), ChangeSet.arrival(number + 1, 0), last.source())
        .params(EpochMicros.of(last.time()), last.arrival())
        .update();
  }

  /** Reads the relation for SQL back as rows of type, id, time, received and then the values. */
  List<List<Object>> select(ReadingFilter filter, List<String> items) {
    return read(
        history -> {
          try (LifelogSql sql = history.sql(QueryDeadline.NONE)) {
            return SqlRelationRows.read(
                sql, sql.history(filter, items.stream().map(List::of).toList()));
          }
        });
  }

  @Override
  public void close() {
    database.close();
  }
}
