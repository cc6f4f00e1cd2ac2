package dev.tendril.bench.fleet;

import dev.tendril.bench.harness.BenchmarkHttpClient;
import dev.tendril.bench.harness.BenchmarkHubProcess;
import dev.tendril.bench.harness.BenchmarkResult;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.SplittableRandom;
import tools.jackson.databind.JsonNode;

/** Measures ingest, one van's day and a full scan, with 30 and with 3 million stored readings. */
public final class LifelogGrowthBenchmark {
  private static final int SMALL_MILLIONS = 3;
  private static final int LARGE_MILLIONS = 30;
  private static final int TIMED_MILLIONS = 3;
  private static final int DAY_READS = 200;
  private static final int SCANS = 11;

  private record Speeds(double rate, double dayMillis, double scanMillis) {}

  private final BenchmarkHubProcess hub;
  private final BenchmarkHttpClient admin;
  private final FleetWorkload fleet;
  private final VanSimulator vans = new VanSimulator();
  private final SplittableRandom random = new SplittableRandom(1);
  private double mostMegabytes;

  private LifelogGrowthBenchmark(BenchmarkHubProcess hub) throws IOException {
    this.hub = hub;
    admin = hub.admin();
    fleet = new FleetWorkload(admin, "Van");
  }

  public static BenchmarkResult measure() throws Exception {
    try (BenchmarkHubProcess hub = BenchmarkHubProcess.start()) {
      LifelogGrowthBenchmark growth = new LifelogGrowthBenchmark(hub);
      Speeds small = growth.with(SMALL_MILLIONS);
      Speeds large = growth.with(LARGE_MILLIONS);
      Map<String, Object> more =
          Map.of(
              "dayMillis", large.dayMillis,
              "dayMillisBaseline", small.dayMillis,
              "scanMillis", large.scanMillis,
              "scanMillisBaseline", small.scanMillis,
              "mostMegabytes", growth.mostMegabytes);
      return new BenchmarkResult(large.rate, small.rate, "readings per second", hub.figures(more));
    }
  }

  private Speeds with(int millions) throws Exception {
    while (vans.generated() < millions * 1_000_000L) {
      sendMillion();
    }
    fleet.compact();
    // An untimed pass first, so that the smaller size is not measured on a colder JVM.
    HistoryQueryBenchmark.medianMillis(DAY_READS, this::readRandomDay);
    double dayMillis = HistoryQueryBenchmark.medianMillis(DAY_READS, this::readRandomDay);
    String scan = HistoryQuestion.SPEED_BY_VAN.dpl();
    double scanMillis = HistoryQueryBenchmark.medianMillis(SCANS, () -> admin.rows(scan));
    double seconds = 0;
    for (int million = 0; million < TIMED_MILLIONS; million++) {
      seconds += sendMillion();
    }
    fleet.check(vans);
    Speeds speeds = new Speeds(TIMED_MILLIONS * 1e6 / seconds, dayMillis, scanMillis);
    System.err.printf("With %d million stored: %s%n", millions, speeds);
    return speeds;
  }

  private double sendMillion() throws Exception {
    double seconds = fleet.sendBatches(vans.next(1_000_000).toList());
    mostMegabytes = Math.max(mostMegabytes, hub.program().residentMegabytes().orElse(0));
    return seconds;
  }

  private JsonNode readRandomDay() throws IOException {
    long aDay = Duration.ofDays(1).toSeconds() / VanSimulator.PERIOD_SECONDS;
    long periods = random.nextLong(vans.generated() / VanSimulator.VANS - aDay);
    Instant from = VanSimulator.START.plusSeconds(periods * VanSimulator.PERIOD_SECONDS);
    String query = HistoryQuestion.dayOf("v" + random.nextInt(VanSimulator.VANS), from).dpl();
    JsonNode rows = admin.rows(query);
    // A speeding vehicle may have taken the place of one of the van's readings.
    if (rows.size() != aDay && rows.size() != aDay - 1) {
      throw new IllegalStateException("%s gave %d readings.".formatted(query, rows.size()));
    }
    return rows;
  }
}
