package dev.tendril.e2e.console;

import static dev.tendril.e2e.harness.ApiClient.point;
import static dev.tendril.e2e.harness.ApiClient.reading;
import static dev.tendril.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.e2e.harness.AgentProcess;
import dev.tendril.e2e.harness.ApiClient;
import dev.tendril.e2e.harness.CuttableProxy;
import dev.tendril.e2e.harness.HubProcess;
import dev.tendril.e2e.harness.TestHubs;
import dev.tendril.e2e.harness.TestPorts;
import dev.tendril.e2e.harness.TestSubscription;
import java.net.URI;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.ResourceLock;
import tools.jackson.databind.JsonNode;

@ResourceLock(TestHubs.CONSOLE)
class WorkerPageIT {
  private static final String VERDICT = ".verdict";

  private static final Map<String, String> LEAD = Map.of("name", "lead", "role", "admin");

  @RegisterExtension static final HeadlessBrowser browser = new HeadlessBrowser();

  private final HubProcess hub = TestHubs.exclusive(TestHubs.CONSOLE);
  private final ApiClient admin = hub.admin();

  /** WebKit's rules: a wake lock only during a tap, and an audio session that heeds the switch. */
  private static final String IPHONE =
      """
      navigator.audioSession = { type: "auto" };
      let tapping = false;
      addEventListener("click", () => { tapping = true; setTimeout(() => { tapping = false; }); }, true);
      if (navigator.wakeLock) navigator.wakeLock.request = async () => {
        if (!tapping) throw new DOMException("", "NotAllowedError");
        return { released: false, release() { this.released = true; } };
      };
      """;

  private static final String COUNT_TONES =
      """
      const start = OscillatorNode.prototype.start;
      OscillatorNode.prototype.start = function (when) { window.tones = (window.tones ?? 0) + 1; start.call(this, when); };
      """;

  /** A phone at rest gives its position once to each request, and never repeats it. */
  private static final String AT_REST =
      """
      navigator.geolocation.watchPosition = (found) =>
        setTimeout(found, 0, { coords: { latitude: 60.002, longitude: 25, accuracy: 7 } });
      """;

  /** Defines workers, cranes and a warning, and returns the grants of a worker's phone. */
  private Map<String, Object> define(String name) {
    admin.declare(name + "Worker", name + "-phones", Map.of("location", "point"));
    admin.declare(name + "Crane", name + "-cranes", Map.of("location", "point"));
    String query =
        """
        SELECT c.id AS crane, DIFF(me.location, c.location) AS distance
        FROM Self me, %sCrane c WHERE DIFF(me.location, c.location) < :range
        """;
    var range = Map.of("range", Map.of("type", "distance", "default", "100 feet"));
    admin
        .put(
            "/v1/services/" + name + "-warning",
            Map.of("query", query.formatted(name), "params", range))
        .ok();
    return new HashMap<>(
        Map.of(
            "name",
            "phone",
            "role",
            "device",
            "subject",
            name + "Worker/alice",
            "sources",
            List.of(name + "-phones"),
            "services",
            List.of(name + "-warning")));
  }

  private String link(Map<String, Object> grants) {
    return hub.url() + admin.post("/v1/sign-in-links", grants).field("path");
  }

  private TestSubscription lock(String name, String range) {
    return admin.subscribe(
        Map.of(
            "service",
            name + "-warning",
            "self",
            name + "Worker/alice",
            "locked",
            true,
            "params",
            Map.of("range", range)));
  }

  private List<JsonNode> warnings(String name) {
    return admin.all("/v1/notifications?kind=enter&service=" + name + "-warning");
  }

  /** The poll that is being held then gets 404. */
  private void switchOff(String name) {
    browser.expectFailuresOf(hub.url() + "/v1/subscriptions/");
    browser.click(name + "-warning");
    browser.sees(VERDICT, "OFF");
  }

  private static void tap() {
    browser.clickMiddle(".verdict h1");
  }

  private static Map<String, Object> crane() {
    return reading("tower", Instant.now(), Map.of("location", point(60, 25)));
  }

  private static void standFromTheCrane(int metres) {
    browser.standAt(60 + metres / 111_195.0, 25);
  }

  private static void awaitContactAt(String kind, URI node) {
    browser.sees("dl", kind + " at " + node.getAuthority());
  }

  @Test
  void aWarningOutlastsAReloadAndLostContactIsNeverClear() {
    Map<String, Object> grants = define("page");
    admin.send("page-cranes", crane());
    try (CuttableProxy network = CuttableProxy.to(hub)) {
      standFromTheCrane(200);
      browser.open(network.url() + admin.post("/v1/sign-in-links", grants).field("path"));
      browser.sees(VERDICT, "OFF", "You will not be warned");
      browser.click("page-warning");
      browser.sees(VERDICT, "CLEAR");

      standFromTheCrane(10);
      browser.sees(VERDICT, "WARNING", "Crane tower is 32 feet away.");
      JsonNode untouched =
          eventually()
              .until(
                  () -> warnings("page"),
                  all -> !all.isEmpty() && all.get(0).hasNonNull("receivedAt"))
              .get(0);
      assertThat(untouched.hasNonNull("acknowledgedAt")).isFalse();
      browser.click("I have seen it");
      eventually().until(() -> warnings("page").get(0).hasNonNull("acknowledgedAt"));
      browser.reload();
      browser.sees("dl", "Sent, within 5 m");
      browser.sees(VERDICT, "WARNING");
      assertThat(browser.text(VERDICT)).doesNotContain("I have seen it");
      tap();

      standFromTheCrane(200);
      browser.sees(VERDICT, "CLEAR");
      browser.expectFailuresOf(network.url());
      network.cut();
      browser.sees(VERDICT, "UNKNOWN", "No contact");
      network.heal();
      browser.sees(VERDICT, "CLEAR");

      browser.click("page-warning");
      browser.sees(VERDICT, "OFF");
      assertThat(admin.all("/v1/subscriptions?service=page-warning")).isEmpty();
    }
  }

  @Test
  void aLeadsLockWinsAtOnceAndHisEndStaysEnded() {
    Map<String, Object> grants = define("lock");
    admin.send("lock-cranes", crane());
    standFromTheCrane(60);
    browser.open(link(grants));
    browser.click("lock-warning");
    browser.sees(VERDICT, "CLEAR");

    TestSubscription locked = lock("lock", "300 feet");
    browser.sees(VERDICT, "WARNING", "196 feet away");
    browser.sees(".toggle", "kept on by your site");
    eventually().until(() -> warnings("lock").stream().anyMatch(it -> it.has("receivedAt")));
    browser.click("I have seen it");
    eventually().until(() -> warnings("lock").get(0).hasNonNull("acknowledgedAt"));
    assertThat(warnings("lock")).hasSize(1);
    assertThat(running("lock")).containsExactly(locked.id());

    browser.expectFailuresOf(hub.url() + locked.path());
    locked.close();
    browser.sees(VERDICT, "ENDED", "Your site has ended lock-warning");
    browser.reload();
    browser.sees("dl", "Hub at");
    browser.sees(VERDICT, "ENDED");
    browser.click("I have seen it");
    browser.sees(VERDICT, "OFF");
    assertThat(running("lock")).isEmpty();
  }

  private List<String> running(String name) {
    return admin.all("/v1/subscriptions?service=" + name + "-warning").stream()
        .filter(subscription -> !subscription.path("state").asString().equals("ended"))
        .map(subscription -> subscription.path("id").asString())
        .toList();
  }

  @Test
  void anUntouchedIphoneIsNotReadyAndSoundsAWarningThatALeadAcknowledged() {
    Map<String, Object> grants = define("ready");
    admin.send("ready-cranes", crane());
    browser.beforeEachPage(IPHONE + COUNT_TONES);
    standFromTheCrane(200);
    try (TestSubscription locked = lock("ready", "100 feet")) {
      browser.open(link(grants));
      browser.sees(VERDICT, "NOT READY");
      browser.sees(".worker > :first-child", "NOT READY", "No sound", "The screen may sleep");
      locked.awaitVerdict("clear");
      assertThat(browser.text(VERDICT)).doesNotContain("CLEAR");
      tap();
      browser.sees(VERDICT, "CLEAR");
      browser.seesNo(".faults");
      browser.sees("dl", "Sound On", "Screen Kept on");
      assertThat(browser.script("return navigator.audioSession.type")).isEqualTo("playback");

      browser.leave();
      var near = Map.of("location", point(60 + 5 / 111_195.0, 25));
      admin.send("ready-phones", reading("alice", Instant.now(), near));
      locked.ack(locked.take(1));
      standFromTheCrane(5);
      browser.open(hub.url() + "/worker");
      browser.sees(VERDICT, "WARNING", "I have seen it");
      tap();
      eventually().until(() -> browser.script("return window.tones > 0"), Boolean.TRUE::equals);
      assertThat(running("ready")).containsExactly(locked.id());
      browser.leave();
    }
  }

  @Test
  void droppedFixesAndASilentCraneAreUnknown() {
    Map<String, Object> grants = define("doubt");
    admin.send("doubt-cranes", crane());
    String algorithm = "/v1/sources/doubt-phones/algorithm";
    admin.put(algorithm, Map.of("query", "SELECT * FROM READING WHERE accuracy < 1")).ok();
    standFromTheCrane(40);
    browser.open(link(grants));
    browser.click("doubt-warning");
    browser.sees("dl", "Sent, within 5 m");
    browser.sees(VERDICT, "UNKNOWN", "No usable position");

    admin.delete(algorithm).ok();
    browser.sees(VERDICT, "CLEAR");
    var briefly = Map.of("fresh", "2 seconds", "properties", Map.of("location", "point"));
    admin.put("/v1/types/doubtCrane", briefly).ok();
    browser.sees(VERDICT, "UNKNOWN", "silent");

    admin.put("/v1/types/doubtCrane", Map.of("properties", Map.of("location", "point"))).ok();
    admin.send("doubt-cranes", crane());
    standFromTheCrane(10);
    browser.sees(VERDICT, "WARNING");
    admin.put("/v1/types/doubtCrane", briefly).ok();
    browser.sees(VERDICT, "UNKNOWN");
    standFromTheCrane(36);
    eventually()
        .until(
            () ->
                admin.query("SELECT id FROM doubtWorker WHERE LAT(location) > 60.0003").size()
                    == 1);

    browser.open(hub.url() + admin.post("/v1/sign-in-links", LEAD).field("path"));
    browser.sees(".panel", "Unknown alice", "silent");
    browser.open(hub.url() + "/worker");
    tap();
    browser.sees(VERDICT, "UNKNOWN", "silent");
    assertThat(admin.all("/v1/notifications?service=doubt-warning&kind=exit"))
        .noneMatch(exit -> exit.path("reason").asString().equals("left"));
    switchOff("doubt");
  }

  @Test
  void aPhoneAtRestGoesOnReportingAndAUsedLinkShowsNobodyElsesVerdict() {
    Map<String, Object> grants = define("rest");
    admin.send("rest-cranes", crane());
    var hers = new HashMap<>(grants);
    hers.put("subject", "restWorker/beth");
    String used = link(hers);
    hub.anonymous().withKey(used.replaceFirst(".*=", "")).post("/v1/sign-ins", null).ok();

    browser.beforeEachPage(AT_REST);
    browser.open(link(grants));
    browser.click("rest-warning");
    eventually().until(() -> admin.all("/v1/subjects/restWorker").size() == 1);
    eventually().until(() -> admin.all("/v1/subjects/restWorker/alice/readings").size() >= 4);
    browser.sees(VERDICT, "CLEAR", "restWorker/alice");

    browser.expectFailuresOf(hub.url() + "/v1/sign-ins");
    browser.open(used);
    browser.sees("main", "This link did not sign you in", "signed in as restWorker/alice");
    browser.seesNo(VERDICT);
    browser.click("Go on as restWorker/alice");
    switchOff("rest");
  }

  @Test
  void sheIsStillWarnedWhenTheUplinkIsCutInTheMiddleOfHerWalk() {
    Map<String, Object> grants = define("walk");
    grants.put("site", "walk");
    String key = admin.post("/v1/keys", grants).field("key");
    ApiClient phone = hub.anonymous().withKey(key);
    int gatePort = TestPorts.free();
    try (CuttableProxy uplink = CuttableProxy.to(hub);
        AgentProcess gate =
            new AgentProcess(uplink.url(), AgentProcess.newKey(hub, "walk"))
                .flags("--mesh-port", gatePort, "--peers", "127.0.0.1:" + gatePort);
        AgentProcess mast =
            new AgentProcess(uplink.url(), AgentProcess.newKey(hub, "walk", "walk-cranes"))
                .flags("--mesh-port", TestPorts.free(), "--peers", "127.0.0.1:" + gatePort)) {
      List<AgentProcess> agents = List.of(gate, mast);
      agents.parallelStream().forEach(AgentProcess::start);
      for (AgentProcess agent : agents) {
        browser.allow(agent.url());
        ApiClient atAgent = agent.awaitKey(phone);
        eventually().until(() -> atAgent.get("/v1/me").json().path("agents").size() == 2);
        eventually().until(() -> agent.figure("mesh.members") == 2);
      }
      mast.client().post("/v1/sources/walk-cranes/readings", crane()).expect(202);

      // Her phone is on the site's network, so it too reaches the hub only by the uplink.
      standFromTheCrane(200);
      browser.open(uplink.url() + "/worker");
      browser.type("Key", key);
      browser.click("Sign in");
      browser.sees("dl", "Site agent at");
      browser.click("walk-warning");
      browser.sees(VERDICT, "CLEAR");
      standFromTheCrane(100);
      eventually()
          .until(
              () -> browser.script("return caches.match('/worker').then(Boolean)"),
              Boolean.TRUE::equals);

      browser.expectFailuresOf(uplink.url());
      uplink.cut();
      standFromTheCrane(10);
      browser.sees(VERDICT, "WARNING", "Crane tower is");
      browser.click("I have seen it");
      standFromTheCrane(100);
      browser.sees(VERDICT, "CLEAR");
      assertThat(admin.all("/v1/notifications?service=walk-warning&kind=enter")).isEmpty();

      // Two nodes may each report one event, and she has acknowledged only the first.
      uplink.heal();
      eventually()
          .untilAsserted(
              () ->
                  assertThat(admin.all("/v1/notifications?service=walk-warning&kind=enter"))
                      .anyMatch(entry -> entry.hasNonNull("acknowledgedAt")));

      // With no node left the page still opens, and it finds the hub when that is back.
      agents.forEach(agent -> browser.expectFailuresOf(agent.url()));
      uplink.cut();
      agents.forEach(AgentProcess::kill);
      browser.reload();
      browser.sees(VERDICT, "UNKNOWN", "No contact");
      uplink.heal();
      awaitContactAt("Hub", uplink.url());
      browser.sees(VERDICT, "UNKNOWN", "out of reach");

      browser.sees(".faults", "asks about your local network");
      browser.setPermission("local-network", "denied");
      browser.sees(".faults", "refuses this page the local network");
      browser.setPermission("local-network", "prompt");
    }
  }
}
