package dev.tendril.bench.width;

import dev.tendril.bench.harness.BenchmarkHttpClient;
import dev.tendril.bench.harness.BenchmarkHubProcess;
import dev.tendril.bench.harness.BenchmarkResult;
import dev.tendril.bench.harness.ParallelJobRunner;
import dev.tendril.model.JsonMappers;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Measures the CPU of an idle hub with 200 sources and a query with a timer, beside that of a hub
 * with one source. Both run at the same time, so that the JIT compiler has had as long in each.
 */
final class IdleSourcesBenchmark {
  private static final int MANY = 200;
  private static final int SETTLING_SECONDS = 45;
  private static final int SECONDS = 30;
  private static final String TIMED = "SELECT id FROM Meter WHERE level > 0 FOR 2 seconds";

  private IdleSourcesBenchmark() {}

  static BenchmarkResult measure() throws Exception {
    try (var many = BenchmarkHubProcess.start("-Xmx512m");
        var one = BenchmarkHubProcess.start("-Xmx512m")) {
      String ofMany = prepare(many.admin(), MANY);
      String ofOne = prepare(one.admin(), 1);
      TimeUnit.SECONDS.sleep(SETTLING_SECONDS);
      double manyBefore = many.program().processorSecondsWithChildren();
      double oneBefore = one.program().processorSecondsWithChildren();
      TimeUnit.SECONDS.sleep(SECONDS);
      double manyUsed = many.program().processorSecondsWithChildren() - manyBefore;
      double oneUsed = one.program().processorSecondsWithChildren() - oneBefore;
      requireTimerFires(many.admin(), ofMany);
      requireTimerFires(one.admin(), ofOne);
      return new BenchmarkResult(
          100 * manyUsed / SECONDS, 100 * oneUsed / SECONDS, "percent of a core", Map.of());
    }
  }

  /** Defines the sources, each with a retention and one reading, and returns the subscription. */
  private static String prepare(BenchmarkHttpClient admin, int sources) throws Exception {
    admin.call("PUT", "/v1/types/Meter", Map.of("properties", Map.of("level", "number")));
    ParallelJobRunner.run(
        16,
        sources,
        (client, number) -> {
          var source = Map.of("type", "Meter", "retention", "30 days");
          admin.call("PUT", "/v1/sources/meters-" + number, source);
          admin.awaitDone(send(admin, number, 0));
        });
    return admin.subscribe("query", TIMED);
  }

  private static void requireTimerFires(BenchmarkHttpClient admin, String subscription)
      throws IOException {
    send(admin, 0, 1);
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(30);
    while (admin.get(subscription + "/notifications?wait=5s").path("items").isEmpty()) {
      if (System.nanoTime() - deadline > 0) {
        throw new IllegalStateException("The timer did not fire.");
      }
    }
  }

  private static String send(BenchmarkHttpClient admin, int source, int level) throws IOException {
    var reading = Map.of("subject", "m" + source, "values", Map.of("level", level));
    return admin.send("meters-" + source, JsonMappers.TEXT.writeValueAsBytes(reading));
  }
}
