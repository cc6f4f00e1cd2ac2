package dev.tendril.ingest;

import static dev.tendril.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.model.Reading;
import dev.tendril.model.events.Batch;
import dev.tendril.servicetest.TestServiceHttpClient;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class SourceDefinitionsTest {
  private final RunningIngest ingest = RunningIngest.SHARED;
  private final TestServiceHttpClient admin = ingest.service.admin();

  @Test
  void aSourceIsDefinedListedAndChecked() {
    var definition = Map.of("type", "Buoy", "zone", "Europe/Oslo", "retention", "9000 days");
    admin.put("/v1/sources/buoys", definition).ok();

    JsonNode source = admin.get("/v1/sources/buoys").ok().json();
    assertThat(source.get("retention").asLong()).isEqualTo(9_000L * 86_400);
    assertThat(admin.all("/v1/sources?limit=1")).contains(source);

    var local = Map.of("subject", "b", "time", "2021-03-14 09:00", "values", Map.of("waves", 2));
    assertThat(ingest.queued("buoys", admin.post("/v1/sources/buoys/readings", local)).readings())
        .map(Reading::time)
        .containsExactly(Instant.parse("2021-03-14T08:00:00Z"));

    assertThat(admin.put("/v1/sources/buoys", Map.of("type", "Buoy", "shards", 0)).problem(400))
        .contains("shards");
    assertThat(admin.put("/v1/sources/buoys", Map.of("type", "Buoy", "zone", "Oslo")).problem(400))
        .contains("time zone");
    admin.post("/v1/sources/no-buoys/readings", List.of()).problem(404);
  }

  @Test
  void eachSubjectKeepsToOneShardInTheOrderSent() {
    admin.put("/v1/sources/trams", Map.of("type", "Tram", "shards", 2)).ok();
    var readings =
        IntStream.range(0, 6)
            .mapToObj(n -> Map.of("subject", "t" + n % 2, "values", Map.of("n", n)))
            .toList();

    String id = admin.post("/v1/sources/trams/readings", readings).expect(202).field("receptionId");

    var shards = new ArrayList<List<Object>>();
    for (String shard : List.of("trams.0", "trams.1")) {
      Batch.Part part =
          eventually().until(() -> ingest.parts(shard, id), all -> !all.isEmpty()).get(0);
      shards.add(part.readings().stream().map(each -> each.values().get("n")).toList());
    }
    assertThat(shards).containsExactlyInAnyOrder(List.of(0L, 2L, 4L), List.of(1L, 3L, 5L));
  }
}
