package dev.tendril.e2e.console;

import static dev.tendril.e2e.harness.Client.point;
import static dev.tendril.e2e.harness.Client.reading;
import static dev.tendril.e2e.harness.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.e2e.harness.Agent;
import dev.tendril.e2e.harness.Client;
import dev.tendril.e2e.harness.Hub;
import dev.tendril.e2e.harness.Link;
import dev.tendril.e2e.harness.Ports;
import java.net.URI;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("once")
class WorkerPageIT {
  private static final String VERDICT = ".verdict";

  @RegisterExtension static final Browser browser = new Browser();

  private final Hub hub = Hub.shared();
  private final Client admin = hub.admin();

  /** Defines workers, cranes and a warning, and returns the grants of a worker's phone. */
  private Map<String, Object> define(String name) {
    admin.declare(name + "Worker", name + "-phones", Map.of("location", "point"));
    admin.declare(name + "Crane", name + "-cranes", Map.of("location", "point"));
    String query =
        "SELECT c.id AS crane FROM Self me, %sCrane c WHERE DIFF(me.location, c.location) < 30 m";
    admin.put("/v1/services/" + name + "-warning", Map.of("query", query.formatted(name))).ok();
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
    try (Link network = Link.to(hub)) {
      standFromTheCrane(200);
      browser.open(network.url() + admin.post("/v1/sign-in-links", grants).field("path"));
      browser.sees(VERDICT, "OFF", "You will not be warned");
      browser.click("page-warning");
      browser.sees(VERDICT, "CLEAR");

      standFromTheCrane(10);
      browser.sees(VERDICT, "WARNING", "crane: tower");
      browser.click("I have seen it");
      eventually()
          .until(
              () ->
                  admin
                      .all("/v1/notifications?service=page-warning")
                      .get(0)
                      .hasNonNull("acknowledgedAt"));
      browser.reload();
      browser.sees("dl", "Sent, within 5 m");
      assertThat(browser.text(VERDICT)).contains("WARNING").doesNotContain("I have seen it");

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
  void sheIsStillWarnedWhenTheUplinkIsCutInTheMiddleOfHerWalk() {
    Map<String, Object> grants = define("walk");
    grants.put("site", "walk");
    String key = admin.post("/v1/keys", grants).field("key");
    Client phone = hub.anonymous().withKey(key);
    int gatePort = Ports.free();
    try (Link uplink = Link.to(hub);
        Agent gate =
            new Agent(uplink.url(), Agent.newKey(hub, "walk"))
                .flags("--mesh-port", gatePort, "--peers", "127.0.0.1:" + gatePort);
        Agent mast =
            new Agent(uplink.url(), Agent.newKey(hub, "walk", "walk-cranes"))
                .flags("--mesh-port", Ports.free(), "--peers", "127.0.0.1:" + gatePort)) {
      List<Agent> agents = List.of(gate, mast);
      agents.parallelStream().forEach(Agent::start);
      for (Agent agent : agents) {
        browser.allow(agent.url());
        Client atAgent = agent.awaitKey(phone);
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
      browser.sees(VERDICT, "WARNING", "crane: tower");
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
      agents.forEach(Agent::kill);
      browser.reload();
      browser.sees(VERDICT, "UNKNOWN", "No contact");
      uplink.heal();
      awaitContactAt("Hub", uplink.url());
    }
  }
}
