package dev.tendril.standalone.demo;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.tendril.cli.client.CommandFailedException;
import dev.tendril.cli.client.HubApiClient;
import dev.tendril.cli.client.NotificationPoller;
import dev.tendril.cli.client.TerminalFormatter;
import dev.tendril.cli.client.YamlDefinitionLoader;
import dev.tendril.standalone.demo.DemoSiteSimulation.MovingSubject;
import java.io.IOException;
import java.io.PrintStream;
import java.net.URI;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import tools.jackson.databind.JsonNode;

/**
 * Simulates a building site. Its cranes report to one agent and its phones to another, and both
 * agents reach the hub through an uplink that the user can cut from the console.
 */
public final class DemoRunner implements AutoCloseable {
  private static final String CRANE_WARNING = "demo-crane-warning";
  private static final List<String> MANAGERS_SERVICES =
      List.of("demo-excavation", "demo-high-wind");

  private interface Step {
    void run() throws InterruptedException, IOException;
  }

  private interface TimedStep {
    void run(double seconds, Instant now) throws InterruptedException, IOException;
  }

  private final URI url;
  private final HubApiClient hub;
  private final PrintStream out;
  private final DemoUplinkProxy uplink;
  private final DemoAgentLauncher launcher;
  private final DemoCarPark carPark = new DemoCarPark();
  private final ExecutorService threads = Executors.newCachedThreadPool();

  private DemoRunner(URI url, String adminKey, Path folder, PrintStream out) throws IOException {
    this.url = url;
    this.out = out;
    hub = new HubApiClient(url, adminKey);
    uplink = new DemoUplinkProxy(url);
    launcher = new DemoAgentLauncher(hub, uplink, folder);
  }

  /** Runs in the background until it is closed. Its agents keep their data in {@code folder}. */
  public static DemoRunner start(URI url, String adminKey, Path folder, PrintStream out)
      throws IOException {
    var demo = new DemoRunner(url, adminKey, folder, out);
    demo.inBackground(() -> retryOnOutage(demo::begin));
    return demo;
  }

  @Override
  public void close() throws InterruptedException, IOException {
    threads.shutdownNow();
    boolean idle = threads.awaitTermination(5, SECONDS);
    launcher.stopAgents();
    uplink.close();
    if (idle && hub.isReady()) {
      clear();
    }
  }

  private void begin() throws InterruptedException, IOException {
    define();
    clear();
    List<String> sources = List.of("demo-cranes", "demo-wind");
    String cranesKey = launcher.newKey("Demo cranes", "device", Map.of("sources", sources));
    var phoneKeys = new LinkedHashMap<MovingSubject, String>();
    for (MovingSubject worker : DemoSiteSimulation.WORKERS) {
      var grants = new HashMap<String, Object>(Map.of("subject", "DemoWorker/" + worker.id()));
      grants.putAll(Map.of("sources", List.of("demo-phones"), "services", List.of(CRANE_WARNING)));
      phoneKeys.put(worker, launcher.newKey("Demo phone of " + worker.id(), "device", grants));
    }
    URI gate = launcher.startAgent("Gate agent");
    HubApiClient cranes =
        DemoAgentLauncher.awaitClient(launcher.startAgent("Crane agent", "demo-wind"), cranesKey);
    var phones = new LinkedHashMap<MovingSubject, HubApiClient>();
    for (var key : phoneKeys.entrySet()) {
      phones.put(key.getKey(), DemoAgentLauncher.awaitClient(gate, key.getValue()));
    }
    DemoExampleLoader.load(hub);
    Instant now = Instant.now();
    send(hub, "demo-zones", DemoSiteSimulation.excavation(now));
    send(hub, "demo-bays", carPark.allBays(now));
    hub.awaitReception(reportUplink(Map.of("wanted", true, "connected", true)));
    for (String service : MANAGERS_SERVICES) {
      hub.post("/v1/subscriptions", Map.of("service", service));
    }
    announce();

    everySecond((seconds, time) -> report(cranes, phones, seconds, time));
    everySecond((seconds, time) -> send(hub, "demo-bays", carPark.oneBay(time)));
    everySecond((seconds, time) -> applyUplinkSwitch());
    phones.forEach((worker, phone) -> inBackground(() -> listen(worker, phone)));
  }

  private void define() throws InterruptedException {
    var site = requireNonNull(DemoRunner.class.getResourceAsStream("site.yaml"));
    for (var definition : new YamlDefinitionLoader().read(site).inOrder()) {
      hub.put(definition.path(), definition.body());
    }
  }

  private void clear() throws InterruptedException, IOException {
    for (JsonNode subscription : hub.list("/v1/subscriptions")) {
      String service = subscription.path("service").asString("");
      if (service.equals(CRANE_WARNING) || MANAGERS_SERVICES.contains(service)) {
        new NotificationPoller(hub, subscription.path("id").asString()).unsubscribe();
      }
    }
    launcher.clear();
  }

  /**
   * Prints sign-in links. Alice's link may not upload readings, so that her page shows her
   * simulated walk instead of the visitor's real position.
   */
  private void announce() throws InterruptedException {
    Map<String, Object> alice =
        Map.of(
            "name", "Demo page of alice",
            "role", "device",
            "site", DemoAgentLauncher.SITE,
            "subject", "DemoWorker/alice",
            "services", List.of(CRANE_WARNING));
    out.printf(
        """

        A building site: two cranes, two agents, and four workers who are warned within 100 feet of a hook.
        Each link signs you in once, within an hour. docs/tour.md shows you round.
          The console    %s
          Alice's phone  %s

        """,
        link(Map.of("name", "Demo console", "role", "admin")), link(alice));
  }

  private String link(Map<String, Object> grants) throws InterruptedException {
    return url + hub.post("/v1/sign-in-links", grants).path("path").asString();
  }

  private static void report(
      HubApiClient cranes, Map<MovingSubject, HubApiClient> phones, double seconds, Instant now)
      throws InterruptedException {
    send(cranes, "demo-cranes", DemoSiteSimulation.cranes(seconds, now));
    send(cranes, "demo-wind", DemoSiteSimulation.wind(seconds, now));
    for (var phone : phones.entrySet()) {
      if (!DemoSiteSimulation.isSilent(phone.getKey(), seconds)) {
        send(phone.getValue(), "demo-phones", phone.getKey().reading(seconds, now));
      }
    }
  }

  private void listen(MovingSubject worker, HubApiClient agent) throws InterruptedException {
    String id =
        agent.post("/v1/subscriptions", Map.of("service", CRANE_WARNING)).path("id").asString();
    new NotificationPoller(agent, id).follow(new DemoAlertPrinter(worker.id(), out));
  }

  private void applyUplinkSwitch() throws InterruptedException, IOException {
    JsonNode values = hub.get("/v1/subjects/DemoUplink/site").path("values");
    boolean wanted = values.path("wanted").asBoolean(true);
    if (wanted != uplink.connected()) {
      uplink.connect(wanted);
      out.println(
          wanted ? "The uplink is restored." : "The uplink is cut. The agents warn by themselves.");
    }
    reportUplink(Map.of("connected", wanted));
  }

  private JsonNode reportUplink(Map<String, Boolean> values) throws InterruptedException {
    return send(hub, "demo-uplink", DemoSiteSimulation.reading("site", Instant.now(), values));
  }

  private static JsonNode send(HubApiClient to, String source, Object readings)
      throws InterruptedException {
    return to.post("/v1/sources/" + source + "/readings", readings);
  }

  /** Runs a step each second. Simulated time counts the runs, so a delay skips no positions. */
  private void everySecond(TimedStep timedStep) {
    inBackground(
        () -> {
          for (long count = 0; ; count++) {
            double seconds = (double) count;
            retryOnOutage(() -> timedStep.run(seconds, Instant.now()));
            SECONDS.sleep(1);
          }
        });
  }

  private void inBackground(Step work) {
    threads.execute(
        () -> {
          try {
            work.run();
          } catch (RuntimeException | IOException e) {
            if (!threads.isShutdown()) {
              String reason = TerminalFormatter.safe(String.valueOf(e.getMessage()));
              out.println("A part of the demo has stopped: " + reason);
            }
          } catch (InterruptedException closed) {
            Thread.currentThread().interrupt();
          }
        });
  }

  private static void retryOnOutage(Step step) throws InterruptedException, IOException {
    while (true) {
      try {
        step.run();
        return;
      } catch (CommandFailedException e) {
        if (!e.isOutage()) {
          throw e;
        }
        SECONDS.sleep(1);
      }
    }
  }
}
