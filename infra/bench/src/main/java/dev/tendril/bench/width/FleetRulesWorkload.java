package dev.tendril.bench.width;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import dev.tendril.bench.harness.BenchmarkHttpClient;
import dev.tendril.bench.harness.ParallelJobRunner;
import dev.tendril.bench.width.SimulatedFleet.Van;
import dev.tendril.model.Point;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;

/** Sends rounds of a fleet's readings past some rules, and checks every rule's alerts. */
final class FleetRulesWorkload {
  static final int VANS = 100_000;

  private static final int CLIENTS = 4;
  private static final int BATCH = 1_000;

  private final BenchmarkHttpClient admin;
  private final SimulatedFleet fleet;
  private final List<FleetRule> rules;
  private final String[] subscriptions;

  /** A further subscription to the first rule, by which the end of a round is seen. */
  private final String markers;

  private int rounds;

  FleetRulesWorkload(BenchmarkHttpClient admin, int count)
      throws IOException, InterruptedException, ExecutionException {
    this.admin = admin;
    Instant start = Instant.now().truncatedTo(ChronoUnit.SECONDS).minusSeconds(60);
    fleet = new SimulatedFleet("Under" + count, VANS, start);
    fleet.create(admin);
    rules = IntStream.range(0, count).mapToObj(n -> FleetRule.numbered(n, VANS)).toList();
    subscriptions = new String[count];
    markers = subscribe(0);
    ParallelJobRunner.run(32, count, (client, rule) -> subscriptions[rule] = subscribe(rule));
  }

  /** Sends a reading of every van. Returns the seconds until the last reading's alert came. */
  double round() throws IOException, InterruptedException, ExecutionException {
    rounds++;
    List<byte[]> batches =
        Lists.partition(vans(rounds), BATCH).stream().map(FleetRulesWorkload::body).toList();
    String[] receptions = new String[batches.size()];
    Van marker = marker(rounds);
    long start = System.nanoTime();
    ParallelJobRunner.run(
        CLIENTS,
        batches.size(),
        (client, batch) -> receptions[batch] = admin.send(fleet.type(), batches.get(batch)));
    for (String reception : receptions) {
      admin.awaitDone(reception);
    }
    admin.send(fleet.type(), body(List.of(marker)));
    for (List<String> heard = List.of(); !heard.contains(alert("enter", marker)); ) {
      heard = take(markers);
    }
    return (System.nanoTime() - start) / 1e9;
  }

  /** Throws unless each rule gave exactly the alerts that it should. Returns how many they were. */
  int check() throws InterruptedException, ExecutionException {
    List<Van> readings = new ArrayList<>(vans(0));
    for (int round = 1; round <= rounds; round++) {
      readings.addAll(vans(round));
      readings.add(marker(round));
    }
    AtomicInteger checked = new AtomicInteger();
    ParallelJobRunner.run(
        CLIENTS,
        rules.size(),
        (client, rule) -> {
          List<String> expected = expected(rules.get(rule), readings);
          List<String> heard = alerts(inbox(subscriptions[rule], "0s")).stream().sorted().toList();
          if (!heard.equals(expected)) {
            throw new IllegalStateException(
                "%s gave %s, not %s".formatted(rules.get(rule).condition(), heard, expected));
          }
          checked.addAndGet(heard.size());
        });
    return checked.get();
  }

  private static List<String> expected(FleetRule rule, List<Van> readings) {
    List<String> alerts = new ArrayList<>();
    BitSet matching = new BitSet();
    for (Van van : readings) {
      if (rule.alerts().test(van) != matching.get(van.number())) {
        matching.flip(van.number());
        alerts.add(alert(matching.get(van.number()) ? "enter" : "exit", van));
      }
    }
    return alerts.stream().sorted().toList();
  }

  private String subscribe(int rule) throws IOException {
    String query = "SELECT id FROM %s WHERE %s";
    return admin.subscribe("query", query.formatted(fleet.type(), rules.get(rule).condition()));
  }

  private List<Van> vans(int round) {
    return IntStream.range(0, VANS).mapToObj(number -> fleet.van(number, round)).toList();
  }

  /** A new van, just fast enough for the first rule. It is sent after its round is stored. */
  private Van marker(int round) {
    return new Van(VANS + round, new Point(40, 8), 131, fleet.start().plusSeconds(round));
  }

  /** Takes and acknowledges the waiting alerts, and throws if none comes. */
  private List<String> take(String subscription) throws IOException {
    JsonNode items = inbox(subscription, "30s");
    if (items.isEmpty()) {
      throw new IllegalStateException("An alert is missing: " + admin.get(subscription));
    }
    List<JsonNode> ids = items.valueStream().map(item -> item.path("id")).toList();
    admin.call("POST", subscription + "/acks", Map.of("ids", ids));
    return alerts(items);
  }

  private JsonNode inbox(String subscription, String wait) throws IOException {
    return admin.get(subscription + "/notifications?limit=10000&wait=" + wait).path("items");
  }

  private static List<String> alerts(JsonNode items) {
    return items
        .valueStream()
        .map(
            item ->
                String.join(
                    " ",
                    item.path("kind").asString(),
                    item.at("/row/id").asString(""),
                    item.path("time").asString()))
        .toList();
  }

  private static String alert(String kind, Van van) {
    return "%s v%d %s".formatted(kind, van.number(), van.time());
  }

  private static byte[] body(List<Van> vans) {
    return vans.stream().map(Van::json).collect(joining(",", "[", "]")).getBytes(UTF_8);
  }
}
