package dev.tendril.e2e.gateway;

import static dev.tendril.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.e2e.harness.ApiClient;
import dev.tendril.e2e.harness.HubProcess;
import dev.tendril.e2e.harness.TestHubs;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The broker's bindings, as Actuator shows them. */
class BindingsIT {
  private static final HubProcess hub = TestHubs.shared();
  private static final ApiClient admin = hub.admin();

  @ParameterizedTest
  @CsvSource({
    "gateway, all.presence all.ended-keys",
    "ingest, all.presence all.sources",
    "filter, all.presence all.sources purges.filter",
    "lifelog, all.presence all.sources all.progress all.probes",
    "view, all.presence all.changes all.receptions reports purges.view",
    "query, all.presence all.changes all.sources all.watchdogs executions backtests purges.query",
    "notification, all.presence all.wakes matches revocations"
  })
  void aServiceListsWhatItConsumesAndWhatItSends(String service, String groups) {
    String path = "/actuator/" + service + "/bindings";

    eventually()
        .untilAsserted(
            () -> assertThat(running(path, true, "group")).containsOnly(groups.split(" ")));
    assertThat(running(path, false, "bindingName")).contains("tendril.all.presence");
  }

  @Test
  void onlyAnAdminMayReadThemAndNobodyMayStopOne() {
    ApiClient monitor = admin.newKey(Map.of("name", "bindings", "role", "monitor"));
    Map<String, String> stop = Map.of("state", "STOPPED");

    for (String path : List.of("/actuator/view/bindings", "/actuator/bindings")) {
      hub.anonymous().get(path).problem(401);
      monitor.get(path).problem(403);
      admin.get(path + "/presence-in-0").ok();
      admin.post(path + "/presence-in-0", stop).problem(405);
    }
  }

  private static List<String> running(String path, boolean input, String field) {
    return admin
        .get(path)
        .ok()
        .json()
        .valueStream()
        .filter(binding -> binding.path("input").asBoolean() == input)
        .filter(binding -> binding.path("state").asString().equals("running"))
        .map(binding -> binding.path(field).asString())
        .toList();
  }
}
