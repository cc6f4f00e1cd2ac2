package dev.tendril.bench.hub;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tendril.bench.fleet.VanSimulator;
import dev.tendril.bench.harness.BenchmarkHttpClient;
import dev.tendril.bench.harness.ParallelJobRunner;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.Point;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import tools.jackson.databind.JsonNode;

/** Simulates 1,000 workers, each with a key, a crane and an open notification stream. */
final class CraneAlertWorkload {
  private static final int WORKERS = 1_000;
  private static final int CROSSING = 10;
  private static final int SENDERS = 128;
  private static final long SPACING = TimeUnit.SECONDS.toNanos(1) / WORKERS;

  private record ReceivedAlert(int worker, String kind, long reading, long at) {}

  private final String name = "Crew" + System.currentTimeMillis();
  private final BenchmarkHttpClient[] phones = new BenchmarkHttpClient[WORKERS];
  private final BlockingQueue<ReceivedAlert> heard = new LinkedBlockingQueue<>();
  private long sent;

  CraneAlertWorkload(BenchmarkHttpClient admin)
      throws IOException, InterruptedException, ExecutionException {
    String cranes = name + "Crane";
    for (String type : List.of(name, cranes)) {
      admin.define(type, type, Map.of("properties", Map.of("location", "point")));
    }
    String query =
        "SELECT arm.id, DIFF(me.location, arm.location) AS distance FROM Self me, %s arm WHERE DIFF(me.location, arm.location) < 100 feet";
    admin.defineService(name, "Warns of a crane", query.formatted(cranes));
    ParallelJobRunner.run(16, WORKERS, (client, worker) -> enrol(worker, admin, cranes));
  }

  private void enrol(int worker, BenchmarkHttpClient admin, String cranes) throws IOException {
    admin.awaitDone(admin.send(cranes, reading(worker, 0, 0)));
    var key = new HashMap<String, Object>(Map.of("name", name, "role", "device"));
    key.put("subject", name + "/" + worker);
    key.putAll(Map.of("sources", List.of(name), "services", List.of(name)));
    BenchmarkHttpClient phone = admin.withKey(key);
    listen(worker, phone.events(phone.subscribe("service", name) + "/notifications"));
    phones[worker] = phone;
  }

  /** Sends each worker's position once a second, even if the hub lags; returns the latencies. */
  LatencySamples walk(int seconds) throws InterruptedException, ExecutionException {
    long first = sent;
    long[] accepted = new long[seconds * WORKERS];
    long start = System.nanoTime();
    ParallelJobRunner.run(
        SENDERS,
        accepted.length,
        (client, number) -> {
          long due = start + number * SPACING;
          while (due - System.nanoTime() > 0) {
            LockSupport.parkNanos(due - System.nanoTime());
          }
          int worker = number % WORKERS;
          phones[worker].send(
              name, reading(worker, first + number, isNear(first + number) ? 20 : 60));
          accepted[number] = System.nanoTime() - due;
        });
    sent += accepted.length;
    List<Long> alerted = new ArrayList<>();
    Set<Long> told = new HashSet<>();
    for (long reading = first; reading < sent; reading++) {
      if (crosses(reading)) {
        ReceivedAlert next = heard.poll(2, TimeUnit.MINUTES);
        if (next == null || !isRight(next) || next.reading < first || !told.add(next.reading)) {
          throw new IllegalStateException("A warning is missing or wrong: " + next);
        }
        alerted.add(next.at - start - (next.reading - first) * SPACING);
      }
    }
    return new LatencySamples(Arrays.stream(accepted).boxed().toList(), alerted);
  }

  /** Whether this reading is in a crane's range. A worker enters or leaves every tenth report. */
  private static boolean isNear(long reading) {
    return reading >= 0 && (reading / WORKERS + reading % CROSSING) / CROSSING % 2 == 1;
  }

  private static boolean crosses(long reading) {
    return isNear(reading) != isNear(reading - WORKERS);
  }

  private static boolean isRight(ReceivedAlert warning) {
    return warning.reading % WORKERS == warning.worker
        && crosses(warning.reading)
        && warning.kind.equals(isNear(warning.reading) ? "enter" : "exit");
  }

  /** Encodes the reading's number in its time, so that a notification identifies its cause. */
  private static byte[] reading(int worker, long number, double metresFromCrane) {
    double lat = 60 + worker * 0.002 + Math.toDegrees(metresFromCrane / Point.EARTH_RADIUS);
    String time = VanSimulator.START.plusMillis(number).toString();
    var values = Map.of("location", Map.of("lat", lat, "lon", 25));
    var reading = Map.of("subject", String.valueOf(worker), "time", time, "values", values);
    return JsonMappers.TEXT.writeValueAsBytes(reading);
  }

  private void listen(int worker, InputStream events) {
    Thread thread = new Thread(null, () -> read(worker, events), "worker-" + worker, 256 << 10);
    thread.setDaemon(true);
    thread.start();
  }

  private void read(int worker, InputStream events) {
    try (var lines = new BufferedReader(new InputStreamReader(events, UTF_8))) {
      for (String line; (line = lines.readLine()) != null; ) {
        long at = System.nanoTime();
        JsonNode event =
            JsonMappers.TEXT.readTree(line.startsWith("data:") ? line.substring(5) : "");
        if (event.has("kind")) {
          long time = Instant.parse(event.path("time").asString()).toEpochMilli();
          long reading = time - VanSimulator.START.toEpochMilli();
          heard.add(new ReceivedAlert(worker, event.path("kind").asString(), reading, at));
        }
      }
    } catch (IOException hubStopped) {
      // Expected at shutdown. An earlier failure loses a warning, which fails the run.
    }
  }
}
