package dev.tendril.lifelog.duplicates;

/**
 * The time and identity of each stored reading of one subject in a range of time. Times are in
 * microseconds, and bounds are inclusive. A key is held as a 64-bit hash in a table of plain longs,
 * about 12 bytes in all. Keys that share either their time or their identity never collide, and
 * others do no more often than two identities, which are such hashes too.
 */
final class KeyWindow {
  private static final int EMPTY_BYTES = 200;

  private long from;
  private final long to;
  private final long width;

  /** 0 marks a free slot. */
  private long[] table = new long[8];

  private boolean hasZero;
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
    long key = key(time, identity);
    return key == 0 ? hasZero : table[slot(key)] != 0;
  }

  /** Ignores a key that is outside the range, or present. */
  void add(long time, long identity) {
    if (!covers(time)) {
      return;
    }
    long key = key(time, identity);
    if (key == 0) {
      hasZero = true;
    } else if (put(key) && ++size * 5L > table.length * 4L) {
      long[] old = table;
      table = new long[old.length + old.length / 2];
      for (long each : old) {
        if (each != 0) {
          put(each);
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

  /** Mixes the time one to one, so that its regular steps cannot cancel those of identities. */
  private static long key(long time, long identity) {
    long mixed = time * 0x9E3779B97F4A7C15L;
    return (mixed ^ (mixed >>> 32)) * 0x94D049BB133111EBL + identity;
  }

  private boolean put(long key) {
    int slot = slot(key);
    boolean free = table[slot] == 0;
    table[slot] = key;
    return free;
  }

  /** Where the key is, or else the free slot where it belongs. */
  private int slot(long key) {
    int slot = (int) ((((key * 0xBF58476D1CE4E5B9L) >>> 32) * table.length) >>> 32);
    while (table[slot] != 0 && table[slot] != key) {
      slot = slot + 1 == table.length ? 0 : slot + 1;
    }
    return slot;
  }
}
