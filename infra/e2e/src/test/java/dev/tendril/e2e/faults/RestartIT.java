package dev.tendril.e2e.faults;

import static dev.tendril.e2e.harness.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.e2e.faults.Harbour.Alert;
import dev.tendril.e2e.harness.Answer;
import dev.tendril.e2e.harness.Client;
import dev.tendril.e2e.harness.Faults;
import dev.tendril.e2e.harness.Hub;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

@Order(Order.DEFAULT + 3)
class RestartIT {
  private final Hub hub = Hub.shared();
  private final Client admin = hub.admin();

  @Test
  void aSubscriberWhoWasAwayGetsEveryEncounterOnceAfterARestart() throws IOException {
    List<ProcessHandle> processes = hub.processes();
    var harbour = new Harbour(admin, "Ship", "ais");
    assertThat(admin.done(harbour.upload()).path("stored").asInt()).isEqualTo(8_689);
    assertThat(admin.all("/v1/subjects/Ship")).hasSize(295);

    hub.close();
    eventually().until(() -> processes.stream().noneMatch(Faults::isRunning));
    assertThat(hub.data().resolve("postgres/postmaster.pid")).doesNotExist();
    hub.start();

    List<JsonNode> notifications = harbour.drain();
    harbour.assertMatchesOracle(notifications);
    List<Alert> alerts = notifications.stream().map(Alert::of).toList();
    assertThat(alerts).filteredOn(alert -> alert.kind().equals("enter")).hasSize(272);
    assertThat(alerts).filteredOn(alert -> alert.kind().equals("exit")).hasSize(272);
    assertThat(alerts.stream().map(alert -> List.of(alert.a(), alert.b())).distinct()).hasSize(86);
    assertThat(alerts.get(0))
        .isEqualTo(
            new Alert("enter", "367639130", "367796040", Instant.parse("2020-06-30T00:00:04Z")));

    JsonNode again = admin.done(harbour.upload());
    assertThat(again.path("duplicates").asInt()).isEqualTo(8_689);
    assertThat(again.path("stored").asInt()).isZero();
    assertThat(harbour.drain()).isEmpty();
  }

  @Test
  void whatGotA202OutlivesKillingEverythingAtOnce() throws IOException {
    List<ProcessHandle> processes = hub.processes();
    var harbour = new Harbour(admin, "CrashShip", "crash-ais");
    Answer accepted = harbour.upload();

    processes.forEach(ProcessHandle::destroyForcibly);
    hub.close();
    hub.start();

    assertThat(admin.done(accepted).path("stored").asInt()).isEqualTo(8_689);
    harbour.assertMatchesOracle(harbour.drain());
  }
}
