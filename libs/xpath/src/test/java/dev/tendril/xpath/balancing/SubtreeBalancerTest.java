package dev.tendril.xpath.balancing;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.xpath.balancing.SubtreeBalancer.PlannedMove;
import dev.tendril.xpath.tree.HierarchyPath;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SubtreeBalancerTest {
  /** Long past the time for which a move holds a subtree still. */
  private static final Duration LONG = ofMinutes(20);

  @ParameterizedTest
  @CsvSource({"1, 0", "2, 0.5", "3, 0.5", "4, 0.8", "5, 0.8", "6, 1", "7, 1"})
  void loadSpreadsAndSettlesAsInstancesJoinAndDie(long seed, double skew) {
    var hub = new SimulatedInstances(seed, 7, 12);
    hub.ask(500, skew);
    assertThat(hub.run(ofMinutes(1))).isEmpty();

    hub.join("b");
    hub.run(ofSeconds(20));
    assertThat(hub.partOf("b")).isBetween(0.4, 0.6);
    assertSettlesEvenly(hub);

    hub.join("c");
    hub.join("d");
    assertSettlesEvenly(hub);

    hub.die(seed % 2 == 0 ? "a" : "b");
    assertSettlesEvenly(hub);

    hub.ask(500, skew);
    assertSettlesEvenly(hub);
  }

  @Test
  void aLoadThatSwingsMovesNoSubtreeTwiceWithinTheHold() {
    var hub = new SimulatedInstances(1, 4, 6);
    hub.join("b");
    int moved = 0;
    for (int period = 0; period < 5; period++) {
      List<PlannedMove> moves = new ArrayList<>();
      for (int swing = 0; swing < 10; swing++) {
        hub.ask(500, 2);
        moves.addAll(hub.run(SubtreeBalancer.HOLD.dividedBy(10)));
      }
      assertThat(moves).map(PlannedMove::place).doesNotHaveDuplicates();
      moved += moves.size();
    }
    assertThat(moved).isPositive();
  }

  @Test
  void aLightLoadOrOneThatCannotBeSplitStays() {
    var hub = new SimulatedInstances(1, 4, 6);
    hub.join("b");
    hub.ask(7, 0);
    assertThat(hub.run(LONG)).isEmpty();

    for (HierarchyPath only : List.of(HierarchyPath.ROOT, HierarchyPath.of("c1", "a1"))) {
      hub.work.clear();
      hub.work.put(only, 500.0);
      assertThat(hub.run(LONG)).isEmpty();
    }
  }

  @Test
  void theParentsOwnerKeepsACopyOfWhatIsSplitOffForLoad() {
    var hub = new SimulatedInstances(1, 4, 6);
    hub.join("b");
    hub.ask(500, 0);

    assertThat(hub.run(LONG)).map(PlannedMove::chosenBy).containsOnly(OwnerChoice.LOAD);
    assertThat(hub.bytesOn("a")).isEqualTo(24);
    assertThat(hub.bytesOn("b")).isBetween(10.0, 14.0);
  }

  @Test
  void nothingIsMovedOutOfASubtreeThatAnAdminAssigned() {
    var hub = new SimulatedInstances(1, 3, 6);
    HierarchyPath pinned = HierarchyPath.of("c0");
    hub.set(pinned, "a", OwnerChoice.ADMIN);
    hub.capacities.put("a", 4L);
    hub.join("b");
    hub.ask(100, 0);
    hub.work.replaceAll((place, rate) -> pinned.contains(place) ? rate * 50 : rate);

    assertThat(hub.run(LONG)).isNotEmpty().noneMatch(move -> pinned.contains(move.place()));
    assertThat(hub.bytesOn("a")).isEqualTo(6);
  }

  @Test
  void aTreeTooLargeForOneInstanceIsSplitUntilEachPartFits() {
    var hub = new SimulatedInstances(1, 5, 20);
    hub.capacities.putAll(Map.of("a", 50L, "b", 50L, "c", 50L));
    hub.ask(500, 1);

    assertThat(hub.run(LONG)).map(PlannedMove::chosenBy).contains(OwnerChoice.SIZE);
    hub.capacities.keySet().forEach(each -> assertThat(hub.bytesOn(each)).isBetween(1.0, 40.0));
    assertThat(hub.run(LONG)).isEmpty();
  }

  @Test
  void anInstanceThatFillsUpDropsItsCopies() {
    var hub = new SimulatedInstances(1, 4, 25);
    hub.join("b");
    hub.ask(500, 0);
    hub.run(ofMinutes(1));

    hub.capacities.put("a", 80L);
    hub.run(ofMinutes(1));

    assertThat(hub.bytesOn("a")).isLessThanOrEqualTo(64);
    assertSettlesEvenly(hub);
  }

  @Test
  void loadIsNotMovedToAnInstanceWithNoRoom() {
    var hub = new SimulatedInstances(1, 4, 25);
    hub.capacities.put("b", 10L);
    hub.ask(500, 0);
    hub.run(LONG);

    assertThat(hub.bytesOn("b")).isBetween(1.0, 7.0);
  }

  @Test
  void aWideTreeGetsABoundedNumberOfClaimsAndUnusedOnesGoBack() {
    var hub = new SimulatedInstances(1, 600, 1);
    hub.join("b");
    hub.ask(500, 0);
    hub.run(ofSeconds(30));
    assertThat(hub.claims).hasSize(SubtreeBalancer.MOST_CLAIMS);

    hub.work.clear();
    hub.run(ofMinutes(6));
    assertThat(hub.claims.values()).map(SubtreeClaim::owner).containsOnly("a");
  }

  @Test
  void aTallyOfManyPlacesKeepsItsTotalAndItsLargeSubtrees() {
    SubtreeTally tally = new SubtreeTally();
    for (int i = 0; i < 20_000; i++) {
      tally.add(HierarchyPath.of("c" + i % 4, "a" + i), 1);
    }
    tally.add(HierarchyPath.of("c0", "x".repeat(3_000)), 1);

    assertThat(tally.amounts())
        .hasSizeLessThanOrEqualTo(SubtreeTally.MOST_PLACES)
        .allMatch(each -> each.place().isOwnable());
    assertThat(tally.totals(place -> false))
        .containsEntry(HierarchyPath.ROOT, 20_001.0)
        .containsEntry(HierarchyPath.of("c3"), 5_000.0);
  }

  private static void assertSettlesEvenly(SimulatedInstances hub) {
    hub.run(LONG);
    assertThat(hub.run(LONG)).as("later moves").isEmpty();
    double fair = 1.0 / hub.capacities.size();
    for (String instance : hub.capacities.keySet()) {
      assertThat(hub.partOf(instance)).as(instance).isBetween(fair / 1.5, fair * 1.5);
    }
  }
}
