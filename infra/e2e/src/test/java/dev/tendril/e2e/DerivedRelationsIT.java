package dev.tendril.e2e;

import static dev.tendril.e2e.harness.ApiClient.point;
import static dev.tendril.e2e.harness.ApiClient.reading;
import static dev.tendril.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.e2e.harness.ApiClient;
import dev.tendril.e2e.harness.TestHubs;
import dev.tendril.e2e.harness.TestSubscription;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** STOPS, TRIPS, VISITS, VIEW and EPISODES on a hub, with grants, erasures and purges. */
class DerivedRelationsIT {
  private static final Instant EIGHT = Instant.parse("2026-03-02T08:00:00Z");

  private final ApiClient admin = TestHubs.shared().admin();

  @Test
  void aVanStopsTravelsAndVisitsWithinItsReadersGrants() {
    admin.declare("RoundVan", "round-vans", Map.of("location", "point"));
    admin.declare("RoundDepot", "round-depots", Map.of("fence", "polygon"));
    String fence = "POLYGON((24.99 60.095, 25.01 60.095, 25.01 60.11, 24.99 60.11, 24.99 60.095))";
    admin.send("round-depots", reading("north", EIGHT, Map.of("fence", fence)));
    // Ten minutes at rest, ten on the road, and ten at rest.
    admin.send(
        "round-vans",
        IntStream.rangeClosed(0, 30)
            .mapToObj(
                minute ->
                    reading(
                        "v",
                        EIGHT.plusSeconds(60L * minute),
                        Map.of(
                            "location",
                            point(60 + Math.max(0, Math.min(10, minute - 10)) / 100.0, 25))))
            .toList());
    ApiClient vans =
        admin.newKey(Map.of("name", "Round vans", "role", "partner", "types", List.of("RoundVan")));
    ApiClient driver =
        admin.newKey(Map.of("name", "Round driver", "role", "device", "subject", "RoundVan/v"));

    String trip =
        "SELECT duration, ROUND(distance) AS m, destination FROM TRIPS(%s) WHERE started >= '2026-03-02T08:10:00Z'";
    String found = "[{\"duration\":600,\"m\":11120,\"destination\":{\"lat\":60.1,\"lon\":25.0}}]";
    assertThat(vans.query(trip.formatted("RoundVan")).toString()).isEqualTo(found);
    assertThat(driver.query(trip.formatted("Self")).toString()).isEqualTo(found);
    String visits = "SELECT * FROM VISITS(RoundVan, RoundDepot)";
    assertThat(admin.query(visits).toString())
        .isEqualTo(
            "[{\"id\":\"v\",\"zone\":\"north\",\"started\":\"2026-03-02T08:20:00Z\",\"ended\":null,\"duration\":null}]");
    refused(vans, visits);
    refused(driver, "SELECT * FROM Self WHERE id IN (SELECT id FROM STOPS(RoundVan))");
    admin.post("/v1/queries/explain", Map.of("query", visits)).ok();

    admin.post("/v1/subjects/RoundVan/v/erasures", Map.of("from", "2026-03-02T08:11:00Z")).ok();
    assertThat(admin.query("SELECT duration FROM STOPS(RoundVan)").toString())
        .isEqualTo("[{\"duration\":600}]");
    assertThat(admin.query(visits)).isEmpty();
  }

  @Test
  void aViewOfSeveralPagesIsReadWholeByThoseWhoMayReadIt() {
    admin.declare("PagedMeter", "paged-meters", Map.of("litres", "number"));
    admin.send(
        "paged-meters",
        IntStream.range(0, 5_500)
            .mapToObj(n -> reading("m" + n % 2, EIGHT.plusSeconds(n), Map.of("litres", n)))
            .toList());
    String view =
        "SELECT id, BUCKET(time, 1 s) AS at, MAX(litres) AS top FROM HISTORY(PagedMeter) GROUP BY id, at";
    admin.put("/v1/views/paged-litres", Map.of("query", view)).ok();
    ApiClient granted =
        admin.newKey(
            Map.of("name", "Paged meters", "role", "partner", "types", List.of("PagedMeter")));
    ApiClient other = admin.newKey(Map.of("name", "Paged other", "role", "partner"));

    String totals =
        "SELECT COUNT(*) AS n, SUM(top) AS litres, MAX(at) - MIN(at) AS span FROM VIEW(paged-litres)";
    assertThat(granted.query(totals).toString())
        .isEqualTo("[{\"n\":5500,\"litres\":15122250,\"span\":5499}]");
    refused(other, totals);
    refused(other, "SELECT * FROM VIEW('paged-nothing')");
    admin.delete("/v1/views/paged-litres").ok();
    assertThat(admin.post("/v1/queries", Map.of("query", totals)).expect(400).field("detail"))
        .contains("There is no view");
  }

  @Test
  void anEpisodeHasItsClosestDistanceAndItsAcknowledgement() {
    admin.declare("SwungHook", "swung-hooks", Map.of("gap", "number", "log", "text"));
    admin
        .put(
            "/v1/services/swung-near",
            Map.of("query", "SELECT id, gap, log FROM SwungHook WHERE gap < 30 EVERY 100 ms"))
        .ok();
    Instant start = Instant.now().truncatedTo(ChronoUnit.SECONDS).minusSeconds(600);
    try (TestSubscription lead = admin.subscribe(Map.of("service", "swung-near"))) {
      admin.send("swung-hooks", reading("a", start, Map.of("gap", 25)));
      lead.next();
      admin.send("swung-hooks", reading("a", start.plusSeconds(5), Map.of("gap", 4)));
      lead.drainTo(told -> told.at("/row/gap").asInt() == 4);
      admin.send("swung-hooks", reading("a", start.plusSeconds(12), Map.of("gap", 50)));
      // These episodes fill more than one of the pages in which the record is fetched.
      admin.send(
          "swung-hooks",
          IntStream.range(0, 81)
              .mapToObj(
                  n ->
                      reading(
                          "b",
                          start.plusSeconds(20 + n),
                          Map.of("gap", n % 2 == 0 ? 9 : 99, "log", "x".repeat(40_000))))
              .toList());
      String counts =
          "SELECT COUNT(*) AS n, COUNT(ended) AS ends, COUNT(acknowledged) AS acks FROM EPISODES(swung-near)";
      eventually()
          .untilAsserted(
              () ->
                  assertThat(admin.query(counts).toString())
                      .isEqualTo("[{\"n\":42,\"ends\":41,\"acks\":1}]"));
    }

    String first =
        "SELECT subjects, duration, gap, min_gap, acknowledged > started AS seen FROM EPISODES('swung-near') WHERE started < '%s'"
            .formatted(start.plusSeconds(1));
    assertThat(admin.query(first).toString())
        .isEqualTo(
            "[{\"subjects\":[\"SwungHook/a\"],\"duration\":12,\"gap\":25,\"min_gap\":4,\"seen\":true}]");
    admin.put("/v1/services/swung-report", Map.of("query", first)).ok();
    ApiClient partner =
        admin.newKey(
            Map.of(
                "name",
                "Swung",
                "role",
                "partner",
                "types",
                List.of("SwungHook"),
                "services",
                List.of("swung-near", "swung-report")));
    refused(partner, first);
    JsonNode shared = partner.done(partner.post("/v1/services/swung-report/executions", Map.of()));
    assertThat(shared.at("/result/rows/0/min_gap").asInt()).isEqualTo(4);

    admin.post("/v1/subjects/SwungHook/a/erasures", Map.of("from", start.toString())).ok();
    eventually().until(() -> admin.query(first).get(0).path("min_gap").isNull());
    admin.done(admin.delete("/v1/subjects/SwungHook/a?purge=true"));
    assertThat(admin.query(first)).isEmpty();
  }

  private static void refused(ApiClient caller, String query) {
    caller.post("/v1/queries", Map.of("query", query)).expect(403);
  }
}
