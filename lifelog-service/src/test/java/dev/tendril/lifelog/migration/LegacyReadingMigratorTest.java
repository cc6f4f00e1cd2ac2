package dev.tendril.lifelog.migration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.tendril.history.LifelogReader;
import dev.tendril.history.log.ChangeSetCache;
import dev.tendril.history.segments.LoggedReading;
import dev.tendril.history.segments.ReadingFilter;
import dev.tendril.history.segments.ReadingOrder;
import dev.tendril.history.segments.SegmentWriter;
import dev.tendril.history.storage.SegmentCache;
import dev.tendril.history.storage.SegmentStore;
import dev.tendril.model.ItemValues;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.SubjectId;
import dev.tendril.platform.JdbcColumnConverter;
import dev.tendril.platform.OutageException;
import dev.tendril.testkit.TestServers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.configuration.FluentConfiguration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.support.JdbcTransactionManager;

class LegacyReadingMigratorTest {
  /** Subject 9 is being purged. The table's order is neither by subject nor by time. */
  private static final String FIRST_RELEASE =
      """
      INSERT INTO types (name) VALUES ('Van'), ('Ship');
      INSERT INTO sources (name) VALUES ('gps'), ('import');
      INSERT INTO subjects (type, id) VALUES ('Van', 'b'), ('Van', 'a'), ('Ship', 'a');
      INSERT INTO readings
      SELECT (ARRAY[1, 2, 3, 9])[n % 4 + 1], timestamptz '2026-01-01Z' + (n * 37 % 101) * interval '1.000001 s',
        hashint8(n), '2026-02-01Z', n, n % 3 / 2 + 1, n % 2, n % 50 = 0,
        (ARRAY['{"speed": 5, "location": {"lat": 60.1, "lon": 25}}', '{"speed": 5.0, "tags": [1, {"a": null}]}',
          '{"speed": "n/a", "serial": 9007199254740993, "on": true}']::jsonb[])[n % 3 + 1]
      FROM generate_series(1, 400) n;
      INSERT INTO revisions (subject, time, identity, revised, was_erased, was_items)
      SELECT subject, time, identity, now(), false, items FROM readings WHERE erased;
      UPDATE head SET number = 1""";

  private final HikariDataSource database = new HikariDataSource();
  private final JdbcClient db = JdbcClient.create(database);
  private final SegmentCache cache;

  LegacyReadingMigratorTest() throws IOException {
    database.setJdbcUrl(TestServers.freshDatabase().url());
    database.setSchema("lifelog");
    cache = new SegmentCache(new SegmentStore(database), Path.of("target/cache"), 1 << 30);
  }

  @AfterEach
  void close() {
    database.close();
  }

  @Test
  void everyReadingComesThroughOnceThoughTheUpgradeIsInterrupted() {
    flyway().target("1").load().migrate();
    db.sql(FIRST_RELEASE).update();
    List<LoggedReading> before = legacyReadings();
    flyway().load().migrate();

    assertThat(migrator().step()).isTrue();
    // The second step fails once its first file is stored and listed.
    db.sql("ALTER TABLE segments ADD CONSTRAINT fault CHECK (type <> 'Van') NOT VALID").update();
    assertThatThrownBy(migrator()::step).hasMessageContaining("fault");
    assertThatThrownBy(this::readings).isInstanceOf(OutageException.class);
    db.sql("ALTER TABLE segments DROP CONSTRAINT fault").update();
    flyway().callbacks(migrator()).load().migrate();

    assertThat(readings()).hasSize(300).anyMatch(LoggedReading::erased).isEqualTo(before);
    assertThat(leftovers()).isZero();
  }

  @Test
  void aNewHubHasNothingToMove() {
    flyway().callbacks(migrator()).load().migrate();

    assertThat(readings()).isEmpty();
    assertThat(leftovers()).isZero();
  }

  private FluentConfiguration flyway() {
    return Flyway.configure().dataSource(database).schemas("lifelog").locations("db/lifelog");
  }

  private LegacyReadingMigrator migrator() {
    return new LegacyReadingMigrator(database, new SegmentWriter(cache), 70);
  }

  private List<LoggedReading> readings() {
    var filter = ReadingFilter.ofTypes(List.of("Van", "Ship")).erasedToo().order(ReadingOrder.TIME);
    return new LifelogReader(
            database, new JdbcTransactionManager(database), new ChangeSetCache(), cache)
        .snapshot(snapshot -> snapshot.readings().list(filter));
  }

  private List<LoggedReading> legacyReadings() {
    return db.sql(
            """
            SELECT s.type, s.id, o.name, r.* FROM readings r
            JOIN subjects s ON s.key = r.subject JOIN sources o ON o.key = r.source
            ORDER BY r.time, r.arrival""")
        .query(
            (row, index) ->
                new LoggedReading(
                    new SubjectId(row.getString("type"), row.getString("id")),
                    JdbcColumnConverter.instant(row, "time"),
                    row.getLong("identity"),
                    JdbcColumnConverter.instant(row, "received"),
                    row.getLong("arrival"),
                    row.getString("name"),
                    row.getInt("algorithm"),
                    JsonMappers.TEXT.readValue(row.getString("items"), ItemValues.class),
                    row.getBoolean("erased")))
        .list();
  }

  private int leftovers() {
    String sql =
        "SELECT num_nonnulls(to_regclass('readings'), to_regclass('legacy_readings'), to_regnamespace('published'))";
    return db.sql(sql).query(Integer.class).single();
  }
}
