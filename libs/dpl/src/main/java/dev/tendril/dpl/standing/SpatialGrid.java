package dev.tendril.dpl.standing;

import java.util.Arrays;
import java.util.function.IntConsumer;

/**
 * A spatial hash of numbered entries ("spots") in 3D cubes. Using 3D coordinates rather than
 * latitude and longitude avoids special cases at the poles and the 180th meridian.
 *
 * <p>All spots are stored in one int array, because separate objects would each cost a cache miss.
 */
final class SpatialGrid {
  /** Means "no spot"; spots are numbered from 1. */
  static final int NONE = 0;

  /** The lowest level, whose cubes are 2,048 cm wide. */
  static final int FINEST = 11;

  /** The highest level, at which two cubes span the whole int range. */
  static final int COARSEST = 31;

  /** The largest radius of a search, in cubes. */
  private static final int WIDEST_SEARCH = 4;

  /** A position relative to the centre of the earth, and a radius, all in centimetres. */
  record Ball(int x, int y, int z, int reach) {}

  // Offsets of a spot's fields. NEXT and PREVIOUS link the spots of one cube into a chain.
  private static final int X = 0;
  private static final int Y = 1;
  private static final int Z = 2;
  private static final int REACH = 3;
  private static final int NEXT = 4;
  private static final int PREVIOUS = 5;
  private static final int FIELDS = 6;

  /** The {@link #PREVIOUS} of a chain's first spot. A spot not in the grid has {@link #NONE}. */
  private static final int HEAD = -1;

  /** A cube's edge is 2^level centimetres. */
  private final int level;

  private final GridCellTable chains = new GridCellTable();
  private int[] spots = new int[16 * FIELDS];
  private int longestReach;
  private final int[] searched = new int[GridCellTable.MOST_BETWEEN];
  private int[] expected = {};
  private int waiting;

  SpatialGrid(int level) {
    this.level = level;
  }

  boolean isEmpty() {
    return chains.isEmpty();
  }

  boolean has(int spot) {
    return spot * FIELDS < spots.length && spots[spot * FIELDS + PREVIOUS] != NONE;
  }

  Ball get(int spot) {
    int at = spot * FIELDS;
    return new Ball(spots[at + X], spots[at + Y], spots[at + Z], spots[at + REACH]);
  }

  /** Inserts the spot, or moves it if it is already in the grid. */
  void put(int spot, Ball ball) {
    int at = spot * FIELDS;
    if (at >= spots.length) {
      spots = Arrays.copyOf(spots, 2 * at);
    }
    longestReach = Math.max(longestReach, ball.reach);
    int cell = cell(ball.x, ball.y, ball.z);
    if (!has(spot) || cellOf(at) != cell) {
      remove(spot);
      link(spot, cell);
    }
    spots[at + X] = ball.x;
    spots[at + Y] = ball.y;
    spots[at + Z] = ball.z;
    spots[at + REACH] = ball.reach;
  }

  void remove(int spot) {
    if (!has(spot)) {
      return;
    }
    int at = spot * FIELDS;
    int previous = spots[at + PREVIOUS];
    int next = spots[at + NEXT];
    if (previous != HEAD) {
      spots[previous * FIELDS + NEXT] = next;
    } else if (next != NONE) {
      chains.put(cellOf(at), next);
    } else {
      chains.remove(cellOf(at));
    }
    if (next != NONE) {
      spots[next * FIELDS + PREVIOUS] = previous;
    }
    spots[at + PREVIOUS] = NONE;
  }

  /** Reports the spots that overlap the ball. Both radii together must be at most half a cube. */
  void collect(Ball ball, IntConsumer found) {
    for (int i = cubesAround(ball, searched, 0) - 1; i >= 0; i--) {
      collectCube(searched[i], ball, found);
    }
  }

  /** Whether a ball is small enough for {@link #collectAround}. */
  boolean canSearchAround(Ball ball) {
    long radius = (long) ball.reach + longestReach;
    return radius <= (long) WIDEST_SEARCH << level && radius < Integer.MAX_VALUE / 2;
  }

  /** Like {@link #collect}, for a ball that may span several cubes. */
  void collectAround(Ball ball, IntConsumer found) {
    int radius = ball.reach + longestReach;
    for (int x = (ball.x - radius) >> level; x <= (ball.x + radius) >> level; x++) {
      for (int y = (ball.y - radius) >> level; y <= (ball.y + radius) >> level; y++) {
        for (int z = (ball.z - radius) >> level; z <= (ball.z + radius) >> level; z++) {
          collectCube(GridCellTable.number(x, y, z), ball, found);
        }
      }
    }
  }

  private void collectCube(int cube, Ball ball, IntConsumer found) {
    for (int spot = chains.get(cube); spot != NONE; spot = next(spot)) {
      if (meets(spot * FIELDS, ball)) {
        found.accept(spot);
      }
    }
  }

  /** Loads these spots into the CPU cache. Any number may be {@link #NONE}. */
  long touch(int[] numbers, int count) {
    long sum = 0;
    for (int i = 0; i < count; i++) {
      int at = Math.min(numbers[i] * FIELDS, spots.length - FIELDS);
      sum += spots[at + X] + spots[at + PREVIOUS];
    }
    return sum;
  }

  /** Queues an upcoming search for {@link #fetchExpected}. */
  void expect(Ball ball) {
    if (expected.length < waiting + GridCellTable.MOST_BETWEEN) {
      expected = Arrays.copyOf(expected, 2 * (waiting + GridCellTable.MOST_BETWEEN));
    }
    waiting = cubesAround(ball, expected, waiting);
  }

  /** Loads the queued searches' chains into the CPU cache, one link of every chain at a time. */
  long fetchExpected() {
    int count = waiting;
    waiting = 0;
    long sum = chains.prefetch(expected, count);
    for (int depth = 0; depth < MemoryPrefetcher.DEEPEST; depth++) {
      int longer = 0;
      for (int i = 0; i < count; i++) {
        expected[longer] = expected[i];
        longer += expected[i] == NONE ? 0 : 1;
      }
      count = longer;
      for (int i = 0; i < count; i++) {
        sum += spots[expected[i] * FIELDS + X];
        expected[i] = next(expected[i]);
      }
    }
    return sum;
  }

  private int cubesAround(Ball ball, int[] cubes, int count) {
    int radius = ball.reach + longestReach;
    int low = cell(ball.x - radius, ball.y - radius, ball.z - radius);
    int high = cell(ball.x + radius, ball.y + radius, ball.z + radius);
    return GridCellTable.between(low, high, cubes, count);
  }

  private int next(int spot) {
    return spots[spot * FIELDS + NEXT];
  }

  private boolean meets(int at, Ball ball) {
    long x = (long) spots[at + X] - ball.x;
    long y = (long) spots[at + Y] - ball.y;
    long z = (long) spots[at + Z] - ball.z;
    long reach = (long) spots[at + REACH] + ball.reach;
    return x * x + y * y + z * z <= reach * reach;
  }

  private void link(int spot, int cell) {
    int first = chains.get(cell);
    spots[spot * FIELDS + PREVIOUS] = HEAD;
    spots[spot * FIELDS + NEXT] = first;
    if (first != NONE) {
      spots[first * FIELDS + PREVIOUS] = spot;
    }
    chains.put(cell, spot);
  }

  private int cellOf(int at) {
    return cell(spots[at + X], spots[at + Y], spots[at + Z]);
  }

  private int cell(int x, int y, int z) {
    return GridCellTable.number(x >> level, y >> level, z >> level);
  }
}
