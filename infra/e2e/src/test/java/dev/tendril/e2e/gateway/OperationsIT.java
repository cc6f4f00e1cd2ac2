package dev.tendril.e2e.gateway;

import static dev.tendril.e2e.harness.ApiClient.reading;
import static dev.tendril.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.e2e.harness.ApiClient;
import dev.tendril.e2e.harness.HubProcess;
import dev.tendril.e2e.harness.TestHubs;
import dev.tendril.testkit.HttpAnswer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.ResourceLock;
import tools.jackson.databind.JsonNode;

/** What an operator sees: metrics, the trail of a reception, and dead letters. */
@ResourceLock(TestHubs.QUIET)
class OperationsIT {
  private static final HubProcess hub = TestHubs.exclusive(TestHubs.QUIET);
  private static final ApiClient admin = hub.admin();
  private static final String TIME = "2026-01-01T00:00:00Z";

  @Test
  void prometheusFindsEveryInstanceAndItsFigures() {
    admin.declare("Scraped", "scraped", Map.of("location", "point"));
    admin.send(
        "scraped",
        List.of(
            reading("a", TIME, Map.of("n", 1)),
            reading("b", TIME, Map.of("location", ApiClient.point(95, 0)))));

    admin.put("/v1/views/scraped", Map.of("query", "SELECT COUNT(*) FROM Scraped")).ok();
    admin.subscribe(Map.of("query", "SELECT id FROM Scraped")).close();

    eventually()
        .untilAsserted(
            () ->
                assertThat(scrape())
                    .containsPattern(
                        "tendril_filter_readings_total\\{fate=\"rejected\".*\"scraped\".* 1.0")
                    .containsPattern("tendril_readings_stored_total\\{.*\"scraped\".* 1.0")
                    .containsPattern("tendril_changes_lag\\{service=\"view\"")
                    .containsPattern("tendril_changes_lag\\{service=\"query\"")
                    .contains(
                        "tendril_readings_delay_seconds_max",
                        "tendril_notifications_undelivered",
                        "tendril_gateway_open_calls",
                        "tendril_ingest_readings_total"));
    admin.get("/actuator/filter/health?instance=gone").problem(404);
  }

  @Test
  void theBacklogOfAQueueShowsWhileTheLifelogCannotWrite() throws SQLException {
    admin.declare("Backlogged", "backlogged", Map.of());
    String backlog = "tendril_queue_backlog\\{queue=\"accepted.backlogged[^}]*} ";
    HttpAnswer accepted;
    try (Connection db = hub.database();
        var sql = db.createStatement()) {
      db.setAutoCommit(false);
      sql.execute("SELECT FROM lifelog.head FOR UPDATE");
      accepted = admin.post("/v1/sources/backlogged/readings", reading("a", TIME, Map.of("n", 1)));

      eventually().untilAsserted(() -> assertThat(scrape()).containsPattern(backlog + "[1-9]"));
    }
    admin.done(accepted);
    eventually().untilAsserted(() -> assertThat(scrape()).containsPattern(backlog + "0"));
  }

  @Test
  void aReceptionCanBeFollowedThroughTheLogs() {
    admin.declare("Followed", "followed", Map.of());
    String id =
        admin.send("followed", reading("nadia-31f0", TIME, Map.of("n", 1))).path("id").asString();

    eventually()
        .ignoreExceptions()
        .untilAsserted(
            () ->
                assertThat(hub.logs().lines().filter(line -> line.contains(id)))
                    .anyMatch(line -> line.contains("Key admin began"))
                    .anyMatch(line -> line.contains("Queue source.followed"))
                    .anyMatch(line -> line.contains("Queue accepted.followed"))
                    .anyMatch(line -> line.contains(id + " part 0 stored=1"))
                    .noneMatch(line -> line.contains("nadia")));
  }

  @Test
  void aDeadLetterCanBeSeenReplayedAndDeleted() throws SQLException {
    admin.declare("Cursed", "cursed", Map.of());
    String table = "ALTER TABLE lifelog.subjects ";
    JsonNode reception;
    try (Connection db = hub.database();
        var sql = db.createStatement()) {
      sql.execute(table + "ADD CONSTRAINT fault CHECK ((type, id) <> ('Cursed', 'a')) NOT VALID");
      try {
        reception =
            admin.reception(
                admin.post("/v1/sources/cursed/readings", reading("a", TIME, Map.of("curse", 7))));
        // The reception is told first.
        eventually().until(() -> cursed().size() == 1);
        admin.send("cursed", reading("b", TIME, Map.of("n", 1)));
      } finally {
        sql.execute(table + "DROP CONSTRAINT fault");
      }
    }
    assertThat(reception.path("state").asString()).isEqualTo("failed");
    String letter = "/v1/dead-letters/" + cursed().get(0).path("id").asString();
    JsonNode part = admin.get(letter).ok().json().at("/message/parts/0");
    assertThat(part.path("reception")).isEqualTo(reception.path("id"));
    assertThat(part.toString()).contains("\"curse\":7", TIME);
    assertThat(scrape()).containsPattern("tendril_dead_letters\\{service=\"lifelog\"} [1-9]");

    admin.post(letter + "/replays", null).expect(204);
    admin.post(letter + "/replays", null).expect(204);
    admin.send("cursed", reading("b", TIME, Map.of("n", 2)));

    assertThat(admin.all("/v1/subjects/Cursed/a/readings")).hasSize(1);
    assertThat(admin.get(letter).json().has("replayed")).isTrue();
    admin.delete(letter).expect(204);
    admin.get(letter).problem(404);
  }

  private static List<JsonNode> cursed() {
    return admin.all("/v1/dead-letters?limit=1").stream()
        .filter(letter -> letter.path("queue").asString().startsWith("accepted.cursed"))
        .toList();
  }

  /** As Prometheus would: the targets, and then each of them. */
  private static String scrape() {
    return admin
        .get("/actuator/targets")
        .ok()
        .json()
        .valueStream()
        .map(group -> group.path("labels"))
        .map(
            labels ->
                labels.path("__metrics_path__").asString()
                    + "?instance="
                    + labels.path("__param_instance").asString())
        .map(path -> admin.get(path).ok().text())
        .flatMap(String::lines)
        .filter(line -> line.startsWith("tendril_"))
        .collect(Collectors.joining("\n"));
  }
}
