package dev.tendril.standalone.demo;

import static java.util.stream.Collectors.joining;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Computes the demo's readings of cranes, workers and wind from the seconds since its start. */
final class DemoSiteSimulation {
  private static final double LAT = 60.1553;
  private static final double LON = 24.9147;
  private static final double METRES_A_DEGREE = 111_195;

  /**
   * A worker or crane hook that moves on an ellipse, in metres east and north of the site's gate.
   *
   * @param lap the seconds for one lap; negative for clockwise
   */
  record MovingSubject(
      String id, double east, double north, double width, double depth, double lap) {
    Map<String, Object> reading(double seconds, Instant time) {
      double angle = 2 * Math.PI * seconds / lap;
      var location = place(east + width * Math.cos(angle), north + depth * Math.sin(angle));
      return DemoSiteSimulation.reading(id, time, Map.of("location", location));
    }
  }

  private static final List<MovingSubject> HOOKS =
      List.of(
          new MovingSubject("tower-1", 60, 60, 40, 40, 30),
          new MovingSubject("tower-2", 190, 70, 40, 40, -75));

  /** Alice walks under the first crane's hook, twice a minute. Bao crosses the excavation. */
  static final List<MovingSubject> WORKERS =
      List.of(
          new MovingSubject("alice", 55, 108, 6, 3, 30),
          new MovingSubject("bao", 120, 5, 40, 8, 170),
          new MovingSubject("carmen", 150, 110, 30, 20, -130),
          new MovingSubject("dinesh", 0, 10, 15, 15, 90));

  private DemoSiteSimulation() {}

  static Map<String, Double> place(double east, double north) {
    return Map.of(
        "lat", LAT + north / METRES_A_DEGREE,
        "lon", LON + east / (METRES_A_DEGREE * Math.cos(Math.toRadians(LAT))));
  }

  static Map<String, Object> reading(String subject, Instant time, Map<String, ?> values) {
    return Map.of("subject", subject, "time", time.toString(), "values", values);
  }

  static List<Map<String, Object>> cranes(double seconds, Instant time) {
    return HOOKS.stream().map(hook -> hook.reading(seconds, time)).toList();
  }

  /** Wind speed in m/s. A gust exceeds 14 a few seconds in, and then every five minutes. */
  static Map<String, Object> wind(double seconds, Instant time) {
    double gust = 9 * Math.exp(-Math.pow((seconds % 300 - 8) / 5, 2));
    double speed = 7 + Math.sin(seconds / 7) + gust;
    return reading("mast", time, Map.of("speed", Math.round(10 * speed) / 10.0));
  }

  static Map<String, Object> excavation(Instant time) {
    String corners =
        Stream.of(place(135, -12), place(175, -12), place(175, 18), place(135, 18), place(135, -12))
            .map(corner -> corner.get("lon") + " " + corner.get("lat"))
            .collect(joining(", "));
    return reading("pit", time, Map.of("name", "Excavation", "area", "POLYGON((" + corners + "))"));
  }

  /** Dinesh's phone is silent for 30 s in every 120, to show that silence is not an all-clear. */
  static boolean isSilent(MovingSubject worker, double seconds) {
    return worker.id().equals("dinesh") && seconds % 120 >= 90;
  }
}
