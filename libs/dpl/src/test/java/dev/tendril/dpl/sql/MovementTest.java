package dev.tendril.dpl.sql;

import static dev.tendril.dpl.sql.TestTracks.START;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.tendril.model.Point;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Days whose stops, trips and visits are known from how they were made. The van drives north. */
class MovementTest {
  private static final double METRE = 1 / 111_195.08;

  private final TestTracks vans = new TestTracks();
  private final Random random = new Random(19);
  private Instant time = START;
  private double north;
  private double jitter = 3;
  private int period = 10;

  @ParameterizedTest
  @CsvSource({"5, 8", "30, 30", "300, 15"})
  void aPhoneOnATableHasOneStopAndNoTrip(int seconds, double metres) {
    period = seconds;
    jitter = metres;
    go(0, 30_000);
    wild(1, 2_000);
    go(0, 30_000);
    vans.reading("v0", time.plusSeconds(1), Map.of("location", new Point(0, 0)));
    vans.reading("v0", time.plusSeconds(2), Map.of("location", at(400), "accuracy", 1_500L));
    vans.reading("v0", time.plusSeconds(3), Map.of("battery", 40L));
    go(0, 26_400);

    var stops = vans.rows("SELECT duration, location FROM STOPS(Self)");
    assertThat(stops).hasSize(1);
    assertThat((Double) stops.get(0).get(0)).isCloseTo(86_400, within(2.0 * seconds));
    assertThat(at(0).distanceTo((Point) stops.get(0).get(1))).isLessThan(3);
    assertThat(vans.rows("SELECT * FROM TRIPS(Self)")).isEmpty();
  }

  @Test
  void twoWildFixesAroundAGoodOneMakeNoTrip() {
    period = 90;
    go(0, 900);
    wild(1, 250);
    go(0, 90);
    wild(1, 250);
    go(0, 900);

    assertThat(vans.rows("SELECT * FROM STOPS(Van)")).hasSize(1);
    assertThat(vans.rows("SELECT * FROM TRIPS(Van)")).isEmpty();
  }

  @Test
  void aRedLightAndWildFixesAddNoDistance() {
    period = 1;
    go(0, 600);
    go(10, 200);
    wild(3, 900);
    go(0, 200);
    go(10, 300);
    go(0, 600);
    wild(1, 50_000);

    var trips = vans.rows("SELECT distance, topSpeed, origin, destination FROM TRIPS(Van)");
    assertThat(trips).hasSize(1);
    assertThat((Double) trips.get(0).get(0)).isCloseTo(5_000, within(100.0));
    assertThat((Double) trips.get(0).get(1)).isCloseTo(10, within(1.5));
    assertThat(at(0).distanceTo((Point) trips.get(0).get(2))).isLessThan(15);
    assertThat(at(5_000).distanceTo((Point) trips.get(0).get(3))).isLessThan(15);
  }

  @Test
  void aTrackerThatSleepsWhileParkedStillStopsAndATripUnderWayEndsAtItsLastFix() {
    go(10, 600);
    Instant parked = time;
    time = time.plus(Duration.ofDays(3));
    north += 800;
    go(10, 600);

    assertThat(vans.rows("SELECT started, ended FROM STOPS(Van)"))
        .containsExactly(List.of(parked, time.minusSeconds(590)));
    assertThat(vans.rows("SELECT ended, ROUND(distance, -2) FROM TRIPS(Van) ORDER BY started"))
        .containsExactly(List.of(parked, 5_900.0), List.of(time, 6_800.0));
  }

  @Test
  void aSilenceOnTheWayEndsNoTrip() {
    go(20, 600);
    time = time.plusSeconds(1_200);
    north += 24_000;
    go(20, 600);

    assertThat(vans.rows("SELECT ROUND(distance, -2) FROM TRIPS(Van)"))
        .containsExactly(List.of(47_800.0));
  }

  @Test
  void tenThousandZonesThatOverlapEachHaveTheirVisit() {
    jitter = 0;
    for (int zone = 0; zone < 10_000; zone++) {
      vans.zone(
          "z" + zone,
          60 + (zone % 100 * 200 + 1_005) * METRE,
          25 + Math.floorDiv(zone, 100) * 0.1,
          250 * METRE);
    }
    go(10, 1_500);

    assertThat(
            vans.rows(
                "SELECT COUNT(*), COUNT(ended), MIN(duration), MAX(duration) FROM VISITS(Van, Zone)"))
        .containsExactly(List.of(72.0, 69.0, 50.0, 50.0));
  }

  @Test
  void aFilterReadsLittleMoreThanItsSubjectAndItsDay() {
    period = 120;
    for (int round = 0; round < 60; round++) {
      go(0, 7_200);
      go(10, 1_200);
    }
    vans.fix("v1", START, at(0));

    assertThat(
            vans.rows(
                "SELECT * FROM TRIPS(Van) WHERE id = 'v0' AND started >= '2026-03-04' AND started < '2026-03-05'"))
        .hasSize(10);
    assertThat(vans.tables.requests)
        .singleElement()
        .satisfies(
            scan -> {
              assertThat(scan.ids()).isEqualTo(Set.of("v0"));
              assertThat(Duration.between(scan.from(), scan.to())).isLessThan(Duration.ofHours(31));
            });
  }

  private void go(double speed, int seconds) {
    for (int passed = 0; passed < seconds; passed += period) {
      north += speed * period;
      time = time.plusSeconds(period);
      Point exact = at(north + jitter * random.nextGaussian());
      vans.fix("v0", time, new Point(exact.lat(), 25 + 2 * METRE * jitter * random.nextGaussian()));
    }
  }

  private void wild(int fixes, double metres) {
    for (int fix = 0; fix < fixes; fix++) {
      time = time.plusSeconds(period);
      vans.fix("v0", time, at(north + metres));
    }
  }

  private static Point at(double north) {
    return new Point(60 + north * METRE, 25);
  }
}
