package dev.tendril.e2e.faults;

import static dev.tendril.e2e.harness.ApiClient.reading;
import static dev.tendril.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.e2e.faults.ShipEncounters.Alert;
import dev.tendril.e2e.harness.ApiClient;
import dev.tendril.e2e.harness.FaultInjector;
import dev.tendril.e2e.harness.HubProcess;
import dev.tendril.e2e.harness.TestHubs;
import dev.tendril.testkit.HttpAnswer;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.ResourceLock;
import tools.jackson.databind.JsonNode;

@ResourceLock(TestHubs.FAULTS)
class RestartIT {
  private final HubProcess hub = TestHubs.exclusive(TestHubs.FAULTS);
  private final ApiClient admin = hub.admin();

  @Test
  void aSubscriberWhoWasAwayGetsEveryEncounterOnceAfterARestart() throws IOException {
    List<ProcessHandle> processes = hub.processes();
    var ships = new ShipEncounters(admin, "Ship", "ais");
    assertThat(admin.done(ships.upload()).path("stored").asInt()).isEqualTo(8_689);
    assertThat(admin.all("/v1/subjects/Ship")).hasSize(295);

    hub.close();
    eventually().until(() -> processes.stream().noneMatch(FaultInjector::isRunning));
    assertThat(hub.data().resolve("postgres/postmaster.pid")).doesNotExist();
    hub.start();

    List<JsonNode> notifications = ships.drain();
    ships.assertMatchesOracle(notifications);
    List<Alert> alerts = notifications.stream().map(Alert::of).toList();
    assertThat(alerts).filteredOn(alert -> alert.kind().equals("enter")).hasSize(272);
    assertThat(alerts).filteredOn(alert -> alert.kind().equals("exit")).hasSize(272);
    assertThat(alerts.stream().map(alert -> List.of(alert.a(), alert.b())).distinct()).hasSize(86);
    assertThat(alerts.get(0))
        .isEqualTo(
            new Alert("enter", "367639130", "367796040", Instant.parse("2020-06-30T00:00:04Z")));

    JsonNode again = admin.done(ships.upload());
    assertThat(again.path("duplicates").asInt()).isEqualTo(8_689);
    assertThat(again.path("stored").asInt()).isZero();
    assertThat(ships.drain()).isEmpty();
  }

  @Test
  void whatGotA202OutlivesKillingEverythingAtOnceDuringACompaction() throws Exception {
    List<ProcessHandle> processes = hub.processes();
    var ships = new ShipEncounters(admin, "CrashShip", "crash-ais");
    admin.put("/v1/sources/crash-buoys", Map.of("type", "CrashBuoy")).ok();
    var compaction = new StalledCompaction(hub, StalledCompaction.Stage.STORING);
    HttpAnswer accepted;
    try (compaction) {
      admin.send("crash-buoys", reading("b", Instant.now(), Map.of("n", 1)));
      // The kill leaves this call without an answer.
      new Thread(new FutureTask<>(() -> admin.post("/v1/compactions", null))).start();
      eventually().until(compaction::isReached);
      accepted = ships.upload();

      FaultInjector.kill(processes);
    }
    hub.close();
    hub.start();

    assertThat(admin.done(accepted).path("stored").asInt()).isEqualTo(8_689);
    ships.assertMatchesOracle(ships.drain());
    compaction.awaitFilesDeleted();
    assertThat(admin.query("SELECT id FROM HISTORY(CrashBuoy)")).hasSize(1);
  }
}
