package dev.tendril.bench.hub;

import dev.tendril.bench.fleet.FleetWorkload;
import dev.tendril.bench.fleet.VanSimulator;
import dev.tendril.bench.harness.BenchmarkHubProcess;
import dev.tendril.bench.harness.BenchmarkResult;
import java.util.Map;
import java.util.concurrent.FutureTask;

/** Measures the time from sending a reading to its notification, at 1,000 readings a second. */
public final class CrowdAlertBenchmark {
  private static final String UNIT = "milliseconds at the 99th percentile";
  private static final int TURN_SECONDS = 15;
  private static final int WARM_UP_TURNS = 8;
  private static final int TURNS = 4;
  private static final int WARM_UP_IMPORT = 250_000;
  private static final int IMPORT = 5_000_000;

  private CrowdAlertBenchmark() {}

  /** Measures alert latency, with the time to the HTTP 202 as the baseline. */
  public static BenchmarkResult crowd() throws Exception {
    try (BenchmarkHubProcess hub = BenchmarkHubProcess.start()) {
      CraneAlertWorkload crew = new CraneAlertWorkload(hub.admin());
      walk(crew, WARM_UP_TURNS);
      LatencySamples delays = walk(crew, TURNS);
      var medians = hub.figures(delays.medians());
      return new BenchmarkResult(delays.alertedP99(), delays.acceptedP99(), UNIT, medians);
    }
  }

  /** Measures alert latency during a bulk import, with the minute before as the baseline. */
  public static BenchmarkResult isolation() throws Exception {
    try (BenchmarkHubProcess hub = BenchmarkHubProcess.start()) {
      CraneAlertWorkload crew = new CraneAlertWorkload(hub.admin());
      VanSimulator vans = new VanSimulator();
      FleetWorkload fleet = new FleetWorkload(hub.admin(), "Van");
      fleet.importFile(vans.next(WARM_UP_IMPORT));
      walk(crew, WARM_UP_TURNS);
      LatencySamples alone = walk(crew, TURNS);

      var importing = new FutureTask<>(() -> fleet.importFile(vans.next(IMPORT)));
      new Thread(importing).start();
      LatencySamples beside = LatencySamples.NONE;
      double worst = 0;
      while (!importing.isDone()) {
        LatencySamples turn = walk(crew, 1);
        worst = Math.max(worst, turn.alertedP99());
        beside = beside.and(turn);
      }
      Map<String, Object> more =
          Map.of("worstTurn", worst, "importedPerSecond", IMPORT / importing.get());
      fleet.check(vans);
      return new BenchmarkResult(beside.alertedP99(), alone.alertedP99(), UNIT, hub.figures(more));
    }
  }

  private static LatencySamples walk(CraneAlertWorkload crew, int turns) throws Exception {
    LatencySamples all = LatencySamples.NONE;
    for (int turn = 0; turn < turns; turn++) {
      LatencySamples delays = crew.walk(TURN_SECONDS);
      System.err.println(delays);
      all = all.and(delays);
    }
    return all;
  }
}
