package dev.tendril.notification.inbox;

import static dev.tendril.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.history.segments.LoggedReading;
import dev.tendril.history.segments.Segment;
import dev.tendril.history.segments.SegmentManifest;
import dev.tendril.history.segments.SegmentWriter;
import dev.tendril.history.storage.SegmentCache;
import dev.tendril.history.storage.SegmentFile;
import dev.tendril.model.ItemValues;
import dev.tendril.model.SubjectId;
import dev.tendril.notification.RunningNotificationService;
import dev.tendril.testkit.LifelogSchema;
import dev.tendril.testkit.TestServers;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.simple.JdbcClient;

class ErasedSpanImporterTest {
  private static final String ERASE_TWO_VANS =
      """
      INSERT INTO lifelog.types (name) VALUES ('Van');
      INSERT INTO lifelog.sources (name) VALUES ('vans');
      INSERT INTO lifelog.subjects (type, id) VALUES ('Van', 'purged'), ('Van', 'kept');
      INSERT INTO lifelog.revised_readings (subject, time, identity, received, arrival, source, algorithm, erased, items)
      SELECT s.key, now(), 1, now(), s.key, o.key, 0, true, '{"speed": 1}' FROM lifelog.subjects s, lifelog.sources o
      WHERE s.type = 'Van' AND o.name = 'vans';
      INSERT INTO lifelog.revisions (subject, time, identity, revised, was_erased, was_items)
      SELECT subject, time, identity, now(), false, items FROM lifelog.revised_readings WHERE time > 'epoch'::timestamptz + '1 day'
      """;
  private static final String ERASE_TUG =
      """
      INSERT INTO lifelog.types (name) VALUES ('Tug');
      WITH o AS (INSERT INTO lifelog.sources (name) VALUES ('tugs') RETURNING key),
      s AS (INSERT INTO lifelog.subjects (type, id) VALUES ('Tug', 'a') RETURNING key),
      r AS (
        INSERT INTO lifelog.revised_readings (subject, time, identity, received, arrival, source, algorithm, erased, items)
        SELECT s.key, to_timestamp(1), 1, to_timestamp(30), 1, o.key, 0, true, '{"speed": 1}' FROM s, o RETURNING *)
      INSERT INTO lifelog.revisions (subject, time, identity, revised, was_erased, was_items)
      SELECT subject, time, identity, now(), false, items FROM r
      """;
  private static final String FLIP_BIT =
      "UPDATE lifelog.segment_chunks SET bytes = set_bit(bytes, 99, 1 - get_bit(bytes, 99))";

  private static final String IMPORT_WAITS =
      """
      SELECT count(*) > 0 FROM pg_stat_activity
      WHERE datname = current_database() AND wait_event_type = 'Lock' AND query LIKE 'UPDATE erasure_cursor%'
      """;

  private static RunningNotificationService hub;

  @BeforeAll
  static void start() throws IOException {
    TestServers servers = TestServers.fresh();
    LifelogSchema.createIn(servers.database());
    hub = RunningNotificationService.start(servers.properties());
  }

  @AfterAll
  static void stop() {
    hub.context().close();
  }

  @Test
  void aSpanEndsWhereADamagedSegmentBeginsUntilThatCanBeRead() throws IOException {
    JdbcClient db = hub.bean(JdbcClient.class);
    SegmentCache cache = hub.bean(SegmentCache.class);
    Segment segment =
        new SegmentWriter(cache)
            .fromReadings("Tug", List.of(tug(10, "fuel"), tug(20, "speed")))
            .orElseThrow();
    new SegmentManifest(db).add(segment);
    db.sql(FLIP_BIT).update();
    Files.delete(cache.folder().resolve(SegmentFile.name(segment.id())));
    var ends =
        db.sql(
                "SELECT extract(epoch FROM until) FROM erased_spans WHERE subject = 'tug/a' AND searches = 0")
            .query(Long.class);

    db.sql(ERASE_TUG).update();
    eventually().untilAsserted(() -> assertThat(ends.list()).containsExactly(10L));

    db.sql(FLIP_BIT).update();
    hub.bean(ErasedSpanImporter.class).finishSpans();
    eventually().untilAsserted(() -> assertThat(ends.list()).containsExactly(20L));
  }

  private static LoggedReading tug(long second, String item) {
    Instant time = Instant.ofEpochSecond(second);
    return new LoggedReading(
        new SubjectId("Tug", "a"),
        time,
        1,
        time,
        second,
        "tugs",
        0,
        new ItemValues(Map.of(item, 1L)),
        false);
  }

  @Test
  void aSubjectThatIsPurgedDuringAnImportLeavesNoSpan() throws SQLException {
    try (Connection holder = hub.bean(DataSource.class).getConnection();
        Statement lock = holder.createStatement()) {
      JdbcClient db = hub.bean(JdbcClient.class);
      holder.setAutoCommit(false);
      lock.execute("SELECT FROM erasure_cursor FOR UPDATE");
      db.sql(ERASE_TWO_VANS).update();
      eventually().until(() -> db.sql(IMPORT_WAITS).query(Boolean.class).single());

      db.sql("DELETE FROM lifelog.subjects WHERE id = 'purged'").update();
      holder.commit();

      var spans =
          db.sql("SELECT subject FROM erased_spans WHERE subject LIKE 'van/%'").query(String.class);
      eventually().untilAsserted(() -> assertThat(spans.list()).containsExactly("van/kept"));
    }
  }
}
