package dev.tendril.xpath.balancing;

import dev.tendril.xpath.balancing.SubtreeBalancer.PlannedMove;
import dev.tendril.xpath.gathering.SubtreeMap;
import dev.tendril.xpath.tree.HierarchyPath;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/** Instances that share one hierarchy under a noisy load. A move takes one round to complete. */
final class SimulatedInstances {
  private static final Duration ROUND = Duration.ofSeconds(10);

  /** True queries a second and bytes, by place. */
  final Map<HierarchyPath, Double> work = new TreeMap<>();

  final Map<HierarchyPath, Double> bytes = new TreeMap<>();
  final Map<String, Long> capacities = new HashMap<>();
  final Map<HierarchyPath, SubtreeClaim> claims = new HashMap<>();
  private final Random random;
  private Instant now = Instant.EPOCH;

  /** Instance "a" owns a tree whose lowest branches have one byte each. */
  SimulatedInstances(long seed, int cities, int areas) {
    random = new Random(seed);
    for (int i = 0; i < cities * areas; i++) {
      bytes.put(HierarchyPath.of("c" + i / areas, "a" + i % areas), 1.0);
    }
    join("a");
    set(HierarchyPath.ROOT, "a", OwnerChoice.DEFAULT);
  }

  void join(String instance) {
    capacities.put(instance, 1_000_000L);
  }

  void die(String instance) {
    capacities.remove(instance);
    String survivor = capacities.keySet().stream().min(Comparator.naturalOrder()).orElseThrow();
    claims.values().removeIf(claim -> claim.isHeldBy(instance) && claim.isCopiedByParent());
    List.copyOf(claims.values()).stream()
        .filter(claim -> claim.isHeldBy(instance))
        .forEach(claim -> set(claim.place(), survivor, OwnerChoice.DEFAULT));
  }

  void set(HierarchyPath place, String owner, OwnerChoice chosenBy) {
    claims.put(place, new SubtreeClaim(place, owner, null, chosenBy, null));
  }

  /** Spreads the queries over the areas in a random order, by Zipf's law; 0 is evenly. */
  void ask(double perSecond, double skew) {
    List<HierarchyPath> areas = new ArrayList<>(bytes.keySet());
    Collections.shuffle(areas, random);
    work.clear();
    areas.forEach(area -> work.put(area, Math.pow(work.size() + 1, -skew)));
    double total = work.values().stream().mapToDouble(each -> each).sum();
    work.replaceAll((area, part) -> perSecond * part / total);
  }

  /** Returns the moves that were started. Each round measures each area's load up to 25% off. */
  List<PlannedMove> run(Duration time) {
    List<PlannedMove> all = new ArrayList<>();
    for (Instant end = now.plus(time); now.isBefore(end); now = now.plus(ROUND)) {
      SubtreeTally measured = new SubtreeTally();
      work.forEach((place, rate) -> measured.add(place, rate * random.nextDouble(0.75, 1.25)));
      SubtreeTally sizes = new SubtreeTally();
      bytes.forEach(sizes::add);
      var usage = new HierarchyUsage(1, new SubtreeMap<>(claims), measured, sizes);
      List<PlannedMove> moves = SubtreeBalancer.plan(capacities, List.of(usage), now);
      claims.replaceAll(
          (place, old) ->
              new SubtreeClaim(place, old.nextOwner(), null, old.chosenBy(), old.moved()));
      for (PlannedMove move : moves) {
        String owner = ownerOf(move.place());
        claims.put(
            move.place(), new SubtreeClaim(move.place(), owner, move.to(), move.chosenBy(), now));
      }
      all.addAll(moves);
    }
    return all;
  }

  String ownerOf(HierarchyPath place) {
    return new SubtreeMap<>(claims).at(place).owner();
  }

  /** The instance's true part of all the work, from 0 to 1. */
  double partOf(String instance) {
    double own = 0;
    double all = 0;
    for (Map.Entry<HierarchyPath, Double> each : work.entrySet()) {
      own += ownerOf(each.getKey()).equals(instance) ? each.getValue() : 0;
      all += each.getValue();
    }
    return own / all;
  }

  double bytesOn(String instance) {
    SubtreeMap<Boolean> share = SubtreeClaim.heldBy(instance, new SubtreeMap<>(claims));
    return bytes.keySet().stream().filter(share::at).mapToDouble(bytes::get).sum();
  }
}
