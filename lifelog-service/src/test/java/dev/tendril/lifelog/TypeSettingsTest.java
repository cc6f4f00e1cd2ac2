package dev.tendril.lifelog;

import static dev.tendril.servicetest.TestReadings.reading;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.servicetest.TestServiceHttpClient;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** What a type says of silence, and subjects that are out of service. */
class TypeSettingsTest {
  private static final Instant NOON = Instant.parse("2026-03-01T12:00:00Z");
  private static final RunningLifelog lifelog = RunningLifelog.SHARED;
  private static final TestServiceHttpClient admin = lifelog.service.admin();

  @Test
  void neverDriftAndStaticAreInheritedAndShown() {
    admin.put("/v1/types/Landmark", Map.of("fresh", "Never", "static", List.of("name"))).ok();

    JsonNode type =
        admin
            .put("/v1/types/Statue", Map.of("extends", "Landmark", "drift", "100 feet"))
            .ok()
            .json();

    assertThat(type.path("neverStale").asBoolean()).isTrue();
    assertThat(type.path("drift").asDouble()).isEqualTo(30.48);
    assertThat(type.path("static")).map(JsonNode::asString).containsExactly("name");
    assertThat(type.at("/own/drift").asString()).isEqualTo("30.48 m");
    assertThat(admin.get("/v1/types/Landmark").json().path("drift").asInt()).isEqualTo(500);
    assertThat(admin.put("/v1/types/Statue", Map.of("drift", "5 min")).problem(400))
        .contains("not a distance");
  }

  @Test
  void outOfServiceOutlastsRevisionsAndEndsWhenItReports() {
    String hoist = "/v1/subjects/IdleHoist/export";
    lifelog.define("IdleHoist", Map.of("static", List.of("name")), "idle-hoists");
    lifelog.store("idle-hoists", reading("export", NOON, Map.of("load", 1)));
    String first =
        hoist + "/readings/" + admin.all(hoist + "/readings").get(0).path("id").asString();

    admin.put(hoist + "/out-of-service", null).expect(204);
    admin.patch(first, Map.of("values", Map.of("load", 2))).ok();
    admin.delete(first).ok();
    admin.post(first + "/restore", null).ok();
    lifelog.store("idle-hoists", reading("export", NOON.minusSeconds(1), Map.of("load", 3)));
    lifelog.store("idle-hoists", reading("export", Instant.now(), Map.of("name", "Old Tom")));
    assertThat(outOfService(hoist)).isTrue();

    admin.delete(hoist + "/out-of-service").expect(204);
    assertThat(outOfService(hoist)).isFalse();

    admin.put(hoist + "/out-of-service", null).expect(204);
    lifelog.store("idle-hoists", reading("export", Instant.now(), Map.of("load", 4)));
    assertThat(outOfService(hoist)).isFalse();
    admin
        .delete(hoist + "/readings/" + admin.all(hoist + "/readings").get(3).path("id").asString())
        .ok();
    assertThat(outOfService(hoist)).isFalse();

    admin.put(hoist + "/out-of-service", null).expect(204);
    Instant slowClock = Instant.now().minusSeconds(3_600);
    lifelog.store("idle-hoists", reading("export", slowClock, Map.of("load", 5)));
    assertThat(outOfService(hoist)).isFalse();

    admin.put("/v1/subjects/IdleHoist/nobody/out-of-service", null).problem(404);
  }

  private static boolean outOfService(String subject) {
    return admin.get(subject + "/state").ok().json().required("outOfService").asBoolean();
  }
}
