package dev.tendril.dpl.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tendril.dpl.explain.PlanPrinter;
import dev.tendril.model.ItemValues;
import dev.tendril.model.SubjectId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;
import org.junit.jupiter.params.provider.CsvSource;

/** Checks subqueries, WITH and UNION against plain queries that the brute-force oracle runs. */
class SubqueryTest {
  private static final TestLifelog lifelog = new TestLifelog();

  @BeforeAll
  static void load() {
    List<TestLifelog.Row> rows = new ArrayList<>(new RandomDpl(4).rows(160));
    for (TestLifelog.Row row : new RandomDpl(5).rows(80)) {
      if (!row.subject().type().equals("Part")) {
        rows.add(
            new TestLifelog.Row(
                new SubjectId("Loose", row.subject().id()), row.time(), row.items()));
      }
    }
    rows.add(
        new TestLifelog.Row(
            TestLifelog.SELF, TestLifelog.NOW, ItemValues.of(Map.of("k", 2, "t", "a"))));
    lifelog.load(rows);
  }

  @ParameterizedTest(name = "{0}")
  @CsvFileSource(resources = "/equal-queries.txt", delimiter = '¦', quoteCharacter = '`')
  void eachGivesTheRowsOfItsPlainForm(String query, String plain) {
    List<List<Object>> expected = new ArrayList<>();
    for (String part : plain.split(";", -1)) {
      expected.addAll(new BruteForceRunner(lifelog, part).rows());
    }

    assertThat(lifelog.run(query)).isNotEmpty().containsExactlyInAnyOrderElementsOf(expected);
    assertThat(PlanPrinter.of(TestLifelog.plan(query))).isNotEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          SELECT id, time FROM HISTORY(Other)                                                | [s1] true
          SELECT id, time FROM HISTORY(Other) UNION SELECT id, time FROM HISTORY(Thing)      | [s1] true
          SELECT * FROM (SELECT id, time FROM HISTORY(Other))                                | [s1] true
          SELECT id, MAX(time) AS time FROM HISTORY(Other) GROUP BY id                       | [s1] false
          SELECT id, time, LAG(k) OVER (PARTITION BY id ORDER BY time) FROM HISTORY(Other)   | [s1] false
          SELECT id, time, LAG(k) OVER (ORDER BY time) FROM HISTORY(Other)                   | null false
          SELECT id, time FROM HISTORY(Other) ORDER BY time LIMIT 5                          | null false
          """)
  void idsAndTimesReachTheScanWhereTheyChangeNoRow(String inner, String bounds) {
    TableLifelog tables = lifelog.tables(TestLifelog.CATALOG, TestLifelog.NOW);

    TestLifelog.sql(
        tables,
        "WITH h AS (%s) SELECT * FROM h WHERE id = 's1' AND time > NOW() - 1 hour"
            .formatted(inner));

    assertThat(tables.requests)
        .extracting(scan -> scan.ids() + " " + (scan.from() != null))
        .containsOnly(bounds);
  }

  @Test
  void aValueFromSeveralRowsIsRefused() {
    assertThatThrownBy(() -> lifelog.run("SELECT (SELECT k FROM Other) FROM Self"))
        .hasMessageContaining("gave more than one row");
  }

  @Test
  void theDeepestSubqueriesRunAndDeeperOnesAreRefused() {
    String query = "SELECT id FROM Self";
    for (int depth = 0; depth < 16; depth++) {
      query =
          (depth % 2 == 0 ? "SELECT id FROM (%s)" : "SELECT id FROM Self WHERE id IN (%s)")
              .formatted(query);
    }
    String deeper = "SELECT id FROM (%s)".formatted(query);

    assertThat(lifelog.run(query)).hasToString("[[s1]]");
    assertThatThrownBy(() -> lifelog.run(deeper)).hasMessageContaining("more than 16 deep");
  }

  @Test
  void namesFromWithCannotMultiplyAQuery() {
    String doubling =
        IntStream.range(0, 14)
            .mapToObj(i -> ", q%d AS (SELECT a.id FROM q%d a, q%2$d b)".formatted(i + 1, i))
            .collect(
                Collectors.joining("", "WITH q0 AS (SELECT id FROM Self)", " SELECT * FROM q14"));

    assertThatThrownBy(() -> lifelog.run(doubling)).hasMessageContaining("more than 64 subqueries");
  }

  @Test
  void noUserTextReachesTheStatement() {
    String query =
        """
        WITH secret AS (SELECT j.secret AS secret, j['secret'] AS x FROM Other)
        SELECT STRING_AGG(secret, 'secret') FROM secret WHERE x IN (SELECT :word FROM Self)""";

    assertThat(lifelog.sql(query).text()).doesNotContain("secret", "DROP");
  }
}
