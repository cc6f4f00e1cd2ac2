package dev.tendril.lifelog;

import static dev.tendril.servicetest.TestReadings.reading;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.model.JsonMappers;
import dev.tendril.model.events.ReceptionReport;
import dev.tendril.servicetest.TestServiceHttpClient;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** A subject's current state and readings, and the types that they belong to. */
class CurrentStateTest {
  private static final Instant NOON = Instant.parse("2026-03-01T12:00:00Z");
  private static final RunningLifelog lifelog = RunningLifelog.SHARED;
  private static final TestServiceHttpClient admin = lifelog.service.admin();

  @BeforeAll
  static void declare() {
    lifelog.declare("Kite", "kites", Map.of("Height", "number"));
  }

  @Test
  void aLateReadingChangesOnlyTheItemsItIsNewestFor() {
    lifelog.store("kites", reading("late", NOON, Map.of("Height", 2)));
    lifelog.store(
        "kites", reading("late", NOON.minusSeconds(60), Map.of("height", 1, "colour", "red")));

    JsonNode state = admin.get("/v1/subjects/kite/late").ok().json();
    assertThat(state.path("type").asString()).isEqualTo("Kite");
    assertThat(state.path("time").asString()).isEqualTo(NOON.toString());
    assertThat(state.path("values"))
        .isEqualTo(JsonMappers.TEXT.readTree("{\"Height\": 2, \"colour\": \"red\"}"));
    assertThat(heights("late", "")).containsExactly(1, 2);
  }

  @Test
  void readingsWithOneTimeAreAllKeptAndTheLaterArrivalCounts() {
    var readings =
        Stream.of(7, 3, 9, 3, 5)
            .map(height -> reading("tie", NOON, Map.of("Height", height)))
            .toList();

    ReceptionReport.Outcome reception = lifelog.store("kites", readings);

    assertThat(reception.stored()).isEqualTo(4);
    assertThat(reception.duplicates()).isOne();
    assertThat(heights("tie", "?limit=1")).containsExactly(7, 3, 9, 5);
    assertThat(admin.get("/v1/subjects/Kite/tie").json().at("/values/Height").asInt()).isEqualTo(5);
  }

  @Test
  void aRangeIncludesItsStartAndLeavesOutItsEnd() {
    lifelog.store(
        "kites",
        IntStream.range(0, 5)
            .mapToObj(i -> reading("range", NOON.plusSeconds(i), Map.of("Height", i)))
            .toList());

    assertThat(
            heights("range", "?limit=1&from=2026-03-01T14:00:01+02:00&to=" + NOON.plusSeconds(3)))
        .containsExactly(1, 2);
    assertThat(admin.get("/v1/subjects/Kite/range/readings?from=2026-03-01T12:00:00").problem(400))
        .contains("zone");
    assertThat(admin.get("/v1/subjects/Kite/range/readings?limit=10001").problem(400))
        .contains("limit");
    assertThat(admin.get("/v1/subjects/Kite/range/readings?cursor=abc").problem(400))
        .contains("cursor");
  }

  @Test
  void aPageOfLargeReadingsEndsEarlyAndLosesNone() {
    lifelog.store(
        "kites",
        IntStream.range(0, 12)
            .mapToObj(
                i -> reading("large", NOON, Map.of("Height", i, "photo", "x".repeat(500_000))))
            .toList());

    assertThat(admin.get("/v1/subjects/Kite/large/readings").items()).hasSizeLessThan(12);
    assertThat(heights("large", "")).isEqualTo(IntStream.range(0, 12).boxed().toList());
  }

  @Test
  void aTypeListsItsSubtypesSubjectsToo() {
    admin.put("/v1/types/Rig", Map.of("fresh", "10s", "properties", Map.of("load", "number"))).ok();
    admin.put("/v1/types/Rig_Arm", Map.of("extends", "rig")).ok();
    for (String type : List.of("Rig", "Rig_Arm")) {
      lifelog.defineSource(type, type);
      lifelog.store(
          type,
          List.of(
              reading("1", NOON, Map.of("load", 1)),
              reading("2", Instant.now(), Map.of("load", 2))));
    }

    assertThat(admin.all("/v1/subjects/Rig?limit=1"))
        .extracting(
            subject -> subject.path("type").asString() + "/" + subject.path("id").asString())
        .containsExactly("Rig/1", "Rig/2", "Rig_Arm/1", "Rig_Arm/2");
    assertThat(admin.get("/v1/subjects/Rig_Arm/1").json().path("stale").asBoolean()).isTrue();
    assertThat(admin.put("/v1/types/Rig", Map.of("extends", "Rig_Arm")).problem(400))
        .contains("ancestor");
    assertThat(
            admin
                .put(
                    "/v1/types/Rig_Arm",
                    Map.of("extends", "Rig", "properties", Map.of("LOAD", "text")))
                .problem(400))
        .contains("one kind");
    assertThat(admin.delete("/v1/types/Rig").problem(409)).contains("subtypes");
  }

  @Test
  void aRefusedTypeLeavesNothingAndAnUnusedOneCanBeDeleted() {
    assertThat(admin.put("/v1/types/Draft", Map.of("fresh", "soon")).problem(400))
        .contains("duration");
    admin.get("/v1/types/Draft").problem(404);

    admin.put("/v1/types/Draft", Map.of()).ok();
    admin.delete("/v1/types/draft").expect(204);
    admin.get("/v1/types/Draft").problem(404);
  }

  private static List<Integer> heights(String id, String query) {
    return admin.all("/v1/subjects/Kite/" + id + "/readings" + query).stream()
        .map(reading -> reading.at("/values/Height").asInt())
        .toList();
  }
}
