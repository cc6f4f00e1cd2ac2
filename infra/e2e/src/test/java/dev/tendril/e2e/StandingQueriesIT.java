package dev.tendril.e2e;

import static dev.tendril.e2e.Plot.gist;
import static dev.tendril.e2e.Plot.north;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.tendril.e2e.harness.Client;
import dev.tendril.e2e.harness.Hub;
import dev.tendril.e2e.harness.Subscription;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** What a worker hears, from reading to inbox. */
class StandingQueriesIT {
  private static final String LONG_FORM =
      """
      SELECT arm.id, DIFF(me.location, arm.location) AS distance
      FROM Self me, Crane_Arm arm
      WHERE DIFF(me.location, arm.location) < :range
      EVERY :period CLEAR AFTER 10 seconds""";
  private static final String SHORT_FORM =
      "SELECT CRANE_ARM_LOCATION FROM SCL WHERE DIFF(MY_LOCATION, CRANE_ARM_LOCATION) < 100 feet"
          + " EVERY 5 SECONDS";

  private static Client admin;
  private static Plot riggers;

  @BeforeAll
  static void declare() {
    admin = Hub.shared().admin();
    riggers = Plot.declare(admin, "Rigger", Map.of());
  }

  @ParameterizedTest
  @ValueSource(strings = {LONG_FORM, SHORT_FORM})
  void aWorkerIsWarnedAt29MetresButNotAt32UntilTheArmSwingsOverHer(String query) {
    Plot.declare(admin, "Crane", Map.of());
    Plot arms = Plot.declare(admin, "Crane_Arm", Map.of("extends", "Crane"));
    boolean isLong = query.equals(LONG_FORM);
    String service = isLong ? "standing-long" : "standing-short";
    Map<String, Object> params =
        Map.of(
            "range", Map.of("type", "distance", "default", "100 feet"),
            "period", Map.of("type", "duration", "default", "5 seconds"));
    admin
        .put(
            "/v1/services/" + service, Map.of("query", query, "params", isLong ? params : Map.of()))
        .ok();
    arms.report("standing-arm", north(0));
    riggers.report("near", north(29));
    riggers.report("far", north(32));
    Client far = rigger("far", service);

    try (Subscription nearHears = rigger("near", service).subscribe(Map.of("service", service));
        Subscription farHears = far.subscribe(Map.of("service", service))) {
      JsonNode warning = nearHears.next();
      assertThat(gist(List.of(warning))).containsExactly("enter near");
      assertThat(warning.at("/subjects/1").asString()).startsWith("Crane_Arm/~");
      if (isLong) {
        assertThat(warning.at("/row/distance").asDouble()).isCloseTo(29, within(1e-3));
      }

      Instant swing = Instant.now().minusMillis(1);
      arms.report("standing-arm", north(25));
      JsonNode first = farHears.next();
      assertThat(gist(List.of(first))).containsExactly("enter far");
      assertThat(time(first)).isAfter(swing);
    }
    for (String hidden : List.of("Crane_Arm", "Rigger")) {
      Map<String, String> direct = Map.of("query", "SELECT id, location FROM " + hidden);
      far.post("/v1/queries", direct).expect(403);
      far.post("/v1/subscriptions", direct).expect(403);
    }
  }

  @Test
  void jitterAcrossTheBoundaryGivesOneEnterAndOneExit() {
    Plot hooks = Plot.declare(admin, "JitterHook", Map.of());
    Instant start = Instant.parse("2026-05-01T08:00:00Z");
    hooks.report("hook", start, north(0));
    riggers.report("jitter", start, north(90));
    try (Subscription warnings = watch("jitter", hooks, "CLEAR AFTER 10 seconds")) {
      admin.send(
          riggers.source(),
          IntStream.rangeClosed(1, 60)
              .mapToObj(
                  i -> Client.reading("jitter", start.plusSeconds(i), north(i % 2 == 1 ? 29 : 32)))
              .toList());
      // Nine seconds pass by reading time, and the last one by the hub's clock.
      riggers.report("jitter", start.plusSeconds(69), north(32));

      List<JsonNode> heard = warnings.take(2);
      assertThat(gist(heard)).containsExactly("enter jitter hook", "exit/left jitter hook");
      assertThat(heard.stream().map(StandingQueriesIT::time))
          .containsExactly(start.plusSeconds(1), start.plusSeconds(70));
    }
  }

  @Test
  void aSilentCraneGivesUnknownAlsoToAWorkerWhoWalksUpAfterwards() {
    Plot hooks = Plot.declare(admin, "SilentHook", Map.of("fresh", "2 seconds"));
    riggers.report("early", north(5));
    riggers.report("late", north(500));
    try (Subscription early = watch("early", hooks, "");
        Subscription late = watch("late", hooks, "")) {
      hooks.report("hook", north(0));
      List<JsonNode> heard = early.take(2);
      assertThat(gist(heard)).containsExactly("enter early hook", "unknown early hook");
      assertThat(Duration.between(time(heard.get(0)), time(heard.get(1)))).hasSeconds(2);

      riggers.report("late", north(5));
      JsonNode unknown = late.next();
      assertThat(gist(List.of(unknown))).containsExactly("unknown late hook");
      assertThat(admin.get(late.path()).json().get("stale"))
          .containsExactly(unknown.at("/subjects/1"));

      hooks.report("hook", north(0));
      assertThat(gist(late.take(1))).containsExactly("enter late hook");
    }
  }

  @Test
  void aPhoneWhoseClockIsTenMinutesFastIsStillWarned() {
    Plot hooks = Plot.declare(admin, "FastHook", Map.of("fresh", "5 minutes"));
    hooks.report("hook", north(0));
    riggers.report("fast", Instant.now().plusSeconds(600), north(90));
    try (Subscription warnings = watch("fast", hooks, "")) {
      riggers.report("fast", Instant.now().plusSeconds(600), north(5));
      riggers.report("fast", north(90));
      assertThat(gist(warnings.take(2))).containsExactly("enter fast hook", "exit/left fast hook");
    }
  }

  @Test
  void aSilentPhoneIsToldSoAndToldWhenThatIsOver() {
    Plot phones = Plot.declare(admin, "QuietPhone", Map.of("fresh", "1 second"));
    String query = "SELECT r.id FROM Self me, Rigger r WHERE DIFF(me.location, r.location) < 1 m";
    try (Subscription news = admin.subscribe(Map.of("query", query, "self", "QuietPhone/p"))) {
      assertThat(gist(news.take(1))).containsExactly("unknown p");
      phones.report("p", north(-5_000));
      assertThat(gist(news.take(2))).containsExactly("exit/fresh p", "unknown p");
    }
  }

  @Test
  void aWindowStartsWithTheReadingsFromBeforeTheSubscription() {
    Plot winches = Plot.declare(admin, "Winch", Map.of());
    Instant start = Instant.parse("2026-05-01T08:00:00Z");
    winches.report("w", start.minus(Duration.ofDays(3)), Map.of("load", 1_000));
    winches.report("w", start, Map.of("load", 10));
    winches.report("w", start.plusSeconds(60), Map.of("load", 20));
    winches.report("parked", start.minus(Duration.ofDays(3)), Map.of("load", 50));
    winches.report("parked", start, north(0));
    String query = "SELECT AVG(load) OVER 1 day AS mean FROM Winch WHERE AVG(load) OVER 1 day > 12";
    try (Subscription news = admin.subscribe(Map.of("query", query))) {
      winches.report("w", start.plusSeconds(120), Map.of("load", 0));
      List<JsonNode> heard = news.take(3);
      assertThat(gist(heard)).containsExactly("enter parked", "enter w", "exit/left w");
      assertThat(heard.stream().map(each -> each.at("/row/mean").asInt()))
          .containsExactly(50, 15, 10);
    }
  }

  private static Client rigger(String id, String service) {
    return admin.newKey(
        Map.of(
            "name", id, "role", "device", "subject", "Rigger/" + id, "services", List.of(service)));
  }

  private static Subscription watch(String rigger, Plot hooks, String timing) {
    String query =
        "SELECT h.id FROM Self me, %s h WHERE DIFF(me.location, h.location) < 100 feet %s"
            .formatted(hooks.type(), timing);
    return admin.subscribe(Map.of("query", query, "self", "Rigger/" + rigger));
  }

  private static Instant time(JsonNode notification) {
    return Instant.parse(notification.get("time").asString());
  }
}
