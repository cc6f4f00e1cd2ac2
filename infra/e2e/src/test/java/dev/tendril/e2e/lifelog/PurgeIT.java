package dev.tendril.e2e.lifelog;

import static dev.tendril.e2e.harness.ApiClient.point;
import static dev.tendril.e2e.harness.ApiClient.reading;
import static dev.tendril.testkit.Await.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.e2e.harness.ApiClient;
import dev.tendril.e2e.harness.DebianServers;
import dev.tendril.e2e.harness.HubProcess;
import dev.tendril.e2e.harness.TestHubs;
import dev.tendril.e2e.harness.TestSubscription;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

class PurgeIT {
  private static final HubProcess hub = TestHubs.shared();
  private static final ApiClient admin = hub.admin();
  private static final String HER = "erin-7f3a91";
  private static final String SECRET = "diagnosis-5c20e8";
  private static SegmentFileSearch files;

  @BeforeAll
  static void declare(@TempDir Path scratch) throws SQLException {
    files = new SegmentFileSearch(hub, scratch);
    admin.declare("Patient", "patients", Map.of("note", "text", "location", "point"));
  }

  @AfterAll
  static void close() throws SQLException {
    files.close();
  }

  /** In the second pass each service has a process, and so a cache, of its own. */
  @Test
  @Tag(DebianServers.SECOND_PASS)
  void afterAPurgeNoTableOrFileHoldsHerAndARetryDoesNotBringHerBack() throws Exception {
    String notes = "SELECT id, note FROM Patient";
    admin
        .put(
            "/v1/views/patient-notes",
            Map.of(
                "query", "SELECT id, note, COUNT(*) AS n FROM HISTORY(Patient) GROUP BY id, note"))
        .ok();
    admin.put("/v1/services/patient-notes", Map.of("query", notes)).ok();
    admin.put("/v1/services/own-note", Map.of("query", "SELECT me.id, me.note FROM Self me")).ok();
    TestSubscription nurse = admin.subscribe(Map.of("query", notes));
    ApiClient phone =
        admin.newKey(
            Map.of(
                "name",
                HER,
                "role",
                "device",
                "subject",
                "Patient/" + HER,
                "sources",
                List.of("patients"),
                "services",
                List.of("own-note")));
    phone.subscribe(Map.of("service", "own-note"));
    Instant now = Instant.now();
    var hers =
        List.of(
            reading(HER, now.minusSeconds(60), Map.of("note", SECRET)),
            reading(HER, now.plusSeconds(3_600), Map.of("note", SECRET + " ahead")),
            reading(HER, now, Map.of("note", SECRET, "location", point(95, 0))));
    assertThat(phone.send("patients", hers).path("rejected").asInt()).isOne();
    admin.send("patients", reading("frank", now, Map.of("note", "well")));
    admin
        .patch(
            firstReading("Patient", HER), Map.of("values", Map.of("note", SECRET + " corrected")))
        .ok();
    admin.done(admin.post("/v1/services/patient-notes/executions", Map.of()));
    nurse.take(2);
    eventually().until(() -> admin.all("/v1/views/patient-notes/rows").size() == 3);
    admin.post("/v1/compactions", Map.of()).ok();
    // A query and a new view each read her segment.
    String history = "SELECT id, COUNT(note) AS n FROM HISTORY(Patient) GROUP BY id";
    assertThat(admin.query(history)).hasSize(2);
    admin.put("/v1/views/patient-counts", Map.of("query", history)).ok();
    eventually().until(() -> admin.all("/v1/views/patient-counts/rows").size() == 2);
    // The manifest names the first and last subject of each segment.
    assertThat(tablesWith(HER)).contains("lifelog.segments");
    List<String> herFiles = files.storedWith(HER);
    assertThat(herFiles).isNotEmpty();
    assertThat(files.cachedWith(HER).stream().map(Path::getParent).distinct())
        .as("The caches of lifelog-service, query-service and view-service")
        .hasSizeGreaterThanOrEqualTo(hub.isSplit() ? 3 : 1);
    assertThat(tablesWith(SECRET))
        .contains("lifelog.revisions")
        .anyMatch(table -> table.startsWith("filter."));

    admin.done(admin.delete("/v1/subjects/Patient/" + HER + "?purge=true"));

    assertThat(tablesWith(SECRET)).isEmpty();
    assertThat(files.storedWith(HER)).isEmpty();
    assertThat(files.cachedWith(HER)).isEmpty();
    for (String file : herFiles) {
      assertThat(tablesWith(file)).isEmpty();
    }
    phone.get("/v1/me").problem(401);
    JsonNode exit = nurse.next();
    assertThat(exit.path("reason").asString()).isEqualTo("removed");
    // The acknowledged exit was the last but the audit log to hold her id; it is deleted in the
    // background.
    eventually().until(() -> tablesWith(HER).equals(List.of("gateway.audit")));
    assertThat(admin.query(notes))
        .extracting(row -> row.path("id").asString())
        .contains("frank")
        .doesNotContain(HER);
    assertThat(admin.query(history)).map(row -> row.path("id").asString()).containsExactly("frank");

    assertThat(admin.send("patients", hers).path("dropped").asInt()).isGreaterThanOrEqualTo(2);
    assertThat(tablesWith(HER)).containsExactly("gateway.audit");
    assertThat(tablesWith(SECRET)).isEmpty();
    assertThat(
            admin
                .send(
                    "patients", Map.of("subject", HER, "values", Map.of("note", SECRET + " ahead")))
                .path("stored")
                .asInt())
        .isOne();
    nurse.close();
  }

  @Test
  void manageSelfCoversHerOwnSubjectAndNoOther() {
    admin.declare("Member", "members", Map.of());
    admin.send(
        "members",
        Stream.of("gail", "hugo")
            .map(id -> reading(id, "2026-01-01T00:00:00Z", Map.of("n", 1)))
            .toList());
    ApiClient gail =
        admin.newKey(
            Map.of("name", "g", "role", "device", "subject", "Member/gail", "manageSelf", true));
    ApiClient hugo = admin.newKey(Map.of("name", "h", "role", "device", "subject", "Member/hugo"));
    var correction = Map.of("values", Map.of("n", 2));

    for (ApiClient refused : List.of(gail, hugo)) {
      refused.patch(firstReading("Member", "hugo"), correction).problem(403);
      refused.delete(firstReading("Member", "hugo")).problem(403);
      refused
          .post("/v1/subjects/Member/hugo/erasures", Map.of("to", "2030-01-01T00:00:00Z"))
          .problem(403);
      refused.delete("/v1/subjects/Member/hugo?purge=true").problem(403);
    }
    gail.get("/v1/subjects/Member/hugo/export").problem(403);
    gail.patch(firstReading("Member", "gail"), correction).ok();
    assertThat(gail.get("/v1/subjects/Member/gail/export").ok().text()).contains("\"n\":2");
    assertThat(gail.delete("/v1/subjects/Member/gail").problem(400)).contains("purge=true");
    admin.done(gail.delete("/v1/subjects/Member/gail?purge=true"));

    assertThat(admin.all("/v1/subjects/Member"))
        .extracting(subject -> subject.path("id").asString())
        .containsExactly("hugo");
  }

  private static String firstReading(String type, String id) {
    String path = "/v1/subjects/%s/%s/readings".formatted(type, id);
    return path + "/" + admin.get(path).items().get(0).path("id").asString();
  }

  /** Every table of the seven services that has the text in any column, binary ones included. */
  private static List<String> tablesWith(String text) throws SQLException {
    var found = new ArrayList<String>();
    try (Connection db = hub.database();
        var listing = db.createStatement();
        ResultSet tables =
            listing.executeQuery(
                """
                SELECT format('%I.%I', schemaname, tablename) FROM pg_tables
                WHERE schemaname IN ('gateway', 'ingest', 'filter', 'lifelog', 'view', 'query', 'notification')
                """)) {
      while (tables.next()) {
        String sql =
            "SELECT FROM %s t WHERE strpos(t::text, ?) > 0 OR strpos(t::text, ?) > 0 LIMIT 1";
        try (var search = db.prepareStatement(sql.formatted(tables.getString(1)))) {
          search.setString(1, text);
          search.setString(2, HexFormat.of().formatHex(text.getBytes(UTF_8)));
          if (search.executeQuery().next()) {
            found.add(tables.getString(1).replace("\"", ""));
          }
        }
      }
    }
    return found;
  }
}
