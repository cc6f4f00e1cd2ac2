package dev.tendril.bench.hub;

import dev.tendril.bench.harness.BenchmarkHubProcess;
import dev.tendril.bench.harness.BenchmarkResult;
import java.util.Map;

/** Measures geofencing of 1,000 vehicles among 10,000 zones. The baseline has 10 zones. */
public final class GeofenceBenchmark {
  private static final int SECONDS_A_TURN = 100;
  private static final int WARM_UP_TURNS = 3;
  private static final int TURNS = 4;

  private GeofenceBenchmark() {}

  public static BenchmarkResult measure() throws Exception {
    try (BenchmarkHubProcess hub = BenchmarkHubProcess.start()) {
      GeofenceWorkload many = new GeofenceWorkload(hub.admin(), new RandomZoneMap(10_000));
      GeofenceWorkload few = new GeofenceWorkload(hub.admin(), new RandomZoneMap(10));
      double ours = 0;
      double baseline = 0;
      for (int turn = 0; turn < WARM_UP_TURNS + TURNS; turn++) {
        double amongMany = many.drive(turn * SECONDS_A_TURN, SECONDS_A_TURN);
        double amongFew = few.drive(turn * SECONDS_A_TURN, SECONDS_A_TURN);
        System.err.printf("Turn %d: %.1f s against %.1f s%n", turn + 1, amongMany, amongFew);
        ours += turn < WARM_UP_TURNS ? 0 : amongMany;
        baseline += turn < WARM_UP_TURNS ? 0 : amongFew;
      }
      double counted = (double) TURNS * SECONDS_A_TURN * GeofenceWorkload.VEHICLES;
      Map<String, Object> checked =
          Map.of("alertsChecked", many.checked(), "baselineAlertsChecked", few.checked());
      return new BenchmarkResult(
          counted / ours, counted / baseline, "readings per second", hub.figures(checked));
    }
  }
}
