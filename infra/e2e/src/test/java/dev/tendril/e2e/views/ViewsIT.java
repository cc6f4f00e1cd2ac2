package dev.tendril.e2e.views;

import static dev.tendril.e2e.harness.ApiClient.reading;
import static dev.tendril.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.tendril.e2e.harness.ApiClient;
import dev.tendril.e2e.harness.ProjectFiles;
import dev.tendril.e2e.harness.TestHubs;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class ViewsIT {
  private static final Instant NOON = Instant.parse("2026-05-01T12:00:00Z");
  private static ApiClient admin;

  @BeforeAll
  static void declareTanks() {
    admin = TestHubs.shared().admin();
    admin.declare("ViewTank", "view-tanks", Map.of("level", "number"));
    admin.send(
        "view-tanks",
        IntStream.range(0, 25)
            .mapToObj(i -> reading("t" + i, NOON, Map.of("level", i * 7 % 25 - 12.5)))
            .toList());
  }

  @Test
  void keepsBirminghamsCarParksAndSurvivesTheLossOfAMaximum() {
    var file = ProjectFiles.data("parking/parking-birmingham.csv");
    admin.declare("ViewCarPark", "view-parking", Map.of("Occupancy", "number"));
    admin
        .put(
            "/v1/sources/view-parking/algorithm",
            Map.of("query", "SELECT * FROM READING WHERE Occupancy >= 0"))
        .ok();
    TestView view =
        TestView.define(
            admin,
            "view-parking",
            "SELECT id, COUNT(*) AS n, AVG(Occupancy) AS mean, MAX(Occupancy) AS most"
                + " FROM HISTORY(ViewCarPark) GROUP BY id");

    String columns = "subjectColumn=SystemCodeNumber&timeColumn=LastUpdated&zone=Europe/London";
    JsonNode reception = admin.done(admin.upload("view-parking", columns, "text/csv", file));

    assertThat(List.of("received", "dropped", "duplicates", "stored"))
        .map(count -> reception.get(count).asInt())
        .containsExactly(35_717, 12, 216, 35_489);
    view.awaitEqualToQuery();
    JsonNode market = row(view, "BHMBCCMKT01");
    assertThat(market.get("n").asInt()).isEqualTo(1_307);
    assertThat(market.get("mean").asDouble()).isCloseTo(162.48, within(0.005));
    assertThat(market.get("most").asInt()).isEqualTo(573);

    String readings = "/v1/subjects/ViewCarPark/BHMBCCMKT01/readings";
    admin.all(readings).stream()
        .filter(reading -> reading.at("/values/Occupancy").asInt() == 573)
        .forEach(reading -> admin.delete(readings + "/" + reading.get("id").asString()).ok());

    view.awaitEqualToQuery();
    assertThat(row(view, "BHMBCCMKT01").get("most").asInt()).isLessThan(573);

    // Filled from history, with more groups than are held in memory at once.
    String hourly =
        "SELECT id, BUCKET(time, 1 hour) AS hour, AVG(Occupancy) AS mean"
            + " FROM HISTORY(ViewCarPark) GROUP BY id, hour";
    List<JsonNode> hours = TestView.define(admin, "view-parking", hourly).rows();
    assertThat(hours).hasSizeGreaterThan(10_000);
    assertThat(hours.subList(9_000, 11_000))
        .isEqualTo(admin.query(hourly + " ORDER BY id, hour LIMIT 2000 OFFSET 9000"));
    view.delete();
  }

  @Test
  void pagesInTheOrderOfItsQuery() {
    String query =
        "SELECT id, SUM(level) AS total FROM HISTORY(ViewTank) GROUP BY id ORDER BY total DESC";
    TestView view = TestView.define(admin, "view-ordered", query);

    assertThat(admin.get(view.path() + "/rows?limit=4").items()).hasSize(4);
    assertThat(admin.all(view.path() + "/rows?limit=4")).hasSize(25).isEqualTo(admin.query(query));
    assertThat(admin.get(view.path() + "/rows?cursor=nonsense").problem(400)).contains("cursor");
    view.delete();
    admin.get(view.path() + "/rows").problem(404);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SELECT COUNT(*) FROM HISTORY(ViewTank) WHERE time > NOW() - 1 day | NOW()
          SELECT COUNT(*) FROM HISTORY(ViewTank, 1 day)                     | BUCKET
          SELECT COUNT(*) FROM ViewTank a, ViewTank b                       | a join
          SELECT COUNT(*) FROM HISTORY(Self)                                | Self
          SELECT id, COUNT(*) FROM HISTORY(ViewTank) GROUP BY id LIMIT 3    | LIMIT
          SELECT id, level FROM ViewTank                                    | GROUP BY
          SELECT MAX(levle) FROM HISTORY(ViewTank)                          | level
          """)
  void refusesWhatItCannotKeep(String query, String reason) {
    assertThat(admin.put("/v1/views/view-refused", Map.of("query", query)).problem(400))
        .contains(reason);
    admin.get("/v1/views/view-refused").problem(404);
  }

  @Test
  void showsAPartnerOnlyViewsOverItsTypes() {
    admin.declare("ViewSecret", "view-secrets", Map.of());
    TestView open =
        TestView.define(admin, "view-open", "SELECT COUNT(*) AS n FROM HISTORY(ViewTank)");
    TestView closed = TestView.define(admin, "view-closed", "SELECT COUNT(*) AS n FROM ViewSecret");
    ApiClient partner =
        admin.newKey(Map.of("name", "tanks", "role", "partner", "types", List.of("ViewTank")));

    assertThat(partner.get(open.path() + "/rows").items()).isEqualTo(admin.query(open.query()));
    assertThat(partner.all("/v1/views"))
        .map(view -> view.get("name").asString())
        .contains("view-open")
        .doesNotContain("view-closed");
    partner.get(closed.path()).problem(403);
    partner.get(closed.path() + "/rows").problem(403);
    partner.get(closed.path() + "/rows?format=csv").problem(403);
    partner.get(open.path() + "/deliveries").problem(403);
    partner.put(open.path(), Map.of("query", open.query())).problem(403);
    open.delete();
    closed.delete();
  }

  @Test
  void followsItsTypeAsThatIsRedefined() {
    admin.declare("ViewVehicle", "view-vehicles", Map.of("load", "number"));
    admin.declare("ViewVan", "view-vans", Map.of());
    admin.send("view-vans", reading("v", NOON, Map.of("load", 5)));
    TestView view =
        TestView.define(admin, "view-loads", "SELECT SUM(load) AS total FROM HISTORY(ViewVehicle)");
    assertThat(view.rows()).hasToString("[{\"total\":null}]");

    admin.put("/v1/types/ViewVan", Map.of("extends", "ViewVehicle", "properties", Map.of())).ok();
    admin.send("view-vans", reading("w", NOON, Map.of("load", 2)));
    assertThat(view.awaitEqualToQuery()).hasToString("[{\"total\":7}]");

    admin.put("/v1/types/ViewVan", Map.of("properties", Map.of())).ok();
    admin.put("/v1/types/ViewVehicle", Map.of("properties", Map.of())).ok();
    eventually().until(() -> admin.get(view.path()).field("state").equals("failed"));
    assertThat(admin.get(view.path() + "/rows").problem(409)).contains("no property 'load'");

    admin.send("view-vehicles", reading("lorry", NOON, Map.of("load", 40)));
    eventually().until(() -> admin.get(view.path()).field("state").equals("active"));
    assertThat(view.rows()).hasToString("[{\"total\":40}]");
    view.delete();
  }

  @Test
  void dropsReadingsThatRetentionDeletes() {
    admin.declare("ViewGauge", "view-gauges", Map.of("level", "number"));
    admin.send(
        "view-gauges",
        List.of(
            reading("g", "2020-01-01T00:00:00Z", Map.of("level", 9)),
            Map.of("subject", "g", "values", Map.of("level", 2))));
    TestView view =
        TestView.define(admin, "view-gauges", "SELECT MAX(level) AS most FROM HISTORY(ViewGauge)");
    assertThat(view.rows()).hasToString("[{\"most\":9}]");

    admin.put("/v1/sources/view-gauges", Map.of("type", "ViewGauge", "retention", "1 day")).ok();

    eventually().untilAsserted(() -> assertThat(view.rows()).hasToString("[{\"most\":2}]"));
    view.delete();
  }

  @Test
  void keepsWhatRetentionDeletesThroughErasuresPurgesAndRebuilds() {
    admin.declare("ViewWell", "view-wells", Map.of("level", "number"));
    String old = "2020-01-01T00:00:00Z";
    admin.send(
        "view-wells",
        List.of(
            reading("a", old, Map.of("level", 5)),
            reading("b", old, Map.of("level", 1)),
            Map.of("subject", "a", "values", Map.of("level", 5)),
            Map.of("subject", "a", "values", Map.of("level", 9))));
    String query =
        "SELECT id, COUNT(*) AS n, MAX(level) AS most, SUM(DISTINCT level) AS sum FROM HISTORY(ViewWell) GROUP BY id";
    TestView view = new TestView(admin, "view-wells", query);
    Map<String, Object> definition = Map.of("query", query, "keep", true);
    assertThat(admin.put(view.path(), definition).ok().field("keep")).isEqualTo("true");

    admin.put("/v1/sources/view-wells", Map.of("type", "ViewWell", "retention", "1 day")).ok();
    eventually().until(() -> admin.query("SELECT id FROM HISTORY(ViewWell)").size() == 2);
    admin.put(view.path(), definition).ok();
    assertThat(values(view)).containsExactly("a 3 9 14", "b 1 1 1");

    String readings = "/v1/subjects/ViewWell/a/readings";
    admin.all(readings).stream()
        .filter(reading -> reading.at("/values/level").asInt() == 9)
        .forEach(reading -> admin.delete(readings + "/" + reading.get("id").asString()).ok());
    eventually()
        .untilAsserted(() -> assertThat(values(view)).containsExactly("a 2 5 5", "b 1 1 1"));

    admin.put("/v1/types/ViewDeepWell", Map.of("extends", "ViewWell")).ok();
    admin.put(view.path(), definition).ok();
    assertThat(values(view)).as("rebuilt").containsExactly("a 2 5 5", "b 1 1 1");
    assertThat(admin.put(view.path(), Map.of("query", query)).problem(409))
        .contains("would be lost");

    admin.done(admin.delete("/v1/subjects/ViewWell/b?purge=true"));
    assertThat(values(view)).containsExactly("a 2 5 5");
    view.delete();
    Map<String, Object> ofState = Map.of("query", "SELECT COUNT(*) FROM ViewWell", "keep", true);
    assertThat(admin.put(view.path(), ofState).problem(400)).contains("HISTORY(ViewWell)");
  }

  private static List<String> values(TestView view) {
    return view.rows().stream()
        .map(row -> String.join(" ", row.valueStream().map(JsonNode::asString).toList()))
        .toList();
  }

  @Test
  void filtersItsRowsAndGivesThemAsFiles() {
    String query =
        "SELECT id, BUCKET(time, 1 day) AS day, SUM(level) AS total FROM HISTORY(ViewTank) GROUP BY id, day";
    TestView view = TestView.define(admin, "view-filtered", query);
    String rows = view.path() + "/rows?where=";
    String high =
        rows
            + ApiClient.escape(
                "TOTAL > 8 AND day BETWEEN '2026-05-01T00:00:00Z' AND NOW() AND id <> 'x'");
    String same = query + " HAVING total > 8 ORDER BY id";

    assertThat(admin.all(high + "&limit=3")).hasSize(4).isEqualTo(admin.query(same));
    ApiClient sheets = admin.with("Accept", "text/csv");
    assertThat(sheets.get(high).ok().text())
        .startsWith("id,day,total")
        .hasLineCount(5)
        .isEqualTo(sheets.post("/v1/queries", Map.of("query", same)).ok().text());
    assertThat(admin.get(high + "&format=geojson").json().path("features")).hasSize(4);
    assertThat(admin.get(high + "&format=parquet").ok().text()).startsWith("PAR1").endsWith("PAR1");

    assertThat(sheets.get(rows + ApiClient.escape("totl > 1")).problem(400)).contains("total");
    assertThat(admin.get(rows + ApiClient.escape("time > NOW()")).problem(400))
        .contains("no column 'time'");
    admin.get(rows + ApiClient.escape("total > 1 LIMIT 1")).problem(400);
    admin.get(rows + ApiClient.escape("EXISTS (SELECT * FROM ViewTank)")).problem(400);
    assertThat(sheets.get(high + "&limit=3").problem(400)).contains("all the rows");
    assertThat(admin.get(high + "&format=xlsx").problem(400)).contains("parquet");
    sheets.post("/v1/queries", Map.of("query", "SELECT levle FROM ViewTank")).problem(400);
    view.delete();
  }

  @Test
  void fillsItselfAnewWhenTheLogNoLongerReachesBack() throws SQLException {
    TestView view =
        TestView.define(
            admin, "view-pruned", "SELECT id, COUNT(*) FROM HISTORY(ViewTank) GROUP BY id");
    try (var database = TestHubs.shared().database();
        var statement = database.createStatement()) {
      // No log has change 0, so this is a view from before the oldest change that is kept.
      statement.execute(
          """
          WITH old AS (UPDATE view.views SET number = -1 WHERE name = 'view-pruned' RETURNING key)
          DELETE FROM view.groups WHERE view = (SELECT key FROM old)
          """);
    }

    TestView.define(admin, view.name(), view.query());

    assertThat(view.awaitEqualToQuery()).hasSize(25);
    view.delete();
  }

  private static JsonNode row(TestView view, String id) {
    return view.rows().stream()
        .filter(row -> row.get("id").asString().equals(id))
        .findAny()
        .orElseThrow();
  }

  @Test
  void findsItsItemInAnyLetterCaseAndCountsRowsWithoutIt() {
    admin.declare("ViewKiln", "view-kilns", Map.of("fuel", "number"));
    admin.send("view-kilns", reading("cold", NOON, Map.of("log", "x".repeat(900_000))));
    TestView view =
        TestView.define(
            admin, "view-kilns", "SELECT COUNT(*) AS n, SUM(fuel) AS fuel FROM ViewKiln");

    admin.send("view-kilns", reading("hot", NOON, Map.of("FUEL", 3)));

    assertThat(view.awaitEqualToQuery().get(0).get("fuel").asInt()).isEqualTo(3);
  }
}
