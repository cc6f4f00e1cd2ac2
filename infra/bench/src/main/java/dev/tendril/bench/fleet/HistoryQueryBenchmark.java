package dev.tendril.bench.fleet;

import com.google.common.collect.Lists;
import com.google.common.math.Quantiles;
import dev.tendril.bench.harness.BenchmarkHttpClient;
import dev.tendril.bench.harness.BenchmarkHubProcess;
import dev.tendril.bench.harness.BenchmarkResult;
import dev.tendril.bench.peers.QuestDbServer;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import tools.jackson.databind.JsonNode;

/** Times six questions about three million readings, through HTTP, in the hub and in QuestDB. */
public final class HistoryQueryBenchmark {
  private static final int MILLIONS = 3;
  private static final int WARM_UP_ROUNDS = 20;
  private static final int ROUNDS = 11;

  private HistoryQueryBenchmark() {}

  public static BenchmarkResult measure() throws Exception {
    try (BenchmarkHubProcess hub = BenchmarkHubProcess.start();
        QuestDbServer quest = new QuestDbServer()) {
      BenchmarkHttpClient admin = hub.admin();
      load(new FleetWorkload(admin, "Van"), quest);
      List<HistoryQuestion> questions = HistoryQuestion.all(VanSimulator.START);
      for (HistoryQuestion question : questions) {
        checkEqual(question, admin.rows(question.dpl()), quest.rows(question.sql()));
        medianMillis(WARM_UP_ROUNDS, () -> admin.rows(question.dpl()));
        medianMillis(WARM_UP_ROUNDS, () -> quest.rows(question.sql()));
      }
      Map<String, Object> each = new LinkedHashMap<>();
      double ours = 0;
      double theirs = 0;
      for (HistoryQuestion question : questions) {
        double tendril = medianMillis(ROUNDS, () -> admin.rows(question.dpl()));
        double peer = medianMillis(ROUNDS, () -> quest.rows(question.sql()));
        System.err.printf("%s: %.1f ms against %.1f ms%n", question.name(), tendril, peer);
        each.put(question.name(), tendril);
        each.put(question.name() + "Baseline", peer);
        ours += tendril;
        theirs += peer;
      }
      return new BenchmarkResult(ours, theirs, "milliseconds", hub.figures(each));
    }
  }

  static double medianMillis(int rounds, Callable<?> work) throws Exception {
    double[] millis = new double[rounds];
    for (int round = 0; round < rounds; round++) {
      long start = System.nanoTime();
      work.call();
      millis[round] = (System.nanoTime() - start) / 1e6;
    }
    return Quantiles.median().compute(millis);
  }

  private static void load(FleetWorkload fleet, QuestDbServer quest) throws Exception {
    VanSimulator vans = new VanSimulator();
    for (int million = 0; million < MILLIONS; million++) {
      List<VanReading> readings = vans.next(1_000_000).toList();
      fleet.sendBatches(readings);
      for (List<VanReading> batch : Lists.partition(readings, 50_000)) {
        quest.write(VanReading.lines(batch));
      }
    }
    fleet.compact();
    fleet.check(vans);
    quest.awaitCount(vans.generated());
    System.err.println("Loaded");
  }

  private static void checkEqual(HistoryQuestion question, JsonNode ours, JsonNode theirs) {
    List<List<JsonNode>> left = sorted(ours);
    List<List<JsonNode>> right = sorted(theirs);
    boolean equal = !left.isEmpty() && left.size() == right.size();
    for (int row = 0; equal && row < left.size(); row++) {
      for (int column = 0; column < left.get(row).size(); column++) {
        equal &= agree(left.get(row).get(column), right.get(row).get(column));
      }
    }
    if (!equal) {
      throw new IllegalStateException("The answers to %s differ.".formatted(question.name()));
    }
  }

  private static List<List<JsonNode>> sorted(JsonNode rows) {
    return rows.valueStream()
        .map(row -> row.valueStream().toList())
        .sorted(Comparator.comparing(row -> text(row.get(0))))
        .toList();
  }

  /** QuestDB adds floating-point numbers, so its means differ in their last digits. */
  private static boolean agree(JsonNode ours, JsonNode theirs) {
    return ours.isNumber()
        ? Math.abs(ours.asDouble() - theirs.asDouble()) < 1e-8
        : text(ours).equals(text(theirs));
  }

  /** QuestDB writes a time with six decimals. */
  private static String text(JsonNode value) {
    return value.asString().replace(".000000Z", "Z");
  }
}
