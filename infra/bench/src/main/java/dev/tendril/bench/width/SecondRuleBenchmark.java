package dev.tendril.bench.width;

import dev.tendril.bench.harness.BenchmarkHttpClient;
import dev.tendril.bench.harness.BenchmarkHubProcess;
import dev.tendril.bench.harness.BenchmarkResult;
import java.io.IOException;
import java.time.Instant;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** Measures how soon a second rule on a million subjects alerts. The baseline is the first rule. */
final class SecondRuleBenchmark {
  private static final int VANS = 1_000_000;
  private static final int MOST_POLLS = 10;

  private SecondRuleBenchmark() {}

  static BenchmarkResult measure() throws Exception {
    try (BenchmarkHubProcess hub = BenchmarkHubProcess.start("-Xmx1g")) {
      new SimulatedFleet("Van", VANS, Instant.now()).create(hub.admin());
      // The rules have no item and no form in common.
      double first = secondsToAlert(hub.admin(), "speed > 130");
      double second = secondsToAlert(hub.admin(), "DIFF(location, POINT(51, 9)) < 500 m");
      return new BenchmarkResult(
          second, first, "seconds to the first alert", hub.figures(Map.of()));
    }
  }

  private static double secondsToAlert(BenchmarkHttpClient admin, String condition)
      throws IOException {
    long start = System.nanoTime();
    String subscription = admin.subscribe("query", "SELECT id FROM Van WHERE " + condition);
    for (int poll = 0; poll < MOST_POLLS; poll++) {
      JsonNode first = admin.get(subscription + "/notifications?wait=30s").at("/items/0");
      if (first.path("kind").asString("").equals("enter")) {
        return (System.nanoTime() - start) / 1e9;
      }
    }
    throw new IllegalStateException("The rule gave no alert: " + admin.get(subscription));
  }
}
