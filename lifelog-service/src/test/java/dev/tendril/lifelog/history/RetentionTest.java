package dev.tendril.lifelog.history;

import static dev.tendril.servicetest.TestReadings.reading;
import static dev.tendril.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.tendril.history.LifelogReader;
import dev.tendril.lifelog.RunningLifelog;
import dev.tendril.lifelog.journal.LifelogWriter;
import dev.tendril.servicetest.TestServiceHttpClient;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.simple.JdbcClient;

class RetentionTest {
  private static final Duration WEEK = Duration.ofDays(7);
  private static final RunningLifelog lifelog = RunningLifelog.SHARED;
  private static final TestServiceHttpClient admin = lifelog.service.admin();

  private final Instant old =
      Instant.now().minus(Duration.ofDays(10)).truncatedTo(ChronoUnit.SECONDS);

  @Test
  void expiredReadingsGoWithTheirHistoryAndStateFallsBack() {
    lifelog.declare("Buoy", "buoys", Map.of());
    lifelog.declare("Buoy", "surveys", Map.of());
    lifelog.store("surveys", reading("b0", old.minus(Duration.ofDays(400)), Map.of("depth", 1)));
    // Many share each time, so that chunks end in the middle of one.
    lifelog.store(
        "buoys",
        IntStream.range(0, 2_500)
            .mapToObj(i -> reading("b" + i % 300, old.plusSeconds(i / 700), Map.of("depth", i)))
            .toList());
    lifelog.compact();
    lifelog.store("buoys", reading("b1", Instant.now(), Map.of("wind", 3)));
    admin.patch(first("Buoy/b1"), Map.of("values", Map.of("depth", 7))).ok();
    admin.delete(first("Buoy/b2")).ok();
    assertThat(expiring("buoys")).isEqualTo(2_500);

    lifelog.retain("buoys", WEEK);

    eventually().until(() -> expiring("buoys") == 0);
    assertThat(admin.all("/v1/subjects/Buoy"))
        .extracting(row -> row.path("id").asString(), row -> row.path("values").toString())
        .containsExactly(tuple("b0", "{\"depth\":1}"), tuple("b1", "{\"wind\":3}"));
    assertThat(admin.get("/v1/subjects/Buoy/export").ok().text().lines()).hasSize(2);
    assertThat(admin.all("/v1/subjects/Buoy/b2/erased")).isEmpty();
    assertThat(admin.all("/v1/types/Buoy/erased-subjects")).isEmpty();
    lifelog.compact();
    assertThat(admin.get("/v1/subjects/Buoy/export").ok().text().lines()).hasSize(2);
  }

  @Test
  void aLongerRetentionBringsNothingBackAndKeepsWhatIsSentAgain() {
    lifelog.declare("Gauge", "gauges", Map.of());
    var readings =
        List.of(
            reading("g", old.minus(Duration.ofDays(100)), Map.of("n", 1)),
            reading("g", old, Map.of("n", 2)),
            reading("g", old.plusSeconds(1), Map.of("n", 3)));
    lifelog.store("gauges", readings);
    admin.post("/v1/subjects/Gauge/g/erasures", Map.of("from", old)).ok();
    lifelog.retain("gauges", WEEK);
    eventually().until(() -> expiring("gauges") == 0);

    lifelog.retain("gauges", null);
    eventually().until(() -> lifelog.store("gauges", readings.subList(0, 2)).stored() == 2);
    lifelog.retain("gauges", Duration.ofDays(30));

    eventually().until(() -> expiring("gauges") == 1);
    assertThat(values("Gauge/g")).containsExactly("{\"n\":2}");
    lifelog.compact();
    assertThat(values("Gauge/g")).containsExactly("{\"n\":2}");
  }

  @Test
  void aSweepStopsIfItsReadingsWereEditedSinceItReadThem() {
    lifelog.declare("Weir", "weirs", Map.of());
    lifelog.store("weirs", reading("w", old, Map.of("n", 1)));
    LifelogReader reader = lifelog.service.bean(LifelogReader.class);
    var sweep =
        new RetentionSweep(
            lifelog.service.bean(JdbcClient.class),
            reader,
            new CurrentStateRebuilder(reader),
            "weirs",
            Instant.now());
    var read = reader.snapshot(snapshot -> snapshot.readings().list(sweep.expired()));

    admin.patch(first("Weir/w"), Map.of("values", Map.of("n", 2))).ok();

    int deleted = lifelog.service.bean(LifelogWriter.class).write(tx -> sweep.delete(tx, read));
    assertThat(deleted).isZero();
    assertThat(values("Weir/w")).containsExactly("{\"n\":2}");
  }

  private static long expiring(String source) {
    String preview = "/v1/sources/" + source + "/retention-preview?retention=7%20days";
    return admin.get(preview).ok().json().path("readings").asLong();
  }

  private static List<String> values(String subject) {
    return admin.all("/v1/subjects/" + subject + "/readings").stream()
        .map(reading -> reading.path("values").toString())
        .toList();
  }

  private static String first(String subject) {
    String readings = "/v1/subjects/" + subject + "/readings";
    return readings + "/" + admin.all(readings).get(0).path("id").asString();
  }
}
