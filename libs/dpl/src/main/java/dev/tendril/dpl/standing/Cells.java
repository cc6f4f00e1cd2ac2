package dev.tendril.dpl.standing;

import java.util.stream.IntStream;

/**
 * A map from cubes to the first spot in each, by open addressing. A search asks for neighbouring
 * cubes, so those of one block of 2 x 2 x 2 lie together, in about one line of the cache.
 */
final class Cells {
  static final int MOST_BETWEEN = 8;

  private static final int WITHIN_BLOCK = 7;

  /** For each set of axes, the bits that they have in a cube's number. */
  private static final int[] AXES =
      IntStream.range(0, 8)
          .map(set -> number(-(set >> 2), -((set >> 1) & 1), -(set & 1)))
          .toArray();

  /** A cube's number in the upper half, and its spot in the lower. Empty slots are 0. */
  private long[] slots = new long[16];

  private int size;
  private int[] homes = {};

  /**
   * Ten bits for each axis. Cubes that are 1,024 apart share a number, and so a chain, which costs
   * a search a few more distances. No search is wide enough to meet one number twice.
   */
  static int number(int x, int y, int z) {
    int block = (((x >> 1) & 511) << 18) | (((y >> 1) & 511) << 9) | ((z >> 1) & 511);
    return (block << 3) | ((x & 1) << 2) | ((y & 1) << 1) | (z & 1);
  }

  /**
   * Adds the cubes from one corner to the other, which are the same or neighbours on each axis.
   *
   * @return the new count
   */
  static int between(int low, int high, int[] cubes, int count) {
    int differing = (low ^ high) & WITHIN_BLOCK;
    int axes = 0;
    do {
      cubes[count++] = (low & ~AXES[axes]) | (high & AXES[axes]);
      // The next subset of the axes that differ.
      axes = (axes - differing) & differing;
    } while (axes != 0);
    return count;
  }

  boolean isEmpty() {
    return size == 0;
  }

  /** {@link Grid#NONE} if the cube is empty. */
  int get(int cube) {
    return (int) slots[slot(cube)];
  }

  /**
   * Puts in place of each cube what {@link #get} would most likely give, with no decision that
   * waits for memory. See {@link LookAhead}.
   */
  long guess(int[] cubes, int count) {
    if (homes.length < count) {
      homes = new int[cubes.length];
    }
    for (int i = 0; i < count; i++) {
      homes[i] = home(cubes[i]);
    }
    long sum = 0;
    for (int i = 0; i < count; i++) {
      sum += slots[homes[i]];
    }
    for (int i = 0; i < count; i++) {
      int second = after(homes[i]);
      cubes[i] =
          spotIf(cubes[i], slots[homes[i]])
              | spotIf(cubes[i], slots[second])
              | spotIf(cubes[i], slots[after(second)]);
    }
    return sum;
  }

  void put(int cube, int spot) {
    int slot = slot(cube);
    size += slots[slot] == 0 ? 1 : 0;
    slots[slot] = ((long) cube << 32) | spot;
    if (size > slots.length / 3) {
      grow();
    }
  }

  /** The cube must be there. Later ones move back into the gap, so that none is cut off. */
  void remove(int cube) {
    int mask = slots.length - 1;
    int gap = slot(cube);
    for (int slot = after(gap); slots[slot] != 0; slot = after(slot)) {
      if (((slot - home(cube(slots[slot]))) & mask) >= ((slot - gap) & mask)) {
        slots[gap] = slots[slot];
        gap = slot;
      }
    }
    slots[gap] = 0;
    size--;
  }

  /** Where the cube is, or would go. */
  private int slot(int cube) {
    int slot = home(cube);
    while (slots[slot] != 0 && cube(slots[slot]) != cube) {
      slot = after(slot);
    }
    return slot;
  }

  private int home(int cube) {
    long mixed = (cube >>> 3) * 0x9E3779B97F4A7C15L;
    return ((int) (mixed >>> Long.numberOfLeadingZeros(slots.length - 1)) + (cube & WITHIN_BLOCK))
        & (slots.length - 1);
  }

  private int after(int slot) {
    return (slot + 1) & (slots.length - 1);
  }

  private void grow() {
    long[] old = slots;
    slots = new long[old.length * 2];
    for (long entry : old) {
      if (entry != 0) {
        slots[slot(cube(entry))] = entry;
      }
    }
  }

  private static int cube(long entry) {
    return (int) (entry >>> 32);
  }

  private static int spotIf(int cube, long entry) {
    return (int) entry & (((cube ^ cube(entry)) - 1) >> 31);
  }
}
