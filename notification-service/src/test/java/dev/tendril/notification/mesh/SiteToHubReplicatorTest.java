package dev.tendril.notification.mesh;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tendril.dens.state.AuditStamp;
import dev.tendril.dens.state.DeliveryState;
import dev.tendril.dens.state.ErasedTimesEntry;
import dev.tendril.dens.state.NotificationEntry;
import dev.tendril.dens.state.NotificationEntry.Addressee;
import dev.tendril.dens.state.PublishedTypesEntry;
import dev.tendril.dens.state.ReplicaEntry;
import dev.tendril.dens.state.ReplicaEntryId;
import dev.tendril.dens.state.ReplicatedEntrySet;
import dev.tendril.dens.state.SubscriptionEntry;
import dev.tendril.dens.state.SubscriptionOptions;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.KeyRole;
import dev.tendril.model.SubjectId;
import dev.tendril.model.Verdict;
import dev.tendril.model.VerdictUpdate;
import dev.tendril.model.WatchRequest;
import dev.tendril.model.events.Matches.Kind;
import dev.tendril.model.events.Matches.Match;
import dev.tendril.notification.RunningNotificationService;
import dev.tendril.notification.inbox.ErasedValueRedactor;
import dev.tendril.notification.inbox.ErasedValueRedactor.ErasedPeriod;
import dev.tendril.notification.subscriptions.AgentHeartbeatMonitor;
import dev.tendril.notification.subscriptions.AlertDelayMonitor.DelayStatus;
import dev.tendril.notification.subscriptions.SubscriptionStatusReader;
import dev.tendril.notification.subscriptions.VerdictWriter;
import dev.tendril.platform.JdbcColumnConverter;
import dev.tendril.testkit.TestServers;
import java.io.IOException;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.simple.JdbcClient;
import tools.jackson.databind.JsonNode;

/** The test plays an agent, and hands the hub the entries that a merge would bring. */
class SiteToHubReplicatorTest {
  private static final ApiCaller ADMIN = key(KeyRole.ADMIN, null, null);
  private static RunningNotificationService hub;

  private final String site = UUID.randomUUID().toString();
  private final SubjectId crane = new SubjectId("Crane", site);
  private final ApiCaller worker = key(KeyRole.DEVICE, new SubjectId("Worker", site), site);
  private final Instant later = Instant.now().plusSeconds(600).truncatedTo(ChronoUnit.SECONDS);
  private ReplicaEntryId lastId = ReplicaEntryId.first(new SecureRandom());
  private SubscriptionEntry subscription;

  @BeforeAll
  static void start() throws IOException {
    hub = RunningNotificationService.start(TestServers.fresh().properties());
  }

  @AfterAll
  static void stop() {
    hub.context().close();
  }

  @BeforeEach
  void subscribe() {
    var watch =
        new WatchRequest(null, "cranes", Map.of(), worker.subject(), worker, worker, "salt");
    subscription =
        SubscriptionEntry.of(
            lastId, UUID.randomUUID(), Instant.now(), watch, SubscriptionOptions.DEFAULT, 0);
    merge(subscription, new PublishedTypesEntry("gate", 1, Set.of("boat")));
    String clear = JsonMappers.TEXT.writeValueAsString(Verdict.CLEAR);
    var verdict =
        new VerdictUpdate(
            subscription.id().toString(),
            1,
            clear,
            Map.of(),
            List.of("Crane"),
            List.of("location"));
    hub.bean(VerdictWriter.class).store(List.of(verdict));
  }

  @Test
  void anEnterThatNoReadingFollowsStallsTheVerdictOnlyUntilThatAgentsExit() {
    assertThat(stalledByAgent()).isFalse();

    merge(raised("gate", Kind.ENTER, 0), raised("other", Kind.EXIT, 1));
    assertThat(stalledByAgent()).isTrue();

    merge(raised("gate", Kind.EXIT, 2));
    assertThat(stalledByAgent()).isFalse();

    merge(raised("gate", Kind.ENTER, 3));
    assertThat(stalledByAgent()).isTrue();
  }

  @Test
  void aRowThatAnAgentRaisedBeforeItHeardOfAnErasureIsEmptied() {
    erasedAtTheHub("location");
    merge(raised("gate", Kind.ENTER, 2), raised("other", Kind.ENTER, 2));
    assertThat(rowsOnRecord()).containsExactly("gate kept", "other kept");

    merge(raised("gate", Kind.UPDATE, 3), raised("gate", Kind.ENTER, 5), usedUntil(5));

    assertThat(rowsOnRecord())
        .containsExactly("gate erased", "other kept", "gate erased", "gate kept");
  }

  @Test
  void anAgentCannotEmptyARowWhoseQueryReadNoErasedItem() {
    erasedAtTheHub("load");
    merge(raised("gate", Kind.ENTER, 2));

    merge(usedUntil(5));

    assertThat(rowsOnRecord()).containsExactly("gate kept");
  }

  @Test
  void scatteredErasuresReachASiteInOneTransaction() {
    List<ErasedPeriod> periods =
        IntStream.range(0, 1_200)
            .mapToObj(
                i ->
                    new ErasedPeriod(
                        "boat/" + i % 3, later.plusSeconds(2L * i), later.plusSeconds(2L * i + 1)))
            .toList();

    hub.context().publishEvent(new ErasedValueRedactor.ValuesErased(periods));

    ReplicatedEntrySet replica = hub.bean(SiteReplicaRepository.class).read(site);
    for (ErasedPeriod period : periods) {
      SubjectId boat = SubjectId.parse(period.owner());
      assertThat(replica.erased(boat, period.from())).isTrue();
      assertThat(replica.erased(boat, period.until())).isFalse();
    }
    String writers =
        "SELECT DISTINCT xmin::text FROM mesh_entries WHERE site = ? AND key LIKE '#erased:%'";
    assertThat(hub.bean(JdbcClient.class).sql(writers).param(site).query(String.class).list())
        .hasSize(1);
  }

  @Test
  void unsubscribingAtAnAgentEmptiesTheInboxAtTheHub() {
    merge(raised("gate", Kind.ENTER, 0));

    merge(subscription.delete(new AuditStamp(Instant.now(), "", worker.id())));

    assertThat(record().map(it -> it.path("removal").asString())).containsExactly("unsubscribed");
  }

  @Test
  void aSilentAgentThatPublishesOtherTypesIsUnreachableNeitherInAPollNorInTheSubscription() {
    var heartbeats = hub.bean(AgentHeartbeatMonitor.class);
    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> heartbeats.unreachable(site, List.of("Boat")) != null);
    String path = "/v1/subscriptions/" + subscription.id();

    assertThat(hub.get(ADMIN, path + "/notifications").has("unreachable")).isFalse();
    assertThat(hub.get(ADMIN, path).has("unreachable")).isFalse();
  }

  private void merge(ReplicaEntry... entries) {
    var keys = new SiteApiKeys(site, Map.of(worker.id(), worker), Map.of(worker.owner(), worker));
    hub.bean(SiteToHubReplicator.class).run(keys, List.of(entries));
  }

  private NotificationEntry raised(String agent, Kind kind, int second) {
    lastId = lastId.next();
    UUID id = subscription.id();
    var match =
        new Match(
            id.toString(),
            lastId.serial(),
            kind,
            null,
            null,
            later.plusSeconds(second),
            List.of("Crane/~1"),
            List.of(crane),
            "row",
            "{\"distance\":5}",
            1,
            "{}");
    return new NotificationEntry(
        lastId,
        NotificationEntry.id(id, lastId),
        Addressee.of(subscription),
        agent,
        match,
        0,
        List.of(),
        0,
        DeliveryState.NONE);
  }

  /** The crane's reading of second 0 was erased in second 1. */
  private void erasedAtTheHub(String item) {
    hub.bean(JdbcClient.class)
        .sql(
            """
            INSERT INTO erased_spans (subject, item, time, until, arrived, erased, searches)
            VALUES (:subject, :item, :time, :until, 'empty', :until, 0)
            """)
        .param("subject", ApiCaller.ownerOf(crane))
        .param("item", item)
        .param("time", JdbcColumnConverter.timestamp(later))
        .param("until", JdbcColumnConverter.timestamp(later.plusSeconds(1)))
        .update();
  }

  private ErasedTimesEntry usedUntil(int second) {
    return ErasedTimesEntry.ofRows(
        "gate", ApiCaller.ownerOf(crane), later, later.plusSeconds(second));
  }

  private Stream<JsonNode> record() {
    return hub.get(ADMIN, "/v1/notifications?subscription=" + subscription.id())
        .path("items")
        .valueStream();
  }

  private Stream<String> rowsOnRecord() {
    return record()
        .map(it -> it.path("node").asString() + (it.path("row").isNull() ? " erased" : " kept"));
  }

  /** Leaves out the stall that the missing query-service causes. */
  private boolean stalledByAgent() {
    var statuses = hub.bean(SubscriptionStatusReader.class);
    return hub
        .bean(JdbcClient.class)
        .sql(
            "SELECT %s FROM subscriptions s WHERE id = ?"
                .formatted(SubscriptionStatusReader.COLUMNS))
        .param(subscription.id())
        .query((row, index) -> statuses.status(row, new DelayStatus(false, Set.of()), false))
        .single()
        .verdict()
        .reasons()
        .stream()
        .anyMatch(reason -> reason.code() == Verdict.ReasonCode.STALLED);
  }

  private static ApiCaller key(KeyRole role, SubjectId subject, String site) {
    String id = UUID.randomUUID().toString();
    return new ApiCaller(
        id, "test", role, subject, site, List.of(), List.of(), List.of("cranes"), false);
  }
}
