package dev.tendril.cli.demo;

import java.time.Instant;
import java.util.List;
import java.util.Map;

/** Where everyone on the building site is, a number of seconds after work began. */
final class Site {
  private static final double LAT = 60.1553;
  private static final double LON = 24.9147;
  private static final double METRES_A_DEGREE = 111_195;

  /**
   * Something that goes round an ellipse, laid out in metres east and north of the site's gate.
   *
   * @param lap the seconds that a round takes; negative for clockwise
   */
  record Mover(String id, double east, double north, double width, double depth, double lap) {
    Map<String, Object> reading(double seconds, Instant time) {
      double angle = 2 * Math.PI * seconds / lap;
      double lat = LAT + (north + depth * Math.sin(angle)) / METRES_A_DEGREE;
      double lon =
          LON
              + (east + width * Math.cos(angle))
                  / (METRES_A_DEGREE * Math.cos(Math.toRadians(LAT)));
      var location = Map.of("lat", lat, "lon", lon);
      return Map.of("subject", id, "time", time.toString(), "values", Map.of("location", location));
    }
  }

  private static final List<Mover> HOOKS =
      List.of(new Mover("tower-1", 60, 60, 45, 45, 60), new Mover("tower-2", 190, 70, 40, 40, -75));

  /** Alice stands still where the first hook soon passes; the others walk. */
  static final List<Mover> WORKERS =
      List.of(
          new Mover("alice", 90, 100, 0, 0, 1),
          new Mover("bao", 120, 20, 50, 8, 170),
          new Mover("carmen", 150, 110, 30, 20, -130),
          new Mover("dinesh", 10, 20, 15, 15, 90));

  private Site() {}

  static List<Map<String, Object>> cranes(double seconds, Instant time) {
    return HOOKS.stream().map(hook -> hook.reading(seconds, time)).toList();
  }

  /**
   * Dinesh's phone is silent for the last half minute of every two, which must not read as safe.
   */
  static List<Map<String, Object>> phones(double seconds, Instant time) {
    return WORKERS.stream()
        .filter(worker -> !worker.id().equals("dinesh") || seconds % 120 < 90)
        .map(worker -> worker.reading(seconds, time))
        .toList();
  }
}
