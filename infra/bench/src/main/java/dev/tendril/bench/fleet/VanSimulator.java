package dev.tendril.bench.fleet;

import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Generates the reports of 1,000 vans that drive, stop and jitter, in time order, from a seed. */
public final class VanSimulator {
  public static final Instant START = Instant.parse("2026-01-05T00:00:00Z");
  static final int VANS = 1_000;
  static final int PERIOD_SECONDS = 30;

  /** One reading in this many is of a new, speeding vehicle, which causes exactly one alert. */
  private static final int SPEEDING = 9_973;

  private static final double METRES_A_DEGREE = 111_195;
  private static final double JITTER_METRES = 4;

  private final Random random = new Random(17);
  private final List<Van> vans = IntStream.range(0, VANS).mapToObj(Van::new).toList();
  private long generated;

  /** The next readings, made as the stream is read. */
  public Stream<VanReading> next(int count) {
    return Stream.generate(this::next).limit(count);
  }

  long generated() {
    return generated;
  }

  /** How many of the readings so far were of speeding vehicles. */
  long speeding() {
    return (generated + SPEEDING - 1) / SPEEDING;
  }

  private VanReading next() {
    long number = generated++;
    int index = (int) (number % VANS);
    long time =
        START.getEpochSecond() + number / VANS * PERIOD_SECONDS + index * PERIOD_SECONDS / VANS;
    return number % SPEEDING == 0
        ? new VanReading("passer" + number, time, 60.25, 25, 60, 90, 100, 20)
        : vans.get(index).report(time);
  }

  private final class Van {
    private final String id;
    private double lat = 60 + random.nextDouble() / 2;
    private double lon = 24.5 + random.nextDouble();
    private double course = random.nextDouble(360);
    private double battery = random.nextDouble(20, 100);
    private double altitude = random.nextDouble(60);
    private double speed;

    Van(int number) {
      id = "v" + number;
    }

    VanReading report(long time) {
      // A drive lasts about 20 minutes, and a stop about 10.
      if (random.nextInt(speed > 0 ? 40 : 20) == 0) {
        speed = speed > 0 ? 0 : 10;
      }
      if (speed > 0) {
        drive();
      }
      battery = battery < 15 ? 100 : battery - random.nextDouble(0.1);
      return new VanReading(
          id,
          time,
          Math.round((lat + jitter() / METRES_A_DEGREE) * 1e6) / 1e6,
          Math.round((lon + 2 * jitter() / METRES_A_DEGREE) * 1e6) / 1e6,
          Math.round(speed * 10) / 10.0,
          (int) course,
          (int) battery,
          (int) (altitude + jitter()));
    }

    private void drive() {
      speed = Math.max(1, Math.min(33, speed + random.nextGaussian(0, 2.5)));
      boolean outOfTown = Math.abs(lat - 60.25) > 0.25 || Math.abs(lon - 25) > 0.5;
      double heading = outOfTown ? Math.toDegrees(Math.atan2((25 - lon) / 2, 60.25 - lat)) : course;
      course = (heading + random.nextGaussian(0, 25) + 720) % 360;
      double degrees = speed * PERIOD_SECONDS / METRES_A_DEGREE;
      lat += degrees * Math.cos(Math.toRadians(course));
      // At 60° north, a degree of longitude is half as long as one of latitude.
      lon += 2 * degrees * Math.sin(Math.toRadians(course));
      altitude = Math.abs(altitude + random.nextGaussian());
    }

    private double jitter() {
      return random.nextGaussian(0, JITTER_METRES);
    }
  }
}
