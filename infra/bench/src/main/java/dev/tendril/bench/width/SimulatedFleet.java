package dev.tendril.bench.width;

import dev.tendril.bench.harness.BenchmarkHttpClient;
import dev.tendril.model.Point;
import java.io.IOException;
import java.time.Instant;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Vans that each report a position, a speed and a site once in a round. */
record SimulatedFleet(String type, int size, Instant start) {
  static final int SITES = 200;

  /** One van's reading. Rounds are a second apart. */
  record Van(int number, Point location, int speed, Instant time) {
    String json() {
      return ("{\"subject\":\"v%d\",\"time\":\"%s\",\"values\":"
              + "{\"location\":{\"lat\":%s,\"lon\":%s},\"speed\":%d,\"site\":\"s%d\"}}")
          .formatted(number, time, location.lat(), location.lon(), speed, number % SITES);
    }
  }

  /** A point in the square of two degrees in which the vans drive. */
  static Point somewhere(SplittableRandom random) {
    return new Point(50 + 2 * random.nextDouble(), 8 + 2 * random.nextDouble());
  }

  /** Declares the type and a source of the same name, and stores round 0. */
  void create(BenchmarkHttpClient admin) throws IOException {
    var properties = Map.of("location", "point", "speed", "number", "site", "text");
    admin.define(type, type, Map.of("fresh", "1 hour", "properties", properties));
    Iterable<String> lines =
        () -> IntStream.range(0, size).mapToObj(n -> van(n, 0).json()).iterator();
    admin.awaitDone(admin.stream(type, lines));
  }

  /** A van stays within about 100 m of its home. One reading in 10,000 is faster than 100. */
  Van van(int number, int round) {
    Point home = somewhere(new SplittableRandom(number));
    SplittableRandom random = new SplittableRandom((long) (round + 1) * size + number);
    Point location =
        new Point(home.lat() + random.nextDouble() / 1e3, home.lon() + random.nextDouble() / 1e3);
    int speed = random.nextInt(10_000) == 0 ? 101 + random.nextInt(60) : random.nextInt(101);
    return new Van(number, location, speed, start.plusSeconds(round));
  }
}
