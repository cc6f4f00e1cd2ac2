package dev.tendril.readings.decoding;

import dev.tendril.api.ApiException;

/**
 * Limits all running uploads together to a quarter of the heap; beyond that, an upload gets a 503.
 * A quarter of the budget is kept for small uploads, so bulk imports cannot block live readings.
 */
public final class UploadMemoryBudget {
  /** Estimated heap use per input character, after decoding. */
  private static final int BYTES_PER_CHAR = 12;

  /** An upload is streamed and buffers only a window of readings, so its charge is capped. */
  private static final int MAX_PER_UPLOAD = 6 << 20;

  private static final int SMALL = 64 * 1_024 * BYTES_PER_CHAR;

  private final long reserve;
  private final long mostPerUpload;
  private long free;

  public UploadMemoryBudget() {
    this(Math.min(1 << 30, Runtime.getRuntime().maxMemory() / 4));
  }

  UploadMemoryBudget(long bytes) {
    free = bytes;
    reserve = bytes / 4;
    mostPerUpload = bytes - reserve;
  }

  public Reservation newReservation() {
    return new Reservation();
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

  /** The memory charged to one upload. It grows as the body is read, and is freed on close. */
  public final class Reservation implements UploadSizeMeter, AutoCloseable {
    private int held;

    @Override
    public void accept(int characters) {
      grow((int) Math.min((long) characters * BYTES_PER_CHAR, MAX_PER_UPLOAD - held));
    }

    /** Charges for one large buffered record, which may exceed the usual cap per upload. */
    @Override
    public void holding(long characters) {
      if (characters * BYTES_PER_CHAR > mostPerUpload) {
        // Not a 503, since a retry could never succeed.
        throw new ApiException(
            413,
            "A record of the body is too long for this heap. In CSV, look for a quote that is not closed.");
      }
      grow((int) (characters * BYTES_PER_CHAR - held));
    }

    private void grow(int more) {
      if (more <= 0) {
        return;
      }
      if (!take(more, held + more > SMALL ? reserve : 0)) {
        throw new ApiException(503, "Too many uploads are under way. Try again shortly.");
      }
      held += more;
    }

    @Override
    public void close() {
      giveBack(held);
    }
  }
}
