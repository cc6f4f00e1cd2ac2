package dev.tendril.lifelog.duplicates;

/**
 * The time and identity of each stored reading of one subject in a range of time. Times are in
 * microseconds, and bounds are inclusive. The keys are in a hash table of plain longs, since an
 * object for each would take three times the memory.
 */
final class KeyWindow {
  private static final int EMPTY_BYTES = 200;

  private long from;
  private final long to;
  private final long width;

  /** Pairs of a time and an identity. The time's top bit is flipped, so 0 marks a free pair. */
  private long[] table = new long[8];

  private int size;

  /**
   * @param width how much time was fetched, which is less than the range if that has an open end
   */
  KeyWindow(long from, long to, long width) {
    this.from = from;
    this.to = to;
    this.width = width;
  }

  boolean covers(long time) {
    return from <= time && time <= to;
  }

  boolean contains(long time, long identity) {
    return table[slot(time ^ Long.MIN_VALUE, identity)] != 0;
  }

  /** Ignores a key that is outside the range, or present. */
  void add(long time, long identity) {
    if (covers(time) && put(time ^ Long.MIN_VALUE, identity) && ++size * 8 > table.length * 3) {
      long[] old = table;
      table = new long[2 * old.length];
      for (int slot = 0; slot < old.length; slot += 2) {
        if (old[slot] != 0) {
          put(old[slot], old[slot + 1]);
        }
      }
    }
  }

  /** Stops covering this time and all before it. */
  void startAfter(long time) {
    from = Math.max(from, time + 1);
  }

  int size() {
    return size;
  }

  long width() {
    return width;
  }

  long bytes() {
    return EMPTY_BYTES + (long) Long.BYTES * table.length;
  }

  private boolean put(long flippedTime, long identity) {
    int slot = slot(flippedTime, identity);
    boolean free = table[slot] == 0;
    table[slot] = flippedTime;
    table[slot + 1] = identity;
    return free;
  }

  /** Where the key is, or else the free pair where it belongs. */
  private int slot(long flippedTime, long identity) {
    long hash = (flippedTime * 0x9E3779B97F4A7C15L + identity) * 0xBF58476D1CE4E5B9L;
    int mask = table.length - 2;
    int slot = (int) (hash >>> 33) & mask;
    while (table[slot] != 0 && (table[slot] != flippedTime || table[slot + 1] != identity)) {
      slot = (slot + 2) & mask;
    }
    return slot;
  }
}
