package dev.tendril.dpl.standing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.dpl.standing.Grid.Spot;
import dev.tendril.model.Point;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Enough spots for the tables to grow, collide and close their gaps. */
class ProximityIndexTest {
  /** Even numbers are discs, and odd ones dots. */
  private record Placed(Spot<Integer> spot, Point at, double radius) {}

  @ParameterizedTest
  @CsvSource({"89.995, 0", "-89.995, 40", "0, 180", "60.17, 24.94"})
  void findsEachPairInRangeOnceAndLittleElse(double lat, double lon) {
    Random random = new Random(4);
    ProximityIndex<Integer> index = new ProximityIndex<>();
    Map<Integer, Placed> placed = new HashMap<>();
    double spread = Math.min(180, 0.005 / Math.cos(Math.toRadians(lat)) * 4);
    for (int step = 0; step < 2_500; step++) {
      int id = random.nextInt(600);
      Placed old = placed.remove(id);
      if (old != null && random.nextInt(4) == 0) {
        index.remove(old.spot);
        continue;
      }
      Point at =
          new Point(
              lat + random.nextDouble(-0.005, 0.005),
              Math.IEEEremainder(lon + random.nextDouble(-spread, spread), 360));
      boolean disc = id % 2 == 0;
      double radius = disc ? Math.pow(2, random.nextDouble(0, 10)) : 0;
      Spot<Integer> spot = old != null ? old.spot : disc ? new Spot<>(id) : index.newDot(id);
      List<Integer> found = new ArrayList<>();
      if (disc) {
        index.placeDisc(spot, at, radius);
        index.dotsIn(spot, found);
      } else {
        index.placeDot(spot, at);
        index.discsOver(spot, found);
      }
      List<Integer> wrong = new ArrayList<>();
      placed.forEach(
          (other, it) -> {
            double beyond = other % 2 == id % 2 ? 1e9 : at.distanceTo(it.at) - radius - it.radius;
            if (found.remove(other) ? beyond > 0.01 : beyond <= 0) {
              wrong.add(other);
            }
          });
      assertThat(wrong).as("missed, or far away").isEmpty();
      assertThat(found).as("found twice, or removed").isEmpty();
      placed.put(id, new Placed(spot, at, radius));
    }
  }
}
