package dev.tendril.e2e.formats;

import static dev.tendril.e2e.formats.FixtureMaker.meter;
import static dev.tendril.e2e.harness.ApiClient.point;
import static dev.tendril.e2e.harness.ApiClient.reading;
import static dev.tendril.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.e2e.harness.AgentProcess;
import dev.tendril.e2e.harness.ApiClient;
import dev.tendril.e2e.harness.CommandRun;
import dev.tendril.e2e.harness.CuttableProxy;
import dev.tendril.e2e.harness.HubProcess;
import dev.tendril.e2e.harness.TestHubs;
import dev.tendril.e2e.harness.TestSubscription;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

/** What any release has stored opens whole, and its unfinished work is finished. */
class FixturesIT {
  private static final String LATER = "2026-01-02T00:00:00Z";

  private JsonNode facts;
  private HubProcess hub;
  private ApiClient admin;

  @ParameterizedTest
  @MethodSource("dev.tendril.e2e.formats.ReleaseFixture#all")
  void itOpens(ReleaseFixture fixture) throws Exception {
    facts = ApiClient.JSON.readTree(fixture.facts());
    String database = load(fixture);
    hub = ReleaseFixture.hub(database);
    if (fixture.toString().equals("0.1.0")) {
      InterruptedMigration.startAndKill(hub, database);
    }
    try (HubProcess started = hub.start()) {
      admin = started.admin();
      queuedMessagesAreHandled();
      answersAreAsTheyWere();
      readingsSentAgainAreDuplicates();
      theWatchdogGoesOnFromItsState();
      historyAndViewsGoOn();
      theAgentGoesOn(fixture);
      assertThat(admin.all("/v1/dead-letters")).hasSize(1);
      aNewerSchemaIsRefused();
    }
  }

  /** Into a new database on the shared hub's server. */
  private static String load(ReleaseFixture fixture) throws IOException, SQLException {
    String shared = Files.readString(TestHubs.shared().data().resolve("run/database.url")).strip();
    String name = "fixture_" + UUID.randomUUID().toString().replace("-", "");
    execute(shared, "CREATE DATABASE " + name);
    String url = shared.replaceFirst("/\\w+\\?", "/" + name + "?");
    execute(url, "SET check_function_bodies = off;" + Files.readString(fixture.database()));
    return url;
  }

  private void queuedMessagesAreHandled() {
    for (String upload : List.of("unfiltered", "accepted", "report")) {
      assertThat(done(upload).path("stored").asInt()).as(upload).isOne();
    }
    assertThat(admin.get("/v1/subjects/Meter/unfiltered").json().at("/values/twice").asInt())
        .isEqualTo(6);
    assertThat(done("execution").at("/result/rows/0/n").asInt()).isEqualTo(5);
    done("purge");
    admin.get("/v1/subjects/Motor/going").problem(404);
    admin.withKey(fact("revoked")).get("/v1/me").problem(401);
    eventually().until(() -> admin.get(fact("doomed")).status() == 404);
  }

  private void answersAreAsTheyWere() {
    assertThat(facts.path("answers")).isNotEmpty();
    facts
        .path("answers")
        .forEachEntry((path, then) -> assertHolds(path, then, admin.get(path).ok().json()));
    assertThat(admin.withKey(fact("partner")).query("SELECT id FROM Meter WHERE id = 'kept'"))
        .hasSize(1);
    var xpath = Map.of("xpath", "sum(/room[@id='hall']/meter/n)");
    assertThat(
            admin.post("/v1/hierarchies/building/queries", xpath).ok().json().path("value").asInt())
        .isEqualTo(5);
  }

  /** Of the first five, one was corrected and two were erased. */
  private void readingsSentAgainAreDuplicates() {
    var again = new ArrayList<Object>();
    IntStream.rangeClosed(1, 5).forEach(n -> again.add(FixtureMaker.kept(n)));
    List.of("acknowledged", "waiting", "matched").forEach(id -> again.add(meter(id, 100)));
    List.of("executing", "reported").forEach(id -> again.add(meter(id, 1)));

    JsonNode reception = admin.send("meters", again);

    assertThat(reception.path("duplicates").asInt()).as("%s", reception).isEqualTo(10);
    assertThat(admin.send("meters", meter("gone", 1)).path("dropped").asInt()).isOne();
  }

  private void theWatchdogGoesOnFromItsState() {
    admin.send("meters", reading("waiting", LATER, Map.of("n", 101)));
    admin.send("meters", reading("acknowledged", LATER, Map.of("n", 0)));

    List<JsonNode> told =
        new TestSubscription(admin, fact("subscription"))
            .drainTo(each -> kind(each).equals("exit"));

    assertThat(told)
        .map(each -> kind(each) + " " + each.at("/subjects/0").asString())
        .containsExactly("enter Meter/waiting", "enter Meter/matched", "exit Meter/acknowledged");
    assertHolds("The notification", facts.path("waiting"), told.get(0));
  }

  private void historyAndViewsGoOn() {
    awaitTotal("kept", 10 + 4 + 5);
    admin.post(fact("erased") + "/restore", null).ok();
    admin.delete(fact("erasure")).ok();
    awaitTotal("kept", 10 + 2 + 3 + 4 + 5);

    String letter = admin.all("/v1/dead-letters").get(0).path("id").asString();
    admin.post("/v1/dead-letters/" + letter + "/replays", null).ok();
    awaitTotal("dead", 7);
    assertThat(admin.all("/v1/views/totals/rows"))
        .map(row -> row.path("id").asString())
        .doesNotContain("gone");
  }

  private void theAgentGoesOn(ReleaseFixture fixture) throws IOException {
    JsonNode field = facts.path("agent");
    ApiClient worker = admin.withKey(fact("worker"));
    String subscription = field.path("subscription").asString();
    try (CuttableProxy link = CuttableProxy.to(hub).cut();
        AgentProcess agent =
            new AgentProcess(link.url(), field.path("key").asString()).flags("--mesh-port=0")) {
      Files.copy(fixture.agentFile(), Files.createDirectory(agent.data()).resolve("agent.db"));
      assertThat(agent.start().status().path("id")).isEqualTo(field.path("id"));
      var inbox = new TestSubscription(agent.as(worker), subscription);
      assertHolds("The warning", field.path("warning"), inbox.peek().get(0));

      var away = reading("alice", LATER, Map.of("location", point(61, 25)));
      agent.as(worker).post("/v1/sources/phones/readings", away).ok();
      agent
          .client()
          .post("/v1/sources/motors/readings", reading("m2", LATER, Map.of("celsius", 97)))
          .ok();
      eventually().until(() -> inbox.peek().size() == 2);
      assertThat(inbox.peek()).map(FixturesIT::kind).containsExactly("enter", "exit");

      link.heal();
      eventually().until(() -> admin.query("SELECT id FROM Alarm").size() == 2);
      assertThat(admin.query("SELECT excess FROM Alarm ORDER BY id"))
          .map(row -> row.path("excess").asInt())
          .containsExactly(5, 7);
      eventually().until(() -> admin.query("SELECT id FROM HISTORY(Worker)").size() == 2);
      String warning = field.at("/warning/id").asString();
      eventually()
          .until(() -> admin.get("/v1/notifications?service=warning").text().contains(warning));
    }
  }

  private void aNewerSchemaIsRefused() throws SQLException {
    try (Connection db = hub.database();
        var sql = db.createStatement()) {
      sql.execute(
          """
          INSERT INTO ingest.flyway_schema_history
          VALUES (999, '999', 'later', 'SQL', 'V999__later.sql', 0, 'tendril', now(), 0, true)
          """);
    }
    CommandRun older =
        CommandRun.tendril(Map.of(), "service", "ingest", "--data", hub.data()).exits(1);
    assertThat(older.err()).contains("written by a newer Tendril (migration 999)");
  }

  private void awaitTotal(String id, int total) {
    eventually()
        .untilAsserted(
            () ->
                assertThat(admin.all("/v1/views/totals/rows"))
                    .map(row -> row.path("id").asString() + " " + row.path("total").asInt())
                    .contains(id + " " + total));
  }

  private JsonNode done(String reception) {
    String path = "/v1/receptions/" + fact(reception) + "?wait=10s";
    JsonNode ended =
        eventually()
            .alias(reception)
            .until(() -> admin.get(path).ok(), each -> !each.field("state").equals("pending"))
            .json();
    assertThat(ended.path("state").asString()).as("%s", ended).isEqualTo("done");
    return ended;
  }

  private String fact(String name) {
    return facts.required(name).asString();
  }

  /** A later release may say more, but nothing else. */
  static void assertHolds(String where, JsonNode then, JsonNode now) {
    if (then.isObject()) {
      then.forEachEntry((name, value) -> assertHolds(where + "." + name, value, now.path(name)));
    } else if (then.isArray()) {
      assertThat(now).as(where).hasSameSizeAs(then);
      for (int i = 0; i < then.size(); i++) {
        assertHolds(where + "[" + i + "]", then.get(i), now.get(i));
      }
    } else {
      assertThat(now.toString()).as(where).isEqualTo(then.toString());
    }
  }

  private static String kind(JsonNode notification) {
    return notification.path("kind").asString();
  }

  static void execute(String url, String script) throws SQLException {
    try (Connection db = DriverManager.getConnection(url);
        var sql = db.createStatement()) {
      sql.execute(script);
    }
  }
}
