package dev.tendril.bench.fleet;

import com.google.common.collect.Lists;
import dev.tendril.bench.harness.BenchmarkHttpClient;
import dev.tendril.bench.harness.ParallelJobRunner;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Sends vans' readings to a hub that watches them for speeding. Each way returns its seconds. */
public final class FleetWorkload {
  public static final int BATCH = 500;
  public static final int CLIENTS = 8;
  static final int PHONES = 64;

  private static final Duration CATCHING_UP = Duration.ofMinutes(1);

  /** The name of the fleet's type and source. */
  final String name;

  private final BenchmarkHttpClient admin;
  private final BenchmarkHttpClient sender;
  private final String subscription;

  public FleetWorkload(BenchmarkHttpClient admin, String name) throws IOException {
    this.admin = admin;
    this.name = name;
    admin.define(name, name, Map.of("properties", Map.of("location", "point", "speed", "number")));
    subscription =
        admin.subscribe("query", "SELECT id, speed FROM %s WHERE speed > 50".formatted(name));
    sender = admin.withKey(Map.of("name", name, "role", "device", "sources", List.of(name)));
  }

  /** Sends JSON batches from eight clients, until all can be read back. */
  double sendBatches(List<VanReading> readings) throws Exception {
    List<byte[]> bodies =
        Lists.partition(readings, BATCH).stream().map(VanReading::jsonArray).toList();
    return untilDone(CLIENTS, bodies, body -> sender.send(name, body));
  }

  /** Sends a reading a request over 64 connections, in OsmAnd's protocol. */
  double sendSingly(List<VanReading> readings) throws Exception {
    String route = "/v1/sources/" + name + "/osmand?";
    List<String> paths = readings.stream().map(reading -> route + reading.osmAnd()).toList();
    return untilDone(PHONES, paths, sender::getReception);
  }

  /** Streams the readings as NDJSON, in one request. */
  public double importFile(Stream<VanReading> readings) throws IOException {
    long start = System.nanoTime();
    Iterable<String> lines = () -> readings.map(VanReading::json).iterator();
    sender.awaitDone(sender.stream(name, lines));
    return (System.nanoTime() - start) / 1e9;
  }

  /** Has the hub turn all stored readings into Parquet files. */
  double compact() throws IOException {
    long start = System.nanoTime();
    admin.call("POST", "/v1/compactions", "application/json", new byte[0]);
    return (System.nanoTime() - start) / 1e9;
  }

  /**
   * Fails unless each generated reading is stored once, and each speeding vehicle has its alert.
   */
  public void check(VanSimulator vans) throws IOException, InterruptedException {
    long stored = admin.count("SELECT COUNT(*) AS n FROM HISTORY(%s)".formatted(name));
    if (stored != vans.generated()) {
      throw new IllegalStateException("%d are stored, of %d.".formatted(stored, vans.generated()));
    }
    Instant deadline = Instant.now().plus(CATCHING_UP);
    while (alerts() != vans.speeding()) {
      if (Instant.now().isAfter(deadline)) {
        throw new IllegalStateException(
            "The inbox has %d alerts, of %d.".formatted(alerts(), vans.speeding()));
      }
      Thread.sleep(100);
    }
  }

  private interface Upload<T> {
    /** Sends one request, and returns the ID of its reception. */
    String send(T request) throws IOException;
  }

  /** A source stores in order, so only each client's last upload needs to be awaited. */
  private <T> double untilDone(int clients, List<T> requests, Upload<T> upload) throws Exception {
    String[] last = new String[clients];
    long start = System.nanoTime();
    ParallelJobRunner.run(
        clients, requests.size(), (client, at) -> last[client] = upload.send(requests.get(at)));
    for (String reception : last) {
      sender.awaitDone(reception);
    }
    return (System.nanoTime() - start) / 1e9;
  }

  /**
   * Clients overtake each other, so some readings are late. A notice that they could not be
   * evaluated is no alert.
   */
  private long alerts() throws IOException {
    return admin
        .get(subscription + "/notifications?limit=10000")
        .path("items")
        .valueStream()
        .filter(it -> !it.path("late").asBoolean() || !it.path("kind").asString().equals("unknown"))
        .count();
  }
}
