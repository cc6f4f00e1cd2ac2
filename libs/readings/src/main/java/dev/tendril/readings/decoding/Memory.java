package dev.tendril.readings.decoding;

import dev.tendril.api.Problem;

/**
 * Keeps all uploads together within a quarter of the heap; past that, one gets a 503. The last
 * quarter of that is for small ones, so that bulk cannot shut out live readings.
 */
public final class Memory {
  /** Decoded, a character takes about this many bytes. */
  private static final int GROWTH = 12;

  /** An upload holds two parts, or a sample of CSV, however long it is. */
  private static final int MOST_EACH = 6 << 20;

  private static final int SMALL = 64 * 1_024 * GROWTH;

  private final long reserve;
  private long free;

  public Memory() {
    this(Math.min(1 << 30, Runtime.getRuntime().maxMemory() / 4));
  }

  Memory(long bytes) {
    free = bytes;
    reserve = bytes / 4;
  }

  public Share share() {
    return new Share();
  }

  private synchronized boolean take(int bytes, long leaving) {
    if (free - bytes < leaving) {
      return false;
    }
    free -= bytes;
    return true;
  }

  private synchronized void giveBack(int bytes) {
    free += bytes;
  }

  /** One upload's share, which grows as it is told of the characters that are read. */
  public final class Share implements Meter, AutoCloseable {
    private int held;

    @Override
    public void accept(int characters) {
      grow((int) Math.min((long) characters * GROWTH, MOST_EACH - held));
    }

    /** One large record needs more than that. */
    @Override
    public void holding(long characters) {
      grow((int) (characters * GROWTH - held));
    }

    private void grow(int more) {
      if (more <= 0) {
        return;
      }
      if (!take(more, held + more > SMALL ? reserve : 0)) {
        throw new Problem(503, "Too many uploads are under way. Try again shortly.");
      }
      held += more;
    }

    @Override
    public void close() {
      giveBack(held);
    }
  }
}
