package dev.tendril.bench.width;

import dev.tendril.bench.width.SimulatedFleet.Van;
import dev.tendril.model.Point;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.function.Predicate;

/** A rule about vans, as a DPL condition and as plain Java that says when it must alert. */
record FleetRule(String condition, Predicate<Van> alerts) {
  /** Ten kinds of rule take turns. No two numbers give the same rule. */
  static FleetRule numbered(int number, int vans) {
    SplittableRandom random = new SplittableRandom(-1L - number);
    int turn = number / 10;
    int van = random.nextInt(vans);
    int site = turn % SimulatedFleet.SITES;
    double limit = 130 + turn / 2.0;
    Point at = SimulatedFleet.somewhere(random);
    int range = 200 + random.nextInt(800);
    String near = "DIFF(location, POINT(%s, %s)) < %d m".formatted(at.lat(), at.lon(), range);
    return switch (number % 10) {
      case 0 -> new FleetRule("speed > " + limit, it -> it.speed() > limit);
      case 1 ->
          new FleetRule(
              "id = 'v%d' AND speed > 50".formatted(van),
              it -> it.number() == van && it.speed() > 50);
      case 2 ->
          new FleetRule(
              "site = 's%d' AND speed > 100".formatted(site),
              it -> it.number() % SimulatedFleet.SITES == site && it.speed() > 100);
      case 3 -> new FleetRule(near, it -> it.location().distanceTo(at) < range);
      case 4 -> new FleetRule(within(at), it -> inSquare(it.location(), at));
      case 5 ->
          new FleetRule(
              near + " AND speed > 90",
              it -> it.location().distanceTo(at) < range && it.speed() > 90);
      // These keep rows and timers, but a run ends before their time has passed.
      case 6 -> new FleetRule("speed > %s FOR 30 minutes".formatted(limit), it -> false);
      case 7 -> new FleetRule(within(at) + " FOR 30 minutes", it -> false);
      case 8 -> new FleetRule("site = 's%d' AND stale".formatted(site), it -> false);
      default ->
          new FleetRule(
              "id = 'v%d' AND NOW() - time > %d minutes".formatted(van, 30 + turn), it -> false);
    };
  }

  private static String within(Point corner) {
    return String.format(
        Locale.ROOT,
        "WITHIN(location, 'POLYGON((%1$s %2$s, %3$s %2$s, %3$s %4$s, %1$s %4$s, %1$s %2$s))')",
        corner.lon(),
        corner.lat(),
        corner.lon() + 0.01,
        corner.lat() + 0.01);
  }

  private static boolean inSquare(Point point, Point corner) {
    return point.lat() >= corner.lat()
        && point.lat() <= corner.lat() + 0.01
        && point.lon() >= corner.lon()
        && point.lon() <= corner.lon() + 0.01;
  }
}
