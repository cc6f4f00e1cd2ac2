package dev.tendril.dpl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.tendril.dpl.analysis.AnalysisContext;
import dev.tendril.dpl.explain.PlanPrinter;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.BadInputException;
import dev.tendril.model.KeyRole;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BadQueriesTest {
  private static final AnalysisContext ADMIN =
      AnalysisContext.of(TestTypes.CATALOG).declaring(Map.of("range", DplType.DISTANCE));
  private static final ApiCaller PARTNER =
      new ApiCaller(
          "k",
          "guide",
          KeyRole.PARTNER,
          null,
          null,
          List.of(),
          List.of("Restaurant"),
          List.of(),
          false);

  @ParameterizedTest(name = "{1}")
  @CsvFileSource(resources = "/bad-queries.txt", delimiter = '¦', quoteCharacter = '`')
  void eachHasItsPlaceAndMessage(String use, String query, String expected) {
    assertThat(refusal(use, query)).isEqualTo(expected);
  }

  @Test
  void linesAndColumnsCountCharactersFromOne() {
    assertThat(refusal("oneOff", "-- a comment\r\nSELECT id\r\nFROM Worker WHERE '😀' = cusine"))
        .isEqualTo("3:25 Worker has no property 'cusine'. Did you mean 'cuisine'?");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '¦',
      value = {
        "( ¦ )",
        "NOT ¦ AND TRUE",
        "- + ¦ + 1",
        "1 + ¦ * 1",
        "ABS( ¦ )",
        "CASE WHEN ¦ THEN 1 END"
      })
  void deepNestingIsRefused(String before, String after) {
    String query =
        "SELECT %s 1 %s FROM Worker"
            .formatted((before + " ").repeat(1_500), (after + " ").repeat(1_500));

    assertThat(refusal("oneOff", query)).endsWith("The query nests more than 64 levels deep.");
  }

  @Test
  void longQueriesAreRefused() {
    assertThat(refusal("oneOff", "SELECT id FROM Worker" + " ".repeat(100_000)))
        .contains("longer than 100,000 characters");
    assertThat(refusal("oneOff", "SELECT 1" + ",1".repeat(5_000) + " FROM Worker"))
        .contains("more than 10,000 words");
  }

  @Test
  void aliasesCannotMultiplyAQuery() {
    String query =
        "SELECT TRUE"
            + " OR stale".repeat(1_000)
            + " AS x FROM Worker WHERE x"
            + " AND x".repeat(1_000);

    assertThat(refusal("standing", query))
        .endsWith("The query's aliases stand for more than 10,000 terms.");
  }

  @Test
  void whatIsWithinTheLimitsIsAccepted() {
    String nested = "ABS(".repeat(60) + "speed" + ")".repeat(60);

    assertThat(
            DplCompiler.oneOff(
                    "SELECT " + nested + " FROM Worker WHERE TRUE" + " AND speed > 1".repeat(2_000),
                    ADMIN)
                .where())
        .hasSize(2_001);
  }

  /** A randomly mutated query may fail only with an input error that has a position. */
  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void mangledQueriesNeverCrash(long seed) {
    String[] words =
        """
        SELECT DISTINCT r.name , COUNT ( * ) AS n , MIN ( DIFF ( me.location , r.location ) ) , CASE WHEN TRUE THEN NULL END
        FROM Self me , Restaurant r LEFT JOIN HISTORY ( Self , 90 days ) h ON h.cuisine LIKE 'a' WHERE me.time - 1 s < NOW ( )
        AND NOT EXISTS ( SELECT * FROM Crane WHERE AVG ( height ) OVER 1 h BETWEEN 1 AND :range )
        GROUP BY 1 HAVING n > 0 ORDER BY n DESC LIMIT 5 EVERY 5 s"""
            .split("\\s+");
    Random random = new Random(seed);
    assertThat(DplCompiler.oneOff(String.join(" ", words), ADMIN).outputs()).hasSize(4);

    for (int i = 0; i < 1_500; i++) {
      String[] mangled = words.clone();
      mangled[random.nextInt(words.length)] =
          random.nextInt(4) == 0 ? "" : words[random.nextInt(words.length)];
      try {
        assertThat(PlanPrinter.of(DplCompiler.oneOff(String.join(" ", mangled), ADMIN)))
            .isNotEmpty();
      } catch (BadInputException e) {
        assertThat(e.column()).as(e.getMessage()).isPositive();
      }
    }
  }

  private static String refusal(String use, String query) {
    BadInputException error =
        catchThrowableOfType(
            BadInputException.class,
            () -> {
              switch (use) {
                case "standing" -> DplCompiler.standing(query, ADMIN);
                case "view" -> DplCompiler.view(query, TestTypes.CATALOG);
                case "filter" -> DplCompiler.rowFilter(query, TestTypes.CATALOG);
                case "algorithm" -> FilterAlgorithm.compile(query);
                case "partner" -> DplCompiler.oneOff(query, ADMIN.readBy(PARTNER));
                default -> DplCompiler.oneOff(query, ADMIN);
              }
            });
    return error == null
        ? "accepted"
        : "%d:%d %s".formatted(error.line(), error.column(), error.getMessage());
  }
}
