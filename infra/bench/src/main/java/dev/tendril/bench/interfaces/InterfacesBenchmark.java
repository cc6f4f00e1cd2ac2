package dev.tendril.bench.interfaces;

import dev.tendril.bench.harness.BenchmarkHttpClient;
import dev.tendril.bench.harness.BenchmarkHubProcess;
import dev.tendril.bench.harness.BenchmarkResult;
import dev.tendril.bench.harness.TendrilProcess;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/** Reports each interface's time at two sizes. The headline is the one whose time grows most. */
public final class InterfacesBenchmark {
  /** Ten times this is the most subjects of a type that the console's map shows. */
  private static final int USUAL_VANS = 2_000;

  private InterfacesBenchmark() {}

  public static BenchmarkResult measure() throws Exception {
    return measure(USUAL_VANS);
  }

  static BenchmarkResult measure(int vans) throws Exception {
    try (BenchmarkHubProcess hub = BenchmarkHubProcess.start()) {
      BenchmarkHttpClient admin = hub.admin();
      admin.define("Relayed", InterfaceWorkload.RELAYED, Map.of());
      BenchmarkHttpClient agentKey =
          admin.withKey(
              Map.of(
                  "name", "bench", "role", "agent", "sources", List.of(InterfaceWorkload.RELAYED)));
      try (TendrilProcess program = startAgent(hub.data(), agentKey)) {
        BenchmarkHttpClient agent = agentKey.at(URI.create(program.announced()));
        new InterfaceWorkload(hub, agent, "WarmUp", vans).run();
        return compare(
            new InterfaceWorkload(hub, agent, "Usual", vans).run(),
            new InterfaceWorkload(hub, agent, "Large", 10 * vans).run());
      }
    }
  }

  private static TendrilProcess startAgent(Path folder, BenchmarkHttpClient key)
      throws IOException, InterruptedException {
    Object[] arguments = {
      "agent",
      "--hub",
      key.url(),
      "--key",
      key.key(),
      "--port",
      0,
      "--data",
      folder.resolve("agent")
    };
    return new TendrilProcess(
        folder.resolve("agent.log"), "", Pattern.compile("ready at (\\S+)\\n"), arguments);
  }

  private static BenchmarkResult compare(Map<String, Double> usual, Map<String, Double> large) {
    Map<String, Object> more = new LinkedHashMap<>();
    BenchmarkResult worst = new BenchmarkResult(0, 1, "ms", more);
    for (Map.Entry<String, Double> timing : usual.entrySet()) {
      String name = timing.getKey();
      double small = timing.getValue();
      double big = large.getOrDefault(name, Double.NaN);
      more.put(
          name,
          String.format(Locale.ROOT, "%,.0f ms; %,.0f ms; ratio %.1f", small, big, big / small));
      if (big / small > worst.tendril() / worst.baseline()) {
        worst = new BenchmarkResult(big, small, "ms for " + name, more);
      }
    }
    return worst;
  }
}
