package dev.tendril.e2e.readings;

import static dev.tendril.e2e.harness.ApiClient.reading;
import static dev.tendril.testkit.Await.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.e2e.harness.ApiClient;
import dev.tendril.e2e.harness.TestHubs;
import dev.tendril.testkit.HttpAnswer;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Defining sources, and changing them while readings flow. */
class SourcesIT {
  private static final String T = "2021-03-14T08:00:00Z";
  private final ApiClient admin = TestHubs.shared().admin();

  @Test
  void orderHoldsForEachSubjectWhileTheShardsChange() {
    admin.put("/v1/sources/railcars", Map.of("type", "Railcar")).ok();
    AtomicBoolean changing = new AtomicBoolean(true);
    CompletableFuture<List<HttpAnswer>> sending =
        CompletableFuture.supplyAsync(
            () -> {
              List<HttpAnswer> answers = new ArrayList<>();
              while (changing.get() && answers.size() < 2_000) {
                Map<String, Integer> values = Map.of("n", answers.size());
                var readings =
                    IntStream.range(0, 4).mapToObj(i -> reading("t" + i, T, values)).toList();
                answers.add(admin.post("/v1/sources/railcars/readings", readings).expect(202));
              }
              return answers;
            });
    try {
      for (int shards : List.of(4, 2)) {
        admin.put("/v1/sources/railcars", Map.of("type", "Railcar", "shards", shards)).ok();
        eventually()
            .untilAsserted(
                () ->
                    assertThat(admin.all("/v1/sources/railcars/shards"))
                        .hasSize(shards)
                        .allMatch(
                            shard ->
                                shard.hasNonNull("instance") && shard.get("rate").asDouble() > 0));
      }
    } finally {
      changing.set(false);
    }
    List<HttpAnswer> answers = sending.join();
    admin.done(answers.get(answers.size() - 1));

    for (int railcar = 0; railcar < 4; railcar++) {
      assertThat(inOrderOfArrival("t" + railcar))
          .isEqualTo(IntStream.range(0, answers.size()).boxed().toList());
    }
    assertThat(admin.get("/v1/filters").ok().text()).contains("railcars.0", "railcars.1");
  }

  @Test
  void deletingASourceStoresItsBacklogFirst() {
    admin.put("/v1/sources/ferries", Map.of("type", "Ferry", "shards", 2)).ok();
    var readings =
        IntStream.range(0, 3_000).mapToObj(i -> reading("f" + i % 9, T, Map.of("n", i))).toList();
    HttpAnswer upload = admin.post("/v1/sources/ferries/readings", readings).expect(202);

    admin.delete("/v1/sources/ferries").expect(204);

    assertThat(admin.query("SELECT id FROM HISTORY(Ferry)")).hasSize(3_000);
    assertThat(ReadingCounts.of(admin.done(upload)))
        .isEqualTo(new ReadingCounts(3_000, 3_000, 0, 0, 0));
    admin.post("/v1/sources/ferries/readings", readings).problem(404);
    admin.put("/v1/sources/ferries", Map.of("type", "Ferry")).ok();
    assertThat(ReadingCounts.of(admin.send("ferries", readings.get(0))))
        .isEqualTo(new ReadingCounts(1, 0, 1, 0, 0));
  }

  @Test
  void anOpenRequestFlowsLineByLineAndOutlastsItsShards() throws IOException {
    admin.put("/v1/sources/gliders", Map.of("type", "Glider", "shards", 4)).ok();
    var request =
        (HttpURLConnection)
            admin.url().resolve("/v1/sources/gliders/readings").toURL().openConnection();
    admin
        .with("Content-Type", "application/x-ndjson")
        .headers()
        .forEach(request::setRequestProperty);
    request.setDoOutput(true);
    request.setChunkedStreamingMode(0);

    try (var body = request.getOutputStream()) {
      for (int shards : List.of(4, 1)) {
        admin.put("/v1/sources/gliders", Map.of("type", "Glider", "shards", shards)).ok();
        for (int glider = 0; glider < 8; glider++) {
          var line = reading("g" + glider, T, Map.of("shards", shards));
          body.write((ApiClient.JSON.writeValueAsString(line) + "\n").getBytes(UTF_8));
        }
        body.flush();
        eventually()
            .untilAsserted(
                () ->
                    assertThat(admin.query("SELECT id FROM HISTORY(Glider)"))
                        .hasSize(shards == 4 ? 8 : 16));
      }
    }

    assertThat(request.getResponseCode()).isEqualTo(202);
    JsonNode reception = admin.get(request.getHeaderField("Location") + "?wait=60s").json();
    assertThat(reception.get("state").asString()).isEqualTo("done");
    assertThat(ReadingCounts.of(reception)).isEqualTo(new ReadingCounts(16, 16, 0, 0, 0));
  }

  /** Readings that have the same time are listed by arrival. */
  private List<Integer> inOrderOfArrival(String railcar) {
    return admin.all("/v1/subjects/Railcar/" + railcar + "/readings").stream()
        .map(reading -> reading.at("/values/n").asInt())
        .toList();
  }
}
