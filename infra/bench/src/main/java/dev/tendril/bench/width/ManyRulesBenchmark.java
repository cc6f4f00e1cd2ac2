package dev.tendril.bench.width;

import dev.tendril.bench.harness.BenchmarkHubProcess;
import dev.tendril.bench.harness.BenchmarkResult;
import java.util.Map;

/** Measures ingest past 1,000 different rules on 100,000 subjects. The baseline has one rule. */
final class ManyRulesBenchmark {
  private static final int WARM_UP_ROUNDS = 2;
  private static final int ROUNDS = 4;

  private ManyRulesBenchmark() {}

  static BenchmarkResult measure() throws Exception {
    try (BenchmarkHubProcess hub = BenchmarkHubProcess.start("-Xmx512m")) {
      FleetRulesWorkload one = new FleetRulesWorkload(hub.admin(), 1);
      FleetRulesWorkload many = new FleetRulesWorkload(hub.admin(), 1_000);
      double ours = 0;
      double baseline = 0;
      for (int round = 0; round < WARM_UP_ROUNDS + ROUNDS; round++) {
        double pastMany = many.round();
        double pastOne = one.round();
        System.err.printf("Round %d: %.1f s against %.1f s%n", round + 1, pastMany, pastOne);
        ours += round < WARM_UP_ROUNDS ? 0 : pastMany;
        baseline += round < WARM_UP_ROUNDS ? 0 : pastOne;
      }
      double readings = (double) ROUNDS * FleetRulesWorkload.VANS;
      Map<String, Object> checked =
          Map.of("alertsChecked", many.check(), "baselineAlertsChecked", one.check());
      return new BenchmarkResult(
          readings / ours, readings / baseline, "readings per second", hub.figures(checked));
    }
  }
}
