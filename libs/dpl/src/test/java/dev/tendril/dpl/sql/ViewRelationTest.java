package dev.tendril.dpl.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tendril.dpl.DplCompiler;
import dev.tendril.dpl.analysis.AnalysisContext;
import dev.tendril.dpl.analysis.StoredDefinitions;
import dev.tendril.dpl.analysis.TypeDeniedException;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.KeyRole;
import dev.tendril.model.SubjectType;
import dev.tendril.model.TypeCatalog;
import dev.tendril.model.ValueKind;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ViewRelationTest {
  private static final TypeCatalog CATALOG =
      new TypeCatalog(
          List.of(
              new SubjectType("Van", null, null, Map.of(), Map.of("raw", ValueKind.JSON)),
              new SubjectType("Depot", null, null, Map.of(), Map.of())));

  private static final StoredDefinitions FIXES =
      new StoredDefinitions() {
        @Override
        public Optional<ViewSource> view(String name) {
          return Optional.of(
              new ViewSource(
                  "SELECT raw.fix AS fix, COUNT(*) AS n FROM Van GROUP BY fix",
                  List.of("Van"),
                  (from, to, rows) ->
                      rows.accept(Map.of("fix", Map.of("lat", 91, "lon", 181), "n", 2))));
        }

        @Override
        public Optional<EpisodeSource> service(String name) {
          return Optional.empty();
        }
      };

  private final AnalysisContext context = AnalysisContext.of(CATALOG).naming(FIXES);

  @Test
  void anImpossiblePositionStaysAnObject() {
    QueryPlan plan = DplCompiler.oneOff("SELECT fix.lat + 0, n FROM VIEW(fixes)", context);
    TableLifelog tables = new TestLifelog().tables(CATALOG, Instant.EPOCH);

    assertThat(
            TableLifelog.rows(
                new SqlStatement(tables, plan, CATALOG, new Object[0], null, Instant.EPOCH)))
        .containsExactly(List.of(91.0, 2.0));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT (SELECT MAX(n) FROM VIEW(fixes)) FROM Depot",
        "SELECT id FROM Depot WHERE EXISTS (SELECT 1 FROM VIEW(fixes))",
        "WITH v AS (SELECT n FROM VIEW(fixes)) SELECT 1 FROM Depot UNION SELECT n FROM v"
      })
  void aViewInASubqueryNeedsTheGrantOfItsType(String query) {
    assertThat(DplCompiler.oneOff(query, context.readBy(partner("Depot", "Van"))).types())
        .contains("Van");
    assertThatThrownBy(() -> DplCompiler.oneOff(query, context.readBy(partner("Depot"))))
        .isInstanceOf(TypeDeniedException.class);
  }

  private static ApiCaller partner(String... types) {
    return new ApiCaller(
        "k",
        "k",
        KeyRole.PARTNER,
        null,
        null,
        List.of(),
        List.of(types),
        List.of(),
        false,
        List.of());
  }
}
