package dev.tendril.bench.width;

import dev.tendril.bench.harness.BenchmarkHubProcess;
import dev.tendril.bench.harness.BenchmarkResult;
import dev.tendril.bench.harness.ParallelJobRunner;
import dev.tendril.bench.harness.TendrilProcess;
import dev.tendril.bench.width.ParkingQueryWorkload.EvaluatedQuery;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.FutureTask;
import java.util.function.BooleanSupplier;
import java.util.function.ToDoubleFunction;
import java.util.regex.Pattern;

/**
 * Measures the part of the XPath work that a second query instance does in the last quarter of its
 * first minute. The baseline is the first instance's part.
 */
final class JoiningInstanceBenchmark {
  private static final String HEAP = "-Xmx512m";
  private static final int SLICE_SECONDS = 15;
  private static final int SLICES = 4;

  private final ParkingQueryWorkload workload;
  private final String first;
  private final SplittableRandom seeds = new SplittableRandom(1);
  private int answersChecked;

  private JoiningInstanceBenchmark(ParkingQueryWorkload workload, String first) {
    this.workload = workload;
    this.first = first;
  }

  static BenchmarkResult measure() throws Exception {
    try (BenchmarkHubProcess hub = BenchmarkHubProcess.start(HEAP)) {
      var workload = new ParkingQueryWorkload(hub.admin());
      String first = workload.owners().get(0).path("instance").asString();
      return new JoiningInstanceBenchmark(workload, first).join(hub);
    }
  }

  private BenchmarkResult join(BenchmarkHubProcess hub) throws Exception {
    List<EvaluatedQuery> alone = askForASlice();
    Object[] arguments = {"service", "query", "--data", hub.data(), "--port", 0};
    Pattern joined = Pattern.compile("(has joined)");
    var starting =
        new FutureTask<>(
            () -> new TendrilProcess(hub.data().resolve("second.log"), HEAP, joined, arguments));
    new Thread(starting, "second-instance").start();
    askUntil(starting::isDone);
    try (TendrilProcess second = starting.get()) {
      List<EvaluatedQuery> last = List.of();
      List<Long> percents = new ArrayList<>();
      for (int slice = 0; slice < SLICES; slice++) {
        last = askForASlice();
        percents.add(Math.round(lowerPercent(last)));
      }
      Map<String, Object> figures =
          Map.of(
              "percentByQuarterMinute",
              percents,
              "percentOfQueries",
              joinedPercent(last, query -> 1),
              "percentOfSpaces",
              joinedPercent(last, EvaluatedQuery::spaces),
              "queriesPerSecondAlone",
              alone.size() / SLICE_SECONDS,
              "queriesPerSecond",
              last.size() / SLICE_SECONDS,
              "answersChecked",
              answersChecked,
              "ownedSubtrees",
              workload.owners().size(),
              "secondsToJoin",
              second.secondsToStart());
      double percent = lowerPercent(last);
      return new BenchmarkResult(
          percent, 100 - percent, "percent of the work", hub.figures(figures));
    }
  }

  /** The lower of the second instance's parts of the queries, and of the spaces that they cover. */
  private double lowerPercent(List<EvaluatedQuery> queries) {
    return Math.min(
        joinedPercent(queries, query -> 1), joinedPercent(queries, EvaluatedQuery::spaces));
  }

  /** A query counts for the second instance only if that evaluated it with no help. */
  private double joinedPercent(
      List<EvaluatedQuery> queries, ToDoubleFunction<EvaluatedQuery> work) {
    double joined =
        queries.stream()
            .filter(query -> !query.instance().equals(first) && query.subqueries() == 0)
            .mapToDouble(work)
            .sum();
    return 100 * joined / queries.stream().mapToDouble(work).sum();
  }

  private List<EvaluatedQuery> askForASlice() throws Exception {
    long end = System.nanoTime() + SLICE_SECONDS * 1_000_000_000L;
    return askUntil(() -> System.nanoTime() - end > 0);
  }

  private List<EvaluatedQuery> askUntil(BooleanSupplier done) throws Exception {
    List<EvaluatedQuery> answered = Collections.synchronizedList(new ArrayList<>());
    long seed = seeds.nextLong();
    ParallelJobRunner.run(
        ParkingQueryWorkload.CLIENTS,
        ParkingQueryWorkload.CLIENTS,
        (thread, client) -> {
          SplittableRandom random = new SplittableRandom(seed + client);
          while (!done.getAsBoolean()) {
            answered.add(workload.next(client, random));
          }
        });
    answersChecked += answered.size();
    return answered;
  }
}
