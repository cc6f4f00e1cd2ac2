package dev.tendril.dpl.standing;

import dev.tendril.dpl.standing.SpatialGrid.Ball;
import dev.tendril.model.Point;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Finds which moving points ("dots") lie in which moving discs. Discs of similar radius share a
 * grid level, whose cubes are two to eight radii wide, so a search visits at most eight cubes a
 * level. Every dot is in every level.
 *
 * <p>Distances are straight lines through the earth, never longer than those on its surface. So
 * nothing is missed, but the caller must test the exact distance.
 */
final class ProximityIndex<T> {
  private static final double CENTIMETRES = 100;

  /** Centimetres added to a radius, to cover rounding it and two positions to integers. */
  private static final int SLACK = 5;

  private record Level(int size, SpatialGrid discs, SpatialGrid dots) {}

  private final IntIdPool<T> dots = new IntIdPool<>();
  private final IntIdPool<T> discs = new IntIdPool<>();
  private final List<Level> levels = new ArrayList<>();

  /** Holds the dots until the first disc creates a level; afterwards it is that level's grid. */
  private SpatialGrid firstDots = new SpatialGrid(SpatialGrid.FINEST);

  /** Moves a dot, or creates one if given {@link SpatialGrid#NONE}. Returns its id. */
  int placeDot(int known, T owner, Point at) {
    int dot = known == SpatialGrid.NONE ? dots.take(owner) : known;
    Ball ball = ball(at, 0);
    if (levels.isEmpty()) {
      firstDots.put(dot, ball);
    }
    for (int i = 0; i < levels.size(); i++) {
      levels.get(i).dots.put(dot, ball);
    }
    return dot;
  }

  /** Moves or creates a disc, whose radius is in metres. Returns its id. */
  int placeDisc(int known, T owner, Point at, double radius) {
    int disc = known == SpatialGrid.NONE ? discs.take(owner) : known;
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
    dots.release(dot);
  }

  void removeDisc(int disc) {
    levels.forEach(level -> level.discs.remove(disc));
    discs.release(disc);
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
   * Adds the discs within so many metres of a point. Returns false, and adds none, if that is too
   * far to search.
   */
  boolean discsNear(Point at, double metres, List<T> found) {
    Ball ball = ball(at, (int) (Math.min(metres, 2 * Point.EARTH_RADIUS) * CENTIMETRES));
    for (int i = 0; i < levels.size(); i++) {
      if (!levels.get(i).discs.canSearchAround(ball)) {
        return false;
      }
    }
    for (int i = 0; i < levels.size(); i++) {
      levels.get(i).discs.collectAround(ball, disc -> found.add(discs.owner(disc)));
    }
    return true;
  }

  /**
   * Loads these dots and discs, and their surroundings, into the CPU cache; subjects seldom move
   * far. Any id may be {@link SpatialGrid#NONE}.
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

  /** Loads the id-to-owner entries of a dot and a disc into the CPU cache. */
  int touchOwner(int dot, int disc) {
    return dots.touch(dot) + discs.touch(disc);
  }

  private Level levelFor(int reach) {
    int size = SpatialGrid.FINEST;
    while (size < SpatialGrid.COARSEST && 1L << size < 2L * reach) {
      size += 2;
    }
    for (int i = 0; i < levels.size(); i++) {
      if (levels.get(i).size == size) {
        return levels.get(i);
      }
    }
    // Levels are never dropped: there are at most a dozen, and filling one visits every dot.
    Level level = new Level(size, new SpatialGrid(size), new SpatialGrid(size));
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
    int x = (int) (fromAxis * Math.cos(lon));
    int y = (int) (fromAxis * Math.sin(lon));
    return new Ball(x, y, (int) (radius * Math.sin(lat)), reach);
  }

  /**
   * Allocates small reusable ids, from 1, so that data about their owners can be kept in arrays.
   */
  private static final class IntIdPool<O> {
    private final List<@Nullable O> owners = new ArrayList<>();
    private final Deque<Integer> free = new ArrayDeque<>();

    int take(O owner) {
      if (free.isEmpty()) {
        owners.add(owner);
        return owners.size();
      }
      int number = free.pop();
      owners.set(number - 1, owner);
      return number;
    }

    void release(int number) {
      owners.set(number - 1, null);
      free.push(number);
    }

    O owner(int number) {
      return Objects.requireNonNull(owners.get(number - 1));
    }

    /** Loads the id's list entry into the CPU cache, without loading the owner itself. */
    int touch(int number) {
      return number == 0 || owners.get(number - 1) == null ? 0 : 1;
    }

    int highest() {
      return owners.size();
    }
  }
}
