package dev.tendril.e2e;

import static dev.tendril.e2e.harness.ApiClient.point;
import static dev.tendril.e2e.harness.ApiClient.reading;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.e2e.harness.ApiClient;
import dev.tendril.e2e.harness.TestHubs;
import dev.tendril.testkit.HttpAnswer;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** One-off queries, and who may ask what. */
class QueriesIT {
  private static final String WARNING =
      """
      SELECT arm.id, DIFF(me.location, arm.location) AS distance
      FROM Self me, Hoist_Arm arm
      WHERE DIFF(me.location, arm.location) < :range
      EVERY :period CLEAR AFTER 10 seconds""";
  private static final Map<String, String> PARAMS = Map.of("range", "100 feet", "period", "5s");

  private static ApiClient admin;
  private static ApiClient partner;
  private static ApiClient phone;

  @BeforeAll
  static void load() {
    admin = TestHubs.shared().admin();
    admin.declare("Rigger", "riggers", Map.of("location", "point", "pulse", "number"));
    admin.declare("Hoist", "hoists", Map.of("location", "point", "serviced", "time"));
    admin
        .put(
            "/v1/types/Hoist_Arm",
            Map.of("extends", "Hoist", "fresh", "1 hour", "properties", Map.of()))
        .ok();
    admin.put("/v1/sources/hoist-arms", Map.of("type", "Hoist_Arm")).ok();
    String time = "2025-05-01T08:00:00Z";
    admin.send(
        "riggers",
        List.of(
            reading("ida", "2025-05-01T07:00:00Z", Map.of("pulse", 60)),
            reading("ida", time, Map.of("location", point(60, 25), "pulse", 71)),
            reading("jon", time, Map.of("location", point(61, 25), "pulse", 90))));
    admin.send(
        "hoists",
        reading(
            "mast",
            time,
            Map.of(
                "location",
                point(60, 25),
                "serviced",
                "2025-04-01T12:00:00+02:00",
                "tags",
                List.of("red", 1))));
    admin.send(
        "hoist-arms",
        List.of(
            reading("29m", time, Map.of("location", point(60.00026, 25))),
            reading("32m", time, Map.of("location", point(60.00029, 25)))));
    partner = admin.newKey(Map.of("name", "insurer", "role", "partner", "types", List.of("Hoist")));
    phone = admin.newKey(Map.of("name", "ida", "role", "device", "subject", "Rigger/ida"));
  }

  @Test
  void aParameterThatLooksLikeADistanceIsJoinedAsItWasSent() {
    var query =
        Map.of(
            "query",
            "SELECT '<' || :q || '>' AS a, CONCAT(:q) AS b FROM Rigger LIMIT 1",
            "params",
            Map.of("q", "3M"));

    assertThat(admin.post("/v1/queries", query).items().get(0).values())
        .map(JsonNode::asString)
        .containsExactly("<3M>", "3M");
  }

  @Test
  void aParameterCanBeAGroupKeyAndAWidthAtOnce() {
    String dpl = "SELECT :w AS w, BUCKET(MIN(time), :w) AS b FROM HISTORY(Rigger) GROUP BY w";

    assertThat(
            admin.post("/v1/queries", Map.of("query", dpl, "params", Map.of("w", "1 day"))).items())
        .map(row -> row.path("b").asString())
        .containsExactly("2025-05-01T00:00:00Z");
  }

  @Test
  void everyKindOfValueComesBackAsJson() {
    HttpAnswer answer =
        ask(admin, "select *, stale, 100 feet AS \"Längd\" from hoist where id = 'mast'");

    assertThat(answer.ok().json())
        .isEqualTo(
            ApiClient.JSON.readTree(
                """
                {"columns": ["id", "time", "location", "serviced", "tags", "stale", "Längd"],
                 "rows": [{"id": "mast", "time": "2025-05-01T08:00:00Z", "location": {"lat": 60.0, "lon": 25.0},
                           "serviced": "2025-04-01T10:00:00Z", "tags": ["red", 1], "stale": false, "Längd": 30.48}]}"""));
  }

  @Test
  void aStandingQuerySentOnceGivesWhatMatchesNow() {
    HttpAnswer warned =
        admin.post("/v1/queries", Map.of("query", WARNING, "params", PARAMS, "self", "rigger/ida"));
    HttpAnswer brief =
        admin.post(
            "/v1/queries",
            Map.of(
                "query",
                "SELECT HOIST_ARM_LOCATION FROM SCL WHERE DIFF(MY_LOCATION, HOIST_ARM_LOCATION) < 100 feet EVERY 5 SECONDS",
                "self",
                "Rigger/ida"));

    assertThat(ids(warned)).containsExactly("29m");
    assertThat(brief.items())
        .extracting(row -> row.at("/HOIST_ARM_LOCATION/lat").asDouble())
        .containsExactly(60.00026);
    assertThat(admin.post("/v1/queries", Map.of("query", WARNING, "params", PARAMS)).problem(400))
        .contains("no subject");
  }

  @Test
  void aPartnerReadsItsTypesAndLearnsNothingOfOthers() {
    assertThat(ids(ask(partner, "SELECT id FROM Hoist WHERE stale ORDER BY id")))
        .containsExactly("29m", "32m");
    assertThat(ask(partner, "SELECT id FROM Rigger").problem(403).replace("Rigger", "Riggre"))
        .isEqualTo(ask(partner, "SELECT id FROM Riggre").problem(403));
    ask(partner, "SELECT id FROM Hoist WHERE EXISTS (SELECT * FROM HISTORY(Rigger))").problem(403);
    partner
        .post("/v1/queries/explain", Map.of("query", "SELECT RIGGER_PULSE FROM SCL"))
        .problem(403);
    partner
        .post("/v1/queries", Map.of("query", "SELECT * FROM Self", "self", "Rigger/ida"))
        .problem(403);
  }

  @Test
  void aDeviceReadsOnlyItself() {
    assertThat(
            phone
                .query("SELECT AVG(pulse) AS mean FROM HISTORY(Self)")
                .get(0)
                .path("mean")
                .asDouble())
        .isEqualTo(65.5);
    ask(phone, "SELECT id FROM Rigger").problem(403);
    phone.post("/v1/queries", Map.of("query", WARNING, "params", PARAMS)).problem(403);
    phone
        .post("/v1/queries", Map.of("query", "SELECT * FROM Self", "self", "Rigger/jon"))
        .problem(403);
  }

  @Test
  void aBadQueryIsToldWhereAndWhy() {
    HttpAnswer answer = ask(admin, "SELECT id\nFROM Rigger WHERE plse > 80");

    assertThat(answer.problem(400))
        .isEqualTo("Rigger has no property 'plse'. Did you mean 'pulse'?");
    assertThat(List.of(answer.field("line"), answer.field("column"))).containsExactly("2", "19");
    assertThat(ask(admin, "SELECT " + "(".repeat(4_000)).problem(400)).contains("64 levels");
    assertThat(admin.post("/v1/queries", Map.of()).problem(400)).contains("'query' is missing");
  }

  @Test
  void aParameterStaysAValue() {
    Map<String, Object> request =
        Map.of(
            "query",
            "SELECT id FROM Rigger WHERE id = :who",
            "params",
            Map.of("who", "ida' OR 'a' = 'a"));

    assertThat(admin.post("/v1/queries", request).items()).isEmpty();
  }

  @Test
  void aResultPastTheLimitIsRefusedNotCut() {
    String joins =
        IntStream.range(0, 11).mapToObj(i -> "Hoist h" + i).collect(Collectors.joining(", "));

    assertThat(ask(admin, "SELECT h0.id FROM " + joins).problem(422)).contains("100,000 rows");
  }

  @Test
  void explainShowsThePlanAndTheSql() {
    JsonNode explained =
        admin
            .post(
                "/v1/queries/explain",
                Map.of("query", WARNING, "params", PARAMS, "self", "Rigger/ida"))
            .ok()
            .json();
    JsonNode grouped =
        admin.post("/v1/queries/explain", Map.of("query", "SELECT COUNT(*) FROM Self")).ok().json();

    assertThat(explained.path("plan").asString())
        .contains("└─ Spatial join on DIFF(me.location, arm.location) < :range");
    assertThat(explained.path("sql").asString())
        .contains("WITH r0 AS (SELECT")
        .doesNotContain("ida");
    assertThat(explained.path("values")).map(JsonNode::asString).contains("30.48");
    assertThat(explained.at("/standing/possible").asBoolean()).isTrue();
    assertThat(explained.at("/agents/1").asString()).contains("arm.location within :range");
    assertThat(grouped.required("agents")).isEmpty();
    assertThat(grouped.at("/standing/reason").asString()).contains("cannot use COUNT");
  }

  private static HttpAnswer ask(ApiClient client, String query) {
    return client.post("/v1/queries", Map.of("query", query));
  }

  private static List<String> ids(HttpAnswer answer) {
    return answer.items().stream().map(row -> row.path("id").asString()).toList();
  }
}
