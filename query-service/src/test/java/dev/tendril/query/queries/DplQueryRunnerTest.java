package dev.tendril.query.queries;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.zaxxer.hikari.HikariDataSource;
import dev.tendril.api.ApiException;
import dev.tendril.dpl.DplCompiler;
import dev.tendril.dpl.analysis.AnalysisContext;
import dev.tendril.history.LifelogReader;
import dev.tendril.history.log.ChangeSetCache;
import dev.tendril.history.segments.LoggedReading;
import dev.tendril.history.segments.Segment;
import dev.tendril.history.segments.SegmentManifest;
import dev.tendril.history.segments.SegmentWriter;
import dev.tendril.history.storage.SegmentCache;
import dev.tendril.history.storage.SegmentFile;
import dev.tendril.history.storage.SegmentStore;
import dev.tendril.model.ItemLimits;
import dev.tendril.model.ItemValues;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.SubjectId;
import dev.tendril.platform.memory.MemoryBudget;
import dev.tendril.platform.requests.ProblemResponseMapper;
import dev.tendril.testkit.LifelogSchema;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.support.JdbcTransactionManager;

/** Runs queries on a stored lifelog: 200 vans, and a Parquet file with four readings of each. */
class DplQueryRunnerTest {
  private static final Instant NOW = Instant.parse("2026-05-01T12:00:00Z");
  private static final HikariDataSource database = new HikariDataSource();
  private static SegmentCache cache;
  private static LifelogReader lifelog;

  @BeforeAll
  static void store() throws IOException {
    database.setJdbcUrl(LifelogSchema.freshDatabase().url());
    database.setSchema("lifelog");
    database.setMaximumPoolSize(3);
    JdbcClient db = JdbcClient.create(database);
    db.sql(
            """
            INSERT INTO types (name, fresh_micros, seen)
            VALUES ('Van', 60000000, '{"speed": "number", "note": "text"}');
            INSERT INTO subjects (type, id, time, received, items, older)
            SELECT 'Van', 'v' || n, at, at, jsonb_build_object('speed', n, 'note', n || repeat('a', 14000)), '{}'
            FROM generate_series(0, 199) n, LATERAL (SELECT timestamptz '2026-05-01T12:00:00Z' - n * interval '1 s') t (at)
            """)
        .update();
    cache = new SegmentCache(new SegmentStore(database), Path.of("target/cache"), 1L << 30);
    List<LoggedReading> readings =
        IntStream.range(0, 800).mapToObj(DplQueryRunnerTest::reading).toList();
    new SegmentWriter(cache).fromReadings("Van", readings).ifPresent(new SegmentManifest(db)::add);
    var transactions = new JdbcTransactionManager(database);
    lifelog = new LifelogReader(database, transactions, new ChangeSetCache(), cache);
  }

  @AfterAll
  static void disconnect() {
    database.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          SELECT COUNT(*) AS x FROM Van WHERE stale                                         | 139
          SELECT time AS x FROM Self                                                        | "2026-05-01T11:59:53Z"
          SELECT SUM(speed) AS x FROM Van WHERE id IN ('v1', 'v2', 'no such van')           | 3
          SELECT COUNT(*) AS x FROM Van WHERE id = 'v1' AND id = 'v2'                       | 0
          SELECT SUM(speed) AS x FROM HISTORY(Van)                                          | 120
          SELECT SUM(speed) AS x FROM HISTORY(Self, 3 minutes)                              | 0.3
          SELECT SUM(speed / 10) AS x FROM HISTORY(Self) WHERE time < NOW() - 2 minutes     | 0.03
          SELECT COUNT(*) AS x FROM HISTORY(Van) WHERE speed >= 0.2                         | 400
          SELECT COUNT(*) AS x FROM HISTORY(Van) WHERE time > NOW() AND time < NOW()        | 0
          SELECT MAX(source) AS x FROM HISTORY(Van)                                         | "vans"
          SELECT COUNT(source) AS x FROM HISTORY(Van) WHERE id = 'no such van'              | 0
          WITH h AS (SELECT speed - LAG(speed) OVER (PARTITION BY id ORDER BY time) AS d FROM HISTORY(Van)) SELECT ROUND(MEDIAN(d), 3) AS x FROM h | -0.1
          SELECT (SELECT STRING_AGG(speed, ' ') FROM HISTORY(Van) h WHERE h.id = me.id) AS x FROM Self me | "0 0.1 0.2 0.3"
          SELECT MAX(speed) OVER 2 minutes AS x FROM Self                                   | 0.1
          SELECT COUNT(*) AS x FROM Van v WHERE EXISTS (SELECT * FROM HISTORY(Van) h WHERE h.speed * 10 = v.speed) | 4
          """)
  void aQueryReadsStateAndHistory(String query, String value) {
    assertThat(run(query, "30 seconds"))
        .isEqualTo("{\"columns\":[\"x\"],\"rows\":[{\"x\":%s}]}".formatted(value));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT MAX(a.speed + b.speed * c.speed) FROM HISTORY(Van) a, HISTORY(Van) b, HISTORY(Van) c, Van d",
        "SELECT COUNT(*) FROM Van a, Van b WHERE a.note LIKE '%' || SUBSTRING(b.note, 7000) || 'b'"
      })
  void aQueryPastItsTimeIsStopped(String query) {
    assertThatThrownBy(() -> run(query, "200 ms"))
        .isInstanceOf(ApiException.class)
        .hasMessageStartingWith("The query ran past its limit of");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SELECT * FROM Van                  | Narrow it: keep fewer rows with WHERE.
          SELECT * FROM HISTORY(Van)         | Narrow it: give HISTORY a duration, or keep fewer rows with WHERE.
          SELECT * FROM HISTORY(Van, 1 hour) | Narrow it: give HISTORY a shorter duration, or keep fewer rows with WHERE.
          """)
  void theAdviceAfterALimitFitsTheQuery(String query, String advice) {
    assertThat(advice(query)).isEqualTo(advice);
  }

  @Test
  void aLongResultWithTextKeepsItsOrder() {
    String query =
        "SELECT a.speed * 200 + b.speed AS n, UPPER(a.id) AS t FROM Van a, Van b ORDER BY n";

    assertThat(
            JsonMappers.TEXT
                .readTree(run(query, "30 seconds"))
                .path("rows")
                .valueStream()
                .map(row -> row.path("n").asInt())
                .toList())
        .hasSize(40_000)
        .isSorted();
  }

  @Test
  void aTypeTooLargeForTheCacheGivesValuesOfEveryKind() {
    JdbcClient.create(database)
        .sql(
            """
            INSERT INTO types (name, fresh_micros, seen)
            VALUES ('Drum', 60000000, '{"litres": "number", "sealed": "boolean", "location": "point", "log": "text"}');
            INSERT INTO subjects (type, id, time, received, older, items)
            SELECT 'Drum', 'd' || n, timestamptz '2026-05-01T12:00:00Z' - n * interval '1 s', now(), '{}', json_build_object(
              'litres', CASE WHEN n = 1 THEN '"2"'::json ELSE '0.1' END, 'sealed', n > 60,
              'location', json_build_object('lat', n, 'lon', 2), 'log', repeat('a', 1000000))
            FROM generate_series(1, 70) n
            """)
        .update();
    String query =
        "SELECT SUM(litres) AS a, MAX(LAT(location)) AS b, SUM(CASE WHEN sealed THEN 1 ELSE 0 END) AS c FROM Drum";

    assertThat(run(query, "30 seconds")).contains("{\"a\":8.9,\"b\":70,\"c\":10}");
    assertThat(run("SELECT COUNT(*) AS x FROM Drum WHERE stale", "30 seconds")).contains(":10}");

    JdbcClient.create(database)
        .sql(
            """
            UPDATE subjects SET items = '{"litres": 1.25}', saved_at = 1 WHERE id = 'd1';
            UPDATE subjects SET items = NULL, saved_at = 1 WHERE id = 'd70';
            UPDATE head SET number = 1, saved = 1, compacted = 1
            """)
        .update();
    assertThat(run(query, "30 seconds")).contains("{\"a\":8.05,\"b\":69,\"c\":9}");
  }

  @Test
  void theTimeLimitCoversTheFetchOfASegment() throws Exception {
    Segment segment =
        new SegmentManifest(JdbcClient.create(database))
            .all().stream().filter(each -> each.type().equals("Van")).findFirst().orElseThrow();
    Files.delete(cache.folder().resolve(SegmentFile.name(segment.id())));
    try (Connection blocker = DriverManager.getConnection(database.getJdbcUrl());
        Statement lock = blocker.createStatement()) {
      lock.execute("BEGIN; LOCK lifelog.segment_chunks");

      assertThatThrownBy(() -> run("SELECT COUNT(*) FROM HISTORY(Van)", "300 ms"))
          .hasMessageStartingWith("The query ran past its limit of");
    }
    assertThat(run("SELECT COUNT(*) AS x FROM HISTORY(Van)", "30 seconds")).contains(":800}");
  }

  @Test
  void aTypeWithTheMostItemNamesAnswersSelectStar() {
    JdbcClient.create(database)
        .sql(
            """
            WITH names AS (SELECT jsonb_object_agg('i' || n, 'number') AS kinds,
              jsonb_object_agg('i' || n, n) AS items FROM generate_series(1, ?) n),
            type AS (INSERT INTO types (name, seen) SELECT 'Panel', kinds || '{"location": "point"}' FROM names)
            INSERT INTO subjects (type, id, time, received, older, items)
            SELECT 'Panel', 'p', now(), now(), '{}', items || '{"location": {"lat": 1, "lon": 2}}' FROM names
            """)
        .param(ItemLimits.ITEMS)
        .update();

    var row = JsonMappers.TEXT.readTree(run("SELECT * FROM Panel", "30 seconds")).at("/rows/0");

    assertThat(row).hasSize(ItemLimits.ITEMS + 3);
    assertThat(row.path("i2000").asInt()).isEqualTo(2_000);
    assertThat(row.at("/location/lon").asInt()).isEqualTo(2);
    assertThat(advice("SELECT * FROM Panel"))
        .isEqualTo("Narrow it: select fewer columns, or keep fewer rows with WHERE.");
  }

  @Test
  void aSumOfASegmentTakesMissingTinyAndHugeNumbers() {
    JdbcClient db = JdbcClient.create(database);
    db.sql("INSERT INTO types (name, seen) VALUES ('Tank', '{\"level\": \"number\"}')").update();
    List<Object> levels = List.of(0.1, 1e300, "n/a", -1e300, 1e-300);
    var tank = new SubjectId("Tank", "t");
    var readings = new ArrayList<LoggedReading>();
    for (int n = 0; n < 100; n++) {
      var values = new ItemValues(Map.of("level", levels.get(n % levels.size())));
      readings.add(new LoggedReading(tank, NOW, n, NOW, 2_000 + n, "tanks", 0, values, false));
    }
    new SegmentWriter(cache).fromReadings("Tank", readings).ifPresent(new SegmentManifest(db)::add);

    assertThat(run("SELECT SUM(level) AS x FROM HISTORY(Tank)", "30 seconds")).contains(":2}");
  }

  @Test
  void aQueryOnADamagedSegmentFailsByName() throws IOException {
    JdbcClient db = JdbcClient.create(database);
    db.sql("INSERT INTO types (name, seen) VALUES ('Barge', '{\"speed\": \"number\"}')").update();
    var reading =
        new LoggedReading(
            new SubjectId("Barge", "b"),
            NOW,
            1,
            NOW,
            1_000,
            "barges",
            0,
            reading(1).values(),
            false);
    Segment segment =
        new SegmentWriter(cache).fromReadings("Barge", List.of(reading)).orElseThrow();
    new SegmentManifest(db).add(segment);
    String name = SegmentFile.name(segment.id());
    Files.writeString(cache.folder().resolve(name), "damaged");
    db.sql("UPDATE segment_chunks SET bytes = 'damaged' WHERE file = ?")
        .param(segment.id())
        .update();

    ApiException problem =
        ProblemResponseMapper.describe(
            catchThrowable(() -> run("SELECT COUNT(*) FROM HISTORY(Barge)", "30 seconds")));

    assertThat(problem.status()).isEqualTo(500);
    assertThat(problem).hasMessageContaining(name);
    assertThat(run("SELECT COUNT(*) AS x FROM HISTORY(Van)", "30 seconds")).contains(":800}");
  }

  @Test
  void aQueryPastItsMemoryIsStoppedAndTheNextRuns() {
    String query =
        "SELECT a.id, b.id, MAX(a.note) FROM Van a, Van b GROUP BY 1, 2 ORDER BY 3 LIMIT 1";

    assertThatThrownBy(() -> run(query, "30 seconds"))
        .isInstanceOf(ApiException.class)
        .hasMessageStartingWith("The query needs more memory")
        .hasMessageEndingWith(
            "Narrow it: give each join a condition that few rows meet, or keep fewer rows with WHERE.");
    assertThat(run("SELECT id FROM Self", "30 seconds")).contains("v7");
  }

  @Test
  void aResultThatWouldPassTheMemoryBudgetIsRefusedAndGivesItsMemoryBack() {
    var budget = new MemoryBudget(400_000);
    String large =
        "SELECT id, time, speed, '%s' AS note FROM HISTORY(Van) LIMIT 500"
            .formatted("x".repeat(1_000));

    assertThatThrownBy(() -> run(large, "30 seconds", budget))
        .isInstanceOf(ApiException.class)
        .hasMessageStartingWith("There is no memory for more queries");
    assertThat(budget.held(MemoryBudget.Use.QUERIES)).isZero();
    assertThat(run("SELECT id FROM Self", "30 seconds", new MemoryBudget(0))).contains("v7");
  }

  private static String advice(String query) {
    return QueryNarrowingAdvice.of(
        lifelog.snapshot(
            snapshot -> DplCompiler.oneOff(query, AnalysisContext.of(snapshot.catalog()))));
  }

  private static String run(String query, String limit) {
    return run(query, limit, new MemoryBudget(1 << 30));
  }

  private static String run(String query, String limit, MemoryBudget budget) {
    var runner =
        new DplQueryRunner(
            lifelog, budget, Clock.fixed(NOW, ZoneOffset.UTC), new SimpleMeterRegistry(), limit);
    var question =
        new ParameterizedQuery(
            (catalog, self) ->
                DplCompiler.oneOff(query, AnalysisContext.of(catalog).withSelf(self)),
            Map.of(),
            new SubjectId("Van", "v7"));
    return runner.run(question).json();
  }

  /** A van's speed was 0 now, 0.1 a minute ago, and so on. */
  private static LoggedReading reading(int serial) {
    Instant time = NOW.minusSeconds(serial % 4 * 60L);
    ItemValues values = new ItemValues(Map.of("speed", serial % 4 / 10.0));
    return new LoggedReading(
        new SubjectId("Van", "v" + serial / 4),
        time,
        serial,
        time,
        serial,
        "vans",
        0,
        values,
        false);
  }
}
