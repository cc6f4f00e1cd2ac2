package dev.tendril.dpl.standing;

import dev.tendril.dpl.standing.Grid.Ball;
import dev.tendril.model.Point;
import java.util.ArrayList;
import java.util.List;

/**
 * Finds which dots lie in which discs, as both move. Each disc has its own radius. Discs of like
 * size share a level, whose cubes are two to eight radii wide, so a search looks into at most eight
 * cubes a level however many subjects there are. Every dot stands in every level.
 *
 * <p>It measures through the earth, which is never further than over it. So it misses nothing, and
 * the caller tests the exact distance.
 */
final class ProximityIndex<T> {
  private static final double CENTIMETRES = 100;

  /** Covers the rounding of two places and a radius to whole centimetres. */
  private static final int SLACK = 5;

  private record Level(int size, Grid discs, Grid dots) {}

  private final Numbers<T> dots = new Numbers<>();
  private final Numbers<T> discs = new Numbers<>();
  private final List<Level> levels = new ArrayList<>();

  /** Where the dots wait until the first disc comes. */
  private Grid firstDots = new Grid(Grid.FINEST);

  /** Moves a dot, or makes one if given {@link Grid#NONE}. Returns its number. */
  int placeDot(int known, T owner, Point at) {
    int dot = known == Grid.NONE ? dots.take(owner) : known;
    Ball ball = ball(at, 0);
    if (levels.isEmpty()) {
      firstDots.put(dot, ball);
    }
    for (int i = 0; i < levels.size(); i++) {
      levels.get(i).dots.put(dot, ball);
    }
    return dot;
  }

  /** The same for a disc, whose radius is in metres. */
  int placeDisc(int known, T owner, Point at, double radius) {
    int disc = known == Grid.NONE ? discs.take(owner) : known;
    double metres = Math.min(Math.max(radius, 0), 2 * Point.EARTH_RADIUS);
    Ball ball = ball(at, (int) (metres * CENTIMETRES) + SLACK);
    Level own = levelFor(ball.reach());
    for (int i = 0; i < levels.size(); i++) {
      if (levels.get(i).size != own.size) {
        levels.get(i).discs.remove(disc);
      }
    }
    own.discs.put(disc, ball);
    return disc;
  }

  void removeDot(int dot) {
    firstDots.remove(dot);
    levels.forEach(level -> level.dots.remove(dot));
    dots.giveBack(dot);
  }

  void removeDisc(int disc) {
    levels.forEach(level -> level.discs.remove(disc));
    discs.giveBack(disc);
  }

  void dotsIn(int disc, List<T> found) {
    for (int i = 0; i < levels.size(); i++) {
      Level level = levels.get(i);
      if (level.discs.has(disc)) {
        level.dots.collect(level.discs.get(disc), dot -> found.add(dots.owner(dot)));
      }
    }
  }

  void discsOver(int dot, List<T> found) {
    for (int i = 0; i < levels.size(); i++) {
      Level level = levels.get(i);
      if (!level.discs.isEmpty()) {
        level.discs.collect(level.dots.get(dot), disc -> found.add(discs.owner(disc)));
      }
    }
  }

  /**
   * Reads, for {@link LookAhead}, these dots and discs and what lies around them: where they are is
   * most likely where they will be. Any may be {@link Grid#NONE}.
   */
  long fetchSearches(int[] someDots, int[] someDiscs, int count) {
    long sum = 0;
    for (Level level : levels) {
      sum += level.dots.touch(someDots, count) + level.discs.touch(someDiscs, count);
      for (int i = 0; i < count; i++) {
        if (level.dots.has(someDots[i])) {
          level.discs.expect(level.dots.get(someDots[i]));
        }
        if (level.discs.has(someDiscs[i])) {
          level.dots.expect(level.discs.get(someDiscs[i]));
        }
      }
      sum += level.dots.fetchExpected() + level.discs.fetchExpected();
    }
    return sum;
  }

  /** The same for the way back from a dot and a disc to their owner. */
  int touchOwner(int dot, int disc) {
    return dots.touch(dot) + discs.touch(disc);
  }

  private Level levelFor(int reach) {
    int size = Grid.FINEST;
    while (size < Grid.COARSEST && 1L << size < 2L * reach) {
      size += 2;
    }
    for (int i = 0; i < levels.size(); i++) {
      if (levels.get(i).size == size) {
        return levels.get(i);
      }
    }
    // A level is never dropped: there can be only a dozen, and filling one visits every dot.
    Level level = new Level(size, new Grid(size), new Grid(size));
    for (int dot = 1; dot <= dots.highest(); dot++) {
      if (firstDots.has(dot)) {
        level.dots.put(dot, firstDots.get(dot));
      }
    }
    levels.add(level);
    firstDots = levels.get(0).dots;
    return level;
  }

  private static Ball ball(Point at, int reach) {
    double lat = Math.toRadians(at.lat());
    double lon = Math.toRadians(at.lon());
    double radius = Point.EARTH_RADIUS * CENTIMETRES;
    double fromAxis = radius * Math.cos(lat);
    return new Ball(
        (int) (fromAxis * Math.cos(lon)),
        (int) (fromAxis * Math.sin(lon)),
        (int) (radius * Math.sin(lat)),
        reach);
  }
}
