package dev.tendril.bench.fleet;

import static dev.tendril.bench.fleet.HistoryQueryBenchmark.medianMillis;

import dev.tendril.bench.harness.BenchmarkHttpClient;
import dev.tendril.bench.harness.BenchmarkHubProcess;
import dev.tendril.bench.harness.BenchmarkResult;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import tools.jackson.databind.JsonNode;

/** Times every van's distance and trips through HTTP, against the distance in DuckDB alone. */
public final class MovementBenchmark {
  private static final int READINGS = 3_000_000;
  private static final int TENTH = READINGS / 10;
  private static final int WARM_UP_ROUNDS = 2;
  private static final int ROUNDS = 5;
  private static final int BACKTEST_ROUNDS = 3;

  private static final String DISTANCE =
      """
      SELECT id, SUM(step) AS metres FROM (
        SELECT id, DIFF(location, LAG(location) OVER (PARTITION BY id ORDER BY time)) AS step
        FROM HISTORY(Van)) legs
      GROUP BY id""";

  private static final String TRIPS =
      "SELECT id, COUNT(*) AS trips, SUM(distance) AS metres, MAX(topSpeed) AS top FROM TRIPS(Van) GROUP BY id";

  private MovementBenchmark() {}

  public static BenchmarkResult measure() throws Exception {
    try (BenchmarkHubProcess hub = BenchmarkHubProcess.start();
        DuckDbBaseline alone = new DuckDbBaseline(new VanSimulator().next(READINGS))) {
      BenchmarkHttpClient admin = hub.admin();
      FleetWorkload fleet = new FleetWorkload(admin, "Van");
      VanSimulator vans = new VanSimulator();
      load(fleet, vans, TENTH);
      double tenthBacktest = backtestMillis(admin, vans);
      double tenthDistance = warmMillis(() -> admin.rows(DISTANCE));
      double tenthTrips = warmMillis(() -> admin.rows(TRIPS));

      double ingestRate = load(fleet, vans, READINGS);
      Map<String, Double> expected = alone.distances();
      check(admin.rows(DISTANCE), expected, 1e-9);
      // Trips leave out the jitter at rest, which is about 1% of a van's distance.
      check(admin.rows(TRIPS), expected, 0.05);
      double baseline = warmMillis(alone::distances);
      double distance = warmMillis(() -> admin.rows(DISTANCE));
      double trips = warmMillis(() -> admin.rows(TRIPS));

      double backtest = backtestMillis(admin, vans);
      double backtestRate = READINGS / backtest * 1_000;

      Map<String, Object> more = new HashMap<>();
      more.put("ingestPerSecond", ingestRate);
      more.put("backtestPerSecond", backtestRate);
      more.put("backtestRatio", backtestRate / ingestRate);
      more.put("backtestGrowth", backtest / tenthBacktest);
      more.put("tripsMillis", trips);
      more.put("tripsRatio", trips / baseline);
      more.put("distanceGrowth", distance / tenthDistance);
      more.put("tripsGrowth", trips / tenthTrips);
      return new BenchmarkResult(distance, baseline, "milliseconds", hub.figures(more));
    }
  }

  /** Returns the readings a second that the hub took in live. */
  private static double load(FleetWorkload fleet, VanSimulator vans, int total) throws Exception {
    long readings = total - vans.generated();
    double seconds = 0;
    while (vans.generated() < total) {
      seconds += fleet.sendBatches(vans.next(TENTH).toList());
    }
    fleet.compact();
    fleet.check(vans);
    return readings / seconds;
  }

  /** Tries the rule that watched the readings live, which must give the same number of alerts. */
  private static double backtestMillis(BenchmarkHttpClient admin, VanSimulator vans)
      throws Exception {
    var request = Map.of("query", "SELECT id, speed FROM Van WHERE speed > 50");
    Callable<?> backtest =
        () -> {
          String id = admin.call("POST", "/v1/backtests", request).path("receptionId").asString();
          int alerts = admin.awaitDone(id).at("/result/notifications").size();
          if (alerts != vans.speeding()) {
            throw new IllegalStateException(
                "The backtest has %d alerts, of %d.".formatted(alerts, vans.speeding()));
          }
          return alerts;
        };
    backtest.call();
    return medianMillis(BACKTEST_ROUNDS, backtest);
  }

  private static double warmMillis(Callable<?> work) throws Exception {
    medianMillis(WARM_UP_ROUNDS, work);
    return medianMillis(ROUNDS, work);
  }

  private static void check(JsonNode rows, Map<String, Double> expected, double tolerance) {
    Map<String, Double> found = new HashMap<>();
    rows.forEach(row -> found.put(row.path("id").asString(), row.path("metres").asDouble(0)));
    expected.forEach(
        (van, metres) -> {
          if (Math.abs(found.getOrDefault(van, 0.0) - metres) > tolerance * metres) {
            throw new IllegalStateException(
                "%s went %s m, not %s.".formatted(van, metres, found.get(van)));
          }
        });
  }
}
