package dev.tendril.e2e.mesh;

import static dev.tendril.e2e.harness.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.dens.state.Dot;
import dev.tendril.dens.state.Entry;
import dev.tendril.dens.state.Fate;
import dev.tendril.dens.state.Fate.Removal;
import dev.tendril.dens.state.Mark;
import dev.tendril.dens.state.Notification;
import dev.tendril.dens.state.Notification.Addressee;
import dev.tendril.dens.state.Options;
import dev.tendril.dens.state.Subscription;
import dev.tendril.dens.storage.Storage;
import dev.tendril.e2e.harness.Agent;
import dev.tendril.e2e.harness.Client;
import dev.tendril.e2e.harness.Hub;
import dev.tendril.model.Caller;
import dev.tendril.model.Json;
import dev.tendril.model.SubjectId;
import dev.tendril.model.WatchRequest;
import dev.tendril.model.events.Matches.Kind;
import dev.tendril.model.events.Matches.Match;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/**
 * What the hub takes from an agent and gives to it. Each test has a site and a worker of its own.
 */
class HubMergeIT {
  private static final Instant NOON = Instant.parse("2026-05-01T12:00:00Z");
  private static final String SERVICE = "merge-fever";
  private static final AtomicInteger SITES = new AtomicInteger();

  private final Client admin = Hub.shared().admin();
  private final String site = "merge" + SITES.incrementAndGet();
  private final Client agentKey = admin.withKey(Agent.newKey(Hub.shared(), site));
  private final ScriptedAgent agent = new ScriptedAgent(agentKey);
  private final Client worker = worker(site, site);
  private final Caller her = holder(worker);

  @BeforeAll
  static void define() {
    Client admin = Hub.shared().admin();
    admin.declare("MergeWorker", "merge-phones", Map.of("heat", "number"));
    String query = "SELECT me.heat FROM Self me WHERE me.heat > 38";
    admin.put("/v1/services/" + SERVICE, Map.of("query", query)).ok();
  }

  @Test
  void whatHappenedInTheFieldJoinsTheInboxAndTheRecordOnce() {
    Subscription made = subscription(her, Options.DEFAULT);
    Notification first = notification(made, Kind.ENTER);
    Notification second = notification(made, Kind.EXIT);
    Notification third = notification(made, Kind.ENTER);
    Notification dropped =
        notification(made, Kind.UPDATE).with(Fate.removedAs(Removal.LIMIT, NOON));

    agent.bring(made, acknowledged(first, her), third, dropped);
    agent.bring(made, first, second, third, dropped);

    assertThat(fromTheField(made)).containsExactly(second.id(), third.id());
    JsonNode view = worker.get(path(made)).ok().json();
    assertThat(view.get("removed").asInt()).isOne();
    assertThat(entry(first).get("acknowledgedBy").asString()).isEqualTo("MergeWorker/" + site);
    assertThat(entry(first).get("acknowledgedAt").asString()).isEqualTo(NOON.toString());
    assertThat(entry(first).get("node").asString()).isEqualTo("crane");
    assertThat(entry(dropped).get("removal").asString()).isEqualTo("limit");

    agent.bring(acknowledged(second, her));
    worker.post(path(made) + "/acks", Map.of("ids", List.of(third.id()))).expect(204);

    assertThat(fromTheField(made)).isEmpty();
    eventually().until(() -> shared("crane").stream().allMatch(Notification::over));
  }

  @Test
  void theHubsOwnReachTheSiteAndFollowWhatIsDoneThere() {
    String edition = agentKey.get("/v1/mesh/news?agent=a").ok().field("edition");
    var locked =
        admin.subscribe(Map.of("service", SERVICE, "self", "MergeWorker/" + site, "locked", true));
    worker.send("merge-phones", Map.of("values", Map.of("heat", 40)));
    eventually()
        .until(
            () ->
                !agentKey
                    .get("/v1/mesh/news?agent=a&wait=5s&after=" + edition)
                    .field("edition")
                    .equals(edition));

    Notification warning = eventually().until(this::hubEnters, found -> !found.isEmpty()).get(0);
    Subscription shared = agent.fetch(Subscription.class).get(0);
    assertThat(warning.match().row()).contains("40");
    agent.bring(acknowledged(warning, her), shared.delete(new Mark(NOON, "", her.id())));

    assertThat(locked.peek()).noneMatch(item -> item.get("id").asString().equals(warning.id()));
    assertThat(entry(warning).get("acknowledgedKey").asString()).isEqualTo(her.id());
  }

  @Test
  void anUnsubscribeCrossesInEitherDirectionAndTheRecordOutlivesIt() {
    Subscription endedThere = subscription(her, Options.DEFAULT);
    Subscription endedHere = subscription(her, Options.DEFAULT);
    Notification late = notification(endedHere, Kind.ENTER);
    agent.bring(endedThere, endedHere);

    agent.bring(endedThere.delete(new Mark(NOON, "", her.id())));
    worker.delete(path(endedHere)).expect(204);
    agent.bring(endedThere, endedHere, late);

    assertThat(worker.all("/v1/subscriptions")).isEmpty();
    assertThat(entry(late).get("removal").asString()).isEqualTo("unsubscribed");
    eventually().until(() -> agent.fetch(Subscription.class).stream().allMatch(Subscription::over));
  }

  @Test
  void anAgentSpeaksOnlyForItsOwnSiteAndWithinItsKeysGrants() {
    Client stranger = worker(site + "-other", site + "-other");
    Caller him = holder(stranger);
    ScriptedAgent hisAgent =
        new ScriptedAgent(admin.withKey(Agent.newKey(Hub.shared(), site + "-other")));
    Subscription his = subscription(him, Options.DEFAULT);
    Notification hisWarning = notification(his, Kind.ENTER);
    hisAgent.bring(his, hisWarning);
    Subscription hers = subscription(her, Options.DEFAULT);
    Notification herWarning = notification(hers, Kind.ENTER);
    Caller neighbour = holder(worker(site + "-neighbour", site));

    agent.bring(
        his.delete(new Mark(NOON, "", him.id())),
        acknowledged(hisWarning, him),
        notification(his, Kind.EXIT),
        subscription(him, Options.DEFAULT),
        subscription(her, new Options(true, false, 0, Storage.DEFAULT)),
        subscription(watch("another", her.subject(), her), Options.DEFAULT),
        subscription(watch(SERVICE, him.subject(), her), Options.DEFAULT),
        hers.delete(new Mark(NOON, "", neighbour.id())),
        acknowledged(herWarning, neighbour));

    assertThat(ids(stranger.all("/v1/subscriptions"))).containsExactly(his.id().toString());
    assertThat(fromTheField(his)).containsExactly(hisWarning.id());
    assertThat(ids(worker.all("/v1/subscriptions"))).containsExactly(hers.id().toString());
    assertThat(fromTheField(hers)).containsExactly(herWarning.id());
    assertThat(eventually().until(() -> agent.fetch(Subscription.class), all -> !all.isEmpty()))
        .singleElement()
        .matches(again -> again.id().equals(hers.id()) && again.live());
    assertThat(agent.fetch(Notification.class)).allMatch(it -> it.to().id().equals(hers.id()));
    worker.post("/v1/mesh/merges", "x").problem(403);
    assertThat(agentKey.post("/v1/mesh/merges", "x").problem(400)).contains("field protocol");
  }

  @Test
  void whatIsOverIsFoldedAndStillCounted() {
    Subscription made = subscription(her, Options.DEFAULT);
    agent.bring(made);
    Entry[] replaced =
        Stream.generate(
                () -> notification(made, Kind.UPDATE).with(Fate.removedAs(Removal.REPLACED, NOON)))
            .limit(150)
            .toArray(Entry[]::new);

    agent.bring(replaced);
    agent.bring(replaced);

    assertThat(shared("crane")).isEmpty();
    assertThat(agent.fetch(Subscription.class).get(0).removals()).containsEntry("hub", 150L);
    assertThat(worker.get(path(made)).json().get("removed").asInt()).isEqualTo(150);
  }

  @Test
  void aPurgeEmptiesTheSitesReplicaAndNoMergeBringsHerBack() {
    worker.send("merge-phones", Map.of("values", Map.of("heat", 36)));
    Subscription made = subscription(her, Options.DEFAULT);
    Notification known = notification(made, Kind.ENTER);
    agent.bring(made, known);

    admin.done(admin.delete("/v1/subjects/MergeWorker/" + site + "?purge=true"));
    assertThat(agent.fetch(Entry.class).toString()).doesNotContain("/" + site);
    Caller newcomer = holder(worker(site, site));
    agent.bring(
        made, known, notification(made, Kind.EXIT), subscription(newcomer, Options.DEFAULT));

    assertThat(agent.fetch(Entry.Issued.class)).isEmpty();
    assertThat(admin.all("/v1/notifications?subscription=" + made.id())).isEmpty();
  }

  @Test
  void aSubscriptionFollowsItsOwnerToAnotherSite() {
    String id = worker.subscribe(Map.of("service", SERVICE)).id();
    eventually().until(() -> agent.fetch(Subscription.class).size() == 1);
    ScriptedAgent next =
        new ScriptedAgent(admin.withKey(Agent.newKey(Hub.shared(), site + "-next")));

    worker(site, site + "-next");
    admin.delete("/v1/keys/" + her.id()).expect(204);

    eventually().until(() -> agent.fetch(Subscription.class).isEmpty());
    eventually()
        .until(
            () ->
                next.fetch(Subscription.class).stream()
                    .anyMatch(it -> it.id().toString().equals(id)));
  }

  private Client worker(String name, String at) {
    return admin.newKey(
        Map.of(
            "name",
            name,
            "role",
            "device",
            "site",
            at,
            "subject",
            "MergeWorker/" + name,
            "sources",
            List.of("merge-phones"),
            "services",
            List.of(SERVICE)));
  }

  private static Caller holder(Client client) {
    return Json.TEXT.readValue(client.get("/v1/me").text(), Caller.class);
  }

  private static WatchRequest watch(String service, SubjectId self, Caller key) {
    return new WatchRequest(null, service, Map.of(), self, key, key, "salt");
  }

  private Subscription subscription(Caller key, Options options) {
    return subscription(watch(SERVICE, key.subject(), key), options);
  }

  private Subscription subscription(WatchRequest watch, Options options) {
    return Subscription.of(agent.dot(), UUID.randomUUID(), NOON, watch, options, 0);
  }

  private Notification notification(Subscription to, Kind kind) {
    Dot dot = agent.dot();
    SubjectId self = to.watch().self();
    Match match =
        new Match(
            to.id().toString(),
            dot.serial(),
            kind,
            null,
            null,
            NOON,
            List.of(self.toString()),
            List.of(self),
            "row",
            "{\"heat\":39}",
            1,
            "{}");
    String id = Notification.id(to.id(), dot);
    return new Notification(dot, id, Addressee.of(to), "crane", match, 0, List.of(), 0, Fate.NONE);
  }

  private static Notification acknowledged(Notification notification, Caller by) {
    return notification.with(Fate.acknowledgedBy(new Mark(NOON, by.name(), by.id())));
  }

  private List<Notification> shared(String node) {
    return agent.fetch(Notification.class).stream().filter(it -> it.node().equals(node)).toList();
  }

  private List<Notification> hubEnters() {
    return shared("hub").stream().filter(it -> it.kind() == Kind.ENTER).toList();
  }

  /** The hub's own watchdog may add to the inbox at any time. */
  private List<String> fromTheField(Subscription subscription) {
    return ids(admin.get(path(subscription) + "/notifications").items()).stream()
        .filter(id -> !id.contains("_hub_"))
        .toList();
  }

  private JsonNode entry(Notification notification) {
    return admin.all("/v1/notifications?subscription=" + notification.to().id()).stream()
        .filter(entry -> entry.get("id").asString().equals(notification.id()))
        .findFirst()
        .orElseThrow();
  }

  private static List<String> ids(List<JsonNode> items) {
    return items.stream().map(item -> item.get("id").asString()).toList();
  }

  private static String path(Subscription subscription) {
    return "/v1/subscriptions/" + subscription.id();
  }
}
