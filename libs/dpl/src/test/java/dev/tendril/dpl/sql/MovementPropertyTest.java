package dev.tendril.dpl.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.model.Point;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * On untidy random tracks around the date line, a filter changes no row, and all equal the
 * oracle's.
 */
class MovementPropertyTest {
  private static final double METRE = 1 / 111_195.0;

  private record Filter(String dpl, Predicate<List<Object>> holds) {}

  private final TestTracks vans = new TestTracks();
  private Random random;

  static LongStream seeds() {
    return LongStream.rangeClosed(1, Long.getLong("seeds", 2));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void aFilteredResultIsTheWholeOneFiltered(long seed) {
    random = new Random(seed);
    for (int van = 0; van < 12; van++) {
      drive("v" + van);
    }
    for (int zone = 0; zone < 6; zone++) {
      vans.zone(
          "z" + zone,
          random.nextGaussian(0, 0.01),
          180 + random.nextGaussian(0, 0.01),
          random.nextDouble(0.005, 0.04));
    }
    assertThat(vans.checkAgainstOracle(100, 300)).allMatch(count -> count > 10);

    for (String relation : List.of("STOPS(Van)", "TRIPS(Van)", "VISITS(Van, Zone)")) {
      String select =
          "SELECT id, started, ended, x.* EXCEPT (id, started, ended) FROM " + relation + " x";
      List<List<Object>> whole = vans.rows(select);
      for (int round = 0; round < 4; round++) {
        Filter first = filter(whole);
        Filter second = filter(whole);
        String where = " WHERE %s AND %s".formatted(first.dpl(), second.dpl());
        assertThat(vans.rows(select + where))
            .as(relation + where)
            .containsExactlyInAnyOrderElementsOf(
                whole.stream().filter(first.holds().and(second.holds())).toList());
      }
    }
  }

  /** Its time is at, or near, the edge of some row. */
  private Filter filter(List<List<Object>> rows) {
    Instant edge = (Instant) rows.get(random.nextInt(rows.size())).get(1);
    Instant time = edge.plusSeconds(random.nextBoolean() ? 0 : random.nextInt(-7_000, 7_000));
    String text = "'" + time + "'";
    List<Filter> filters = new ArrayList<>();
    filters.add(new Filter("started >= " + text, row -> !((Instant) row.get(1)).isBefore(time)));
    filters.add(new Filter("started <= " + text, row -> !((Instant) row.get(1)).isAfter(time)));
    filters.add(
        new Filter(
            "ended >= " + text, row -> row.get(2) instanceof Instant end && !end.isBefore(time)));
    filters.add(
        new Filter(
            "ended < " + text, row -> row.get(2) instanceof Instant end && end.isBefore(time)));
    filters.add(
        new Filter(
            "(ended > " + text + " OR ended IS NULL)",
            row -> !(row.get(2) instanceof Instant end) || end.isAfter(time)));
    filters.add(
        new Filter(
            "started < %1$s AND ended > %1$s".formatted(text),
            row ->
                ((Instant) row.get(1)).isBefore(time)
                    && row.get(2) instanceof Instant end
                    && end.isAfter(time)));
    filters.add(
        new Filter(
            "id IN ('v1', 'v2', 'v9')", row -> List.of("v1", "v2", "v9").contains(row.get(0))));
    return filters.get(random.nextInt(filters.size()));
  }

  /** Stretches of rest, creeping and driving, each at its own rate of reports, and silences. */
  private void drive(String van) {
    Instant time = TestTracks.START.plusSeconds(random.nextInt(50_000));
    double north = 0;
    double east = 0;
    for (int stretch = 0; stretch < 16; stretch++) {
      double speed = new double[] {0, 0, 0.35, 1.4, 12}[random.nextInt(5)];
      int period = new int[] {4, 30, 60, 240, 900}[random.nextInt(5)];
      double jitter = random.nextBoolean() ? 5 : 35;
      double course = Math.atan2(-east, -north) + random.nextGaussian();
      time = time.plusSeconds(random.nextInt(8) == 0 ? random.nextInt(100_000) : 0);
      int wild = 0;
      for (int fixes = random.nextInt(1, 30); fixes > 0; fixes--) {
        time = time.plusSeconds(random.nextInt(30) == 0 ? 0 : period);
        north += speed * period * Math.cos(course);
        east += speed * period * Math.sin(course);
        wild = random.nextInt(25) == 0 ? random.nextInt(1, 5) : wild;
        double lat = (north + random.nextGaussian(0, jitter) + (wild-- > 0 ? 3_000 : 0)) * METRE;
        double lon = Math.IEEEremainder(180 + (east + random.nextGaussian(0, jitter)) * METRE, 360);
        vans.fix(van, time, new Point(lat, lon));
      }
      vans.reading(van, time.plusSeconds(random.nextInt(-90_000, 90_000)), Map.of("battery", 50L));
    }
  }
}
