package dev.tendril.dpl.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.dpl.DplCompiler;
import dev.tendril.dpl.FilterAlgorithm;
import dev.tendril.dpl.analysis.AnalysisContext;
import dev.tendril.dpl.eval.DplValueConverter;
import dev.tendril.dpl.eval.ParameterBinder;
import dev.tendril.dpl.explain.PlanPrinter;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.model.ItemValues;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.Reading;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectType;
import dev.tendril.model.TypeCatalog;
import dev.tendril.model.ValueKind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the examples of docs/dpl.md on the data that it lists, and checks the results it shows. */
class ManualTest {
  private static final Path MANUAL = Path.of("../../docs/dpl.md");
  private static final Pattern READING =
      Pattern.compile("(?m)^\\| (\\w+/\\w+) \\| (\\S+Z) \\| `(.*)` \\|$");
  private static final Pattern EXAMPLE = Pattern.compile("```sql\n([^`]*)```\n\n((?:\\|.*\n)*)");
  private static final Instant NOW = Instant.parse("2026-05-01T12:00:00Z");
  private static final SubjectId ALICE = new SubjectId("Worker", "alice");
  private static final Map<String, Object> PARAMS = Map.of("range", "100 feet", "period", "5s");

  private static TestLifelog lifelog;
  private static AnalysisContext context;

  @BeforeAll
  static void load() throws IOException {
    List<TestLifelog.Row> rows =
        READING
            .matcher(Files.readString(MANUAL))
            .results()
            .map(
                row ->
                    new TestLifelog.Row(
                        SubjectId.parse(row.group(1)),
                        Instant.parse(row.group(2)),
                        JsonMappers.TEXT.readValue(row.group(3), ItemValues.class)))
            .toList();
    Map<String, SubjectType> types = new HashMap<>();
    for (TestLifelog.Row row : rows) {
      SubjectType type = types.computeIfAbsent(row.subject().type(), ManualTest::type);
      row.items()
          .map()
          .forEach((item, value) -> type.seen().putIfAbsent(item, ValueKind.of(value)));
    }
    context =
        AnalysisContext.of(new TypeCatalog(types.values())).withSelf(ALICE.type()).given(PARAMS);
    lifelog = new TestLifelog();
    lifelog.load(rows);
  }

  static Stream<String[]> examples() throws IOException {
    return EXAMPLE
        .matcher(Files.readString(MANUAL))
        .results()
        .map(found -> new String[] {found.group(1), found.group(2)});
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("examples")
  void eachExampleGivesTheTableBelowIt(String query, String shown) {
    assertThat(query.startsWith("-- An algorithm") ? filtered(query) : answered(query))
        .isEqualTo(shown);
  }

  @Test
  void thePlanShownIsTheRealOne() throws IOException {
    String warning =
        examples()
            .map(example -> example[0])
            .filter(query -> query.contains("CLEAR AFTER"))
            .findFirst()
            .orElseThrow();

    assertThat(Files.readString(MANUAL))
        .contains(
            "```text\n"
                + String.join("\n", PlanPrinter.of(DplCompiler.standing(warning, context)))
                + "\n```");
  }

  private static String answered(String query) {
    QueryPlan plan =
        query.startsWith("-- Standing")
            ? DplCompiler.standing(query, context)
            : query.startsWith("-- A view")
                ? DplCompiler.view(query, context.catalog())
                : DplCompiler.oneOff(query, context);
    TableLifelog tables = lifelog.tables(context.catalog(), NOW);
    Object[] arguments = ParameterBinder.bind(plan, PARAMS);
    SqlStatement sql = new SqlStatement(tables, plan, context.catalog(), arguments, ALICE, NOW);
    return table(plan.columns(), TableLifelog.rows(sql));
  }

  private static String filtered(String query) {
    TestLifelog.Row last = lifelog.subjects.get(0);
    ItemValues items =
        FilterAlgorithm.compile(query)
            .apply(new Reading(ALICE.id(), last.time(), 0, last.items()), NOW)
            .orElseThrow();
    return table(items.map().keySet(), List.of(List.copyOf(items.map().values())));
  }

  private static String table(Collection<String> columns, List<List<Object>> rows) {
    StringBuilder table =
        new StringBuilder(
            "| " + String.join(" | ", columns) + " |\n|" + "---|".repeat(columns.size()) + "\n");
    for (List<Object> row : rows) {
      table.append(
          row.stream()
              .map(DplValueConverter::json)
              .map(
                  cell ->
                      cell instanceof String text
                          ? text
                          : JsonMappers.TEXT.writeValueAsString(cell))
              .collect(Collectors.joining(" | ", "| ", " |\n")));
    }
    return table.toString();
  }

  private static SubjectType type(String name) {
    Duration fresh = name.equals("Worker") ? Duration.ofMinutes(1) : null;
    return new SubjectType(
        name, name.equals("Crane_Arm") ? "Crane" : null, fresh, Map.of(), new HashMap<>());
  }
}
