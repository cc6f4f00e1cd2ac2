package dev.tendril.bench.fleet;

import com.google.common.collect.Lists;
import dev.tendril.bench.harness.BenchmarkHubProcess;
import dev.tendril.bench.harness.BenchmarkResult;
import dev.tendril.bench.harness.ParallelJobRunner;
import dev.tendril.bench.peers.InfluxDbServer;
import java.util.List;
import java.util.Map;

/** Measures readings stored a second, in turns between the hub and InfluxDB. */
public final class IngestBenchmark {
  private static final int WARM_UP_TURNS = 4;
  private static final int TURNS = 3;

  private interface HubTurn {
    double seconds(FleetWorkload fleet, List<VanReading> readings) throws Exception;
  }

  private IngestBenchmark() {}

  /** Sends batches of 500 from eight clients. */
  public static BenchmarkResult ingest() throws Exception {
    return measure(
        1_000_000, FleetWorkload.BATCH, FleetWorkload.CLIENTS, FleetWorkload::sendBatches);
  }

  /** Sends one reading a request over 64 connections. */
  public static BenchmarkResult phones() throws Exception {
    return measure(40_000, 1, FleetWorkload.PHONES, FleetWorkload::sendSingly);
  }

  private static BenchmarkResult measure(int perTurn, int batch, int clients, HubTurn hubTurn)
      throws Exception {
    try (BenchmarkHubProcess hub = BenchmarkHubProcess.start();
        InfluxDbServer influx = new InfluxDbServer(false)) {
      FleetWorkload fleet = new FleetWorkload(hub.admin(), "Van");
      VanSimulator vans = new VanSimulator();
      double ours = 0;
      double compacting = 0;
      double theirs = 0;
      for (int turn = 1; turn <= WARM_UP_TURNS + TURNS; turn++) {
        List<VanReading> readings = vans.next(perTurn).toList();
        double tendril = hubTurn.seconds(fleet, readings);
        // Finishes the hub's background work, which would otherwise slow the baseline.
        double rest = fleet.compact();
        fleet.check(vans);
        double peer = store(influx, readings, batch, clients);
        System.err.printf("Turn %d: %.1f s (+%.1f) against %.1f s%n", turn, tendril, rest, peer);
        if (turn > WARM_UP_TURNS) {
          ours += tendril;
          compacting += rest;
          theirs += peer;
        }
      }
      if (influx.count() != vans.generated()) {
        throw new IllegalStateException("InfluxDB has %d readings.".formatted(influx.count()));
      }
      double counted = (double) TURNS * perTurn;
      Map<String, Object> more = Map.of("withLastCompaction", counted / (ours + compacting));
      return new BenchmarkResult(
          counted / ours, counted / theirs, "readings per second", hub.figures(more));
    }
  }

  /** Writes the readings to InfluxDB, and returns the seconds taken. */
  static double store(InfluxDbServer influx, List<VanReading> readings, int batch, int clients)
      throws Exception {
    List<byte[]> bodies = Lists.partition(readings, batch).stream().map(VanReading::lines).toList();
    long start = System.nanoTime();
    ParallelJobRunner.run(clients, bodies.size(), (client, at) -> influx.write(bodies.get(at)));
    return (System.nanoTime() - start) / 1e9;
  }
}
