package dev.tendril.e2e.lifelog;

import static dev.tendril.e2e.harness.Client.escape;
import static dev.tendril.e2e.harness.Client.reading;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.e2e.harness.Client;
import dev.tendril.e2e.harness.Hub;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class SubjectsIT {
  private static final Client admin = Hub.shared().admin();
  private static final Instant NOON = Instant.parse("2026-03-01T12:00:00Z");

  @BeforeAll
  static void declare() {
    admin.declare("Kite", "kites", Map.of("Height", "number"));
  }

  @Test
  void aLateReadingChangesOnlyTheItemsItIsNewestFor() {
    admin.send("kites", reading("late", NOON, Map.of("Height", 2)));
    admin.send(
        "kites", reading("late", NOON.minusSeconds(60), Map.of("height", 1, "colour", "red")));

    JsonNode state = admin.get("/v1/subjects/kite/late").ok().json();
    assertThat(state.path("type").asString()).isEqualTo("Kite");
    assertThat(state.path("time").asString()).isEqualTo(NOON.toString());
    assertThat(state.path("values"))
        .isEqualTo(Client.JSON.readTree("{\"Height\": 2, \"colour\": \"red\"}"));
    assertThat(heights("late", "")).containsExactly(1, 2);
  }

  @Test
  void readingsWithOneTimeAreAllKeptAndTheLaterArrivalCounts() {
    var readings =
        Stream.of(7, 3, 9, 3, 5)
            .map(height -> reading("tie", NOON, Map.of("Height", height)))
            .toList();

    JsonNode reception = admin.send("kites", readings);

    assertThat(reception.path("stored").asInt()).isEqualTo(4);
    assertThat(reception.path("duplicates").asInt()).isOne();
    assertThat(heights("tie", "?limit=1")).containsExactly(7, 3, 9, 5);
    assertThat(admin.get("/v1/subjects/Kite/tie").json().at("/values/Height").asInt()).isEqualTo(5);
  }

  @Test
  void aFastClockDoesNotFreezeASubject() {
    admin.send("kites", reading("fast", Instant.now().plusSeconds(600), Map.of("Height", 1)));
    admin.send("kites", Map.of("subject", "fast", "values", Map.of("Height", 2)));

    assertThat(admin.get("/v1/subjects/Kite/fast").json().at("/values/Height").asInt())
        .isEqualTo(2);
  }

  @Test
  void aRangeIncludesItsStartAndLeavesOutItsEnd() {
    admin.send(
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

  @ParameterizedTest
  @ValueSource(strings = {"a/b", "a b+c", "100%", "x;y=1", "..\\z", "ünï 鶴", "<img src=x>", "q?&#"})
  void anyTextCanBeAnId(String id) {
    admin.send("kites", reading(id, "1901-12-13T20:45:52.123456Z", Map.of("Height", 1)));

    String path = "/v1/subjects/Kite/" + escape(id);
    assertThat(admin.get(path).ok().field("id")).isEqualTo(id);
    JsonNode stored = admin.get(path + "/readings").items().get(0);
    assertThat(stored.path("time").asString()).isEqualTo("1901-12-13T20:45:52.123456Z");
    assertThat(admin.get(path + "/readings/" + stored.path("id").asString()).ok().json())
        .isEqualTo(stored);
  }

  @Test
  void aSemicolonThatNobodyEscapedIsPartOfTheId() {
    admin.send(
        "kites",
        List.of(
            reading("semi", NOON, Map.of("Height", 1)),
            reading("semi;2", NOON, Map.of("Height", 2))));

    assertThat(admin.get("/v1/subjects/Kite/semi;2").ok().field("id")).isEqualTo("semi;2");
  }

  @Test
  void aPageOfLargeReadingsEndsEarlyAndLosesNone() {
    admin.send(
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
      admin.put("/v1/sources/" + type, Map.of("type", type)).ok();
      admin.send(
          type,
          List.of(
              reading("1", NOON, Map.of("load", 1)),
              Map.of("subject", "2", "values", Map.of("load", 2))));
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
