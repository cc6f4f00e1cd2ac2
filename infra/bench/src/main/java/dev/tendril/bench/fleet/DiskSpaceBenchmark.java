package dev.tendril.bench.fleet;

import dev.tendril.bench.harness.BenchmarkHubProcess;
import dev.tendril.bench.harness.BenchmarkResult;
import dev.tendril.bench.peers.InfluxDbServer;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** Measures the bytes that a reading takes after compaction, in the hub and in InfluxDB. */
public final class DiskSpaceBenchmark {
  private static final int MILLIONS = 3;

  private DiskSpaceBenchmark() {}

  public static BenchmarkResult measure() throws Exception {
    try (BenchmarkHubProcess hub = BenchmarkHubProcess.start();
        InfluxDbServer influx = new InfluxDbServer(true)) {
      FleetWorkload fleet = new FleetWorkload(hub.admin(), "Van");
      VanSimulator vans = new VanSimulator();
      for (int million = 0; million < MILLIONS; million++) {
        List<VanReading> readings = vans.next(1_000_000).toList();
        fleet.sendBatches(readings);
        IngestBenchmark.store(influx, readings, FleetWorkload.BATCH, FleetWorkload.CLIENTS);
      }
      fleet.compact();
      fleet.check(vans);
      JsonNode stored = hub.admin().get("/v1/storage").at("/items/0");
      if (stored.path("readings").asLong() != vans.generated()) {
        throw new IllegalStateException("The hub reports " + stored);
      }
      double readings = (double) vans.generated();
      return new BenchmarkResult(
          stored.path("bytes").asDouble() / readings,
          influx.compactedBytes() / readings,
          "bytes per reading",
          hub.figures(Map.of("segments", stored.path("segments").asLong())));
    }
  }
}
