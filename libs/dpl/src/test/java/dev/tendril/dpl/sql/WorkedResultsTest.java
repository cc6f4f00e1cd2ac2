package dev.tendril.dpl.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.dpl.FilterAlgorithm;
import dev.tendril.dpl.eval.DplValueConverter;
import dev.tendril.model.ItemValues;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.Point;
import dev.tendril.model.Reading;
import dev.tendril.model.SubjectId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Checks window functions, statistics and scalar functions against results worked out on paper. */
class WorkedResultsTest {
  private static final TestLifelog lifelog = new TestLifelog();
  private static final String JSON =
      """
      {"gps": {"Fix": "3d", "sats": [7, 9], "at": {"lat": 1, "lon": 2}, "odd": {"lat": 99, "lon": 2}}}""";

  /** A reading a minute, each 0.001 degrees, or 111.195 m, north of the last. */
  @BeforeAll
  static void load() {
    List<TestLifelog.Row> rows = new ArrayList<>();
    for (Object n : List.of(4, 1, "off", 4, 11)) {
      int i = rows.size();
      Map<String, Object> items =
          Map.of(
              "n",
              n,
              "location",
              new Point(i / 1e3, 0),
              "j",
              JsonMappers.TEXT.readValue(JSON, Object.class));
      rows.add(
          new TestLifelog.Row(
              new SubjectId("Loose", i < 3 ? "a" : "b"),
              TestLifelog.NOW.plusSeconds(60L * (i - 5)),
              ItemValues.of(items)));
    }
    lifelog.load(rows);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          LAG(n) OVER (PARTITION BY id ORDER BY time)                                    | null 4 1 null 4
          LEAD(n) OVER (ORDER BY time)                                                   | 1 off 4 11 null
          n - LAG(n) OVER (ORDER BY time)                                                | null -3 null null 7
          LAG(n + 0) IGNORE NULLS OVER (ORDER BY time)                                   | null 4 1 1 4
          LEAD(n, :count, -1) OVER (ORDER BY time)                                       | 4 11 -1 -1 -1
          time - LAG(time) OVER (PARTITION BY id ORDER BY time)                          | null 60 60 null 60
          ROUND(DIFF(location, FIRST_VALUE(location) OVER (ORDER BY time)))              | 0 111 222 334 445
          LAST_VALUE(n) OVER (PARTITION BY id ORDER BY time ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) | off off off 11 11
          RANK() OVER (ORDER BY n DESC)                                                  | 2 4 5 2 1
          DENSE_RANK() OVER (ORDER BY n DESC)                                            | 2 3 4 2 1
          SUM(n) OVER (ORDER BY time ROWS 1 PRECEDING)                                   | 4 5 1 4 15
          COUNT(*) OVER (ORDER BY n RANGE BETWEEN 3 PRECEDING AND CURRENT ROW)           | 3 1 1 3 1
          MEDIAN(n) OVER (PARTITION BY id)                                               | 2.5 2.5 2.5 7.5 7.5
          ROUND(STDDEV(n) OVER (ORDER BY time), 2)                                       | null 2.12 2.12 1.73 4.24
          """)
  void aWindowFunctionGivesAValueForEachRow(String value, String expected) {
    assertThat(shown("SELECT %s FROM HISTORY(Loose) ORDER BY time".formatted(value)))
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          MEDIAN(n), PERCENTILE(n, 0.75), PERCENTILE(DISTINCT n, 0.25), ROUND(STDDEV(n), 2) | ""       | 4 5.75 2.5 4.24
          MEDIAN(n), STDDEV(n), STRING_AGG(id, ',')                           | WHERE n > 99           | null null null
          STRING_AGG(n, '-' ORDER BY time DESC), STRING_AGG(DISTINCT id, '+') | ""                     | 11-4-off-1-4 a+b
          STRING_AGG(n, '') FILTER (WHERE n > 1), STRING_AGG(DISTINCT id, '' ORDER BY id DESC) | ""    | 1144 ba
          id, SUM(n) / SUM(SUM(n)) OVER (), RANK() OVER (ORDER BY COUNT(*))   | GROUP BY id ORDER BY 3 | b 0.75 1 a 0.25 2
          j.gps.fix, j['gps']['sats'][1] + 1, j.gps.sats[2], j.gps.at.lon     | LIMIT 1                | 3d 10 null 2
          j.gps.odd.lat, j.gps.odd IS NULL, COALESCE(j.none, j.gps.fix)       | LIMIT 1                | 99 false 3d
          j.gps.fix, SUM(j.gps.sats[0])                                       | GROUP BY j.gps.fix     | 3d 35
          36 km/h, 10 m/s, ROUND(100 mph, 3), ROUND(1 / 1 knots, 3), 8 m / n  | WHERE n = 4 LIMIT 1    | 10 10 44.704 1.944 2
          BUCKET(time, 1 month), BUCKET(time, 3 months, 'Europe/Helsinki')    | LIMIT 1                | 2026-03-01T00:00:00Z 2025-12-31T22:00:00Z
          GEOHASH(POINT(57.64911, 10.40744), 11), GEOHASH(POINT(-90, -180))   | LIMIT 1                | u4pruydqqvj 000000000
          BEARING(POINT(0, 0), POINT(0, -1)), BEARING(location, location)     | LIMIT 1                | 270 null
          ROUND(DEGREES(ATAN2(1, 1))), COS(PI()), ASIN(2)                     | LIMIT 1                | 45 -1 null
          ROUND(DIFF(location, 'POLYGON((-1 0.0025, 1 0.0025, 0 1, -1 0.0025))')) | ORDER BY time      | 278 167 56 0 0
          """)
  void functionsGiveKnownResults(String values, String clauses, String expected) {
    assertThat(shown("SELECT %s FROM HISTORY(Loose) %s".formatted(values, clauses)))
        .isEqualTo(expected);
  }

  @Test
  void theDistanceOfEachSubjectIsSummedWithoutJava() {
    String query =
        """
        SELECT id, SUM(step) AS metres
        FROM (SELECT id, DIFF(location, LAG(location) OVER (PARTITION BY id ORDER BY time)) AS step
              FROM HISTORY(%s))
        GROUP BY id""";

    assertThat(
            shown(
                "SELECT ROUND(metres, 3) FROM (%s) ORDER BY id"
                    .formatted(query.formatted("Loose"))))
        .isEqualTo("222.39 111.195");
    assertThat(lifelog.sql(query.formatted("Other")).text())
        .doesNotContain("dpl_double", "dpl_total");
  }

  @Test
  void anAlgorithmReadsMembersAndSpeeds() {
    ItemValues items = JsonMappers.TEXT.readValue(JSON, ItemValues.class);
    String query =
        "SELECT gps.at AS location, gps.sats[0] AS sats FROM READING WHERE gps.fix = '3d' AND gps.sats[1] > 30 km/h";

    assertThat(
            FilterAlgorithm.compile(query)
                .apply(new Reading("a", TestLifelog.NOW, 0, items), TestLifelog.NOW))
        .contains(ItemValues.of(Map.of("location", new Point(1, 2), "sats", 7L)));
  }

  private static String shown(String query) {
    return lifelog.run(query).stream()
        .flatMap(List::stream)
        .map(value -> String.valueOf(DplValueConverter.json(value)))
        .collect(Collectors.joining(" "));
  }
}
