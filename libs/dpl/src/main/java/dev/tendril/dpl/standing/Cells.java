package dev.tendril.dpl.standing;

import org.jspecify.annotations.Nullable;

/**
 * A map from cell numbers, by open addressing. Most cells that a search asks for are empty, and
 * here it learns that without following a pointer.
 */
final class Cells<V> {
  private static final int MIDDLE = 1 << 20;
  private static final long WITHIN_BLOCK = (3L << 42) | (3L << 21) | 3L;

  private long[] keys = new long[16];
  private @Nullable Object[] values = new Object[16];
  private int size;

  /** A cell's number, which is never 0: 21 bits for each axis. */
  static long number(int x, int y, int z) {
    return ((long) (x + MIDDLE) << 42) | ((long) (y + MIDDLE) << 21) | (z + MIDDLE);
  }

  boolean isEmpty() {
    return size == 0;
  }

  @SuppressWarnings("unchecked")
  @Nullable V get(long key) {
    int slot = slot(key);
    return keys[slot] == 0 ? null : (V) values[slot];
  }

  /** Reads where the key would be, with no decision that waits for the answer. */
  long touch(long key) {
    int home = home(key);
    return keys[home] + (values[home] == null ? 0 : 1);
  }

  void put(long key, @Nullable Object value) {
    int slot = slot(key);
    values[slot] = value;
    if (keys[slot] == 0) {
      keys[slot] = key;
      if (++size > keys.length / 3) {
        grow();
      }
    }
  }

  /** The key must be there. Later keys move back into the gap, so that none is cut off. */
  void remove(long key) {
    int mask = keys.length - 1;
    int gap = slot(key);
    for (int slot = (gap + 1) & mask; keys[slot] != 0; slot = (slot + 1) & mask) {
      if (((slot - home(keys[slot])) & mask) >= ((slot - gap) & mask)) {
        keys[gap] = keys[slot];
        values[gap] = values[slot];
        gap = slot;
      }
    }
    keys[gap] = 0;
    values[gap] = null;
    size--;
  }

  /** Where the key is, or would go. */
  private int slot(long key) {
    int slot = home(key);
    while (keys[slot] != key && keys[slot] != 0) {
      slot = (slot + 1) & (keys.length - 1);
    }
    return slot;
  }

  /**
   * A search asks for neighbouring cells. So only the block of 4 x 4 x 4 is hashed, and its cells
   * lie together in memory.
   */
  private int home(long key) {
    long mixed = (key & ~WITHIN_BLOCK) * 0x9E3779B97F4A7C15L;
    mixed = (mixed ^ (mixed >>> 32)) * 0x9E3779B97F4A7C15L;
    long within = ((key >>> 38) & 0x30) | ((key >>> 19) & 0xC) | (key & 0x3);
    return (int) ((mixed >>> 32) + within) & (keys.length - 1);
  }

  private void grow() {
    long[] oldKeys = keys;
    @Nullable Object[] oldValues = values;
    keys = new long[oldKeys.length * 2];
    values = new Object[keys.length];
    size = 0;
    for (int slot = 0; slot < oldKeys.length; slot++) {
      if (oldKeys[slot] != 0) {
        put(oldKeys[slot], oldValues[slot]);
      }
    }
  }
}
