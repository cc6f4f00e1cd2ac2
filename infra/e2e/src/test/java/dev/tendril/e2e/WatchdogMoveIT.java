package dev.tendril.e2e;

import static dev.tendril.e2e.MeridianSource.summaries;
import static dev.tendril.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.e2e.harness.ApiClient;
import dev.tendril.e2e.harness.CommandRun;
import dev.tendril.e2e.harness.FaultInjector;
import dev.tendril.e2e.harness.HubProcess;
import dev.tendril.e2e.harness.TestHubs;
import dev.tendril.e2e.harness.TestSubscription;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.ResourceLock;
import tools.jackson.databind.JsonNode;

/** A second query-service takes its share of the watchdogs, then freezes, wakes and dies. */
@ResourceLock(TestHubs.QUIET)
class WatchdogMoveIT {
  private static final Instant START = Instant.parse("2026-05-01T08:00:00Z");

  private final HubProcess hub = TestHubs.exclusive(TestHubs.QUIET);
  private final ApiClient admin = hub.admin();
  private final List<TestSubscription> subscriptions = new ArrayList<>();

  @Test
  void watchdogsMoveWithTheirRowsAndTimers() throws Exception {
    MeridianSource lifts = MeridianSource.declare(admin, "MovingLift", Map.of());
    CommandRun second = hub.join("query");
    String id =
        hub.instances("query").stream()
            .filter(instance -> instance.get("pid").asLong() == second.pid())
            .findAny()
            .orElseThrow()
            .get("id")
            .asString();
    // Other tests may have left watchdogs, so go on until each instance runs one of these.
    while (subscriptions.size() < 2 || runBy(id) == 0 || runBy(id) == subscriptions.size()) {
      assertThat(subscriptions).hasSizeLessThan(20);
      // The first two share an engine, and so an instance. The others each need their own.
      String query = "SELECT id FROM MovingLift WHERE load > %d%s CLEAR AFTER 1 hour";
      String ownEngine = subscriptions.size() < 2 ? "" : " AND YEAR(NOW()) > 0";
      subscriptions.add(
          admin.subscribe(Map.of("query", query.formatted(subscriptions.size(), ownEngine))));
    }
    lifts.report("a", START, Map.of("load", 99));
    lifts.report("a", START.plusSeconds(5), Map.of("load", 0));
    lifts.report("a", START.plusSeconds(6), Map.of("load", 0));
    expect("enter a", START);

    try (var frozen = FaultInjector.pause(List.of(ProcessHandle.of(second.pid()).orElseThrow()))) {
      assertThat(frozen).isNotNull();
      lifts.report("b", START, Map.of("load", 99));
      expect("enter b", START);
    }
    // Awake again, it must not repeat what its successor has said, and then it takes a share anew.
    eventually().until(() -> all().anyMatch(dog -> id.equals(dog.path("instance").asString(null))));
    second.kill();
    lifts.report("a", START.plusSeconds(4_000), Map.of("load", 99));
    expect("exit/left a", START.plusSeconds(3_605));
    expect("enter a", START.plusSeconds(4_000));
    subscriptions.forEach(TestSubscription::close);
    hub.awaitForgotten("query", second.pid());
  }

  private void expect(String what, Instant time) {
    for (TestSubscription subscription : subscriptions) {
      JsonNode next = subscription.next();
      assertThat(summaries(List.of(next))).containsExactly(what);
      assertThat(Instant.parse(next.get("time").asString())).isEqualTo(time);
    }
  }

  private long runBy(String instance) {
    return all()
        .filter(dog -> dog.path("query").asString("").contains("MovingLift"))
        .filter(dog -> instance.equals(dog.path("instance").asString(null)))
        .count();
  }

  /** For a moment the gateway may still send a call to the instance that is gone. */
  private Stream<JsonNode> all() {
    return eventually()
        .until(() -> admin.get("/v1/watchdogs"), answer -> answer.status() != 503)
        .items()
        .stream();
  }
}
