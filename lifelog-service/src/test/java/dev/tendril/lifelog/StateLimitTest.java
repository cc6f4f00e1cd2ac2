package dev.tendril.lifelog;

import static dev.tendril.servicetest.TestReadings.reading;
import static dev.tendril.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.model.Reading;
import dev.tendril.servicetest.TestServiceHttpClient;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Four of these values fit in a subject's current state, and five do not. */
class StateLimitTest {
  private static final String LARGE = "x".repeat(900_000);
  private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");
  private static final RunningLifelog lifelog = RunningLifelog.SHARED;
  private static final TestServiceHttpClient admin = lifelog.service.admin();

  @BeforeAll
  static void declare() {
    lifelog.declare("Hoarder", "hoarders", Map.of());
  }

  @Test
  void anErasureUncoversNoMoreThanFits() {
    lifelog.store("hoarders", large("b", 0, 4));
    lifelog.store("hoarders", reading("b", START.plusSeconds(99), Map.of("i0", "", "i1", "")));
    assertThat(lifelog.store("hoarders", large("b", 4, 6)).stored()).isEqualTo(2);

    admin
        .post("/v1/subjects/Hoarder/b/erasures", Map.of("from", START.plusSeconds(90).toString()))
        .ok();

    eventually()
        .untilAsserted(
            () -> assertThat(items("b")).containsExactlyInAnyOrder("i2", "i3", "i4", "i5"));
  }

  @Test
  void subjectsWhoseStatesDoNotFitInOneCommitAreStoredAndExpiredInSeveral() {
    lifelog.declare("Silo", "silos", Map.of());
    JdbcClient db = lifelog.service.bean(JdbcClient.class);
    // Saved straight to the table, so that the writer holds none of them.
    db.sql(
            """
            INSERT INTO subjects (type, id, time, received, items, older, footprint)
            SELECT 'Silo', 's' || n, 'epoch', 'epoch', json_build_object('a', x, 'b', x, 'c', x, 'd', x), '{}', 3600000
            FROM generate_series(0, 24) n, repeat('x', 900000) x
            """)
        .update();
    List<Reading> readings =
        IntStream.range(0, 50).mapToObj(i -> reading("s" + i % 25, START, Map.of("n", 1))).toList();

    var outcome = lifelog.store("silos", readings);

    assertThat(outcome).returns(25, each -> each.stored()).returns(25, each -> each.duplicates());
    var commits =
        db.sql("SELECT readings FROM changes WHERE 'Silo' = ANY (types)")
            .query(Integer.class)
            .list();
    assertThat(commits).hasSizeGreaterThan(2).allMatch(stored -> stored < 10);
    assertThat(expired("silos")).isEqualTo(25);
    lifelog.retain("silos", Duration.ofDays(1));
    eventually().until(() -> expired("silos") == 0);
  }

  private static long expired(String source) {
    String preview = "/v1/sources/" + source + "/retention-preview?retention=1%20day";
    return admin.get(preview).ok().json().path("readings").asLong();
  }

  private static List<Reading> large(String subject, int from, int to) {
    return IntStream.range(from, to)
        .mapToObj(i -> reading(subject, START.plusSeconds(i), Map.of("i" + i, LARGE)))
        .toList();
  }

  private static List<String> items(String subject) {
    return List.copyOf(
        admin.get("/v1/subjects/Hoarder/" + subject).json().path("values").propertyNames());
  }
}
