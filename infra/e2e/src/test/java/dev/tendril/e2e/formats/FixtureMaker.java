package dev.tendril.e2e.formats;

import static dev.tendril.e2e.harness.ApiClient.point;
import static dev.tendril.e2e.harness.ApiClient.reading;
import static dev.tendril.testkit.Await.eventually;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.e2e.harness.AgentProcess;
import dev.tendril.e2e.harness.ApiClient;
import dev.tendril.e2e.harness.CommandRun;
import dev.tendril.e2e.harness.CuttableProxy;
import dev.tendril.e2e.harness.HubProcess;
import dev.tendril.e2e.harness.ProjectFiles;
import dev.tendril.e2e.harness.TestSubscription;
import dev.tendril.testkit.HttpAnswer;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Makes this release's {@link ReleaseFixture}. It is no part of the suite: {@code .ci/fixture} runs
 * it.
 */
class FixtureMaker {
  private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");
  private static final String KEPT = "/v1/subjects/Meter/kept";
  private static final String THERMOMETER =
      """
      <PhysicalComponent xmlns="http://www.opengis.net/sensorml/2.0" xmlns:swe="http://www.opengis.net/swe/2.0">
        <outputs><OutputList>
          <output name="air"><swe:Quantity><swe:uom code="Cel"/></swe:Quantity></output>
        </OutputList></outputs>
      </PhysicalComponent>
      """;

  /** Consumers before their producers, so that each stop leaves a message in a queue. */
  private static final List<String> STOPPED =
      List.of("notification", "query", "view", "lifelog", "filter");

  private final ReleaseFixture fixture = ReleaseFixture.ofThisRelease();
  private final ObjectNode facts = ApiClient.JSON.createObjectNode();
  private final Map<String, CommandRun> services = new ConcurrentHashMap<>();
  private HubProcess hub;
  private ApiClient admin;

  @Test
  void make() throws Exception {
    Files.createDirectories(fixture.folder());
    String database =
        "jdbc:postgresql://127.0.0.1:%s/postgres?user=%s&password=%s"
            .formatted(
                System.getenv("PGPORT"), System.getenv("PGUSER"), System.getenv("PGPASSWORD"));
    try (HubProcess started =
        ReleaseFixture.hub(database).start("--without=" + String.join(",", STOPPED))) {
      hub = started;
      admin = hub.admin();
      STOPPED.parallelStream().forEach(service -> services.put(service, hub.join(service)));
      hub.awaitReady();
      define();
      keepHistory();
      leaveADeadLetter();
      leaveNotifications();
      leaveAnAgentCutOff();
      leaveMessages();
    }
    String dump =
        CommandRun.program("pg_dump", "--no-owner", "--rows-per-insert=100").exits(0).out();
    // Comments, psql's commands, and settings that differ between versions of PostgreSQL.
    Files.writeString(fixture.database(), dump.replaceAll("(?m)^(--.*|\\\\.*|SET .*|)\\n", ""));
    Files.writeString(fixture.facts(), facts.toPrettyString() + "\n");
  }

  private void define() {
    hub.cli("apply", ProjectFiles.file("infra/e2e/src/test/resources/fixture.yaml")).exits(0);
    for (String query :
        List.of("SELECT * FROM READING", "SELECT *, n * 2 AS twice FROM READING WHERE n >= 0")) {
      admin.put("/v1/sources/meters/algorithm", Map.of("query", query)).ok();
    }
    admin.put("/v1/sensors/kept", THERMOMETER).ok();
    admin.put("/v1/webhook-hosts/hooks.example.com:443", null).ok();
    String key =
        "/v1/keys/" + newKey("partner", Map.of("role", "partner", "types", List.of("Meter")));
    admin.put(key + "/limits", Map.of("callsPerMinute", 1234)).ok();
    remember(key, key + "/limits", "/v1/sources", "/v1/services", "/v1/services/warning/versions");
    remember("/v1/sources/meters/algorithm/versions", "/v1/hierarchies/building");
    remember("/v1/sensors/kept", "/v1/webhook-hosts");
  }

  private void keepHistory() {
    for (int n = 1; n <= 5; n++) {
      admin.send("meters", kept(n));
    }
    JsonNode rejected = admin.send("meters", reading("kept", START, Map.of("n", "many")));
    List<String> readings =
        admin.all(KEPT + "/readings").stream()
            .map(each -> KEPT + "/readings/" + each.path("id").asString())
            .toList();
    admin.patch(readings.get(0), Map.of("values", Map.of("n", 10))).ok();
    admin.delete(readings.get(1)).ok();
    facts.put("erased", readings.get(1));
    var third = Map.of("from", START.plusSeconds(3), "to", START.plusMillis(3500));
    facts.put(
        "erasure", KEPT + "/erasures/" + admin.post(KEPT + "/erasures", third).ok().field("id"));
    admin.send("meters", meter("gone", 1));
    admin.done(admin.delete("/v1/subjects/Meter/gone?purge=true"));
    admin.send("motors", reading("going", START, Map.of("celsius", 20)));
    remember(KEPT, KEPT + "/readings", KEPT + "/erasures", readings.get(0) + "/history");
    remember("/v1/sources/meters/quarantine", "/v1/receptions/" + rejected.path("id").asString());
    remember("/v1/types/Meter", "/v1/views/rooms/rows");
  }

  private void leaveADeadLetter() throws SQLException {
    String table = "ALTER TABLE lifelog.outcomes ";
    try (Connection db = hub.database();
        var sql = db.createStatement()) {
      sql.execute(table + "ADD CONSTRAINT fault CHECK (false) NOT VALID");
      upload("", meter("dead", 7));
      eventually().until(() -> admin.all("/v1/dead-letters").size() == 1);
      sql.execute(table + "DROP CONSTRAINT fault");
    }
    remember("/v1/dead-letters");
  }

  private void leaveNotifications() {
    TestSubscription inbox =
        admin.subscribe(Map.of("query", "SELECT id FROM Meter WHERE n >= 100"));
    admin.send("meters", meter("acknowledged", 100));
    inbox.next();
    admin.send("meters", meter("waiting", 100));
    eventually().until(() -> inbox.peek().size() == 1);
    facts.put("subscription", inbox.id()).set("waiting", inbox.peek().get(0));
  }

  /** It has a task, readings that it could not send, and a warning that only it knows of. */
  private void leaveAnAgentCutOff() throws IOException {
    String key = AgentProcess.newKey(hub, "yard", "motors", "alarms", "cranes");
    newKey(
        "worker",
        Map.of(
            "role",
            "device",
            "site",
            "yard",
            "subject",
            "Worker/alice",
            "sources",
            List.of("phones"),
            "services",
            List.of("warning")));
    ApiClient worker = admin.withKey(facts.path("worker").asString());
    try (CuttableProxy link = CuttableProxy.to(hub);
        AgentProcess agent =
            new AgentProcess(link.url(), key).flags("--name=gatehouse", "--mesh-port=0")) {
      ApiClient atAgent = agent.start().awaitKey(worker);
      eventually().until(() -> agent.figure("tasks.running") == 1);
      eventually().until(() -> admin.all("/v1/topology").size() == 1);
      link.cut();
      var here = Map.of("location", point(60.17, 24.94));
      agent
          .client()
          .post("/v1/sources/motors/readings", reading("m1", START, Map.of("celsius", 95)))
          .ok();
      agent.client().post("/v1/sources/cranes/readings", reading("c1", START, here)).ok();
      atAgent.post("/v1/sources/phones/readings", reading("alice", START, here)).ok();
      var inbox =
          new TestSubscription(
              atAgent,
              atAgent.post("/v1/subscriptions", Map.of("service", "warning")).ok().field("id"));
      eventually().until(() -> inbox.peek().size() == 1);
      ObjectNode field = facts.putObject("agent").put("key", key).put("subscription", inbox.id());
      field.set("id", agent.status().path("id")).set("warning", inbox.peek().get(0));
      agent.console().close();
      Files.copy(agent.data().resolve("agent.db"), fixture.agentFile(), REPLACE_EXISTING);
    }
  }

  private void leaveMessages() {
    String revoked = newKey("revoked", Map.of("role", "partner", "types", List.of("Meter")));
    var doomed = Map.of("query", "SELECT id FROM Meter WHERE n > 999");
    facts.put("doomed", admin.withKey(facts.path("revoked").asString()).subscribe(doomed).path());

    stop("notification");
    admin.send("meters", meter("matched", 100));
    admin.delete("/v1/keys/" + revoked).ok();
    awaitQueued("matches", "revocations");
    // Ingest asks query-service about the service, so it must have done so before that stops.
    stop("filter");
    facts.put("execution", upload("?execute=kept-meter", meter("executing", 1)));
    stop("query");
    services.put("filter", hub.join("filter"));
    awaitQueued("executions");
    stop("view");
    facts.put("report", upload("", meter("reported", 1)));
    awaitQueued("reports");
    facts.put(
        "purge", admin.delete("/v1/subjects/Motor/going?purge=true").ok().field("receptionId"));
    awaitQueued("purges.view", "purges.query");
    stop("lifelog");
    facts.put("accepted", upload("", meter("accepted", 2)));
    awaitQueued("accepted.meters.0");
    stop("filter");
    facts.put("unfiltered", upload("", meter("unfiltered", 3)));
    awaitQueued("source.meters.0");
    remember("/v1/audit?action=key.create");
  }

  /** Notes the key's secret under its name, and gives its id. */
  private String newKey(String name, Map<String, ?> grants) {
    var request = new HashMap<String, Object>(grants);
    request.put("name", name);
    HttpAnswer made = admin.post("/v1/keys", request).ok();
    facts.put(name, made.field("key"));
    return made.field("id");
  }

  private void remember(String... paths) {
    for (String path : paths) {
      JsonNode answer = admin.get(path).ok().json();
      assertThat(answer.has("items") && answer.get("items").isEmpty())
          .as("%s is empty", path)
          .isFalse();
      facts.withObjectProperty("answers").set(path, answer);
    }
  }

  private String upload(String query, Object reading) {
    return admin.post("/v1/sources/meters/readings" + query, reading).ok().field("receptionId");
  }

  private void stop(String service) {
    services.get(service).close();
  }

  private void awaitQueued(String... queues) {
    for (String queue : queues) {
      eventually().alias(queue).until(() -> isQueued(queue));
    }
  }

  private boolean isQueued(String queue) throws SQLException {
    try (Connection db = hub.database();
        var sql =
            db.prepareStatement(
                """
                SELECT FROM broker.qpid_queue_entries e JOIN broker.qpid_cfg_objects q ON q.id = e.queue_id
                WHERE convert_from(q.attributes, 'UTF8')::json ->> 'name' = ?
                """)) {
      sql.setString(1, "tendril." + queue);
      try (ResultSet rows = sql.executeQuery()) {
        return rows.next();
      }
    }
  }

  static Map<String, Object> kept(int n) {
    var values = Map.of("n", n, "room", "hall", "note", "Zoë's 計器", "more", Map.of("on", true));
    return reading("kept", START.plusSeconds(n), values);
  }

  static Map<String, Object> meter(String id, int n) {
    return reading(id, START, Map.of("n", n, "room", "shed"));
  }
}
