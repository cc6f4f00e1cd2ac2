package dev.tendril.lifelog;

import static dev.tendril.servicetest.TestReadings.point;
import static dev.tendril.servicetest.TestReadings.reading;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.tendril.model.JsonMappers;
import dev.tendril.servicetest.TestCallers;
import dev.tendril.servicetest.TestServiceHttpClient;
import dev.tendril.testkit.HttpAnswer;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Correcting, erasing and restoring readings. */
class HistoryTest {
  private static final Instant NOON = Instant.parse("2026-03-01T12:00:00Z");
  private static final RunningLifelog lifelog = RunningLifelog.SHARED;
  private static final TestServiceHttpClient admin = lifelog.service.admin();

  @BeforeAll
  static void declare() {
    lifelog.declare("Diarist", "diaries", Map.of("n", "number"));
  }

  @Test
  void addingCorrectingAndErasingLeaveThreeRows() {
    Instant start = Instant.now();
    lifelog.store("diaries", reading("abc", NOON, Map.of("mood", "A", "n", 1)));
    String reading = readingPaths("abc").get(0);
    Instant added = Instant.now();
    admin.patch(reading, Map.of("values", Map.of("MOOD", "B"))).ok();
    Instant corrected = Instant.now();
    admin.delete(reading + "?item=mood").expect(204);
    Instant erased = Instant.now();

    List<JsonNode> rows =
        admin.all(reading + "/history?limit=1").stream()
            .filter(row -> row.path("item").asString().equals("mood"))
            .toList();
    assertThat(rows)
        .extracting(row -> row.path("value").asString(), row -> row.path("erased").asBoolean())
        .containsExactly(tuple("A", true), tuple("B", true), tuple("B", true));
    List<Instant> steps = List.of(start, added, corrected, erased);
    for (int i = 0; i < 3; i++) {
      assertThat(Instant.parse(rows.get(i).path("updateTime").asString()))
          .isBetween(steps.get(i), steps.get(i + 1));
    }
    assertThat(steps.stream().map(HistoryTest::moodsAsOf))
        .containsExactly(List.of(), List.of("A"), List.of("B"), List.of());
    assertThat(admin.get(subject("abc")).json().path("values").propertyNames())
        .containsExactly("n");
  }

  @Test
  void readingsComeNewestFirstBySourceAndByArea() {
    lifelog.defineSource("diaries-watch", "Diarist");
    for (int n = 0; n < 8; n++) {
      Map<String, Object> values =
          n == 2 ? Map.of("n", n) : Map.of("n", n, "location", point(60, 20 + n));
      lifelog.store(
          n % 2 == 0 ? "diaries" : "diaries-watch",
          reading("walker", NOON.plusSeconds(n / 2), values));
      if (n == 4) {
        lifelog.compact();
      }
    }

    assertThat(walked("order=newest")).containsExactly(7, 6, 5, 4, 3, 2, 1, 0);
    assertThat(walked("order=newest&source=diaries-watch")).containsExactly(7, 5, 3, 1);
    assertThat(walked("order=newest&southWest=59,20.5&northEast=61,26.5&item=n"))
        .containsExactly(6, 5, 4, 3, 1);
    assertThat(walked("center=60,24&radius=60km&source=diaries-watch")).containsExactly(3, 5);
    String readings = subject("walker") + "/readings?";
    assertThat(admin.get(readings + "center=60,24").problem(400)).contains("radius");
    assertThat(admin.get(readings + "center=60&radius=1km").problem(400)).contains("not a point");
    assertThat(admin.get(readings + "order=up").problem(400)).contains("newest");
  }

  private static List<Integer> walked(String query) {
    return admin.all(subject("walker") + "/readings?limit=2&" + query).stream()
        .map(reading -> reading.at("/values/n").asInt())
        .toList();
  }

  @Test
  void aPartnerCannotLookBackAtWhatWasErased() {
    lifelog.store("diaries", reading("shy", NOON, Map.of("n", 1)));
    TestServiceHttpClient partner = lifelog.service.as(TestCallers.partner("Diarist"));

    partner.get(subject("shy") + "/readings?asOf=" + Instant.now()).problem(403);
    partner.get(readingPaths("shy").get(0) + "/history").problem(403);
  }

  @Test
  void aBadCorrectionChangesNothing() {
    lifelog.store("diaries", reading("typo", NOON, Map.of("n", 1)));
    String reading = readingPaths("typo").get(0);

    assertThat(admin.patch(reading, Map.of("values", Map.of("n", "one"))).problem(400))
        .contains("'n' must be a number");
    assertThat(
            admin.patch(reading, Map.of("values", Map.of("location", point(95, 0)))).problem(400))
        .contains("Latitude");
    assertThat(admin.patch(reading, "{\"values\": {\"n\": null}}").problem(400)).contains("DELETE");
    assertThat(admin.patch(reading, "{\"values\": {\"n\": 1e999}}").problem(400))
        .contains("finite");
    assertThat(admin.all(reading + "/history")).hasSize(1);
  }

  @Test
  void aCorrectionIsReadAsTheKindOfAnUndeclaredItem() {
    var first = Map.of("pulse", 61, "badge", "A7", "weight", "n/a");
    lifelog.store("diaries", reading("kinds", NOON, first));
    String reading = readingPaths("kinds").get(0);

    assertThat(admin.patch(reading, Map.of("values", Map.of("pulse", "12,5"))).problem(400))
        .contains("'pulse' must be a number");
    var typed = Map.of("pulse", "12", "badge", 12, "weight", "70");
    assertThat(admin.patch(reading, Map.of("values", typed)).ok().json().path("values"))
        .isEqualTo(JsonMappers.TEXT.readTree("{\"pulse\": 12, \"badge\": \"12\", \"weight\": 70}"));
  }

  @Test
  void whatWasErasedSinglyIsListedUntilItIsRestored() {
    lifelog.store(
        "diaries",
        IntStream.range(0, 3)
            .mapToObj(i -> reading("listed", NOON.plusSeconds(i), Map.of("n", i, "mood", "A")))
            .toList());
    List<String> readings = readingPaths("listed");
    String erased = subject("listed") + "/erased?limit=1";
    admin.patch(readings.get(0), Map.of("values", Map.of("mood", "B"))).ok();
    admin.delete(readings.get(0) + "?item=mood").ok();
    admin.delete(readings.get(1)).ok();
    // Once restored, a reading belongs to the erasure that takes it next.
    admin.delete(readings.get(2)).ok();
    admin.post(readings.get(2) + "/restore", null).ok();
    admin.post(subject("listed") + "/erasures", Map.of("from", NOON.plusSeconds(2))).ok();

    assertThat(admin.all(erased))
        .extracting(row -> row.path("item").asString(""), row -> row.path("values").toString())
        .containsExactly(tuple("", "{\"n\":1,\"mood\":\"A\"}"), tuple("mood", "{\"mood\":\"B\"}"));

    for (int i = 0; i < 2; i++) {
      JsonNode restored = admin.post(readings.get(0) + "/restore?item=MOOD", null).ok().json();
      assertThat(restored.at("/values/mood").asString()).isEqualTo("B");
    }
    admin.post(readings.get(0) + "/restore?item=never", null).problem(404);
    admin.post(readings.get(1) + "/restore", null).ok();
    assertThat(admin.all(erased)).isEmpty();
  }

  @Test
  void outliersAreErasedByAreaAndComeBackOnUndo() {
    lifelog.store(
        "diaries",
        IntStream.range(0, 2_500)
            .mapToObj(
                i ->
                    reading(
                        "gps",
                        NOON.plusSeconds(i),
                        Map.of("location", i % 2 == 0 ? point(60, 24) : point(0, 0))))
            .toList());
    lifelog.compact();
    var home = Map.of("center", point(60, 24), "radius", "1 km");

    HttpAnswer erasure =
        admin
            .post(
                subject("gps") + "/erasures",
                Map.of("from", NOON.plusSeconds(100).toString(), "outside", home))
            .expect(201);

    assertThat(erasure.json().path("readings").asInt()).isEqualTo(1_200);
    assertThat(readingPaths("gps")).hasSize(1_300);
    assertThat(admin.get(subject("gps")).json().at("/values/location/lat").asInt()).isEqualTo(60);

    assertThat(
            admin
                .delete(subject("gps") + "/erasures/" + erasure.field("id"))
                .ok()
                .json()
                .hasNonNull("undone"))
        .isTrue();
    assertThat(readingPaths("gps")).hasSize(2_500);
    assertThat(admin.get(subject("gps")).json().at("/values/location/lat").asInt()).isZero();
    assertThat(admin.all(subject("gps") + "/erasures")).hasSize(1);
    assertThat(admin.post(subject("gps") + "/erasures", Map.of()).problem(400))
        .contains("Say what");
  }

  @Test
  void undoingOneErasureLeavesWhatAnotherCovers() {
    lifelog.store(
        "diaries",
        IntStream.range(0, 4)
            .mapToObj(i -> reading("twice", NOON.plusSeconds(i), Map.of("n", i)))
            .toList());
    List<String> readings = readingPaths("twice");
    String erasures = subject("twice") + "/erasures";
    String early = admin.post(erasures, Map.of("to", NOON.plusSeconds(3).toString())).field("id");
    String late = admin.post(erasures, Map.of("from", NOON.plusSeconds(2).toString())).field("id");
    admin.delete(readings.get(1)).expect(204);

    admin.delete(erasures + "/" + early).ok();
    assertThat(readingPaths("twice")).containsExactly(readings.get(0));

    admin.delete(erasures + "/" + late).ok();
    assertThat(readingPaths("twice"))
        .containsExactly(readings.get(0), readings.get(2), readings.get(3));
  }

  @Test
  void anItemFallsBackToAReadingFarBehind() {
    lifelog.store(
        "diaries",
        IntStream.range(0, 200)
            .mapToObj(
                i ->
                    reading(
                        "rare",
                        NOON.plusSeconds(i / 50),
                        i % 190 == 3 ? Map.of("n", i, "rare", i) : Map.of("n", i)))
            .toList());

    admin.delete(readingPaths("rare").get(193)).expect(204);

    assertThat(admin.get(subject("rare")).json().path("values"))
        .isEqualTo(JsonMappers.TEXT.readTree("{\"n\": 199, \"rare\": 3}"));
  }

  @Test
  void eachItemFallsBackHoweverOldItsLastValueIs() {
    List<Duration> ages =
        List.of(
            Duration.ofSeconds(1), Duration.ofHours(1), Duration.ofDays(9), Duration.ofDays(900));
    Map<String, Integer> all = new HashMap<>();
    for (int i = 0; i < ages.size(); i++) {
      Instant time = NOON.minus(ages.get(i));
      all.put("k" + i, 3);
      lifelog.store("diaries", reading("aged", time, Map.of("k" + i, 2)));
      lifelog.store("diaries", reading("aged", time.minusSeconds(1), Map.copyOf(all)));
    }
    lifelog.store("diaries", reading("aged", NOON, Map.of("k0", 1, "k1", 1, "k2", 1, "k3", 1)));
    lifelog.compact();

    admin.post(subject("aged") + "/erasures", Map.of("from", NOON)).ok();

    JsonNode state = admin.get(subject("aged")).json();
    assertThat(state.path("values"))
        .isEqualTo(JsonMappers.TEXT.valueToTree(Map.of("k0", 2, "k1", 2, "k2", 2, "k3", 2)));
    assertThat(state.path("time").asString()).isEqualTo(NOON.minusSeconds(1).toString());
  }

  @Test
  void aSubjectIsListedAsErasedUntilItReportsAgain() {
    lifelog.declare("Ghost", "ghosts", Map.of());
    lifelog.store("ghosts", reading("g", NOON, Map.of("n", 1)));
    admin.post("/v1/subjects/Ghost/g/erasures", Map.of("from", NOON)).ok();
    assertThat(admin.all("/v1/types/Ghost/erased-subjects")).hasSize(1);

    lifelog.store("ghosts", reading("g", NOON.plusSeconds(1), Map.of("n", 2)));
    assertThat(admin.all("/v1/types/Ghost/erased-subjects")).isEmpty();
  }

  /** Current state must stay what folding the visible readings gives, whatever is revised. */
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void currentStateFollowsRandomRevisions(int seed) {
    Random random = new Random(seed);
    String id = "random" + seed;
    lifelog.store(
        "diaries",
        IntStream.range(0, 14)
            .mapToObj(
                i ->
                    reading(
                        id,
                        NOON.plusSeconds(random.nextInt(6)),
                        Map.of("i" + random.nextInt(2), i, "j" + random.nextInt(4), i)))
            .toList());
    List<String> readings = readingPaths(id);

    for (int step = 0; step < 40; step++) {
      String reading = readings.get(random.nextInt(readings.size()));
      String item = (random.nextBoolean() ? "i" : "j") + random.nextInt(4);
      HttpAnswer answer =
          switch (random.nextInt(5)) {
            case 0 -> admin.patch(reading, Map.of("values", Map.of(item, 100 + step)));
            case 1 -> admin.delete(reading + "?item=" + item);
            case 2 -> admin.post(reading + "/restore", null);
            default -> admin.delete(reading);
          };
      assertThat(answer.status()).isIn(200, 204, 404, 409);
      if (step == 10 * seed) {
        lifelog.compact();
      }

      var expected = JsonMappers.TEXT.createObjectNode();
      admin
          .all(subject(id) + "/readings")
          .forEach(each -> each.path("values").forEachEntry(expected::set));
      HttpAnswer state = admin.get(subject(id));
      assertThat(
              state.status() == 404
                  ? JsonMappers.TEXT.createObjectNode()
                  : state.json().path("values"))
          .as("step %d", step)
          .isEqualTo(expected);
    }
  }

  private static List<String> moodsAsOf(Instant time) {
    return admin.all(subject("abc") + "/readings?item=Mood&asOf=" + time).stream()
        .map(reading -> reading.at("/values/mood").asString())
        .toList();
  }

  private static String subject(String id) {
    return "/v1/subjects/Diarist/" + id;
  }

  private static List<String> readingPaths(String id) {
    return admin.all(subject(id) + "/readings").stream()
        .map(reading -> subject(id) + "/readings/" + reading.path("id").asString())
        .toList();
  }
}
