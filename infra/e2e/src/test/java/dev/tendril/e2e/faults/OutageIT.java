package dev.tendril.e2e.faults;

import static dev.tendril.e2e.harness.ApiClient.JSON;
import static dev.tendril.e2e.harness.ApiClient.reading;
import static dev.tendril.testkit.Await.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.tendril.e2e.harness.ApiClient;
import dev.tendril.e2e.harness.DebianServers;
import dev.tendril.e2e.harness.FaultInjector;
import dev.tendril.e2e.harness.HubProcess;
import dev.tendril.e2e.harness.TestHubs;
import dev.tendril.testkit.HttpAnswer;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.SubmissionPublisher;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.ResourceLock;

@ResourceLock(TestHubs.QUIET)
class OutageIT {
  private static final int ROWS = 20_000;

  /** The rest leaves in one write: the JDK's client loses an answer that comes while it writes. */
  private static final int BEFORE = ROWS - 100;

  private static final String NDJSON = "application/x-ndjson";

  private final HubProcess hub = TestHubs.exclusive(TestHubs.QUIET);
  private final ApiClient admin = hub.admin();

  @Test
  @Tag(DebianServers.SECOND_PASS)
  void thirtySecondsWithoutTheDatabaseLoseNothingAndFireNoTimer() throws Exception {
    assumeFalse(TestHubs.ATTACHED);
    admin.declare("Bulk", "bulk", Map.of("n", "number"));
    try (var site = new ReportingDevices(admin, "Outaged");
        var body = new SubmissionPublisher<ByteBuffer>()) {
      var upload =
          CompletableFuture.supplyAsync(
              () -> admin.upload("bulk", "", NDJSON, BodyPublishers.fromPublisher(body)),
              work -> new Thread(work).start());
      eventually().until(body::hasSubscribers);
      body.submit(UTF_8.encode(rows(0, BEFORE)));
      eventually().until(() -> stored("") == BEFORE);

      try (var outage = FaultTestbed.of(hub).killDatabase()) {
        eventually().until(() -> readiness() == 503);
        body.submit(UTF_8.encode(rows(BEFORE, ROWS)));
        body.close();
        FaultInjector.waitFor(Duration.ofSeconds(30));
        assertThat(readiness()).isEqualTo(503);
      }
      hub.awaitReady();

      site.assertNoTimerFired();
      assertThat(site.load().answers()).extracting(HttpAnswer::status).isSubsetOf(202, 503);
      // RabbitMQ takes the rest of the body. The embedded broker has gone down with the database.
      HttpAnswer answer = upload.join().expect(FaultInjector.EXTERNAL ? 202 : 503);
      int accepted = FaultInjector.EXTERNAL ? ROWS : answer.json().required("accepted").asInt();
      assertThat(accepted).isGreaterThanOrEqualTo(BEFORE - 500);
      eventually().until(() -> stored("WHERE n < " + accepted) == accepted);
      admin.done(admin.upload("bulk", "", NDJSON, rows(0, ROWS)));
      assertThat(stored("")).isEqualTo(ROWS);
    }
  }

  @Test
  void aStallOfThirtySecondsFiresNoTimer() throws Exception {
    List<ProcessHandle> processes = hub.processes();
    try (var site = new ReportingDevices(admin, "Stalled")) {
      try (var stall = FaultInjector.pause(processes)) {
        FaultInjector.waitFor(Duration.ofSeconds(30));
      }
      hub.awaitReady();
      site.assertNoTimerFired();
    }
  }

  @Test
  void aBacklogOfOneSourceStopsOnlyTheTimersOfItsOwnSubjects() throws Exception {
    var windlass = Map.of("fresh", "8s", "properties", Map.of("n", "number", "location", "point"));
    admin.define("Windlass", windlass, "live-windlasses");
    admin.put("/v1/sources/imported-windlasses", Map.of("type", "Windlass")).ok();
    try (var loaded = admin.subscribe(Map.of("query", "SELECT id FROM Windlass WHERE n > 0"));
        var db = hub.database();
        var sql = db.createStatement()) {
      admin.send("imported-windlasses", reading("queued", Instant.now(), Map.of("n", 1)));
      // The filter reads this table for a rejected reading, and so stops at this source's next one.
      db.setAutoCommit(false);
      sql.execute("LOCK filter.tombstones IN EXCLUSIVE MODE");
      var rejected = reading("bad", Instant.now(), Map.of("location", ApiClient.point(95, 0)));
      var unloaded = reading("queued", Instant.now(), Map.of("n", 0));
      var backlog =
          admin.post("/v1/sources/imported-windlasses/readings", List.of(rejected, unloaded));
      admin.send("live-windlasses", reading("live", Instant.now(), Map.of("n", 1)));

      assertThat(loaded.take(3))
          .extracting(each -> each.path("kind").asString() + " " + each.at("/row/id").asString())
          .containsExactly("enter queued", "enter live", "unknown live");
      loaded.awaitVerdict("warning", "silent", "stalled");

      db.rollback();
      admin.done(backlog);
      assertThat(loaded.next().path("kind").asString()).isEqualTo("exit");
      loaded.awaitVerdict("unknown", "silent");
    }
  }

  private int readiness() {
    return hub.anonymous().get("/actuator/health/readiness").status();
  }

  private int stored(String where) {
    return admin
        .query("SELECT COUNT(*) AS rows_stored FROM HISTORY(Bulk) " + where)
        .get(0)
        .path("rows_stored")
        .asInt();
  }

  private static String rows(int from, int to) {
    Instant start = Instant.parse("2026-01-01T00:00:00Z");
    return IntStream.range(from, to)
        .mapToObj(
            n ->
                JSON.writeValueAsString(reading("s" + n % 10, start.plusSeconds(n), Map.of("n", n)))
                    + "\n")
        .collect(joining());
  }
}
