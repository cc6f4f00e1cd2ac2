package dev.tendril.e2e.readings;

import static dev.tendril.e2e.harness.Client.escape;
import static dev.tendril.e2e.harness.Client.point;
import static dev.tendril.e2e.harness.Client.reading;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.e2e.harness.Answer;
import dev.tendril.e2e.harness.Checkout;
import dev.tendril.e2e.harness.Client;
import dev.tendril.e2e.harness.Hub;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Readings in, in each format, good and bad. */
class UploadsIT {
  private static final String T = "2021-03-14T08:00:00Z";
  private static final Client admin = Hub.shared().admin();

  @BeforeAll
  static void declare() {
    admin.declare("Parcel", "parcels", Map.of("code", "text", "location", "point"));
  }

  private static Answer csv(String query, Object body) {
    return admin.upload("parcels", query, "text/csv", body);
  }

  private static List<JsonNode> readings(String subject) {
    return admin.all("/v1/subjects/Parcel/" + subject + "/readings");
  }

  @Test
  void oneReadingIsTheSameInEveryFormat() throws IOException {
    var reading =
        reading("same", T, Map.of("location", point(60.17, 24.94), "code", "007", "kg", 2));
    ByteArrayOutputStream zipped = new ByteArrayOutputStream();
    try (var out = new GZIPOutputStream(zipped)) {
      out.write((Client.JSON.writeValueAsString(reading) + "\n").getBytes(UTF_8));
    }
    String saved =
        "Pakete für März\r\n\r\nID;Time;Lat;Lon;KG;Code\r\nsame;14.03.2021 09:00;60,17;24,94;2,0;007";

    Answer first = admin.upload("parcels", "", "application/json", reading);
    assertThat(first.header("Location")).isEqualTo("/v1/receptions/" + first.field("receptionId"));
    assertThat(Counts.of(admin.done(first))).isEqualTo(new Counts(1, 1, 0, 0, 0));
    for (Answer again :
        List.of(
            admin
                .with("Content-Encoding", "gzip")
                .upload("parcels", "", "application/x-ndjson", zipped.toByteArray()),
            csv("zone=Europe/Berlin&charset=ISO-8859-1", saved.getBytes(ISO_8859_1)),
            admin.upload(
                "parcels",
                "zone=Europe/Berlin",
                "text/csv; charset=latin1",
                saved.getBytes(ISO_8859_1)))) {
      assertThat(Counts.of(admin.done(again))).isEqualTo(new Counts(1, 0, 1, 0, 0));
    }
    assertThat(readings("same"))
        .map(each -> each.at("/values/code").stringValue())
        .containsExactly("007");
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
          text/csv | execute=absent     | id,time~refused,1615708800 | 404 | absent
          application/x-www-form-urlencoded | | id,time~refused,1615708800 | 415 | text/csv
          """)
  void aFaultOfTheWholeBodyNamesItsCauseAndStoresNothing(
      String type, String query, String body, int status, String cause) {
    Answer answer =
        admin.upload("parcels", query == null ? "" : query, type, body.replace('~', '\n'));
    assertThat(answer.problem(status)).contains(cause);
    admin.send("parcels", List.of());
    admin.get("/v1/subjects/Parcel/refused").problem(404);
  }

  @Test
  void badRowsAreRejectedWithTheirLinesAndTheirNeighboursAreStored() {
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

    JsonNode reception = admin.done(csv("", file));

    assertThat(Counts.of(reception)).isEqualTo(new Counts(6, 2, 0, 0, 4));
    assertThat(reception.get("errors"))
        .map(error -> error.get("line").asInt())
        .containsExactly(3, 4, 5, 6);
    assertThat(readings("rows"))
        .map(each -> each.at("/values/note").asString())
        .containsExactlyInAnyOrder("first", "last");
  }

  @Test
  void theEdgesOfWhatIsAcceptedCanBeStored() {
    String deep = "[".repeat(30) + "]".repeat(30);
    String body =
        """
        {"subject":"edges","time":"0001-01-01T00:00:00Z","values":{"tiny":4.9e-324,"huge":1.7e308}}
        {"subject":"edges","time":"1582-10-10T00:00:00Z","values":{"a\\t\\\\b\\n":"\\\\N\\t😀","deep":%s}}
        {"subject":"edges","time":"%s","values":{"long":"%s","big":[123456789012345678901234567890]}}
        {"subject":"edges","time":"%2$s","values":{}}
        """
            .formatted(deep, T, "é".repeat(900_000));

    JsonNode reception = admin.done(admin.upload("parcels", "", "application/x-ndjson", body));

    assertThat(Counts.of(reception)).isEqualTo(new Counts(4, 4, 0, 0, 0));
    assertThat(readings("edges"))
        .map(each -> each.get("time").asString())
        .containsExactly("0001-01-01T00:00:00Z", "1582-10-10T00:00:00Z", T, T);
  }

  @Test
  void aBodyThatBreaksOffSaysHowFarItGotAndMayBeSentAgain() {
    String whole =
        IntStream.range(0, 1_300)
            .mapToObj(i -> Client.JSON.writeValueAsString(reading("cut", T, Map.of("n", i))))
            .collect(Collectors.joining(",\n", "[", "]"));

    Answer cut =
        admin.upload(
            "parcels", "", "application/json", whole.substring(0, whole.indexOf(":1200}")));

    assertThat(cut.problem(400)).contains("line 1201", "1200 readings were accepted");
    assertThat(cut.json().get("accepted").asInt()).isEqualTo(1_200);
    JsonNode failed = admin.get("/v1/receptions/" + cut.field("receptionId") + "?wait=60s").json();
    assertThat(failed.get("state").asString()).isEqualTo("failed");
    assertThat(Counts.of(failed)).isEqualTo(new Counts(1_200, 1_200, 0, 0, 0));
    assertThat(Counts.of(admin.send("parcels", whole)))
        .isEqualTo(new Counts(1_300, 100, 1_200, 0, 0));
  }

  @Test
  void aDeviceWritesOnlyItsSourcesAndItsOwnSubject() {
    admin.declare("Pallet", "pallets", Map.of());
    admin.put("/v1/sources/parcels-2", Map.of("type", "Parcel")).ok();
    Client device =
        admin.newKey(
            Map.of(
                "name",
                "tag",
                "role",
                "device",
                "subject",
                "Parcel/own",
                "sources",
                List.of("parcels", "pallets")));
    var bare = Map.of("values", Map.of("kg", 1));

    assertThat(Counts.of(device.send("parcels", List.of(bare, bare))))
        .isEqualTo(new Counts(2, 2, 0, 0, 0));
    assertThat(readings("own")).hasSize(2);
    device.post("/v1/sources/parcels/readings", reading("other", T, Map.of())).problem(403);
    device.post("/v1/sources/parcels/readings?subject=other", bare).problem(403);
    device.post("/v1/sources/parcels-2/readings", bare).problem(403);
    device.post("/v1/sources/pallets/readings", bare).problem(403);
    device.get("/v1/sources/parcels/quarantine").problem(403);
  }

  @Test
  void anExecutionSeesTheReadingsThatCameWithIt() {
    admin
        .put(
            "/v1/services/heavy-parcels",
            Map.of(
                "description", "Parcels above a weight",
                "params", Map.of("least", Map.of("type", "number", "default", 0)),
                "query", "SELECT id FROM Parcel WHERE kg > :least"))
        .ok();
    String query = "execute=heavy-parcels&params=" + escape("{\"least\":900}");

    JsonNode reception =
        admin.done(csv(query, "id,time,kg\nanvil," + T + ",901\npillow," + T + ",1"));

    assertThat(reception.at("/result/rows").toString()).isEqualTo("[{\"id\":\"anvil\"}]");
  }

  @ParameterizedTest
  @ValueSource(strings = {"csv", "ndjson"})
  void anExportImportsWithoutOptions(String format) {
    String id = "export-" + format;
    Map<String, Object> values =
        Map.of(
            "location",
            point(-33.5, 151.25),
            "code",
            "007",
            "note",
            "=1+1",
            "timestamp",
            -2.5,
            "tags",
            List.of(1, "a"),
            "fragile",
            true);
    admin.send(
        "parcels",
        List.of(
            reading(id, T, values),
            reading(id, "2021-03-14T09:00:00.000001Z", Map.of("note", "a,\"b\"\nc"))));
    String file = admin.get("/v1/subjects/Parcel/" + id + "/export?format=" + format).ok().text();

    JsonNode reception =
        admin.done(admin.upload("parcels", "format=" + format, "text/plain", file));

    assertThat(Counts.of(reception)).isEqualTo(new Counts(2, 0, 2, 0, 0));
  }

  @Test
  void aPreviewStoresNothing() {
    JsonNode preview =
        admin
            .post(
                "/v1/sources/parcels/previews?format=csv",
                "id,time,code\nseen," + T + ",1\nseen,,2")
            .ok()
            .json();

    assertThat(preview.at("/readings/0/values/code").stringValue()).isEqualTo("1");
    assertThat(preview.at("/rejected/0/line").asInt()).isEqualTo(3);
    admin.send("parcels", List.of());
    admin.get("/v1/subjects/Parcel/seen").problem(404);
  }

  @Test
  void melbournesBaySensorsImportAsPublished() {
    var file = Checkout.data("parking/melbourne/on-street-parking-bay-sensors.csv");
    admin.declare("KerbBay", "kerb-bays", Map.of());

    Answer upload =
        admin.upload(
            "kerb-bays", "subjectColumn=KerbsideID&timeColumn=Status_Timestamp", "text/csv", file);

    assertThat(Counts.of(admin.done(upload))).isEqualTo(new Counts(3_309, 3_309, 0, 0, 0));
    assertThat(
            admin.query(
                "SELECT id FROM KerbBay WHERE Status_Description = 'Unoccupied' AND DIFF(location, POINT(-37.81, 144.96)) < 10 km"))
        .hasSize(1_558);
  }
}
