package dev.tendril.e2e;

import static dev.tendril.e2e.harness.ApiClient.JSON;
import static dev.tendril.testkit.Await.eventually;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.tendril.e2e.harness.ApiClient;
import dev.tendril.e2e.harness.HubProcess;
import dev.tendril.e2e.harness.ManualExample;
import dev.tendril.e2e.harness.ProjectFiles;
import dev.tendril.e2e.harness.TestHubs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Runs the fleet example's README and the manual's recipes as they are written. */
class FleetExampleIT {
  /** Stands for the top of the checkout, so that the commands leave no file there. */
  @TempDir static Path checkout;

  private static final List<ManualExample> examples = new ArrayList<>();
  private static HubProcess hub;
  private static ApiClient admin;

  @BeforeAll
  static void load() throws IOException {
    hub = TestHubs.shared();
    admin = hub.admin();
    for (String name : List.of("tendril", "examples")) {
      Files.createSymbolicLink(checkout.resolve(name), ProjectFiles.file(name));
    }
    examples.addAll(ManualExample.in("examples/fleet/README.md"));
    examples.addAll(ManualExample.in("docs/recipes.md"));

    assertThat(run("./tendril apply")).contains("2 received, 2 stored", "292 received, 292 stored");
    String counted = "SELECT SUM(readings) AS n FROM VIEW(van-days) HAVING n = 292";
    eventually().until(() -> !admin.query(counted).isEmpty());
  }

  static Stream<ManualExample> withResults() {
    return examples.stream().filter(example -> !example.shown().isEmpty());
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("withResults")
  void anExampleGivesWhatItsPageShows(ManualExample example) {
    String result = example.language().equals("sql") ? table(example.code()) : run(example);

    assertThat(result).as(example.code()).isEqualTo(example.shown());
  }

  @Test
  void theExamplesThatShowNoResultAreThoseThatThisClassRunsByName() {
    assertThat(examples.stream().filter(example -> example.shown().isEmpty()))
        .containsExactly(example("./tendril apply"), example("watch"), example("-o trips.csv"));
  }

  @Test
  void watchingNamesTheDepotOfEachVan() {
    assertThat(run("watch"))
        .hasLineCount(3)
        .contains("van=van-1  depot=north", "van=van-2  depot=south", "van=van-3  depot=south");
  }

  @Test
  void theFilesHaveEveryTripAndStop() throws IOException {
    run("-o trips.csv");

    List<String> trips = Files.readAllLines(checkout.resolve("trips.csv"));
    assertThat(trips).hasSize(1 + 10);
    assertThat(trips.get(1)).startsWith("van-2,2026-03-02T08:06:00Z,2026-03-02T08:12:00Z,360,");
    // Each van has a stop before its first trip, and one after each.
    assertThat(JSON.readTree(checkout.resolve("stops.geojson")).findValues("geometry"))
        .hasSize(3 + 10)
        .allMatch(geometry -> geometry.path("type").asString().equals("Point"));
  }

  /** The report works from positions alone, so the file's speeds are an independent check. */
  @ParameterizedTest
  @ValueSource(strings = {"2026-03-02", "2026-03-03"})
  void theDailyReportAgreesWithTheSpeedometers(String day) throws IOException {
    Object request = Map.of("params", Map.of("day", day));
    JsonNode report =
        admin.done(admin.post("/v1/services/daily-report/executions", request)).at("/result/rows");

    assertThat(report).hasSize(3);
    for (JsonNode van : report) {
      List<Fix> fixes = fixes(van.path("van").asString(), day);
      int trips = 0;
      double metres = 0;
      double seconds = 0;
      double fastest = 0;
      for (int i = 1; i < fixes.size(); i++) {
        Fix before = fixes.get(i - 1);
        Fix fix = fixes.get(i);
        if (fix.speed() > 0) {
          long leg = Duration.between(before.time(), fix.time()).toSeconds();
          trips += before.speed() == 0 ? 1 : 0;
          metres += fix.speed() * leg;
          seconds += leg;
          fastest = Math.max(fastest, fix.speed());
        }
      }
      assertThat(van.path("trips").asInt()).isEqualTo(trips);
      assertThat(van.path("km").asDouble()).isCloseTo(metres / 1000, within(0.05));
      assertThat(van.path("minutes").asDouble()).isEqualTo(seconds / 60);
      assertThat(van.path("top_kmh").asDouble(0)).isCloseTo(fastest * 3.6, within(0.5));
    }
  }

  /** A row of the drive. Its speed is that since the row before. */
  private record Fix(Instant time, double speed) {}

  private static List<Fix> fixes(String van, String day) throws IOException {
    return Files.readAllLines(ProjectFiles.file("examples/fleet/drive.csv")).stream()
        .map(line -> line.split(","))
        .filter(cells -> cells[0].startsWith(day) && cells[1].equals(van))
        .map(cells -> new Fix(Instant.parse(cells[0]), Double.parseDouble(cells[4])))
        .toList();
  }

  private static ManualExample example(String part) {
    return examples.stream().filter(each -> each.code().contains(part)).findFirst().orElseThrow();
  }

  private static String run(String part) {
    return run(example(part));
  }

  private static String run(ManualExample example) {
    return hub.shell(checkout, example.code()).exits(0).out();
  }

  /** The query's result as a Markdown table. */
  private static String table(String query) {
    List<JsonNode> rows = admin.query(query);
    assertThat(rows).as(query).isNotEmpty();
    var columns = rows.get(0).propertyNames();
    return line(columns.stream())
        + "|---".repeat(columns.size())
        + "|\n"
        + rows.stream()
            .map(row -> line(row.valueStream().map(JsonNode::asString)))
            .collect(joining());
  }

  private static String line(Stream<String> cells) {
    return cells.collect(joining(" | ", "| ", " |\n"));
  }
}
