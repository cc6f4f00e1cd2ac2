package dev.tendril.history.readings;

import dev.tendril.model.ItemValues;
import dev.tendril.model.Point;
import dev.tendril.model.Reading;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/** Makes readings at random, with the names, times and values that are hardest to store. */
final class OddReadings {
  static final List<String> IDS =
      List.of("van-1", "van-10", "Van-1", "o'; DROP $1 --", "\uff5e", "\ud83d\ude9a", " ");
  static final List<String> ITEMS =
      List.of(
          "speed",
          "battery",
          "location",
          "mixed",
          "id",
          "rest",
          "sp\"eed'",
          "温度",
          "1",
          "$1",
          "a/b~0");
  static final Instant NOON = Instant.parse("2026-05-01T12:00:00Z");

  private static final List<Instant> ODD_TIMES =
      Stream.of(
              "0001-01-01T00:00:00Z", "1969-12-31T23:59:59.999999Z", "9999-12-31T23:59:59.999999Z")
          .map(Instant::parse)
          .toList();
  private static final List<Object> ODD_VALUES =
      List.of(
          5L,
          5.0,
          0L,
          0.0,
          -0.0,
          0.1 + 0.2,
          1e15,
          1e22,
          -1e300,
          Double.MIN_VALUE,
          999_999_999_999_999L,
          (1L << 53) + 1,
          Long.MIN_VALUE,
          Long.MAX_VALUE,
          "",
          "5",
          "null",
          "a\"b\\c\n\u0001\ud83d\ude9a",
          true,
          false,
          new Point(-0.0, 180),
          new Point(60.123456789012344, -24),
          List.of(),
          Map.of(),
          List.of(1, 2.0, "x", List.of(Map.of("deep", Long.MAX_VALUE))),
          Map.of("lat", 1, "lon", 2, "more", -0.0));

  private final Random random;

  OddReadings(Random random) {
    this.random = random;
  }

  <T> T any(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  Reading reading() {
    return new Reading(any(IDS), time(), random.nextLong(), values());
  }

  /** Few enough times that many readings share one. */
  Instant time() {
    return random.nextInt(30) == 0 ? any(ODD_TIMES) : NOON.plusSeconds(random.nextInt(40));
  }

  ItemValues values() {
    Map<String, Object> values = new LinkedHashMap<>();
    for (int i = random.nextInt(6); i > 0; i--) {
      String item = any(ITEMS);
      values.put(item, value(item));
    }
    return new ItemValues(values);
  }

  Object value(String item) {
    return switch (item) {
      case "speed" -> random.nextInt(-50, 50) / any(List.of(1.0, 1.0, 10.0, 1000.0));
      case "battery" -> (long) random.nextInt(101);
      case "location" -> new Point(random.nextInt(90_000_000) / 1e6, -random.nextInt(1800) / 10.0);
      case "1" -> random.nextGaussian();
      default -> any(ODD_VALUES);
    };
  }
}
