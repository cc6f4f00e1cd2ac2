package dev.tendril.e2e;

import static dev.tendril.e2e.MeridianSource.north;
import static dev.tendril.e2e.MeridianSource.summaries;
import static dev.tendril.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.e2e.harness.ApiClient;
import dev.tendril.e2e.harness.TestHubs;
import dev.tendril.e2e.harness.TestSubscription;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Sharing, new versions and types, suspension and purge. */
class WatchdogsIT {
  private final ApiClient admin = TestHubs.shared().admin();

  @Test
  void allSubscribersOfAServiceShareAWatchdogWhichStopsWithTheLast() {
    MeridianSource carts = MeridianSource.declare(admin, "SharedCart", Map.of());
    define("shared-carts", "SELECT id FROM SharedCart WHERE load > :least", 10, 100);
    carts.report("c", Map.of("load", 50));
    TestSubscription first = admin.subscribe(Map.of("service", "shared-carts"));
    TestSubscription equal = admin.subscribe(Map.of("service", "shared-carts"));
    TestSubscription other =
        admin.subscribe(Map.of("service", "shared-carts", "params", Map.of("least", 60)));
    assertThat(watchdogsOf("shared-carts"))
        .singleElement()
        .matches(dog -> dog.get("subscriptions").asInt() == 3 && dog.get("rows").asInt() == 2);

    first.close();
    carts.report("c", Map.of("load", 70));
    carts.report("c", Map.of("load", 0));
    assertThat(summaries(equal.take(2))).containsExactly("enter c", "exit/left c");
    assertThat(other.next().at("/row/id").asString()).isEqualTo("c");
    equal.close();
    other.close();
    eventually().until(() -> watchdogsOf("shared-carts").isEmpty());
  }

  @Test
  void aNewVersionMovesItsSubscribersWithNoFalseExitOrEnter() {
    MeridianSource carts = MeridianSource.declare(admin, "MovedCart", Map.of());
    carts.report("both", Map.of("load", 50, "colour", "red"));
    carts.report("old", Map.of("load", 50, "colour", "blue"));
    carts.report("new", Map.of("load", 7, "colour", "red"));
    define("moved-carts", "SELECT id FROM MovedCart WHERE load > :least", 10, 100);
    try (TestSubscription news = admin.subscribe(Map.of("service", "moved-carts"))) {
      assertThat(summaries(news.take(2))).containsExactly("enter both", "enter old");

      define(
          "moved-carts",
          "SELECT id, colour FROM MovedCart WHERE load > :least AND colour = 'red'",
          5,
          100);
      carts.report("both", Map.of("load", 0));
      List<JsonNode> heard = news.take(3);
      assertThat(summaries(heard)).containsExactly("enter new", "exit/left old", "exit/left both");
      assertThat(heard.get(2).at("/row/colour").asString()).isEqualTo("red");
    }
  }

  @Test
  void aVersionThatCannotShareSubjectsLeavesWithItsRowsAndTheOtherRulesGoOn() {
    MeridianSource carts = MeridianSource.declare(admin, "PartedCart", Map.of());
    carts.report("c", Map.of("load", 50));
    define("parted-carts", "SELECT id FROM PartedCart WHERE load > :least", 10, 100);
    try (TestSubscription leaving = admin.subscribe(Map.of("service", "parted-carts"));
        TestSubscription staying =
            admin.subscribe(Map.of("query", "SELECT id FROM PartedCart WHERE load > 20"))) {
      define(
          "parted-carts",
          "SELECT id FROM PartedCart WHERE load > :least AND YEAR(NOW()) > 0",
          10,
          100);
      carts.report("c", Map.of("load", 0));
      assertThat(summaries(leaving.take(2))).containsExactly("enter c", "exit/left c");
      assertThat(summaries(staying.take(2))).containsExactly("enter c", "exit/left c");

      // This item is newer than the shared subjects, which are therefore loaded again.
      carts.report("c", Map.of("load", 30, "tilt", 9));
      try (TestSubscription late =
          admin.subscribe(Map.of("query", "SELECT id FROM PartedCart WHERE tilt > 5"))) {
        carts.report("c", Map.of("load", 0, "tilt", 0));
        assertThat(summaries(late.take(2))).containsExactly("enter c", "exit/left c");
        assertThat(summaries(staying.take(2))).containsExactly("enter c", "exit/left c");
      }
    }
  }

  @Test
  void aSubscriberIsToldWhenAVersionCannotServeHerAndWhenOneCanAgain() {
    MeridianSource carts = MeridianSource.declare(admin, "BoundCart", Map.of());
    carts.report("c", Map.of("load", 90));
    String query = "SELECT id FROM BoundCart WHERE load > :least";
    define("bound-carts", query, 10, 100);
    try (TestSubscription news =
        admin.subscribe(Map.of("service", "bound-carts", "params", Map.of("least", 80)))) {
      define("bound-carts", query, 10, 50);
      define("bound-carts", query, 10, 85);
      admin.delete("/v1/services/bound-carts").ok();
      List<JsonNode> heard = news.take(7);
      assertThat(summaries(heard))
          .containsExactly(
              "enter c",
              "suspended",
              "exit/suspended c",
              "resumed",
              "enter c",
              "suspended",
              "exit/suspended c");
      assertThat(heard.get(1).get("message").asString()).contains("least");
      assertThat(heard.get(5).get("message").asString()).contains("has been deleted");
    }
  }

  @Test
  void aNewSubtypeJoinsARunningQueryWithTheSubjectsThatItHas() {
    MeridianSource.declare(admin, "Capstan", Map.of());
    MeridianSource.declare(admin, "MiniCapstan", Map.of()).report("old", Map.of("load", 1));
    try (TestSubscription news =
        admin.subscribe(Map.of("query", "SELECT id FROM Capstan WHERE load > 0"))) {
      MeridianSource minis =
          MeridianSource.declare(admin, "MiniCapstan", Map.of("extends", "Capstan"));
      assertThat(summaries(news.take(1))).containsExactly("enter old");

      MeridianSource.declare(admin, "Capstan", Map.of("fresh", "1 second"));
      assertThat(summaries(news.take(1))).containsExactly("unknown old");
      minis.report("old", Map.of("load", 0));
      assertThat(summaries(news.take(1))).containsExactly("exit/left old");
    }
  }

  @Test
  void aJoinOfTooManyRowsSuspendsItsOwnSubscriptionAndNoOther() {
    MeridianSource bricks = MeridianSource.declare(admin, "Brick", Map.of());
    admin.send(
        bricks.source(),
        IntStream.range(0, 150)
            .mapToObj(i -> Map.of("subject", "b" + i, "values", Map.of("load", 1)))
            .toList());
    define(
        "bricks",
        "SELECT a.id FROM Brick a, Brick b WHERE a.load > :least AND b.load > :least",
        5,
        100);
    try (TestSubscription modest = admin.subscribe(Map.of("service", "bricks"));
        TestSubscription greedy =
            admin.subscribe(Map.of("service", "bricks", "params", Map.of("least", 0)))) {
      JsonNode kindsAndHooks = greedy.next();
      assertThat(kindsAndHooks.get("kind").asString()).isEqualTo("suspended");
      assertThat(kindsAndHooks.get("message").asString()).contains("more than 20,000 rows");
      assertThat(admin.get(greedy.path()).field("state")).isEqualTo("suspended");

      bricks.report("b7", Map.of("load", 9));
      assertThat(summaries(modest.take(1))).containsExactly("enter b7 b7");
    }
  }

  @Test
  void aPurgeGivesRemovedAndLeavesNothingWithTheWatchdogs() throws SQLException {
    MeridianSource walkers = MeridianSource.declare(admin, "PurgedWalker", Map.of());
    walkers.report("forget-me", north(0));
    walkers.report("other", north(1));
    String near =
        "SELECT w.id FROM Self me, PurgedWalker w WHERE w.id <> me.id AND DIFF(me.location, w.location) < 9 m";
    try (TestSubscription hers =
            admin.subscribe(Map.of("query", near, "self", "PurgedWalker/forget-me"));
        TestSubscription others =
            admin.subscribe(Map.of("query", near, "self", "PurgedWalker/other"))) {
      hers.take(1);
      others.take(1);
      assertThat(traces("forget-me")).isPositive();

      admin.done(admin.delete("/v1/subjects/PurgedWalker/forget-me?purge=true"));
      assertThat(summaries(others.take(1))).containsExactly("exit/removed other forget-me");
      assertThat(traces("forget-me")).isZero();
    }
  }

  @Test
  void purgingTheSafetyLeadLeavesHerWorkersCovered() throws SQLException {
    MeridianSource staff = MeridianSource.declare(admin, "LeadStaff", Map.of());
    staff.report("the-lead", north(0));
    ApiClient lead =
        admin.newKey(Map.of("name", "lead", "role", "admin", "subject", "LeadStaff/the-lead"));
    String id =
        lead.subscribe(
                Map.of("query", "SELECT id FROM Self WHERE load > 0", "self", "LeadStaff/worker"))
            .id();
    try (TestSubscription workers = new TestSubscription(admin, id)) {
      admin.done(admin.delete("/v1/subjects/LeadStaff/the-lead?purge=true"));
      staff.report("worker", Map.of("load", 1));
      assertThat(summaries(workers.take(1))).containsExactly("enter worker");
      assertThat(traces("the-lead")).isZero();
    }
  }

  @Test
  void aPartnerMayHoldOnlySoManyDifferentQueries() {
    MeridianSource.declare(admin, "QuotaCart", Map.of());
    ApiClient partner =
        admin.newKey(Map.of("name", "quota", "role", "partner", "types", List.of("QuotaCart")));
    String query = "SELECT id FROM QuotaCart WHERE load > ";
    List<TestSubscription> held =
        IntStream.range(0, 25)
            .parallel()
            .mapToObj(i -> partner.subscribe(Map.of("query", query + i)))
            .toList();
    assertThat(partner.post("/v1/subscriptions", Map.of("query", query + 25)).problem(409))
        .contains("25 different queries");
    partner.subscribe(Map.of("query", query + 0)).close();
    held.parallelStream().forEach(TestSubscription::close);
  }

  private void define(String service, String query, int usual, int most) {
    Map<String, Object> least = Map.of("type", "number", "default", usual, "max", most);
    admin
        .put("/v1/services/" + service, Map.of("query", query, "params", Map.of("least", least)))
        .ok();
  }

  private List<JsonNode> watchdogsOf(String service) {
    return admin.all("/v1/watchdogs").stream()
        .filter(dog -> service.equals(dog.path("service").asString(null)))
        .toList();
  }

  private static int traces(String id) throws SQLException {
    try (var database = TestHubs.shared().database();
        var count =
            database.prepareStatement(
                """
                SELECT count(*) FROM (
                  SELECT w::text FROM query.watches w
                  UNION ALL SELECT s::text FROM notification.subscriptions s
                  UNION ALL SELECT r::text FROM query.watch_rows r
                  UNION ALL SELECT d::text FROM query.watchdogs d
                  UNION ALL SELECT subject || encode(body, 'escape') FROM query.watchdog_subjects
                  UNION ALL SELECT encode(body, 'escape') FROM query.watchdog_outbox
                ) AS everything (line) WHERE strpos(line, ?) > 0
                """)) {
      count.setString(1, id);
      var result = count.executeQuery();
      result.next();
      return result.getInt(1);
    }
  }
}
