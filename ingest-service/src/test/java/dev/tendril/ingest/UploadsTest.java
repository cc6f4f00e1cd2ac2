package dev.tendril.ingest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.model.ApiCaller;
import dev.tendril.model.Reading;
import dev.tendril.model.SubjectId;
import dev.tendril.model.events.Batch;
import dev.tendril.servicetest.TestCallers;
import dev.tendril.servicetest.TestServiceHttpClient;
import dev.tendril.testkit.HttpAnswer;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** What an upload is answered, and what it leaves in its source's queue. */
class UploadsTest {
  private static final String T = "2021-03-14T08:00:00Z";
  private static final String READINGS = "/v1/sources/parcels/readings";
  private static final RunningIngest ingest = RunningIngest.SHARED;
  private static final TestServiceHttpClient admin = ingest.service.admin();

  @BeforeAll
  static void declare() {
    ingest.declare("Parcel", "parcels", Map.of("code", "text", "location", "point"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          application/json | | [{"subject":"refused","values":{}},{"sub | 400 | JSON is cut short at line 1
          application/json | | {"subject":"refused","time":"2021-03-14T08:00","values":{}} | 400 | has no zone
          text/csv | subjectColumn=MMSI | id,time~refused,1615708800 | 400 | no 'MMSI' column
          text/csv | zone=UTC           | id,time~refused,03/04/2021 | 400 | timeFormat=day-first
          text/csv | timecolumn=time    | id,time~refused,1615708800 | 400 | not an option
          text/csv; charset=klingon |   | id,time~refused,1615708800 | 400 | not a charset
          application/x-www-form-urlencoded | | id,time~refused,1615708800 | 415 | text/csv
          """)
  void aFaultOfTheWholeBodyNamesItsCauseAndQueuesNothing(
      String type, String query, String body, int status, String cause) {
    String path = READINGS + (query == null ? "" : "?" + query);

    HttpAnswer answer = admin.call("POST", path, type, body.replace('~', '\n'));

    assertThat(answer.problem(status)).contains(cause);
    assertThat(ingest.queuedSubjects("parcels")).doesNotContain("refused");
  }

  @Test
  void aShardIsReportedAsActiveOnceAfterAnUploadAndThenNoMore() {
    ingest.declare("Hamper", "hampers", Map.of("code", "text"));
    var lifelog = ingest.service.as(ApiCaller.service("lifelog"));
    String activity = "/internal/shard-activity?after=";
    var before = lifelog.get(activity + 0).ok().json();

    var reading = Map.of("subject", "a", "values", Map.of("code", "x"));
    admin.post("/v1/sources/hampers/readings", reading).ok();
    var after = lifelog.get(activity + before.path("cursor")).ok().json();
    var later = lifelog.get(activity + after.path("cursor")).ok().json();

    assertThat(before.path("shards").toString()).doesNotContain("hampers");
    assertThat(after.path("shards").toString()).contains("hampers");
    assertThat(later.path("shards").toString()).doesNotContain("hampers");
  }

  @Test
  void badRowsAreRejectedWithTheirLinesAndTheirNeighboursAreQueued() {
    Instant ahead = Instant.now().plus(25, ChronoUnit.HOURS);
    String file =
        String.join(
            "\n",
            "id,time,lat,lon,note",
            "rows," + T + ",60,24,first",
            "rows," + T + ",95,24,north",
            "rows," + T + ",60,24,nul\0",
            "rows," + ahead + ",60,24,early",
            "rows,0000-01-01T00:00:00Z,60,24,ancient",
            "rows," + T + ",60,24,last");

    Batch.Part part = ingest.queued("parcels", admin.call("POST", READINGS, "text/csv", file));

    assertThat(part.dropped()).isZero();
    assertThat(part.rejected()).map(Batch.Rejected::line).containsExactly(3L, 4L, 5L, 6L);
    assertThat(part.readings())
        .map(each -> each.values().get("note"))
        .containsExactly("first", "last");
    assertThat(part.readings()).map(Reading::identity).doesNotHaveDuplicates();
  }

  @Test
  void aDeviceWritesOnlyItsSourcesAndItsOwnSubject() {
    ingest.declare("Pallet", "pallets", Map.of());
    admin.put("/v1/sources/parcels-2", Map.of("type", "Parcel")).ok();
    TestServiceHttpClient device =
        ingest.service.as(TestCallers.device(new SubjectId("Parcel", "own"), "parcels", "pallets"));
    var bare = Map.of("values", Map.of("kg", 1));

    List<Reading> own =
        ingest.queued("parcels", device.post(READINGS, List.of(bare, bare))).readings();

    assertThat(own).map(Reading::subject).containsExactly("own", "own");
    // Otherwise the lifelog would drop the second as a duplicate.
    assertThat(own).map(each -> each.time() + " " + each.identity()).doesNotHaveDuplicates();
    device.post(READINGS, Map.of("subject", "other", "time", T, "values", Map.of())).problem(403);
    device.post(READINGS + "?subject=other", bare).problem(403);
    device.post("/v1/sources/parcels-2/readings", bare).problem(403);
    device.post("/v1/sources/pallets/readings", bare).problem(403);
  }

  @Test
  void aPreviewQueuesNothing() {
    String file = "id,time,code\nseen," + T + ",1\nseen,,2";

    JsonNode preview = admin.post("/v1/sources/parcels/previews?format=csv", file).ok().json();

    assertThat(preview.at("/readings/0/values/code").stringValue()).isEqualTo("1");
    assertThat(preview.at("/rejected/0/line").asInt()).isEqualTo(3);
    assertThat(ingest.queuedSubjects("parcels")).doesNotContain("seen");
  }
}
