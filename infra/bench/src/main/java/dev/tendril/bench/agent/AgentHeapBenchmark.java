package dev.tendril.bench.agent;

import com.google.common.math.Quantiles;
import dev.tendril.bench.agent.AgentLoadGenerator.LoadResult;
import dev.tendril.bench.harness.BenchmarkHttpClient;
import dev.tendril.bench.harness.BenchmarkHubProcess;
import dev.tendril.bench.harness.BenchmarkResult;
import dev.tendril.bench.harness.TendrilProcess;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/**
 * Measures the readings a second that a real agent accepts in a 64 MB heap, with 100 watchdogs
 * (standing queries) and, as the baseline, with none. After enrolment, a stub replaces the hub.
 */
public final class AgentHeapBenchmark {
  private static final int STEADY_RATE = 1_000;
  private static final int STEADY_SECONDS = 20;
  private static final int BURST = 20_000;
  private static final int STARTS = 3;
  private static final String WARNING =
      "SELECT c.id FROM Self me, Crane c WHERE DIFF(me.location, c.location) < %d cm";

  private final Path folder;
  private final BenchmarkHttpClient admin;
  private final BenchmarkHttpClient agentKey;
  private final List<BenchmarkHttpClient> workers = new ArrayList<>();

  private AgentHeapBenchmark(BenchmarkHubProcess hub) throws IOException {
    folder = hub.data();
    admin = hub.admin();
    Map<String, ?> located = Map.of("properties", Map.of("location", "point"));
    admin.define("Worker", "phones", located);
    admin.define("Crane", "cranes", located);
    agentKey = newKey(Map.of("role", "agent", "sources", List.of("phones", "cranes")));
    // Each worker gets its own service (saved query), or all would share one watchdog.
    for (int worker = 0; worker < AgentLoadGenerator.WORKERS; worker++) {
      String service = "warning-" + worker;
      admin.defineService(service, "Near a crane", WARNING.formatted(2_000 + 10 * worker));
      String subject = "Worker/w" + worker;
      workers.add(
          newKey(Map.of("role", "device", "subject", subject, "services", List.of(service))));
    }
  }

  public static BenchmarkResult measure() throws Exception {
    BenchmarkHubProcess hub = BenchmarkHubProcess.start();
    try (TendrilProcess program = hub.program()) {
      AgentHeapBenchmark bench = new AgentHeapBenchmark(hub);
      bench.enrol();
      program.stop();
      BenchmarkResult result = bench.run();
      hub.close();
      return result;
    } catch (Exception e) {
      throw new IllegalStateException("The logs are in " + hub.data(), e);
    }
  }

  private void enrol() throws Exception {
    try (TendrilProcess program = agent()) {
      workers.get(workers.size() - 1).at(URI.create(program.announced())).get("/v1/me");
      await(() -> admin.get("/v1/sites/yard").path("agents").size() == 1, "the agent to enrol");
    }
  }

  private BenchmarkResult run() throws Exception {
    Map<String, Object> more = new LinkedHashMap<>();
    LoadResult bare;
    LoadResult watched;
    try (StubRelayHub sink = new StubRelayHub(admin.url().getPort());
        TendrilProcess program = agent()) {
      URI url = URI.create(program.announced());
      BenchmarkHttpClient agent = agentKey.at(url);
      AgentLoadGenerator traffic = new AgentLoadGenerator(agent);
      burst(traffic, sink); // Warms up the JVM.
      bare = burst(traffic, sink);

      List<String> subscriptions = new ArrayList<>();
      for (BenchmarkHttpClient worker : workers) {
        subscriptions.add(worker.at(url).subscribe("service", "warning-" + subscriptions.size()));
      }
      await(() -> watchdogs(agent) == workers.size(), "every watchdog to run");
      double busy = program.processorSeconds();
      LoadResult steady = traffic.send(STEADY_RATE * STEADY_SECONDS, STEADY_RATE);
      more.put("steadyRate", steady.readingsASecond());
      more.put("steadyP99Millis", steady.p99Millis());
      more.put("steadyCores", (program.processorSeconds() - busy) / STEADY_SECONDS);
      traffic.comeNear();
      watched = burst(traffic, sink);
      for (int worker = 0; worker < workers.size(); worker++) {
        requireOneWarning(workers.get(worker).at(url), subscriptions.get(worker), "c" + worker);
      }
      more.put("heapMegabytes", heapAfterCollections());
    }
    double[] starts = new double[STARTS];
    for (int i = 0; i < STARTS; i++) {
      try (StubRelayHub unused = new StubRelayHub(admin.url().getPort());
          TendrilProcess program = agent()) {
        starts[i] = program.secondsToStart();
      }
    }
    more.put("readySeconds", Quantiles.median().compute(starts));
    return new BenchmarkResult(
        watched.readingsASecond(), bare.readingsASecond(), "readings/s", more);
  }

  private TendrilProcess agent() throws IOException, InterruptedException {
    String options = "-Xmx64m -Xlog:gc:file=" + folder.resolve("gc.log");
    Pattern ready = Pattern.compile("ready at (\\S+)\\n");
    Path data = folder.resolve("agent");
    Object[] arguments = {
      "agent", "--hub", admin.url(), "--key", agentKey.key(), "--port", 0, "--data", data
    };
    return new TendrilProcess(folder.resolve("agent.log"), options, ready, arguments);
  }

  private static LoadResult burst(AgentLoadGenerator traffic, StubRelayHub sink) throws Exception {
    LoadResult run = traffic.send(BURST, 0);
    await(() -> sink.readings() >= traffic.sent(), "every reading to be relayed");
    return run;
  }

  private static void requireOneWarning(
      BenchmarkHttpClient worker, String subscription, String crane) throws IOException {
    JsonNode items = worker.get(subscription + "/notifications?wait=20s").path("items");
    if (items.size() != 1
        || !items.at("/0/kind").asString().equals("enter")
        || !items.at("/0/row/id").asString().equals(crane)) {
      throw new IllegalStateException(
          "Expected one warning of %s, but got %s".formatted(crane, items));
    }
  }

  /** The largest heap after any garbage collection: an upper bound on the live data. */
  private int heapAfterCollections() throws IOException {
    String log = Files.readString(folder.resolve("gc.log"));
    var sizes = Pattern.compile("->(\\d+)M").matcher(log).results();
    return sizes.mapToInt(size -> Integer.parseInt(size.group(1))).max().orElseThrow();
  }

  private BenchmarkHttpClient newKey(Map<String, Object> grants) throws IOException {
    Map<String, Object> request = new HashMap<>(grants);
    request.putAll(Map.of("name", "bench", "site", "yard"));
    return admin.withKey(request);
  }

  private static long watchdogs(BenchmarkHttpClient agent) throws IOException {
    return agent.get("/v1/status").path("figures").path("alerts.watchdogs").asLong(0);
  }

  private static void await(Callable<Boolean> condition, String what) throws Exception {
    long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(3);
    while (!condition.call()) {
      if (System.nanoTime() - deadline > 0) {
        throw new IllegalStateException("Waited in vain for " + what);
      }
      Thread.sleep(250);
    }
  }
}
