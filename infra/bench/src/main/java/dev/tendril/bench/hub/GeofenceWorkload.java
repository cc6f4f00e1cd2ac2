package dev.tendril.bench.hub;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import com.google.common.collect.Sets;
import dev.tendril.bench.fleet.FleetWorkload;
import dev.tendril.bench.fleet.VanSimulator;
import dev.tendril.bench.harness.BenchmarkHttpClient;
import dev.tendril.bench.harness.ParallelJobRunner;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.Point;
import dev.tendril.model.SubjectId;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.locationtech.jts.geom.Coordinate;
import tools.jackson.databind.JsonNode;

/** Drives simulated vehicles through zones, and checks a subscription's enter and exit alerts. */
final class GeofenceWorkload {
  static final int VEHICLES = 1_000;

  private static final int CLIENTS = FleetWorkload.CLIENTS;
  private static final int SECONDS_A_BATCH = FleetWorkload.BATCH * CLIENTS / VEHICLES;
  private static final Duration LONGEST_TURN = Duration.ofMinutes(1);

  private final BenchmarkHttpClient admin;
  private final RandomZoneMap map;
  private final String name;
  private final String subscription;
  private final Map<String, Set<Integer>> inside = new HashMap<>();
  private final Multiset<String> expected = HashMultiset.create();
  private int checked;

  GeofenceWorkload(BenchmarkHttpClient admin, RandomZoneMap map) throws IOException {
    this.admin = admin;
    this.map = map;
    name = "Among" + map.zones.size();
    String zones = "Zones" + map.zones.size();
    admin.define(name, name, Map.of("properties", Map.of("location", "point")));
    admin.define(zones, zones, Map.of("fresh", "never", "properties", Map.of("area", "polygon")));
    List<String> areas = new ArrayList<>();
    for (int zone = 0; zone < map.zones.size(); zone++) {
      Object area = reading("" + zone, 0, Map.of("area", map.zones.get(zone).toText()));
      areas.add(JsonMappers.TEXT.writeValueAsString(area));
    }
    admin.awaitDone(admin.stream(zones, areas));
    String query =
        "SELECT v.id AS vehicle, z.id AS zone FROM %s v, %s z WHERE WITHIN(v.location, z.area)";
    subscription = admin.subscribe("query", query.formatted(name, zones));
  }

  /** The number of enter and exit alerts verified so far. */
  int checked() {
    return checked;
  }

  /** Returns the seconds from the first request to the last alert. Throws if an alert is wrong. */
  double drive(int first, int seconds)
      throws IOException, InterruptedException, ExecutionException {
    List<List<byte[]>> batches =
        IntStream.range(0, CLIENTS).mapToObj(client -> batches(client, first, seconds)).toList();
    // The marker is sent last, so its alert proves that all earlier readings were evaluated.
    Coordinate inFirstZone = map.zones.get(0).getInteriorPoint().getCoordinate();
    byte[] marker = JsonMappers.TEXT.writeValueAsBytes(move("marker" + first, first, inFirstZone));

    long start = System.nanoTime();
    Callable<String> sendAll =
        () -> {
          ParallelJobRunner.run(CLIENTS, CLIENTS, (thread, client) -> send(batches.get(client)));
          return admin.send(name, marker);
        };
    var sending = new FutureTask<>(sendAll);
    new Thread(sending).start();
    Multiset<String> alerts = alerts();
    double taken = (System.nanoTime() - start) / 1e9;
    sending.get();

    if (!alerts.equals(expected)) {
      throw new IllegalStateException(
          "Alerts that are missing: %s. Alerts that are wrong: %s."
              .formatted(
                  Multisets.difference(expected, alerts), Multisets.difference(alerts, expected)));
    }
    checked += expected.size();
    expected.clear();
    return taken;
  }

  /** Each vehicle always uses the same client, so that its readings arrive in order. */
  private List<byte[]> batches(int client, int first, int seconds) {
    List<byte[]> batches = new ArrayList<>();
    for (int from = first; from < first + seconds; from += SECONDS_A_BATCH) {
      List<Object> batch = new ArrayList<>();
      for (int second = from; second < from + SECONDS_A_BATCH; second++) {
        for (int vehicle = client; vehicle < VEHICLES; vehicle += CLIENTS) {
          batch.add(move("v" + vehicle, second, RandomZoneMap.position(vehicle, second)));
        }
      }
      batches.add(JsonMappers.TEXT.writeValueAsBytes(batch));
    }
    return batches;
  }

  /** Builds the reading, and records the alerts that it must cause. */
  private Object move(String vehicle, int second, Coordinate to) {
    Set<Integer> before = inside.getOrDefault(vehicle, Set.of());
    Set<Integer> after = map.zonesAt(to);
    inside.put(vehicle, after);
    for (int zone : Sets.symmetricDifference(before, after)) {
      String kind = after.contains(zone) ? "enter" : "exit";
      expected.add(
          "%s %s %d %s".formatted(kind, vehicle, zone, VanSimulator.START.plusSeconds(second)));
    }
    return reading(vehicle, second, Map.of("location", new Point(to.y, to.x)));
  }

  private void send(List<byte[]> batches) throws IOException {
    String last = "";
    for (byte[] batch : batches) {
      last = admin.send(name, batch);
    }
    admin.awaitDone(last);
  }

  /** Takes and acknowledges alerts until there are as many as expected. */
  private Multiset<String> alerts() throws IOException {
    Multiset<String> alerts = HashMultiset.create();
    Instant deadline = Instant.now().plus(LONGEST_TURN);
    while (alerts.size() < expected.size() && Instant.now().isBefore(deadline)) {
      JsonNode items = admin.get(subscription + "/notifications?limit=10000&wait=5s").path("items");
      for (JsonNode item : items) {
        String vehicle = SubjectId.parse(item.at("/subjects/0").asString()).id();
        String zone = SubjectId.parse(item.at("/subjects/1").asString()).id();
        String kind = item.path("kind").asString();
        alerts.add(String.join(" ", kind, vehicle, zone, item.path("time").asString()));
      }
      if (!items.isEmpty()) {
        List<JsonNode> ids = items.valueStream().map(item -> item.path("id")).toList();
        admin.call("POST", subscription + "/acks", Map.of("ids", ids));
      }
    }
    return alerts;
  }

  private static Object reading(String subject, int second, Map<String, Object> values) {
    return Map.of(
        "subject", subject, "time", VanSimulator.START.plusSeconds(second), "values", values);
  }
}
