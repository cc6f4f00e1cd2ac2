package dev.tendril.dpl.standing;

import java.util.Arrays;
import java.util.function.IntConsumer;

/**
 * Numbered spots in a hash table of cubes. Space is cut up rather than latitude and longitude, so
 * the poles and the 180th meridian are places like any other.
 *
 * <p>All spots lie in one array. As objects they would be strewn over the heap, and a search in a
 * large grid would wait for memory at each of them.
 */
final class Grid {
  /** The number that no spot has. */
  static final int NONE = 0;

  /** The smallest cube is 2,048 cm wide. */
  static final int FINEST = 11;

  /** Two cubes of this level span all that an int can hold. */
  static final int COARSEST = 31;

  /** A place and how far it reaches, in centimetres from the centre of the earth. */
  record Ball(int x, int y, int z, int reach) {}

  // What each spot keeps. The links are those of its cube's chain.
  private static final int X = 0;
  private static final int Y = 1;
  private static final int Z = 2;
  private static final int REACH = 3;
  private static final int NEXT = 4;
  private static final int PREVIOUS = 5;
  private static final int FIELDS = 6;

  /** As {@link #PREVIOUS}, for the first of a chain. A spot that is not filed has {@link #NONE}. */
  private static final int HEAD = -1;

  /** A cube's edge is two to the power of this. */
  private final int level;

  private final Cells chains = new Cells();
  private int[] spots = new int[16 * FIELDS];
  private int longestReach;
  private final int[] searched = new int[Cells.MOST_BETWEEN];
  private int[] expected = {};
  private int waiting;

  Grid(int level) {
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

  /** Files the spot here, wherever it was before. */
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

  /** Gives the spots that reach the ball, or that it reaches, by at most half a cube's edge. */
  void collect(Ball ball, IntConsumer found) {
    for (int i = cubesAround(ball, searched, 0) - 1; i >= 0; i--) {
      for (int spot = chains.get(searched[i]); spot != NONE; spot = next(spot)) {
        if (meets(spot * FIELDS, ball)) {
          found.accept(spot);
        }
      }
    }
  }

  /** Reads these spots, for {@link LookAhead}. Any may be {@link #NONE}. */
  long touch(int[] numbers, int count) {
    long sum = 0;
    for (int i = 0; i < count; i++) {
      int at = Math.min(numbers[i] * FIELDS, spots.length - FIELDS);
      sum += spots[at + X] + spots[at + PREVIOUS];
    }
    return sum;
  }

  /** Notes a search that is about to come, for {@link #fetchExpected}. */
  void expect(Ball ball) {
    if (expected.length < waiting + Cells.MOST_BETWEEN) {
      expected = Arrays.copyOf(expected, 2 * (waiting + Cells.MOST_BETWEEN));
    }
    waiting = cubesAround(ball, expected, waiting);
  }

  /** Reads what the expected searches will, one link of all their chains at a time. */
  long fetchExpected() {
    int count = waiting;
    waiting = 0;
    long sum = chains.guess(expected, count);
    for (int depth = 0; depth < LookAhead.DEEPEST; depth++) {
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
    return Cells.between(
        cell(ball.x - radius, ball.y - radius, ball.z - radius),
        cell(ball.x + radius, ball.y + radius, ball.z + radius),
        cubes,
        count);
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
    return Cells.number(x >> level, y >> level, z >> level);
  }
}
