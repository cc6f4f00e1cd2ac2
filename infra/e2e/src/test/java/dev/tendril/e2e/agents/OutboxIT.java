package dev.tendril.e2e.agents;

import static dev.tendril.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tendril.e2e.harness.AgentProcess;
import dev.tendril.e2e.harness.ApiClient;
import dev.tendril.e2e.harness.CuttableProxy;
import dev.tendril.e2e.harness.HubProcess;
import dev.tendril.e2e.harness.TestHubs;
import dev.tendril.testkit.HttpAnswer;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class OutboxIT {
  private static final HubProcess hub = TestHubs.shared();

  @Test
  void nothingIsMissingDoubledOrOutOfOrderAfterAnOutageAKillAndALostAnswer() throws Exception {
    hub.admin().declare("OutboxMeter", "outbox-meters", Map.of());
    try (CuttableProxy link = CuttableProxy.to(hub).cut();
        AgentProcess agent =
            new AgentProcess(link.url(), AgentProcess.newKey(hub, "outbox-site", "outbox-meters"))
                .start()) {
      // With no time of their own, only the agent can make two copies of a reading the same.
      var acknowledged = new AtomicInteger();
      ApiClient first = agent.client();
      var sending =
          CompletableFuture.runAsync(
              () -> {
                for (int n = 0; n < 100_000; n++) {
                  first.post("/v1/sources/outbox-meters/readings", reading(n)).expect(202);
                  acknowledged.incrementAndGet();
                }
              });
      eventually().until(() -> acknowledged.get() >= 100 || sending.isDone());
      agent.kill();
      assertThatThrownBy(sending::join).hasCauseInstanceOf(IOException.class);

      // The request that the kill cut may have been stored, though it was not acknowledged.
      int kept = (int) agent.start().figure("outbox.readings");
      assertThat(kept).isBetween(acknowledged.get(), acknowledged.get() + 1);
      int total = kept + 1_200;
      HttpAnswer bulk =
          agent
              .client()
              .post(
                  "/v1/sources/outbox-meters/readings",
                  IntStream.range(kept, total).mapToObj(OutboxIT::reading).toList());
      assertThat(agent.client().get(bulk.expect(202).header("Location")).field("state"))
          .isEqualTo("pending");

      link.loseAnswers();
      eventually().until(() -> !hub.admin().all("/v1/subjects/OutboxMeter").isEmpty());
      assertThat(agent.figure("outbox.readings")).isEqualTo(total);
      link.heal();

      JsonNode reception = agent.client().done(bulk);
      assertThat(reception.path("stored").asInt() + reception.path("duplicates").asInt())
          .isEqualTo(1_200);
      assertThat(stored()).isEqualTo(IntStream.range(0, total).boxed().toList());
      agent.awaitDrained();
    }
  }

  private static Map<String, Object> reading(int n) {
    return Map.of("subject", "m" + n % 7, "values", Map.of("n", n));
  }

  /** In the order in which the lifelog took them, which a table shows once they are erased. */
  private static List<Integer> stored() throws SQLException {
    for (JsonNode meter : hub.admin().all("/v1/subjects/OutboxMeter")) {
      String erasures = "/v1/subjects/OutboxMeter/" + meter.path("id").asString() + "/erasures";
      hub.admin().post(erasures, Map.of("from", "2000-01-01T00:00:00Z")).ok();
    }
    try (Connection database = hub.database();
        Statement statement = database.createStatement();
        ResultSet rows =
            statement.executeQuery(
                """
                SELECT (r.items ->> 'n')::int FROM lifelog.revised_readings r
                JOIN lifelog.subjects s ON s.key = r.subject WHERE type = 'OutboxMeter' ORDER BY arrival
                """)) {
      var numbers = new ArrayList<Integer>();
      while (rows.next()) {
        numbers.add(rows.getInt(1));
      }
      return numbers;
    }
  }
}
