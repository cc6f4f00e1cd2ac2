package dev.tendril.e2e;

import static dev.tendril.e2e.harness.ApiClient.point;
import static dev.tendril.e2e.harness.ApiClient.reading;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.e2e.harness.ApiClient;
import dev.tendril.e2e.harness.HubProcess;
import dev.tendril.e2e.harness.ProjectFiles;
import dev.tendril.e2e.harness.TestHubs;
import dev.tendril.e2e.harness.TestSubscription;
import dev.tendril.testkit.HttpAnswer;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Backtests, and the late readings that are evaluated in the same way. */
class BacktestsIT {
  private static final HubProcess hub = TestHubs.shared();
  private static final ApiClient admin = hub.admin();

  private static final String ENCOUNTERS =
      """
      SELECT a.id AS a, b.id AS b, DIFF(a.location, b.location) AS metres FROM %1$s a, %1$s b
      WHERE a.id < b.id AND a.SOG > 3 AND b.SOG > 3 AND DIFF(a.location, b.location) < 200 m
      """;

  @Test
  void theHarbourStoredInAnyOrderGivesWhatASubscriberHearsInTimeOrder() throws IOException {
    List<String> lines =
        Files.readAllLines(ProjectFiles.data("movement/NYHarbor_2020_06_30_first_hour.csv"));
    List<String> rows = new ArrayList<>(lines.subList(1, lines.size()));
    Collections.shuffle(rows, new Random(19));
    admin.declare("ShuffledShip", "shuffled-ships", Map.of("SOG", "number", "location", "point"));
    upload("shuffled-ships", lines.get(0), rows);
    List<JsonNode> tried =
        notifications(admin, Map.of("query", ENCOUNTERS.formatted("ShuffledShip")));

    // The sort is stable, so readings of one time keep their order of arrival.
    rows.sort(Comparator.comparing(row -> row.split(",", 2)[0]));
    admin.declare("OrderedShip", "ordered-ships", Map.of("SOG", "number", "location", "point"));
    try (var live = admin.subscribe(Map.of("query", ENCOUNTERS.formatted("OrderedShip")))) {
      upload("ordered-ships", lines.get(0), rows);
      var marker = Map.of("SOG", 9, "location", point(1, 1));
      String end = "2020-06-30T01:00:00Z";
      admin.send("ordered-ships", List.of(reading("x", end, marker), reading("y", end, marker)));
      List<JsonNode> heard = live.drainTo(last -> last.at("/row/a").asString().equals("x"));

      assertThat(tried.stream().map(BacktestsIT::summary))
          .hasSizeGreaterThan(20)
          .isEqualTo(heard.stream().limit(heard.size() - 1L).map(BacktestsIT::summary).toList());
    }
  }

  @Test
  void aBacktestKeepsToGrantsAndAPurgeRemovesItsResult() {
    admin.declare("TriedVan", "tried-vans", Map.of("speed", "number"));
    admin.send(
        "tried-vans",
        List.of(
            reading("v", "2026-05-01T08:01:00Z", Map.of("speed", 0)),
            reading("v", "2026-05-01T08:00:00Z", Map.of("speed", 140))));
    String query = "SELECT speed FROM TriedVan WHERE speed > 130";
    admin.put("/v1/services/tried-speeding", Map.of("query", query));
    ApiClient partner =
        admin.newKey(
            Map.of("name", "tried", "role", "partner", "services", List.of("tried-speeding")));

    partner.post("/v1/backtests", Map.of("query", query)).problem(403);
    assertThat(admin.post("/v1/backtests", Map.of("query", query, "from", "May")).problem(400))
        .contains("is not a time");
    assertThat(notifications(partner, Map.of("service", "tried-speeding")))
        .hasSize(2)
        .allSatisfy(each -> assertThat(each.at("/subjects/0").asString()).startsWith("TriedVan/~"));
    assertThat(hub.cli("backtest", "tried-speeding", "--to", "2026-05-01T08:01:00Z").exits(0).out())
        .containsSubsequence("2026-05-01T08:00:00Z", "enter", "TriedVan/v", "speed=140")
        .doesNotContain("exit");

    HttpAnswer accepted = admin.post("/v1/backtests", Map.of("query", query));
    String reception = "/v1/receptions/" + accepted.json().path("receptionId").asString();
    admin.done(accepted);
    partner.get(reception).problem(404);
    admin.done(admin.delete("/v1/subjects/TriedVan/v?purge=true"));
    assertThat(admin.get(reception).json().path("reason").asString()).contains("purged");
  }

  @Test
  void aBacklogThatComesNewestFirstIsHeardLateAndLeavesTheVerdictClear() {
    admin.declare("LateTracker", "late-trackers", Map.of("location", "point"));
    String query = "SELECT id FROM LateTracker WHERE DIFF(location, POINT(50, 10)) < 111 m";
    Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);
    try (TestSubscription fence = admin.subscribe(Map.of("query", query, "once", true))) {
      double[] latitudes = {50.01, 50.005, 50.0005, 50, 49.995};
      List<Object> backlog = new ArrayList<>();
      for (int i = 0; i < latitudes.length; i++) {
        Instant time = now.minusSeconds(120L * i);
        backlog.add(reading("w", time, Map.of("location", point(latitudes[i], 10))));
      }
      admin.send("late-trackers", backlog);

      assertThat(fence.take(2))
          .allSatisfy(each -> assertThat(each.path("late").asBoolean()).isTrue())
          .extracting(each -> each.path("kind").asString() + " " + each.path("time").asString())
          .containsExactly("enter " + now.minusSeconds(360), "exit " + now.minusSeconds(120));
      assertThat(admin.get(fence.path()).json().path("state").asString()).isEqualTo("active");
      fence.awaitVerdict("clear");
    }
  }

  @Test
  void aPassBetweenTwoFixesIsHeardByANewSubscriberAndInABacktest() {
    admin.declare("PassingCar", "passing-cars", Map.of("location", "point"));
    String query =
        "SELECT id FROM PassingCar WHERE CROSSES(location, 'POLYGON((9.999 49.999,10.001 49.999,10.001 50.001,9.999 50.001,9.999 49.999))')";
    Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS).minusSeconds(1);
    var south = Map.of("location", point(49.997, 10));
    var north = Map.of("location", point(50.003, 10));
    admin.send(
        "passing-cars",
        List.of(
            reading("passed", now.minus(400, ChronoUnit.DAYS), south),
            reading("passed", now.minusSeconds(20), north),
            reading("parked", now.minusSeconds(40), south),
            reading("parked", now.minusSeconds(30), north),
            reading("parked", now.minusSeconds(20), north),
            reading("coming", now.minusSeconds(30), south)));
    try (TestSubscription fence = admin.subscribe(Map.of("query", query))) {
      assertThat(fence.awaitVerdict("warning").path("rows")).hasSize(1);
      admin.send("passing-cars", List.of(reading("coming", now, north)));
      assertThat(fence.take(2))
          .extracting(each -> each.at("/row/id").asString())
          .containsExactly("passed", "coming");
    }
    assertThat(
            notifications(admin, Map.of("query", query, "from", now.minusSeconds(10).toString())))
        .extracting(each -> each.at("/row/id").asString())
        .containsExactly("passed", "coming");
  }

  @Test
  void lateNotificationsPairIntoEpisodes() {
    admin.declare("BehindVan", "behind-vans", Map.of("speed", "number"));
    admin
        .put(
            "/v1/services/behind-speeding",
            Map.of("query", "SELECT speed FROM BehindVan WHERE speed > 130"))
        .ok();
    Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);
    try (TestSubscription rule = admin.subscribe(Map.of("service", "behind-speeding"))) {
      int[] speeds = {0, 0, 150, 0, 140, 140, 0};
      List<Object> backlog = new ArrayList<>();
      for (int i = 0; i < speeds.length; i++) {
        backlog.add(reading("v", now.minusSeconds(10L * i), Map.of("speed", speeds[i])));
      }
      admin.send("behind-vans", backlog);
      rule.take(4);

      assertThat(
              admin
                  .query("SELECT speed, duration FROM EPISODES(behind-speeding) ORDER BY started")
                  .toString())
          .isEqualTo("[{\"speed\":140,\"duration\":20}, {\"speed\":150,\"duration\":10}]");
    }
  }

  private static void upload(String source, String header, List<String> rows) {
    String options = "subjectColumn=MMSI&timeColumn=BaseDateTime&zone=UTC";
    admin.done(admin.upload(source, options, "text/csv", header + "\n" + String.join("\n", rows)));
  }

  private static List<JsonNode> notifications(ApiClient client, Map<String, String> request) {
    JsonNode reception = client.done(client.post("/v1/backtests", request));
    return reception.at("/result/notifications").valueStream().toList();
  }

  private static String summary(JsonNode it) {
    return List.of(it.path("kind"), it.path("reason"), it.path("time"), it.path("row")).toString();
  }
}
