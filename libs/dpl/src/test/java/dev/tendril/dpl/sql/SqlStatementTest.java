package dev.tendril.dpl.sql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tendril.model.ItemValues;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.Point;
import dev.tendril.model.SubjectId;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks that the SQL back end and the in-memory evaluator agree, on DuckDB. */
class SqlStatementTest {
  private static final List<String> SHAPES =
      List.of(
          "SELECT a.id, b.id, #N AS x FROM Thing a, Other b WHERE DIFF(a.location, b.location) < :range AND (#B OR a.k > 0)",
          "SELECT a.id, b.id, b.stale FROM Thing a LEFT JOIN Part b ON 0.3 km >= DIFF(b.location, a.location) AND b.k < 3 WHERE #B OR b.id IS NULL",
          "SELECT a.id, b.id, c.id FROM Other a JOIN Thing b ON DIFF(a.location, b.location) < 400 JOIN HISTORY(Part) c ON DIFF(c.location, b.location) < 500",
          "SELECT a.id FROM Thing a WHERE NOT EXISTS (SELECT * FROM Other b WHERE DIFF(a.location, b.location) < :range AND (#B OR b.b))",
          "SELECT a.id, EXISTS (SELECT 1 FROM HISTORY(Self, 4 hours) b WHERE b.k = a.k OR #B) AS seen FROM Other a WHERE seen OR a.b",
          "SELECT a.k, #B AS x, COUNT(*), COUNT(DISTINCT #T), SUM(#N), AVG(DISTINCT #N), MIN(#T), MAX(#W), MIN(#B) FROM Self a, HISTORY(Thing, 2 hours) b GROUP BY 1, x HAVING COUNT(b.n) > 1",
          "SELECT COUNT(b.id), SUM(b.k / 3), MAX(#N) FROM Part a LEFT JOIN HISTORY(Other) b ON a.t = b.t WHERE #B",
          "SELECT a.id, b.id FROM Thing a, Other b WHERE DIFF(a.location, b.location) < b.k * 100 + :range",
          "SELECT DISTINCT #T AS x, #B AS y, a.j FROM Part a, Part b",
          "SELECT a.*, a.stale, AVG(a.k) OVER 2 hours, MAX(b.t) OVER 1 hour FROM Thing a, Self b WHERE COUNT(a.n) OVER 3 hours > 0",
          "SELECT a.id, b.id FROM Thing a LEFT JOIN Other b ON a.k = b.k AND EXISTS (SELECT * FROM Part c WHERE c.b = b.b AND c.k > a.k)",
          "SELECT a.id FROM Thing a WHERE EXISTS (SELECT * FROM Other b LEFT JOIN Part c ON c.k = b.k AND c.t = a.t WHERE c.id IS NOT NULL OR #B)",
          "SELECT #P AS p, COUNT(DISTINCT #P), COUNT(#P), COUNT(DISTINCT b.j), SUM(DISTINCT a.k) FROM Part a, Other b GROUP BY p");

  private static final TestLifelog lifelog = new TestLifelog();

  static LongStream seeds() {
    return LongStream.range(0, Long.getLong("seeds", 6));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void randomExpressionsAgree(long seed) {
    RandomDpl queries = new RandomDpl(seed);
    lifelog.load(queries.rows(160));

    for (int i = 0; i < 100; i++) {
      assertAgree(
          queries.fill(
              "SELECT #%s FROM HISTORY(Thing) a".formatted("NNTBBWP".charAt(i % 7)),
              1 + i % 3,
              "a"));
    }
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void randomJoinsAndGroupsAgree(long seed) {
    RandomDpl queries = new RandomDpl(seed);
    lifelog.load(queries.rows(120));
    int rows = 0;

    for (String shape : SHAPES) {
      rows += assertAgree(queries.fill(shape, 2, "a", "b"));
    }

    assertThat(rows).isGreaterThan(50);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void itemsOfSeveralKindsAgree(long seed) {
    RandomDpl queries = new RandomDpl(seed);
    lifelog.load(
        queries.rows(90).stream()
            .filter(row -> !row.subject().type().equals("Part"))
            .map(
                row ->
                    new TestLifelog.Row(
                        new SubjectId("Loose", row.subject().id()), row.time(), row.items()))
            .toList());

    for (int i = 0; i < 20; i++) {
      assertAgree(
          queries.fill("SELECT #%s FROM HISTORY(Loose) a".formatted("NTBP".charAt(i % 4)), 2, "a"));
    }
    assertAgree(
        "SELECT t, COUNT(n), MAX(n), SUM(t) FROM HISTORY(Loose) GROUP BY t HAVING t > 1 OR t LIKE 'a%' ORDER BY t");
    assertAgree(
        "SELECT a.id, b.id FROM Loose a, Loose b WHERE DIFF(a.location, b.location) < :range OR a.n = b.t");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          SELECT n FROM Loose ORDER BY n                       | [[3], [05], [20], [20], [off], [true]]
          SELECT DISTINCT n FROM Loose ORDER BY n DESC         | [[20], [05], [3], [off], [true]]
          SELECT COUNT(n), SUM(n), MAX(n) FROM Loose           | [[6.0, 48.0, 20.0]]
          SELECT SUM(CAST(n AS number)) FROM Loose             | [[49.0]]
          SELECT COUNT(*) FROM Loose WHERE n > 4               | [[3.0]]
          SELECT COUNT(*) FROM Loose WHERE n > :count + 10     | [[2.0]]
          SELECT CAST(n AS text) FROM Loose WHERE n = 5        | [[05]]
          SELECT COUNT(*) FROM Loose a, Loose b WHERE a.n = b.n | [[8.0]]
          SELECT n FROM Loose WHERE n = 'off' OR n ORDER BY 1  | [[off], [true]]
          SELECT CONCAT(n, '!') FROM Loose WHERE n < 4         | [[3!]]
          """)
  void anItemOfSeveralKindsIsReadAsEachUseNeeds(String query, String expected) {
    List<TestLifelog.Row> rows = new ArrayList<>();
    for (Object value : List.of("off", 20, true, 3, "05", 20)) {
      rows.add(
          new TestLifelog.Row(
              new SubjectId("Loose", "s" + rows.size()),
              TestLifelog.NOW,
              ItemValues.of(Map.of("n", value))));
    }
    lifelog.load(rows);

    assertThat(lifelog.run(query)).hasToString(expected);
  }

  @Test
  void staticItemsAreNoSignOfLife() {
    lifelog.load(
        List.of(
            new TestLifelog.Row(
                new SubjectId("Part", "b"),
                TestLifelog.NOW.minusSeconds(1_200),
                ItemValues.of(Map.of("t", "renamed", "k", 1))),
            new TestLifelog.Row(
                new SubjectId("Part", "c"), TestLifelog.NOW, ItemValues.of(Map.of("N", 1))),
            new TestLifelog.Row(
                new SubjectId("Thing", "d"),
                TestLifelog.NOW,
                ItemValues.of(Map.of("t", "not static here")))));
    String query = "SELECT NOW() - time, stale FROM Thing ORDER BY id";

    assertThat(lifelog.run(query))
        .containsExactly(List.of(4_200.0, true), List.of(0.0, true), List.of(0.0, false));
    assertAgree(query);
  }

  /** DIFF goes through each side's own mathematical library, whose last digit may differ. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "DIFF(a.location, b.location)",
        "POWER(a.n, b.n)",
        "EXP(a.n * b.k * 100)",
        "LN(a.n * b.n)"
      })
  void inexactFunctionsAgreeToTwelveDigits(String value) {
    lifelog.load(new RandomDpl(1).rows(400));
    String query = "SELECT %s AS x FROM Thing a, Other b ORDER BY x NULLS FIRST".formatted(value);
    List<Double> expected =
        new BruteForceRunner(lifelog, query)
            .rows().stream()
                .map(row -> (Double) row.get(0))
                .sorted(Comparator.nullsFirst(Double::compare))
                .toList();

    List<Double> actual = lifelog.run(query).stream().map(row -> (Double) row.get(0)).toList();

    assertThat(actual)
        .usingElementComparator(
            Comparator.nullsFirst((Double a, Double b) -> close(a, b) ? 0 : a.compareTo(b)))
        .isEqualTo(expected);
  }

  @Test
  void textSortsByCodePointWithNullsLast() {
    List<TestLifelog.Row> rows = new ArrayList<>();
    for (Object text : List.of("😀", "a", 5, "\uFF5E", "B", "Ä")) {
      rows.add(
          new TestLifelog.Row(
              new SubjectId("Other", "s" + rows.size()),
              TestLifelog.NOW,
              ItemValues.of(Map.of("t", text))));
    }
    lifelog.load(rows);

    assertThat(lifelog.run("SELECT t FROM Other ORDER BY t"))
        .flatMap(row -> row)
        .containsExactly("B", "a", "Ä", "\uFF5E", "😀", null);
    assertThat(lifelog.run("SELECT id FROM Other ORDER BY t DESC LIMIT :count OFFSET 1"))
        .flatMap(row -> row)
        .containsExactly("s3", "s5", "s1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          POLYGON((0 0, 4 0, 4 4, 0 4, 0 0), (1 1, 3 1, 3 3, 1 3, 1 1))                  | corner edge rim ring
          multipolygon (((0 0,1 0,0 1,0 0)), ((1.5 1.5,9 1.5,9 9,1.5 9,1.5 1.5)))        | corner far hole
          SRID=4326;POLYGON((-1 -1, 3 -1, 3 3, -1 3, -1 -1))                             | corner hole rim ring
          POLYGON((179.9 -17.1, -179.9 -17.1, -179.9 -16.9, 179.9 -16.9, 179.9 -17.1))   | east west
          POLYGON((-179 -18, -179 -16, 179 -16, 179 -18, -179 -18), (179.9 -17.1, 180 -17.1, 180 -16.9, 179.9 -16.9, 179.9 -17.1)) | west
          POLYGON((-180 -20, 180 -20, 180 -10, -180 -10, -180 -20))                      | east parallel west
          {"type": "FeatureCollection", "features": [{"type": "Feature", "geometry": {"type": "Polygon", "coordinates": [[[7, 7], [9, 7], [9, 9], [7, 9], [7, 7]]]}}, {"type": "Feature", "geometry": {"type": "Polygon", "coordinates": [[[0, 0], [1, 0], [0, 1], [0, 0]]]}}]} | corner far
          POLYGON Z ((-1 -1 5, 3 -1 5, 3 3 5, -1 3 5, -1 -1 5))                          | corner hole rim ring
          {"type": "Polygon", "coordinates": [[[0, 0, 7], [4e0, 0], [4, 4], [0, 0]]]}    | corner edge hole rim
          {"type": "Feature", "geometry": {"type": "MultiPolygon", "coordinates": [[[[7, 7], [9, 7], [9, 9], [7, 9], [7, 7]]], [[[0, 0], [1, 0], [0, 1], [0, 0]]]]}} | corner far
          """)
  void aPolygonMeansTheSameAsALiteralAndAsAnItem(String polygon, String inside) {
    loadPlaces(polygon);

    for (String shape : List.of("'" + polygon + "'", "z.t", "z.j")) {
      String query =
          "SELECT a.id FROM Other a, Thing z WHERE WITHIN(a.location, %s) ORDER BY 1"
              .formatted(shape);
      assertThat(lifelog.run(query))
          .as(query)
          .flatMap(row -> row)
          .containsExactly((Object[]) inside.split(" "));
      assertAgree(
          "SELECT a.id, WITHIN(a.location, %s) AS x FROM Other a, Thing z".formatted(shape));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "POLYGON EMPTY",
        "POLYGON(())",
        "POINT(1 1)",
        "POLYGON((0 0, 4 4, 0 0))",
        "POLYGON((179 0, 181 0, 181 1, 179 0))",
        "POLYGON((0 80, 120 80, -120 80, 0 80))",
        "SRID=3857;POLYGON((0 0, 4 0, 4 4, 0 0))",
        "POLYGON((0 0, 4, 4 4, 0 0))",
        "POLYGON((0 0, 4 0, 4 95, 0 0))",
        "POLYGON((0 0, 1e999 0, 4 4, 0 0))",
        "{\"type\": \"LineString\", \"coordinates\": [[0, 0], [4, 4]]}",
        "{\"type\": \"Polygon\", \"coordinates\": [[[0], [4, 4]]]}"
      })
  void anItemThatIsNoPolygonGivesNull(String item) {
    loadPlaces(item);
    String query = "SELECT DISTINCT WITHIN(a.location, z.j) AS x FROM Other a, Thing z";

    assertThat(lifelog.run(query)).flatMap(row -> row).containsOnlyNulls();
    assertAgree(query);
  }

  @Test
  void textStopsGrowingAtAMillionCharacters() {
    lifelog.load(
        List.of(
            new TestLifelog.Row(
                TestLifelog.SELF,
                TestLifelog.NOW,
                ItemValues.of(Map.of("t", "😀".repeat(500_000))))));
    String query =
        "SELECT LENGTH(t || t), LENGTH(t || t || 'x'), LENGTH(REPLACE(t, '😀', 'abc')) FROM Self";

    assertThat(lifelog.run(query)).containsExactly(Arrays.asList(1e6, null, null));
    assertThat(
            lifelog.run(
                """
                SELECT LENGTH(STRING_AGG(t, '')), STRING_AGG(t, ',')
                FROM (SELECT t FROM Self UNION ALL SELECT t FROM Self)"""))
        .containsExactly(Arrays.asList(1e6, null));
    assertAgree(query);
  }

  @Test
  void longTextsAreRefusedBeforeDuckDbCopiesThem() {
    ItemValues items = ItemValues.of(Map.of("t", "x".repeat(900_000)));
    lifelog.load(
        Collections.nCopies(4, new TestLifelog.Row(TestLifelog.SELF, TestLifelog.NOW, items)));

    assertThat(lifelog.run("SELECT t FROM HISTORY(Self)")).hasSize(4);
    assertThatThrownBy(() -> lifelog.run("SELECT a.t FROM HISTORY(Self) a, HISTORY(Self) b"))
        .hasMessageContaining("more than 12 MB");
  }

  @Test
  void aQueryThatWouldHoldTooManyTextsIsRefused() {
    lifelog.load(
        List.of(
            new TestLifelog.Row(
                TestLifelog.SELF,
                TestLifelog.NOW,
                ItemValues.of(Map.of("t", "x".repeat(900_000))))));
    String most = "SELECT LENGTH(t%s) FROM Self".formatted(" || t".repeat(199));

    assertThat(lifelog.run(most)).flatMap(row -> row).containsOnlyNulls();
    assertThat(lifelog.sql(most).text()).containsOnlyOnce("r0.c0");
    for (String each : List.of("t || t", "UPPER(t)", "t", "COALESCE(t, '')")) {
      String columns =
          IntStream.range(0, 202).mapToObj(i -> each + " AS c" + i).collect(joining(", "));
      assertThatThrownBy(() -> lifelog.sql("SELECT " + columns + " FROM Self"))
          .hasMessageContaining("more than 200 texts");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"Thing a", "HISTORY(Thing) a", "Part a LEFT JOIN Other b ON a.k = b.k"})
  void aWideQueryAgrees(String from) {
    lifelog.load(new RandomDpl(3).rows(60));

    assertAgree("SELECT a.*, a.k%s AS total FROM %s".formatted(" + a.k".repeat(24), from));
  }

  @Test
  void noUserTextReachesTheStatement() {
    TableLifelog tables = lifelog.tables(TestLifelog.CATALOG, TestLifelog.NOW);

    SqlStatement sql =
        TestLifelog.sql(
            tables, "SELECT t AS \"secret\" FROM Other \"secret\" WHERE t IN ('secret', :word)");

    assertThat(sql.text()).doesNotContain("secret", "DROP", "Other");
    assertThat(tables.values).contains("secret", RandomDpl.PARAMS.get("word"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "(%s + 1)",
        "NULLIF(%s, 9)",
        "ABS(%s)",
        "COALESCE(%s, k)",
        "LEAST(%s, k)",
        "CASE WHEN b THEN %s END",
        "CASE %s WHEN 1 THEN 2 WHEN 2 THEN 1 END"
      })
  void theDeepestNestingRuns(String level) {
    lifelog.load(new RandomDpl(3).rows(60));
    String value = "k";
    for (int depth = 0; depth < (level.startsWith("(") ? 30 : 60); depth++) {
      value = level.formatted(value);
    }

    assertAgree("SELECT %s AS x FROM Other".formatted(value));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 3, 12, 30})
  void sumsAreExactAndComparisonsAgreeWithAnyCountOfDecimals(int decimals) {
    Random random = new Random(decimals);
    List<Double> numbers =
        IntStream.range(0, 5_000)
            .mapToObj(i -> Math.round(random.nextGaussian() * 300) + "e" + -decimals)
            .map(Double::valueOf)
            .toList();
    lifelog.load(
        numbers.stream()
            .map(
                n ->
                    new TestLifelog.Row(
                        TestLifelog.SELF, TestLifelog.NOW, ItemValues.of(Map.of("n", n))))
            .toList());

    assertAgree(
        "SELECT SUM(n), AVG(n), SUM(DISTINCT n), MIN(n), MAX(n), SUM(n / 7), SUM(n * 1e20), AVG(DISTINCT n / 3) FROM HISTORY(Self)");
    for (double bound : List.of(numbers.get(0), Math.nextUp(numbers.get(1)), 1e300, -1e300)) {
      assertAgree(
          "SELECT DISTINCT n, n < @ AS a, n <= @ AS b, n > @ AS c, n >= @ AS d FROM HISTORY(Self)"
              .replace("@", String.valueOf(bound)));
    }
  }

  @Test
  void equalJsonIsOneGroupHoweverItIsWritten() {
    List<TestLifelog.Row> rows = new ArrayList<>();
    for (String json : List.of("5", "5.0", "{\"a\": [1.0], \"b\": 2}", "{\"b\": 2, \"a\": [1]}")) {
      ItemValues items =
          JsonMappers.TEXT.readValue("{\"j\": %s}".formatted(json), ItemValues.class);
      rows.add(new TestLifelog.Row(TestLifelog.SELF, TestLifelog.NOW, items));
    }
    lifelog.load(rows);

    assertThat(lifelog.run("SELECT COUNT(*) FROM HISTORY(Self) GROUP BY j"))
        .hasToString("[[2.0], [2.0]]");
    assertThat(lifelog.run("SELECT DISTINCT j FROM HISTORY(Self)")).hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"60, 25", "89.999, 0", "-89.99, 100", "0, 179.999", "0, -179.99"})
  void aBoundingBoxKeepsEveryPointInRange(String centre) {
    lifelog.load(new RandomDpl(5).rows(600));

    for (String range : List.of("200 m", "2 km", "3000 km", "30000 km")) {
      assertAgree(
          "SELECT time FROM HISTORY(Other) WHERE DIFF(location, POINT(%s)) < %s"
              .formatted(centre, range));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          id = 's1' AND time >= NOW() - 2500 s                   | [s1] 2026-03-29T11:18:20Z null
          id IN ('s1', 's2') AND 's2' = id AND time < NOW()      | [s2] null 2026-03-29T12:00:00Z
          NOW() - 5000 s < time AND time <= NOW() - 2500 s       | null 2026-03-29T10:36:40.000001Z 2026-03-29T11:18:20.000001Z
          time BETWEEN '2026-03-29' AND '2026-03-29T11:18:20Z'   | null 2026-03-29T00:00:00Z 2026-03-29T11:18:20.000001Z
          id = 's1' OR time > NOW() - 1 hour                     | null null null
          """)
  void idsAndTimesAreHandedToTheScan(String condition, String bounds) {
    lifelog.load(new RandomDpl(2).rows(160));
    TableLifelog tables = lifelog.tables(TestLifelog.CATALOG, TestLifelog.NOW);
    String query = "SELECT id, time FROM HISTORY(Other) WHERE " + condition;

    TestLifelog.sql(tables, query);

    LifelogSqlSnapshot.ScanRequest scan = tables.requests.get(0);
    assertThat(scan.ids() + " " + scan.from() + " " + scan.to()).isEqualTo(bounds);
    assertAgree(query);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT id, AVG(k), MAX(k) FROM HISTORY(Other) GROUP BY id",
        "SELECT BUCKET(time, 1 hour) AS hour, AVG(k) FROM HISTORY(Other) GROUP BY hour",
        "SELECT id, COUNT(*) FROM HISTORY(Other) WHERE k > 2 GROUP BY id",
        "SELECT DISTINCT id FROM HISTORY(Other) WHERE DIFF(location, POINT(60, 25)) < 500 m",
        "SELECT COUNT(*), AVG(k) FROM HISTORY(Other) WHERE time >= NOW() - 1 hour",
        "SELECT time, location, k FROM HISTORY(Other) WHERE id = 's1' ORDER BY time"
      })
  void aPlainQuestionCallsNoJava(String query) {
    lifelog.load(new RandomDpl(2).rows(160));

    assertThat(lifelog.sql(query).text()).doesNotContain("dpl_");
    assertThat(assertAgree(query)).isPositive();
  }

  @ParameterizedTest
  @ValueSource(strings = {"2026-03-29T12:00:00Z", "1970-01-01T00:00:00Z", "1969-12-31T20:00:00Z"})
  void storedIntegersAndNumberedBucketsAgree(Instant start) {
    Random random = new Random(start.getEpochSecond());
    List<TestLifelog.Row> rows = new ArrayList<>();
    for (int i = 0; i < 200; i++) {
      Point place = new Point((59_990 + random.nextInt(21)) / 1e3, (random.nextInt(41) - 20) / 1e3);
      Map<String, Object> items =
          i % 9 == 0 ? Map.of("t", "a") : Map.of("location", place, "k", (i % 11 - 5) / 10.0);
      rows.add(
          new TestLifelog.Row(
              new SubjectId("Other", "s" + i % 20),
              start.plusSeconds(i * 600L),
              new ItemValues(items)));
    }
    lifelog.load(rows);

    for (String bound : List.of("0.3", "-0.3", "0.25", "0.003", "-0.0035", "60.002", "1e200")) {
      String tests =
          "# = $, $ = #, $ < #, $ <= #, $ > #, $ >= #, # < $, # BETWEEN -0.2 AND $, NOT # BETWEEN $ AND 60"
              .replace("$", bound);
      for (String value : List.of("k", "LAT(location)", "LON(location)")) {
        assertAgree("SELECT time, %s FROM HISTORY(Other)".formatted(tests.replace("#", value)));
      }
    }
    for (String width : List.of("1 hour", "7 minutes", "13 s", "1 week", "900000 days")) {
      assertAgree("SELECT time, BUCKET(time, %s) FROM HISTORY(Other)".formatted(width));
      assertAgree(
          "SELECT BUCKET(time, %s) AS span, COUNT(location), MIN(LAT(location)), AVG(LON(location)) FROM HISTORY(Other) GROUP BY span"
              .formatted(width));
    }
    String near = "SELECT time FROM HISTORY(Other) WHERE DIFF(location, POINT(60, 0)) < 500 m";
    assertThat(assertAgree(near)).isPositive();
    assertThat(lifelog.sql(near).text()).contains("_scaled_lat BETWEEN", "_scaled_lon BETWEEN");
    assertThat(lifelog.sql("SELECT BUCKET(time, 1 hour) FROM HISTORY(Other)").text().contains("//"))
        .isEqualTo(!start.isBefore(Instant.EPOCH));
  }

  @Test
  void aProximityJoinFindsEveryPairByHashing() {
    RandomDpl queries = new RandomDpl(7);
    lifelog.load(
        IntStream.range(0, 3_000)
            .mapToObj(
                i ->
                    new TestLifelog.Row(
                        new SubjectId("Other", "s" + i),
                        TestLifelog.NOW,
                        new ItemValues(Map.of("location", queries.point(0.01)))))
            .toList());
    List<Point> points =
        lifelog.subjects.stream().map(row -> (Point) row.items().get("location")).toList();
    long pairs =
        points.stream()
            .mapToLong(
                a ->
                    points.stream()
                        .filter(b -> Math.abs(a.lat() - b.lat()) < 0.001 && a.distanceTo(b) < 20)
                        .count())
            .sum();
    String query =
        "SELECT COUNT(*) FROM Other a, Other b WHERE DIFF(a.location, b.location) < 20 m";

    assertThat(lifelog.run(query)).containsExactly(List.of((double) pairs));
    assertThat(lifelog.sql(query).text()).contains("r0.cell1 = r1.cell1");
  }

  /** Between antipodes, the haversine magnifies a last digit to as much as 20 cm. */
  private static boolean close(double a, double b) {
    boolean antipodes = Math.abs(a - Math.PI * Point.EARTH_RADIUS) < 10_000;
    return Math.abs(a - b) <= (antipodes ? 0.2 : 1e-12 * Math.abs(a) + 1e-90);
  }

  @Test
  void aSearchThatWouldTakeTooLongGivesNullInBoth() {
    lifelog.load(
        List.of(
            new TestLifelog.Row(
                new SubjectId("Thing", "long"),
                TestLifelog.NOW,
                ItemValues.of(Map.of("t", "a".repeat(20_000))))));
    String query = "SELECT t LIKE t AS x, REPLACE(t, t, '') AS y, t LIKE 'a%' AS z FROM Thing";

    assertAgree(query);
    assertThat(lifelog.run(query)).containsExactly(Arrays.asList(null, null, true));
  }

  private static void loadPlaces(String polygon) {
    Object parsed =
        polygon.startsWith("{") ? JsonMappers.TEXT.readValue(polygon, Object.class) : polygon;
    List<TestLifelog.Row> rows = new ArrayList<>();
    rows.add(
        new TestLifelog.Row(
            new SubjectId("Thing", "zone"),
            TestLifelog.NOW,
            ItemValues.of(Map.of("t", polygon, "j", parsed))));
    Map.<String, Object>of(
            "corner",
            new Point(0, 0),
            "edge",
            new Point(1, 4),
            "ring",
            new Point(2, 0.5),
            "rim",
            new Point(1, 2),
            "hole",
            new Point(2, 2),
            "far",
            new Point(8, 8),
            "east",
            new Point(-17, 179.95),
            "west",
            new Point(-17, -179.95),
            "parallel",
            new Point(-17, 20),
            "lost",
            "nowhere")
        .forEach(
            (id, place) ->
                rows.add(
                    new TestLifelog.Row(
                        new SubjectId("Other", id),
                        TestLifelog.NOW,
                        ItemValues.of(Map.of("location", place)))));
    lifelog.load(rows);
  }

  private static int assertAgree(String query) {
    List<List<Object>> expected = new BruteForceRunner(lifelog, query).rows();

    assertThat(counted(lifelog.run(query)))
        .as(query)
        .containsExactlyInAnyOrderEntriesOf(counted(expected));
    return expected.size();
  }

  private static Map<List<Object>, Long> counted(List<List<Object>> rows) {
    return rows.stream().collect(Collectors.groupingBy(row -> row, Collectors.counting()));
  }
}
