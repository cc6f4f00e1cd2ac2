package dev.tendril.bench.interfaces;

import com.google.common.math.Quantiles;
import dev.tendril.bench.harness.BenchmarkHttpClient;
import dev.tendril.bench.harness.BenchmarkHubProcess;
import dev.tendril.bench.harness.TendrilProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Uses each interface on a new type with a given number of vans, and checks what it answers. */
final class InterfaceWorkload {
  /** The source that the agent may write to. */
  static final String RELAYED = "relayed";

  private static final int READINGS_A_VAN = 20;

  /** The length of one subject's history, and of an upload to the agent, for each van. */
  private static final int TRACK_READINGS_A_VAN = 5;

  /** Calls that change nothing are made this often, and their median counts. */
  private static final int READS = 3;

  private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");
  private static final Duration LONGEST_WAIT = Duration.ofMinutes(2);

  private final Path folder;
  private final BenchmarkHttpClient admin;
  private final BenchmarkHttpClient agent;
  private final String type;
  private final int vans;
  private final int readings;
  private final int trackLength;
  private final Map<String, Double> millis = new LinkedHashMap<>();

  InterfaceWorkload(BenchmarkHubProcess hub, BenchmarkHttpClient agent, String type, int vans)
      throws IOException {
    this.folder = hub.data();
    this.admin = hub.admin();
    this.agent = agent;
    this.type = type;
    this.vans = vans;
    readings = vans * READINGS_A_VAN;
    trackLength = vans * TRACK_READINGS_A_VAN;
  }

  /** Returns each step's milliseconds by its name. */
  Map<String, Double> run() throws Exception {
    timeCommandLine();
    timeSubjectExport();
    timeView();
    time("map", READS, vans, this::loadMap);
    timeRecord();
    timeAgent();
    return millis;
  }

  private void timeCommandLine() throws Exception {
    Path file = folder.resolve(type + ".csv");
    Stream<String> rows = IntStream.range(0, readings).mapToObj(this::csvRow);
    Files.write(file, Stream.concat(Stream.of("id,time,lat,lon,speed"), rows).toList());
    String stored = "SELECT COUNT(*) AS n FROM HISTORY(%s)".formatted(type);
    time(
        "cliImport",
        1,
        1,
        () -> countLines(command("import", file, "--source", type, "--type", type), type));
    require("cliImport", readings, admin.count(stored));
    time("cliQuery", 1, vans, () -> countLines(command("query", "SELECT * FROM " + type), "van-"));
    time(
        "cliExport",
        1,
        readings,
        () -> countLines(command("export", type, "--format", "csv"), "van-"));
  }

  private void timeSubjectExport() throws Exception {
    String tracker = type + "Tracker";
    admin.define(tracker, tracker, Map.of());
    admin.awaitDone(admin.stream(tracker, track()));
    String path = "/v1/subjects/%s/%s/export".formatted(tracker, type);
    time("subjectExport", READS, trackLength, () -> admin.countLines(path));
  }

  private void timeView() throws Exception {
    String view = "/v1/views/" + type;
    String query = "SELECT id, COUNT(*) AS n, AVG(speed) AS mean FROM HISTORY(%s) GROUP BY id";
    Map<String, String> definition = Map.of("query", query.formatted(type));
    time(
        "viewFill",
        1,
        "active",
        () -> admin.call("PUT", view, definition).path("state").asString());
    time(
        "viewRows",
        READS,
        vans,
        () ->
            list(view + "/rows?").stream()
                .filter(row -> row.path("n").asInt() == READINGS_A_VAN)
                .count());
  }

  /** Makes the calls of the console's map, and counts the subjects that it could draw. */
  private long loadMap() throws IOException {
    for (String legend : List.of("types", "subscriptions", "services")) {
      admin.get("/v1/" + legend);
    }
    List<JsonNode> subjects = list("/v1/subjects/" + type + "?");
    return subjects.stream().filter(subject -> subject.at("/values/location").has("lat")).count();
  }

  private void timeRecord() throws Exception {
    String subscription = admin.subscribe("query", "SELECT id, speed FROM " + type);
    String id = subscription.substring(subscription.lastIndexOf('/') + 1);
    String record = "/v1/notifications?kind=enter&subscription=" + id + "&";
    Instant deadline = Instant.now().plus(LONGEST_WAIT);
    while (admin.countLines(record + "format=ndjson") < vans && Instant.now().isBefore(deadline)) {
      Thread.sleep(500);
    }
    time("recordPages", READS, vans, () -> list(record).size());
    time("recordCsv", READS, vans, () -> admin.countLines(record + "format=csv") - 1);
    admin.call("DELETE", subscription, Map.of());
  }

  private void timeAgent() throws Exception {
    List<String> track = track();
    time(
        "agent",
        1,
        trackLength,
        () -> agent.awaitDone(agent.stream(RELAYED, track)).path("received").asLong());
    String stored = "SELECT COUNT(*) AS n FROM HISTORY(Relayed) WHERE id = '%s'".formatted(type);
    require("agent", trackLength, admin.count(stored));
  }

  private void time(String name, int runs, Object expected, Callable<?> step) throws Exception {
    double[] times = new double[runs];
    for (int run = 0; run < runs; run++) {
      long start = System.nanoTime();
      Object found = step.call();
      times[run] = (System.nanoTime() - start) / 1e6;
      require(name, expected, found);
    }
    millis.put(name, Quantiles.median().compute(times));
  }

  private static void require(String name, Object expected, Object found) {
    if (!expected.toString().equals(found.toString())) {
      throw new IllegalStateException("%s gave %s, and not %s.".formatted(name, found, expected));
    }
  }

  /** Reads every page of a list, in pages as large as the console's. The path ends in ? or &. */
  private List<JsonNode> list(String path) throws IOException {
    List<JsonNode> items = new ArrayList<>();
    String first = path + "limit=10000";
    for (JsonNode page = admin.get(first);
        ;
        page = admin.get(first + "&cursor=" + page.path("next").asString())) {
      page.path("items").forEach(items::add);
      if (!page.hasNonNull("next")) {
        return items;
      }
    }
  }

  private Path command(Object... words) throws IOException, InterruptedException {
    Path output = folder.resolve("command.out");
    TendrilProcess.run(
        output, Stream.concat(Stream.of(words), Stream.of("--data", folder)).toArray());
    return output;
  }

  private static long countLines(Path output, String containing) throws IOException {
    try (Stream<String> lines = Files.lines(output)) {
      return lines.filter(line -> line.contains(containing)).count();
    }
  }

  private String csvRow(int number) {
    Instant time = START.plusSeconds(30L * (number / vans));
    return "van-%s,%s,%s,%s,%s"
        .formatted(number % vans, time, degrees(60, number), degrees(24, 7 * number), number % 90);
  }

  /** One subject's readings, a second apart, as NDJSON lines. */
  private List<String> track() {
    String line =
        """
        {"subject":"%s","time":"%s","values":{"location":{"lat":%s,"lon":%s},"speed":%s}}""";
    return IntStream.range(0, trackLength)
        .mapToObj(
            i ->
                line.formatted(
                    type, START.plusSeconds(i), degrees(60, i), degrees(24, 7 * i), i % 90))
        .toList();
  }

  /** A coordinate with six decimals that scatters over one degree. */
  private static double degrees(int whole, int number) {
    return (whole * 1_000_000L + number * 7_919L % 1_000_000) / 1e6;
  }
}
