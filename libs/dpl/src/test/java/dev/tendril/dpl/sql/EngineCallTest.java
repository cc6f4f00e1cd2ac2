package dev.tendril.dpl.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tendril.model.ItemValues;
import dev.tendril.model.SubjectId;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Checks the functions that SQL leaves to the in-memory engine against written-out results, since
 * comparing the two back ends could not find a fault that they share.
 */
class EngineCallTest {
  private final TestLifelog lifelog = new TestLifelog();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          ROUND(n, 2)                              | 2.675                | 2.68
          ROUND(n)                                 | -2.5                 | -3.0
          ROUND(n, -2)                             | 1250                 | 1300.0
          n % 3                                    | -7                   | -1.0
          3 % n                                    | 0                    | null
          n % 3                                    | 1e150                | null
          SIGN(n)                                  | -0.1                 | -1.0
          SQRT(n)                                  | 6.25                 | 2.5
          SQRT(n)                                  | -1                   | null
          LN(n)                                    | 0                    | null
          LN(n)                                    | 1                    | 0.0
          EXP(n)                                   | 700                  | null
          POWER(n, 0.5)                            | -4                   | null
          POWER(n, 3)                              | -2                   | -8.0
          POWER(n, -1)                             | 0                    | null
          CAST(n AS text)                          | 1e21                 | 1000000000000000000000
          CAST(n AS text)                          | 2.50                 | 2.5
          CAST(n AS boolean)                       | 0                    | false
          CAST(n AS time)                          | -0.25                | 1969-12-31T23:59:59.750Z
          CAST(n AS time)                          | 1e11                 | null
          POINT(n, 0) IS NULL                      | 90.5                 | true
          CAST(t AS number)                        | " -1.5e3"            | -1500.0
          CAST(t AS number)                        | 1e999                | null
          CAST(t AS number)                        | NaN                  | null
          CAST(t AS boolean)                       | TRUE                 | true
          CAST(t AS boolean)                       | yes                  | null
          CAST(t AS time)                          | 2100-02-29T00:00:00Z | null
          CAST(t AS time)                          | 2024-02-29t23:59:59.1234567+02:00 | 2024-02-29T21:59:59.123456Z
          UPPER(t)                                 | äitiß                | ÄITIß
          LOWER(t)                                 | İÄ                   | iä
          LENGTH(TRIM(t))                          | " 😀 a "             | 3.0
          SUBSTRING(t, 0, 3)                       | 😀abc                | 😀a
          SUBSTRING(t, 3)                          | 😀abc                | bc
          SUBSTRING(t, 1, -1)                      | abc                  | null
          REPLACE(t, 'aa', 'b')                    | aaaaa                | bba
          REPLACE(t, '', 'b')                      | a                    | a
          t LIKE '_\\%c'                           | 😀\\abc              | true
          t LIKE 'a%b'                             | abc                  | false
          t ILIKE 'Ä_'                             | äB                   | true
          CONCAT(t, n, '!')                        | a                    | a!
          HOUR(at, 'Europe/Helsinki')              | 2026-03-29T01:00:00Z | 4.0
          WEEKDAY(at, 'America/St_Johns')          | 2026-03-30T02:00:00Z | 7.0
          MINUTE(at, 'Asia/Kathmandu')             | 2026-03-30T02:00:00Z | 45.0
          YEAR(at) * 10000 + MONTH(at) * 100 + DAY(at) | 1969-12-31T23:59:59.5Z | 1.9691231E7
          BUCKET(at, 1 day, 'Europe/Helsinki')     | 2026-03-29T12:00:00Z | 2026-03-28T22:00:00Z
          BUCKET(at, 1 hour, 'Europe/Helsinki')    | 2025-10-26T01:30:00Z | 2025-10-26T01:00:00Z
          BUCKET(at, 1 week)                       | 2026-03-29T12:00:00Z | 2026-03-23T00:00:00Z
          BUCKET(at, 1 week)                       | 0001-01-07T12:00:00Z | null
          BUCKET(at, 1 hour)                       | 9999-12-31T00:30:00Z | null
          at - 90 minutes                          | 9999-01-01T00:00:00.000001Z | 9998-12-31T22:30:00.000001Z
          at + 2 days                              | 9999-12-30T00:00:00Z | null
          NOW() - at                               | 2026-03-29T11:59:58.5Z | 1.5
          """)
  void aFunctionGivesItsDocumentedResult(String expression, String value, String expected) {
    boolean numeric = expression.matches(".*\\bn\\b.*") && !expression.startsWith("CONCAT");
    load(1, numeric ? Map.of("n", Double.valueOf(value)) : Map.of("t", value, "at", value));

    assertThat(lifelog.run("SELECT %s AS x FROM Other".formatted(expression)))
        .hasToString("[[%s]]".formatted(expected));
  }

  @Test
  void aSlowFunctionIsStoppedBetweenRows() {
    load(3, Map.of("t", "a"));
    TableLifelog tables = lifelog.tables(TestLifelog.CATALOG, TestLifelog.NOW);
    RuntimeException late = new IllegalStateException("late");
    tables.timeCheck =
        () -> {
          throw late;
        };

    SqlStatement sql = TestLifelog.sql(tables, "SELECT t LIKE t AS x FROM Other");

    assertThatThrownBy(() -> TableLifelog.rows(sql)).isSameAs(late);
  }

  @Test
  void textsThatWouldFillTheMemoryStopTheQuery() {
    load(100, Map.of("t", "a".repeat(1_000)));

    assertThatThrownBy(() -> lifelog.run("SELECT MAX(REPLACE(t, 'a', t)) FROM Other"))
        .hasMessageContaining("more text than its memory holds");
  }

  private void load(int subjects, Map<String, Object> items) {
    List<TestLifelog.Row> rows =
        IntStream.range(0, subjects)
            .mapToObj(i -> new SubjectId("Other", "s" + i))
            .map(subject -> new TestLifelog.Row(subject, TestLifelog.NOW, ItemValues.of(items)))
            .toList();
    lifelog.load(rows);
  }
}
