package dev.tendril.filter;

import static dev.tendril.servicetest.TestReadings.reading;
import static dev.tendril.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.model.HubComponent;
import dev.tendril.model.Reading;
import dev.tendril.model.SubjectId;
import dev.tendril.model.events.Batch;
import dev.tendril.model.events.Purge;
import dev.tendril.model.events.SmileMessageCodec;
import dev.tendril.servicetest.IngestStub;
import dev.tendril.servicetest.ServiceUnderTest;
import dev.tendril.servicetest.TestBrokerClient;
import dev.tendril.servicetest.TestCallers;
import dev.tendril.servicetest.TestReadings;
import dev.tendril.servicetest.TestServiceHttpClient;
import dev.tendril.testkit.TestServers;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.simple.JdbcClient;

/** One filter-service, between the queue that ingest fills and the one that the lifelog reads. */
class FilterServiceTest {
  private static final Instant T = Instant.parse("2021-03-14T08:00:00Z");

  private static ServiceUnderTest filter;
  private static TestServiceHttpClient admin;
  private static TestBrokerClient broker;
  private static IngestStub ingest;

  @BeforeAll
  static void start() {
    TestServers servers = TestServers.fresh();
    filter = ServiceUnderTest.start(HubComponent.FILTER, FilterApplication.class, servers);
    admin = filter.admin();
    broker = new TestBrokerClient(servers);
    ingest = new IngestStub(broker);
    ingest.define("first", "First");
    eventually().until(() -> admin.get("/v1/sources/first/algorithm/versions").status() == 200);
  }

  @Test
  void aQueuedReadingGetsTheVersionThatItNamesAndNotTheOneInForce() {
    ingest.define("bikes", "Bike");
    save("bikes", "SELECT speed * 10 AS speed FROM READING WHERE speed > 0");
    List<Reading> readings =
        List.of(reading("b", T, Map.of("speed", 2)), reading("still", T, Map.of("speed", 0)));
    Batch early = TestReadings.upload(ingest.source("bikes"), readings, List.of());
    save("bikes", "SELECT speed * 100 AS speed FROM READING");

    Batch.Part passed = pass(early);

    assertThat(passed.readings()).map(each -> each.values().get("speed")).containsExactly(20L);
    assertThat(passed.readings().get(0).identity()).isEqualTo(readings.get(0).identity());
    assertThat(passed.dropped()).isOne();
  }

  @Test
  void aRollbackPassesOverAVersionThatWasRolledBack() {
    ingest.define("mopeds", "Moped");
    String rollbacks = "/v1/sources/mopeds/algorithm/rollbacks";
    save("mopeds", "SELECT * FROM READING");

    for (String bad : List.of("speed < 0", "speed < 1")) {
      save("mopeds", "SELECT * FROM READING WHERE " + bad);
      assertThat(admin.post(rollbacks, Map.of()).field("version")).isEqualTo("1");
    }
    admin.post(rollbacks, Map.of()).problem(409);
  }

  @Test
  void rollbacksPassThroughEveryVersionOfConcurrentSaves() {
    ingest.define("vans", "Van");
    String path = "/v1/sources/vans/algorithm";
    var threads = Executors.newFixedThreadPool(8);
    try {
      IntStream.range(0, 8)
          .mapToObj(n -> "SELECT * FROM READING WHERE speed > " + n)
          .map(query -> CompletableFuture.runAsync(() -> save("vans", query), threads))
          .toList()
          .forEach(CompletableFuture::join);
    } finally {
      threads.shutdown();
    }

    List<String> versions = new ArrayList<>(List.of(admin.get(path).field("version")));
    for (int n = 1; n < 8; n++) {
      versions.add(admin.post(path + "/rollbacks", Map.of()).expect(200).field("version"));
    }

    assertThat(versions).containsExactlyInAnyOrder("1", "2", "3", "4", "5", "6", "7", "8");
    admin.post(path + "/rollbacks", Map.of()).problem(409);
  }

  @Test
  void aRejectedReadingIsQuarantinedOnceThoughItsMessageComesTwice() {
    ingest.define("tanks", "Tank");
    Batch batch = rejected("tanks", "{}");

    pass(batch);
    broker.send("source.tanks.0", batch);
    pass(TestReadings.upload(ingest.source("tanks"), List.of(), List.of()));

    assertThat(admin.all("/v1/sources/tanks/quarantine"))
        .map(each -> each.path("line").asInt() + " " + each.path("message").asString())
        .containsExactly("7 Unreadable");
    filter
        .as(TestCallers.device(new SubjectId("Tank", "s"), "tanks"))
        .get("/v1/sources/tanks/quarantine")
        .problem(403);
  }

  @Test
  void aPurgeLeavesInADeadLetterOnlyWhatIsNewSince() {
    ingest.define("carts", "Cart");
    Instant purged = Instant.now().minusSeconds(60);
    Reading since = reading("c", purged.plusSeconds(1), Map.of("speed", 2));
    List<Reading> readings = List.of(reading("c", T, Map.of("speed", 1)), since);
    Batch letter = TestReadings.upload(ingest.source("carts"), readings, List.of());
    JdbcClient db = filter.bean(JdbcClient.class);
    db.sql("INSERT INTO dead_letters (queue, kind, fault, body) VALUES ('carts', 'Batch', '', ?)")
        .param(SmileMessageCodec.SMILE.writeValueAsBytes(letter))
        .update();

    broker.send("purges.filter", new Purge("reception", new SubjectId("Cart", "c"), 1, purged));

    var kept =
        db.sql("SELECT body FROM dead_letters WHERE queue = 'carts'")
            .query((row, index) -> SmileMessageCodec.SMILE.readValue(row.getBytes(1), Batch.class));
    eventually()
        .untilAsserted(
            () ->
                assertThat(kept.single().parts().get(0).readings())
                    .map(Reading::time)
                    .containsExactly(since.time()));
  }

  private static void save(String source, String query) {
    admin.put("/v1/sources/" + source + "/algorithm", Map.of("query", query)).ok();
  }

  private static Batch rejected(String source, String raw) {
    var rejected = List.of(new Batch.Rejected(7, "Unreadable", "s", raw));
    return TestReadings.upload(ingest.source(source), List.of(), rejected);
  }

  /** Sends a batch of one part, and waits for that part in the lifelog's queue. */
  private static Batch.Part pass(Batch batch) {
    broker.send("source." + batch.shard(), batch);
    return eventually()
        .until(
            () ->
                broker.received("accepted." + batch.shard(), Batch.class).stream()
                    .flatMap(each -> each.parts().stream())
                    .filter(part -> part.reception().equals(batch.parts().get(0).reception()))
                    .findFirst(),
            Optional::isPresent)
        .orElseThrow();
  }
}
