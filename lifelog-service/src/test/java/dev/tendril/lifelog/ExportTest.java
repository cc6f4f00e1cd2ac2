package dev.tendril.lifelog;

import static dev.tendril.servicetest.TestReadings.point;
import static dev.tendril.servicetest.TestReadings.reading;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.model.JsonMappers;
import dev.tendril.servicetest.TestServiceHttpClient;
import dev.tendril.testkit.HttpAnswer;
import java.io.StringReader;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.w3c.dom.Element;
import org.xml.sax.InputSource;
import tools.jackson.databind.JsonNode;

/** Each format of an export, and its order. */
class ExportTest {
  private static final Instant NOON = Instant.parse("2026-03-01T12:00:00Z");
  private static final RunningLifelog lifelog = RunningLifelog.SHARED;
  private static final TestServiceHttpClient admin = lifelog.service.admin();

  @BeforeAll
  static void twoHikers() {
    lifelog.declare(
        "Hiker", "hikers", Map.of("location", "point", "note", "text", "altitude", "number"));
    lifelog.store(
        "hikers",
        List.of(
            reading(
                "=ann",
                NOON,
                Map.of("location", point(60.5, 0.00001), "note", "=1+1", "altitude", -2.5)),
            reading("=ann", NOON.plusSeconds(1), Map.of("note", "a \"b\", <c>\nd")),
            reading("bob", NOON, Map.of("location", point(-1, 2), "note", "'@home"))));
  }

  @Test
  void csvKeepsFormulasAsText() {
    HttpAnswer csv = admin.get("/v1/subjects/Hiker/%3Dann/export?format=csv").ok();

    assertThat(csv.header("Content-Type")).startsWith("text/csv");
    assertThat(csv.text())
        .isEqualTo(
            """
            subject,time,lat,lon,altitude,note\r
            '=ann,2026-03-01T12:00:00Z,60.5,0.00001,-2.5,'=1+1\r
            '=ann,2026-03-01T12:00:01Z,,,,"a ""b"", <c>
            d"\r
            """);
  }

  @Test
  void geoJsonPutsLongitudeFirst() {
    JsonNode features =
        admin.get("/v1/subjects/Hiker/export?format=geojson").ok().json().path("features");

    assertThat(features).hasSize(3);
    assertThat(features.at("/1/geometry").isNull()).isTrue();
    assertThat(features.at("/2/geometry/coordinates").toString()).isEqualTo("[2.0,-1.0]");
    assertThat(features.at("/2/properties/subject").asString()).isEqualTo("bob");
    assertThat(features.at("/0/properties/note").asString()).isEqualTo("=1+1");
  }

  @Test
  void gpxHasATrackForEachSubject() throws Exception {
    String text = admin.get("/v1/subjects/Hiker/export?format=gpx").ok().text();
    var gpx =
        DocumentBuilderFactory.newDefaultNSInstance()
            .newDocumentBuilder()
            .parse(new InputSource(new StringReader(text)));

    assertThat(gpx.getElementsByTagName("trk").getLength()).isEqualTo(2);
    assertThat(gpx.getElementsByTagName("trkpt").getLength()).isEqualTo(2);
    Element first = (Element) gpx.getElementsByTagName("trkpt").item(0);
    assertThat(first.getAttribute("lon")).isEqualTo("0.00001");
    assertThat(first.getElementsByTagName("ele").item(0).getTextContent()).isEqualTo("-2.5");
    assertThat(first.getElementsByTagName("time").item(0).getTextContent())
        .isEqualTo(NOON.toString());
  }

  @Test
  void anExportCrossesItsPiecesWithoutLossOrRepeat() {
    lifelog.declare("Pacer", "pacers", Map.of());
    lifelog.store(
        "pacers",
        IntStream.range(0, 5_000)
            .mapToObj(
                i -> reading(i < 4_700 ? "long" : "s" + i, NOON.plusSeconds(i / 7), Map.of("n", i)))
            .toList());

    assertThat(admin.get("/v1/subjects/Pacer/export").ok().text().lines())
        .extracting(line -> JsonMappers.TEXT.readTree(line).at("/values/n").asInt())
        .containsExactlyElementsOf(IntStream.range(0, 5_000).boxed().toList());
    assertThat(admin.get("/v1/subjects/Pacer/export?to=" + NOON.plusSeconds(2)).ok().text().lines())
        .hasSize(14);
    assertThat(admin.get("/v1/subjects/Pacer/export?format=xls").problem(400))
        .contains("ndjson, csv");
  }

  @Test
  void aTypeCanComeInTimeOrder() {
    lifelog.declare("Relayer", "relayers", Map.of());
    lifelog.store(
        "relayers",
        IntStream.range(0, 300)
            .mapToObj(i -> reading("r" + i % 7, NOON.minusSeconds(i), Map.of("n", 299 - i)))
            .toList());
    String export = "/v1/subjects/Relayer/export?order=time";

    assertThat(admin.get(export).ok().text().lines())
        .extracting(line -> JsonMappers.TEXT.readTree(line).at("/values/n").asInt())
        .containsExactlyElementsOf(IntStream.range(0, 300).boxed().toList());
    assertThat(admin.get(export + "&format=csv&from=" + NOON.minusSeconds(1)).ok().text().lines())
        .containsExactly("subject,time,n", "r1,2026-03-01T11:59:59Z,298", "r0," + NOON + ",299");
    assertThat(admin.get(export + "&format=gpx").problem(400)).contains("track for each subject");
  }
}
