package dev.tendril.e2e.views;

import static dev.tendril.e2e.harness.ApiClient.reading;
import static dev.tendril.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.e2e.harness.ApiClient;
import dev.tendril.e2e.views.LifelogOracle.Row;
import dev.tendril.e2e.views.LifelogOracle.StoredReading;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeSet;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;

/**
 * Seeded edits to the lifelog of one type and to its oracle, and views that between them use every
 * aggregate.
 */
final class RandomEdits {
  private record SentReading(String subject, Instant time, Map<String, Object> values) {}

  private static final Instant START = Instant.parse("2026-05-01T00:00:00Z");

  /** Few values, so that ties occur; their magnitudes expose rounding errors in a sum. */
  private static final List<Object> LEVELS = List.of(0.1, 0.2, -0.3, 7, 7.0, 1e17, -2, 1e-7, 41);

  private static final List<Object> TAGS = List.of("a", "b", "ä", "😀", "\uFFFD", "");
  private static final List<Object> EXTRAS =
      List.of(1, 1.0, "1", true, List.of(1, 2.5), Map.of("x", 1, "yy", "z"));
  private static final List<String> QUERIES =
      List.of(
          "SELECT id, COUNT(*), COUNT(level), SUM(level), AVG(level), MIN(level), MAX(level),"
              + " MAX(time) FROM HISTORY(%s) GROUP BY id",
          "SELECT BUCKET(time, 2 hours) AS slot, COUNT(DISTINCT id), COUNT(DISTINCT tag),"
              + " SUM(DISTINCT level), MAX(level), MIN(tag) FROM HISTORY(%s) GROUP BY slot",
          "SELECT COUNT(*), SUM(level), MIN(level), MAX(tag), MIN(time), COUNT(DISTINCT extra)"
              + " FROM HISTORY(%s) WHERE level < 10",
          "SELECT tag, level > 0 AS positive, MAX(level) - MIN(level) AS spread FROM HISTORY(%s)"
              + " GROUP BY tag, positive HAVING COUNT(*) > 2",
          "SELECT tag, COUNT(*), AVG(level), MAX(level), MIN(time), COUNT(DISTINCT level) FROM %s"
              + " GROUP BY tag",
          "SELECT BUCKET(time, 1 month) AS month, extra.yy, SUM(extra[1]), MAX(SIN(level)),"
              + " COUNT(*) FILTER (WHERE level > 20 km/h) FROM HISTORY(%s) GROUP BY month, yy",
          "SELECT COUNT(*), MIN(level), MAX(id) FROM %s WHERE level > 0");

  private final ApiClient admin;
  private final String type;
  private final Random random;
  private final List<String> subjects = new ArrayList<>(List.of("a", "b", "c", "d", "e"));
  private final List<SentReading> sent = new ArrayList<>();
  private final LifelogOracle oracle = new LifelogOracle();
  private int serial;

  /** The type's source has the same name. */
  RandomEdits(ApiClient admin, String type, long seed) {
    this.admin = admin;
    this.type = type;
    random = new Random(seed);
    admin.declare(type, type, Map.of("level", "number", "tag", "text", "extra", "json"));
    send(subjects.stream().map(this::readingOf).toList());
  }

  LifelogOracle oracle() {
    return oracle;
  }

  List<TestView> defineViews() {
    return IntStream.range(0, QUERIES.size())
        .mapToObj(i -> TestView.define(admin, type + "-" + i, QUERIES.get(i).formatted(type)))
        .toList();
  }

  /** In any order of time, so that most are late. The last three have been sent before. */
  void add() {
    send(
        IntStream.range(0, 11)
            .mapToObj(i -> i < 8 ? readingOf(pick(subjects)) : pick(sent))
            .toList());
  }

  /**
   * Checks a subject's readings against the oracle, and then adds, corrects, erases or restores.
   */
  void any() {
    String subject = pick(subjects);
    String path = "/v1/subjects/%s/%s/readings".formatted(type, subject);
    List<JsonNode> readings = admin.all(path);
    List<StoredReading> expected =
        oracle.readings().stream().filter(stored -> stored.row.subject().equals(subject)).toList();
    assertThat(readings)
        .map(reading -> Row.of(subject, reading.get("values")))
        .isEqualTo(expected.stream().map(stored -> stored.row).toList());
    int choice = random.nextInt(10);
    if (choice < 2 || readings.isEmpty()) {
      add();
      return;
    }
    int index = random.nextInt(readings.size());
    StoredReading stored = expected.get(index);
    String one = path + "/" + readings.get(index).get("id").asString();
    var items = new TreeSet<>(readings.get(index).get("values").propertyNames());
    items.remove("serial");
    if (choice < 5) {
      Map<String, Object> values = values();
      admin.patch(one, Map.of("values", values)).ok();
      if (values.get("level") instanceof Number level) {
        stored.row = stored.row.withLevel(level.doubleValue());
      }
    } else if (choice == 5 && !items.isEmpty()) {
      String item = pick(List.copyOf(items));
      admin.delete(one + "?item=" + item).ok();
      if (item.equals("level")) {
        stored.row = stored.row.withLevel(null);
      }
    } else if (choice == 6 && !oracle.erased().isEmpty()) {
      StoredReading erased = pick(oracle.erased());
      admin.post(erased.erasedPath + "/restore", null).ok();
      erased.erasedPath = null;
    } else {
      admin.delete(one).ok();
      stored.erasedPath = one;
    }
  }

  void compact() {
    admin.post("/v1/compactions", null).ok();
  }

  /** Lets retention delete the oldest third, and lifts it so that those may be stored again. */
  void expire() {
    List<StoredReading> readings = oracle.readings();
    // Halfway between two times that readings can have, since the cut-off moves with the clock.
    Instant cutOff = readings.get(readings.size() / 3).time.plusSeconds(300);
    String retention = Duration.between(cutOff, Instant.now()).toSeconds() + " seconds";
    String source = "/v1/sources/" + type;
    admin.put(source, Map.of("type", type, "retention", retention)).ok();
    String preview = source + "/retention-preview?retention=" + ApiClient.escape(retention);
    eventually().until(() -> admin.get(preview).ok().json().required("readings").asInt() == 0);
    admin.put(source, Map.of("type", type)).ok();
    oracle.delete(stored -> stored.time.isBefore(cutOff));
  }

  void purge() {
    String subject = subjects.remove(0);
    admin.done(admin.delete("/v1/subjects/%s/%s?purge=true".formatted(type, subject)));
    oracle.delete(stored -> stored.row.subject().equals(subject));
    sent.removeIf(reading -> reading.subject().equals(subject));
  }

  private void send(List<SentReading> readings) {
    var body = new ArrayList<Object>();
    int added = 0;
    for (SentReading each : readings) {
      body.add(reading(each.subject(), each.time(), each.values()));
      Row row = Row.of(each.subject(), ApiClient.JSON.valueToTree(each.values()));
      added += oracle.add(each.time(), row) ? 1 : 0;
    }
    JsonNode reception = admin.send(type, body);
    assertThat(reception.path("stored").asInt()).as("%s", reception).isEqualTo(added);
    sent.addAll(readings);
  }

  private SentReading readingOf(String subject) {
    Map<String, Object> values = values();
    values.put("serial", serial++);
    return new SentReading(subject, START.plusSeconds(600L * random.nextInt(60)), values);
  }

  private Map<String, Object> values() {
    var values = new HashMap<String, Object>();
    values.put("level", pick(LEVELS));
    values.put("tag", pick(TAGS));
    values.put("extra", pick(EXTRAS));
    values.remove(pick(List.of("level", "tag", "extra", "none")));
    return values;
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
