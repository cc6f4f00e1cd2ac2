package dev.tendril.notification;

import static dev.tendril.model.events.Matches.Kind.ENTER;
import static dev.tendril.model.events.Matches.Kind.EXIT;
import static dev.tendril.model.events.Matches.Kind.RESUMED;
import static dev.tendril.model.events.Matches.Kind.SUSPENDED;
import static dev.tendril.model.events.Matches.Kind.UPDATE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.model.ApiCaller;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.KeyRole;
import dev.tendril.model.SubjectId;
import dev.tendril.model.Verdict;
import dev.tendril.model.VerdictUpdate;
import dev.tendril.model.WatchdogVerdictReport;
import dev.tendril.model.events.Matches;
import dev.tendril.model.events.Matches.Kind;
import dev.tendril.model.events.Matches.Match;
import dev.tendril.model.events.Matches.Reason;
import dev.tendril.model.events.Purge;
import dev.tendril.platform.broker.BrokerClient;
import dev.tendril.platform.broker.BrokerDestinations;
import dev.tendril.testkit.TestServers;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.jdbc.core.simple.JdbcClient;
import tools.jackson.databind.JsonNode;

/**
 * Two instances on a real database and broker. The test plays the watchdog, so that it can repeat
 * messages; with query-service failing, subscriptions stay pending and the hub counts as stalled.
 */
@Timeout(value = 180, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class InboxTest {
  private static final Instant NOON = Instant.parse("2026-05-01T12:00:00Z");
  private static final ApiCaller ADMIN = caller(KeyRole.ADMIN, null);

  private static final Verdict WARNING =
      Verdict.of(List.of(new Verdict.Row(List.of("Crane/~1"), Map.of("crane", "a"))), List.of());

  private static RunningNotificationService one;
  private static RunningNotificationService other;
  private static StubQueryService query;

  @BeforeAll
  static void start() throws IOException {
    var settings = TestServers.fresh().properties();
    one = RunningNotificationService.start(settings);
    other = RunningNotificationService.start(settings);
    query = new StubQueryService(one);
  }

  @AfterAll
  static void stop() {
    query.close();
    Stream.of(one, other).parallel().forEach(instance -> instance.context().close());
  }

  @Test
  void aRepeatedMessageIsStoredOnceAndAnAcknowledgedOneDoesNotReturn() {
    var inbox = new Inbox(Map.of());
    Matches first = inbox.send(inbox.next(ENTER, "a"), inbox.next(EXIT, "a"));
    List<String> ids = values(inbox.holding(2), "id");
    inbox.acknowledge(ids.subList(0, 1));
    inbox.acknowledge(ids.subList(0, 1));

    send(first);
    inbox.send(inbox.next(ENTER, "b"));

    JsonNode page = inbox.holding(2);
    assertThat(told(page)).containsExactly("exit a", "enter b");
    assertThat(values(page, "id").get(0)).isEqualTo(ids.get(1));
    assertThat(page.path("removed").asInt()).isZero();
  }

  @Test
  void aLongPollAtEitherInstanceIsAnsweredByTheNextNotification() {
    var inbox = new Inbox(Map.of());
    awaitStall(inbox);
    eventually().until(() -> listeners(one) == 0 && listeners(other) == 0);
    var polls =
        Stream.of(one, other)
            .map(at -> at.poll(inbox.owner, inbox.notifications() + "?wait=100s"))
            .toList();
    eventually().until(() -> listeners(one) == 1 && listeners(other) == 1);

    inbox.send(inbox.next(ENTER, "a"));

    assertThat(polls).allSatisfy(poll -> assertThat(told(poll.join())).containsExactly("enter a"));
  }

  @Test
  void aLongPollThatFindsNothingEndsEmptyAndSaysHowThingsStand() {
    var inbox = new Inbox(Map.of());

    JsonNode page = one.poll(inbox.owner, inbox.notifications() + "?wait=100ms").join();

    assertThat(page.path("items")).isEmpty();
    assertThat(page.path("state").asString()).isEqualTo("pending");
  }

  @Test
  void aStreamResumesAtAnotherInstanceAfterTheLastEventId() {
    var inbox = new Inbox(Map.of());
    inbox.send(inbox.next(ENTER, "a"), inbox.next(ENTER, "b"));
    String first = values(inbox.holding(2), "id").get(0);

    try (var lines = other.stream(inbox.owner, inbox.notifications(), first)) {
      inbox.send(inbox.next(EXIT, "a"));
      inbox.holding(3);
      var data = lines.filter(line -> line.startsWith("data: {\"id\"")).limit(2);

      assertThat(data.map(line -> describe(JsonMappers.TEXT.readTree(line.substring(6)))).toList())
          .containsExactly("enter b", "exit a");
    }
    inbox.delete();
  }

  @Test
  void aStreamReportsRemovalsAStallAndItsEnd() {
    var inbox = new Inbox(Map.of("storage", Map.of("policy", "latest-only")));
    inbox.send(inbox.next(ENTER, "a"), inbox.next(EXIT, "a"));
    inbox.holding(1);

    try (var lines = other.stream(inbox.owner, inbox.notifications(), null)) {
      var events = lines.iterator();
      eventually().until(events::next, line -> line.contains("\"removed\":1,\"stalled\":true"));
      inbox.delete();
      var rest = new ArrayList<String>();
      events.forEachRemaining(rest::add);

      assertThat(String.join("\n", rest)).contains("event: status\ndata: {\"state\":\"ended\"");
    }
  }

  @Test
  void aClientThatDoesNotReadHoldsUpNobodyAndLosesNothing() {
    var slow = new Inbox(Map.of());
    var quick = new Inbox(Map.of());
    int count = 800;
    try (var unread = one.stream(slow.owner, slow.notifications(), null)) {
      slow.padding = "x".repeat(20_000);
      for (int batch = 0; batch < count / 50; batch++) {
        slow.send(
            IntStream.range(0, 50).mapToObj(i -> slow.next(UPDATE, "a")).toArray(Match[]::new));
      }
      try (var lines = one.stream(quick.owner, quick.notifications(), null)) {
        quick.send(quick.next(ENTER, "b"));
        assertThat(lines.anyMatch(line -> line.contains("\"enter\""))).isTrue();
      }
      assertThat(count("delivered IS NOT NULL AND subscription::text = ?", slow.id))
          .isLessThan(count);

      assertThat(unread.filter(line -> line.startsWith("id: ")).limit(count).toList())
          .isEqualTo(
              IntStream.rangeClosed(1, count)
                  .mapToObj(n -> "id: " + slow.id + "_hub_" + n)
                  .toList());
    }
    slow.delete();
    quick.delete();
  }

  @Test
  void aPageOfLargeRowsIsCutShortAndGoesOnByItsCursor() {
    var inbox = new Inbox(Map.of());
    inbox.padding = "x".repeat(60_000);
    inbox.send(inbox.next(ENTER, "a"), inbox.next(ENTER, "b"), inbox.next(ENTER, "c"));
    inbox.holding(3);

    JsonNode first = one.get(inbox.owner, inbox.notifications() + "?limit=10");
    JsonNode second =
        one.get(
            inbox.owner,
            inbox.notifications() + "?limit=1&cursor=" + first.path("next").asString());

    assertThat(told(first)).containsExactly("enter a", "enter b");
    assertThat(told(second)).containsExactly("enter c");
    assertThat(second.path("next").isNull()).isTrue();
  }

  @Test
  void dropOldestKeepsTheNewest() {
    var inbox = new Inbox(Map.of("storage", Map.of("policy", "drop-oldest", "limit", 2)));
    inbox.send(inbox.next(ENTER, "a"), inbox.next(UPDATE, "a"));
    inbox.send(inbox.next(UPDATE, "a"), inbox.next(ENTER, "b"), inbox.next(EXIT, "a"));

    assertThat(told(inbox.afterRemoving(3))).containsExactly("enter b", "exit a");
  }

  @Test
  void dropLeastImportantKeepsTheAlarmsThatStillStand() {
    var inbox = new Inbox(Map.of("storage", Map.of("limit", 2)));
    inbox.send(inbox.next(ENTER, "a"), inbox.next(ENTER, "b"));
    inbox.holding(2);
    inbox.send(inbox.next(UPDATE, "a"), inbox.next(EXIT, "b"));
    assertThat(told(inbox.afterRemoving(2))).containsExactly("enter a", "exit b");

    inbox.send(inbox.next(ENTER, "c"));

    assertThat(told(inbox.afterRemoving(3))).containsExactly("enter a", "enter c");
  }

  @Test
  void latestOnlyLeavesOneForEachRow() {
    var inbox = new Inbox(Map.of("storage", Map.of("policy", "latest-only")));
    inbox.send(inbox.next(ENTER, "a"), inbox.next(ENTER, "b"));
    eventually().until(() -> count("subscription::text = ?", inbox.id) == 2);
    inbox.send(inbox.next(UPDATE, "a"), inbox.next(UPDATE, "b"), inbox.next(EXIT, "b"));

    assertThat(told(inbox.afterRemoving(3))).containsExactly("enter a", "exit b");
  }

  @Test
  void whatExpiresIsCountedAndStaysOnRecord() {
    var inbox = new Inbox(Map.of("storage", Map.of("validFor", "1s")));
    inbox.send(inbox.next(ENTER, "a"));

    assertThat(inbox.afterRemoving(1).path("items")).isEmpty();
    assertThat(values(inbox.record(), "removal")).containsExactly("expired");
  }

  @Test
  void aOneShotSubscriptionEndsWithItsFirstEnter() {
    var inbox = new Inbox(Map.of("once", true, "priority", 7));
    inbox.send(inbox.next(ENTER, "a"), inbox.next(ENTER, "b"), inbox.next(EXIT, "a"));

    JsonNode page = inbox.holding(1);

    assertThat(told(page)).containsExactly("enter a");
    assertThat(values(page, "priority")).containsExactly("7");
    assertThat(page.path("state").asString()).isEqualTo("ended");
  }

  @Test
  void aSuspensionShowsInTheStateUntilItIsLifted() {
    var inbox = new Inbox(Map.of());
    inbox.send(inbox.notice(SUSPENDED, "Too many rows."));
    assertThat(inbox.holding(1).path("reason").asString()).isEqualTo("Too many rows.");

    inbox.send(inbox.notice(RESUMED, null));

    assertThat(inbox.holding(2).path("state").asString()).isEqualTo("active");
  }

  @Test
  void aPurgeLeavesOnlyExitsWithoutRowsAndThoseOnlyUntilAcknowledged() {
    var inbox = new Inbox(Map.of());
    Matches before =
        inbox.send(
            inbox.next(ENTER, "doomed"),
            inbox.next(UPDATE, "doomed"),
            inbox.next(EXIT, "doomed"),
            inbox.next(ENTER, "b"));
    inbox.acknowledge(values(inbox.holding(4), "id").subList(0, 1));

    send(Matches.of(new Purge("reception", new SubjectId("crane", "doomed"), 1, NOON)));
    send(before);
    inbox.send(inbox.next(EXIT, "b"));

    eventually().until(() -> told(inbox.page()).contains("exit b"));
    JsonNode page = inbox.afterRemoving(1);
    assertThat(values(page, "kind")).containsExactly("exit", "enter", "exit");
    assertThat(page.at("/items/0/reason").asString()).isEqualTo("removed");
    assertThat(page.at("/items/0/row").isNull()).isTrue();
    eventually()
        .until(
            () ->
                one.bean(JdbcClient.class)
                    .sql("SELECT 1 FROM record_purges")
                    .query()
                    .listOfRows()
                    .isEmpty());
    assertThat(inbox.record().toString()).doesNotContain("doomed");
    inbox.acknowledge(values(page, "id"));
    assertThat(count("notifications::text LIKE ?", "%doomed%")).isZero();
  }

  @Test
  void aPurgeTakesHerOwnSubscriptionsAndHerRecord() {
    var inbox = new Inbox(Map.of());
    inbox.send(inbox.next(ENTER, "a"), inbox.next(EXIT, "a"));
    inbox.holding(2);

    send(Matches.of(new Purge("reception", inbox.owner.subject(), 1, NOON)));

    eventually().until(() -> count("subscription::text = ?", inbox.id) == 0);
    one.call(ADMIN, "GET", inbox.path(), null, 404);
  }

  @Test
  void aDeadLetterCountsAsRemovedAndAPurgeReachesIntoIt() {
    var inbox = new Inbox(Map.of());
    var unusable =
        new Match("?", 1, ENTER, null, null, NOON, List.of(), List.of(), null, null, 1, null);
    inbox.send(inbox.next(ENTER, "buried"), unusable);
    inbox.send(inbox.next(ENTER, "b"));
    assertThat(told(inbox.afterRemoving(1))).containsExactly("enter b");
    assertThat(deadLetters()).contains("buried");

    send(Matches.of(new Purge("reception", new SubjectId("Crane", "buried"), 1, NOON)));

    eventually().until(() -> !deadLetters().contains("buried"));
  }

  @Test
  void aPendingSubscriptionStartsByItselfAndItsWatchdogIsStoppedAfterAnOutage() {
    var inbox = new Inbox(Map.of());

    query.accept(inbox.id);
    eventually().until(() -> inbox.page().path("state").asString().equals("active"));
    query.fail(inbox.id);
    inbox.delete();
    assertThat(query.watches(inbox.id)).isTrue();

    query.accept(inbox.id);
    eventually().until(() -> !query.watches(inbox.id));
  }

  @Test
  void aPendingSubscriptionThatIsRefusedEndsAndSaysWhy() {
    var inbox = new Inbox(Map.of());
    awaitStall(inbox);

    query.refuse(inbox.id);

    JsonNode page = one.poll(inbox.owner, inbox.notifications() + "?wait=100s").join();
    assertThat(page.path("state").asString()).isEqualTo("ended");
    assertThat(page.path("reason").asString()).contains(StubQueryService.REFUSAL);
  }

  @Test
  void anOwnerMayHoldOnlySoManyButAnAdminCanStillSubscribeHer() {
    var inbox = new Inbox(Map.of());
    one.bean(JdbcClient.class)
        .sql(
            """
            INSERT INTO subscriptions (id, owner, created, watch, locked, once, priority, policy, capacity, state)
            SELECT gen_random_uuid(), owner, created, watch, locked, once, priority, policy, capacity, 'active'
            FROM subscriptions, generate_series(2, 1000) WHERE id = ?::uuid
            """)
        .param(inbox.id)
        .update();

    JsonNode refusal =
        one.call(inbox.owner, "POST", "/v1/subscriptions", Map.of("service", "cranes"), 409);

    assertThat(refusal.path("detail").asString()).contains("1000 subscriptions");
    var onHerBehalf = Map.of("service", "cranes", "self", inbox.owner.subject(), "locked", true);
    one.call(ADMIN, "POST", "/v1/subscriptions", onHerBehalf, 202);
  }

  @Test
  void aServiceThatIsNotGrantedIsRefusedEvenWithoutQueryService() {
    ApiCaller worker = caller(KeyRole.DEVICE, new SubjectId("Worker", "ungranted"));

    one.call(worker, "POST", "/v1/subscriptions", Map.of("service", "payroll"), 403);

    assertThat(one.get(worker, "/v1/subscriptions").path("items")).isEmpty();
  }

  @Test
  void aDeadLetterThatIsReplayedAfterLaterOnesIsDeliveredOnceAndMarkedLate() {
    var inbox = new Inbox(Map.of("storage", Map.of("policy", "latest-only")));
    Matches lost =
        new Matches(
            Matches.HUB, List.of(inbox.next(ENTER, "a")), null, List.of(inbox.state(WARNING)));
    send(
        new Matches(
            Matches.HUB,
            List.of(inbox.next(EXIT, "a")),
            null,
            List.of(inbox.state(Verdict.CLEAR))));
    inbox.afterRemoving(1);

    send(lost);
    send(lost);
    inbox.send(inbox.next(EXIT, "b"));

    JsonNode page = eventually().until(inbox::page, it -> told(it).contains("exit b"));
    assertThat(told(page)).containsExactly("exit a", "enter a", "exit b");
    assertThat(page.path("items").valueStream().map(item -> item.has("late")))
        .containsExactly(false, true, false);
    assertThat(page.at("/verdict/rows")).isEmpty();
    assertThat(inbox.record().at("/items/0/late").asBoolean()).isTrue();
  }

  @Test
  void aReceiptEmptiesTheInboxAndAPersonMayStillAcknowledge() {
    var inbox = new Inbox(Map.of());
    inbox.send(inbox.next(ENTER, "a"), inbox.next(UPDATE, "a"), inbox.next(UPDATE, "a"));
    List<String> ids = values(inbox.holding(3), "id");

    var receipt = Map.of("ids", ids.subList(0, 2), "receipt", true);
    one.call(inbox.owner, "POST", inbox.path() + "/acks", receipt, 204);
    inbox.acknowledge(ids.subList(0, 1));
    one.call(inbox.owner, "POST", inbox.path() + "/acks", receipt, 204);

    assertThat(values(inbox.holding(1), "id")).containsExactly(ids.get(2));
    String her = inbox.owner.label();
    assertThat(inbox.record().path("items").valueStream())
        .map(
            it -> it.path("receivedBy").asString("") + "," + it.path("acknowledgedBy").asString(""))
        .containsExactly(her + "," + her, her + ",", ",");
    String csv =
        one.begin(ADMIN, "GET", "/v1/notifications?format=csv&subscription=" + inbox.id, null)
            .join()
            .body();
    assertThat(csv.lines().findFirst().orElseThrow())
        .contains("acknowledgedAt", "receivedAt,receivedBy");
  }

  @Test
  void aLeadsAcknowledgementDoesNotCountAsHers() {
    var inbox = new Inbox(Map.of());
    inbox.send(inbox.next(ENTER, "a"), inbox.next(UPDATE, "a"));
    List<String> ids = values(inbox.holding(2), "id");
    var hers =
        one.bean(JdbcClient.class)
            .sql("SELECT acknowledged IS NOT NULL FROM subscriptions WHERE id = ?::uuid")
            .param(inbox.id);

    one.call(ADMIN, "POST", inbox.path() + "/acks", Map.of("ids", ids.subList(0, 1)), 204);
    inbox.holding(1);
    assertThat(hers.query(Boolean.class).single()).isFalse();

    inbox.acknowledge(ids);
    assertThat(hers.query(Boolean.class).single()).isTrue();
  }

  @Test
  void aVerdictIsClearOnlyWhileQueryServiceVouchesForIt() {
    var inbox = new Inbox(Map.of());
    query.accept(inbox.id);
    send(new Matches(Matches.HUB, List.of(), null, List.of(inbox.state(Verdict.CLEAR))));
    try (var lines = other.stream(inbox.owner, inbox.notifications(), null)) {
      var events = lines.filter(line -> line.startsWith("data:")).iterator();
      assertThat(events.next()).contains("\"verdict\":{\"state\":\"unknown\"");

      query.report(new WatchdogVerdictReport(false, Set.of(), List.of(), false));
      eventually().until(events::next, line -> line.contains("\"state\":\"clear\""));
      var held = other.poll(inbox.owner, inbox.notifications() + "?wait=100s&verdict=clear");

      query.report(new WatchdogVerdictReport(false, Set.of(inbox.id), List.of(), false));
      assertThat(events.next()).contains("\"code\":\"stalled\"");
      assertThat(held.join().toString()).contains("\"code\":\"stalled\"");

      // Its message never came through the broker.
      query.report(
          new WatchdogVerdictReport(false, Set.of(), List.of(inbox.state(WARNING)), false));
      assertThat(events.next()).contains("\"state\":\"warning\"");
    } finally {
      query.report(null);
    }
    awaitStall(inbox);

    assertThat(one.get(inbox.owner, inbox.path() + "/verdict").at("/rows/0/subjects/0").asString())
        .isEqualTo("Crane/~1");
    assertThat(one.get(ADMIN, inbox.path() + "/verdict").at("/rows/0/subjects/0").asString())
        .isEqualTo("Crane/a");
    one.call(inbox.owner, "GET", inbox.notifications() + "?verdict=safe", null, 400);
    inbox.delete();
  }

  /** A subscription of a new worker, and the watchdog that writes to it. */
  private static final class Inbox {
    final ApiCaller owner =
        caller(KeyRole.DEVICE, new SubjectId("Worker", UUID.randomUUID().toString()));
    final String id;
    String padding = "";
    private long sequence;
    private long revision;

    Inbox(Map<String, Object> options) {
      var body = new HashMap<>(options);
      body.put("service", "cranes");
      id = one.call(owner, "POST", "/v1/subscriptions", body, 202).path("id").asString();
    }

    String path() {
      return "/v1/subscriptions/" + id;
    }

    String notifications() {
      return path() + "/notifications";
    }

    Match next(Kind kind, String crane) {
      return new Match(
          id,
          ++sequence,
          kind,
          kind == EXIT ? Reason.LEFT : null,
          null,
          NOON.plusSeconds(sequence),
          List.of(owner.subject().toString(), "Crane/~" + crane.hashCode()),
          List.of(owner.subject(), new SubjectId("Crane", crane)),
          Integer.toString(crane.hashCode()),
          JsonMappers.TEXT.writeValueAsString(Map.of("crane", crane, "padding", padding)),
          1,
          "{}");
    }

    VerdictUpdate state(Verdict verdict) {
      return new VerdictUpdate(
          id,
          ++revision,
          JsonMappers.TEXT.writeValueAsString(verdict),
          Map.of("Crane/~1", "Crane/a"),
          List.of("Crane"),
          List.of("location"));
    }

    Match notice(Kind kind, String message) {
      return new Match(
          id, ++sequence, kind, null, message, NOON, List.of(), List.of(), null, null, 1, "{}");
    }

    Matches send(Match... matches) {
      return InboxTest.send(new Matches(Matches.HUB, List.of(matches), null, List.of()));
    }

    JsonNode page() {
      return other.get(owner, notifications());
    }

    JsonNode holding(int count) {
      return eventually().until(this::page, page -> page.path("backlog").asInt() == count);
    }

    JsonNode afterRemoving(int count) {
      JsonNode page = eventually().until(this::page, it -> it.path("removed").asInt() == count);
      assertThat(page.path("backlog").asInt()).isEqualTo(page.path("items").size());
      return page;
    }

    JsonNode record() {
      return one.get(ADMIN, "/v1/notifications?subscription=" + id);
    }

    void acknowledge(List<String> ids) {
      one.call(owner, "POST", path() + "/acks", Map.of("ids", ids), 204);
    }

    void delete() {
      one.call(owner, "DELETE", path(), null, 204);
    }
  }

  private static Matches send(Matches message) {
    one.bean(BrokerClient.class).send(BrokerDestinations.MATCHES, message);
    return message;
  }

  private static ApiCaller caller(KeyRole role, SubjectId subject) {
    String key = UUID.randomUUID().toString();
    return new ApiCaller(
        key, "test", role, subject, null, List.of(), List.of(), List.of("cranes"), false);
  }

  private static List<String> values(JsonNode page, String field) {
    return page.path("items").valueStream().map(item -> item.path(field).asString()).toList();
  }

  private static List<String> told(JsonNode page) {
    return page.path("items").valueStream().map(InboxTest::describe).toList();
  }

  private static String describe(JsonNode notification) {
    return notification.path("kind").asString() + " " + notification.at("/row/crane").asString("");
  }

  private static int count(String condition, String value) {
    return one.bean(JdbcClient.class)
        .sql("SELECT count(*) FROM notifications WHERE " + condition)
        .param(value)
        .query(Integer.class)
        .single();
  }

  private static String deadLetters() {
    return one.bean(JdbcClient.class)
        .sql("SELECT coalesce(string_agg(encode(body, 'escape'), ''), '') FROM dead_letters")
        .query(String.class)
        .single();
  }

  private static int listeners(RunningNotificationService at) {
    return (int)
        at.bean(MeterRegistry.class).get("tendril.notifications.listeners").gauge().value();
  }

  /** Waits out the first stall, because a stall that begins during a poll would end it. */
  private static void awaitStall(Inbox inbox) {
    for (RunningNotificationService at : List.of(one, other)) {
      eventually()
          .until(() -> at.get(inbox.owner, inbox.notifications()).path("stalled").asBoolean());
    }
  }

  private static ConditionFactory eventually() {
    return Awaitility.await().atMost(Duration.ofMinutes(1)).pollInterval(Duration.ofMillis(30));
  }
}
