package dev.tendril.bench.fleet;

import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** One question about the vans' history, in DPL and in QuestDB's SQL, with the same columns. */
record HistoryQuestion(String name, String dpl, String sql) {
  /** The box spares most rows the trigonometry, as it does in the SQL that Tendril writes. */
  private static final String NEAR =
      """
      lat > 60.2454 AND lat < 60.2546 AND lon > 24.9908 AND lon < 25.0092 AND \
      2 * 6371008.8 * asin(sqrt(power(sin(radians(lat - 60.25) / 2), 2) \
      + cos(radians(lat)) * cos(radians(60.25)) * power(sin(radians(lon - 25.0) / 2), 2))) < 500""";

  static final HistoryQuestion SPEED_BY_VAN =
      new HistoryQuestion(
          "speedByVan",
          "SELECT id, AVG(speed) AS mean, MAX(speed) AS top FROM HISTORY(Van) GROUP BY id",
          "SELECT id, avg(speed), max(speed) FROM van");

  /** The six questions, for readings that cover at least the day from {@code start}. */
  static List<HistoryQuestion> all(Instant start) {
    Instant noon = start.plus(Duration.ofHours(12));
    Duration hour = Duration.ofHours(1);
    return List.of(
        SPEED_BY_VAN,
        new HistoryQuestion(
            "speedByHour",
            "SELECT BUCKET(time, 1 hour) AS hour, AVG(speed) AS mean FROM HISTORY(Van) GROUP BY hour",
            "SELECT timestamp, avg(speed) FROM van SAMPLE BY 1h"),
        new HistoryQuestion(
            "overSpeed",
            "SELECT id, COUNT(*) AS n FROM HISTORY(Van) WHERE speed > 25 GROUP BY id",
            "SELECT id, count() FROM van WHERE speed > 25"),
        new HistoryQuestion(
            "nearPoint",
            "SELECT DISTINCT id FROM HISTORY(Van) WHERE DIFF(location, POINT(60.25, 25)) < 500 m",
            "SELECT DISTINCT id FROM van WHERE " + NEAR),
        new HistoryQuestion(
            "oneHour",
            "SELECT COUNT(*) AS n, AVG(speed) AS mean FROM HISTORY(Van) WHERE "
                + range("time", noon, hour),
            "SELECT count(), avg(speed) FROM van WHERE " + range("timestamp", noon, hour)),
        dayOf("v7", start));
  }

  static HistoryQuestion dayOf(String van, Instant start) {
    Duration day = Duration.ofDays(1);
    return new HistoryQuestion(
        "oneDay",
        "SELECT time, LAT(location) AS lat, LON(location) AS lon, speed FROM HISTORY(Van) WHERE id = '%s' AND %s ORDER BY time"
            .formatted(van, range("time", start, day)),
        "SELECT timestamp, lat, lon, speed FROM van WHERE id = '%s' AND %s"
            .formatted(van, range("timestamp", start, day)));
  }

  private static String range(String column, Instant from, Duration length) {
    return "%1$s >= '%2$s' AND %1$s < '%3$s'".formatted(column, from, from.plus(length));
  }
}
