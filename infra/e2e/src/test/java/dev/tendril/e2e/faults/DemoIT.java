package dev.tendril.e2e.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.tendril.e2e.harness.Faults;
import dev.tendril.e2e.harness.Hub;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

@Order(Order.DEFAULT + 1)
class DemoIT {
  private static final String WARNING = "alice   WARNING  crane tower-1 is";

  @Test
  void theDemoWarnsAndDoesSoAgainAfterItsLauncherIsKilled() {
    assumeFalse(Hub.SPLIT || Hub.ATTACHED, "It needs a hub of its own; once in a build is enough");
    try (Hub hub = Hub.own("demo", Map.of()).start("--demo")) {
      hub.console().awaitText(WARNING);
      assertThat(hub.console().out()).doesNotContain("INFO", "WARN ", "Exception");

      // An orphan that is frozen will never stop by itself.
      List<ProcessHandle> orphans = hub.processes();
      Faults.pause(List.of(ProcessHandle.of(hub.pid("broker")).orElseThrow()));
      hub.console().kill();
      hub.start("--demo");

      assertThat(orphans).noneMatch(Faults::isRunning);
      hub.console().awaitText(WARNING);
      assertThat(hub.admin().all("/v1/subscriptions")).hasSize(4);
    }
  }
}
