package dev.tendril.bench.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.time.Instant;
import java.util.List;

/**
 * One report of a van, in the forms that Tendril and its peers take. {@code time} is in seconds.
 */
public record VanReading(
    String van,
    long time,
    double lat,
    double lon,
    double speed,
    int course,
    int battery,
    int altitude) {

  String json() {
    return "{\"subject\":\""
        + van
        + "\",\"time\":\""
        + Instant.ofEpochSecond(time)
        + "\",\"values\":{\"location\":{\"lat\":"
        + lat
        + ",\"lon\":"
        + lon
        + "},\"speed\":"
        + speed
        + ",\"course\":"
        + course
        + ",\"battery\":"
        + battery
        + ",\"altitude\":"
        + altitude
        + "}}";
  }

  /** The query string of OsmAnd's protocol. */
  String osmAnd() {
    return "id="
        + van
        + "&timestamp="
        + time
        + "&lat="
        + lat
        + "&lon="
        + lon
        + "&speedUnit=mps&speed="
        + speed
        + "&bearing="
        + course
        + "&batt="
        + battery
        + "&altitude="
        + altitude;
  }

  /** A line of InfluxDB's line protocol, which QuestDB takes too. */
  String line() {
    return "van,id="
        + van
        + " lat="
        + lat
        + ",lon="
        + lon
        + ",speed="
        + speed
        + ",course="
        + course
        + "i,battery="
        + battery
        + "i,altitude="
        + altitude
        + "i "
        + time
        + "000000000\n";
  }

  static byte[] jsonArray(List<VanReading> readings) {
    return readings.stream().map(VanReading::json).collect(joining(",", "[", "]")).getBytes(UTF_8);
  }

  static byte[] lines(List<VanReading> readings) {
    return readings.stream().map(VanReading::line).collect(joining()).getBytes(UTF_8);
  }
}
