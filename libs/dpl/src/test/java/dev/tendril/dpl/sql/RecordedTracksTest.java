package dev.tendril.dpl.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tendril.dpl.sql.MovementOracle.Fix;
import dev.tendril.model.Point;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * Distance, stops, trips and visits equal the oracle's on public recordings, if those are there.
 */
class RecordedTracksTest {
  private static final Path DATA = Path.of("../../../shared/data");
  private static final String DISTANCE =
      """
      SELECT id, COALESCE(SUM(step), 0) FROM (
        SELECT id, DIFF(location, LAG(location) OVER (PARTITION BY id ORDER BY time, LAT(location), LON(location))) AS step
        FROM HISTORY(Van)) legs
      GROUP BY id ORDER BY id""";

  private final TestTracks vans = new TestTracks();

  @BeforeEach
  void needsTheData() {
    assumeTrue(Files.isDirectory(DATA));
  }

  @Test
  void newYorkHarbour() throws IOException {
    List<String> lines =
        Files.readAllLines(DATA.resolve("movement/NYHarbor_2020_06_30_first_hour.csv"));
    for (String line : lines.subList(1, lines.size())) {
      String[] cells = line.split(",", 5);
      fix(cells[3], cells[0] + "Z", cells[2], cells[1]);
    }
    check("The harbour", 8_689);
  }

  @Test
  void virginiaBeach() throws IOException {
    for (String line :
        Files.readAllLines(DATA.resolve("movement/VirginiaBeach_2020_06_04_to_06_filtered.traj"))) {
      String[] cells = line.split(",", -1);
      for (int at = 11; at + 3 < cells.length; at += 4) {
        fix(cells[at], cells[at + 1].replace(' ', 'T') + "Z", cells[at + 3], cells[at + 2]);
      }
    }
    check("Virginia Beach", 39_822);
  }

  @Test
  void gpxTracks() throws IOException {
    try (var files = Files.list(DATA.resolve("gpx"))) {
      for (Path file : files.toList()) {
        Matcher points =
            Pattern.compile("(?s)<trkpt(.*?)</trkpt>")
                .matcher(Files.readString(file, StandardCharsets.ISO_8859_1));
        while (points.find()) {
          String point = points.group(1);
          if (point.contains("<time>")) {
            fix(
                file.getFileName().toString(),
                after("<time>", point),
                after("lat=\"", point),
                after("lon=\"", point));
          }
        }
      }
    }
    check("GPX", 5_951);
  }

  private static String after(String opening, String xml) {
    return xml.substring(xml.indexOf(opening) + opening.length()).split("[<\"]", 2)[0];
  }

  private void fix(String id, String time, String lat, String lon) {
    vans.fix(
        id,
        Instant.parse(time).truncatedTo(ChronoUnit.MICROS),
        new Point(Double.parseDouble(lat), Double.parseDouble(lon)));
  }

  private void check(String name, int readings) {
    List<Fix> all = vans.tracks.values().stream().flatMap(List::stream).toList();
    assertThat(all.size()).isEqualTo(readings);
    for (int zone = 0; zone < 20; zone++) {
      Point centre = all.get(zone * all.size() / 20).at();
      vans.zone("z" + zone, centre.lat(), centre.lon(), 0.00312345678 * (1 + zone % 5));
    }
    List<Integer> counts = vans.checkAgainstOracle(100, 300);
    System.out.printf("%s: stops, trips and visits %s%n", name, counts);
    assertThat(counts).allMatch(count -> count > 10);

    List<List<Object>> distances = new ArrayList<>();
    vans.tracks.forEach((id, fixes) -> distances.add(List.of(id, length(fixes))));
    TestTracks.assertClose(vans.rows(DISTANCE), distances);
  }

  private static double length(List<Fix> fixes) {
    List<Fix> track =
        fixes.stream()
            .sorted(
                Comparator.comparing(Fix::time)
                    .thenComparing(fix -> fix.at().lat())
                    .thenComparing(fix -> fix.at().lon()))
            .toList();
    return IntStream.range(1, track.size())
        .mapToDouble(i -> MovementOracle.metres(track.get(i - 1), track.get(i)))
        .sum();
  }
}
