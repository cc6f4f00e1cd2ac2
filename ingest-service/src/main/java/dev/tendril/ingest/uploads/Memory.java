package dev.tendril.ingest.uploads;

import dev.tendril.platform.Outage;
import java.util.concurrent.Semaphore;
import java.util.function.IntConsumer;
import org.springframework.stereotype.Component;

/** Keeps all uploads together within a quarter of the heap. Past that, a new one gets a 503. */
@Component
final class Memory {
  /** Decoded, a character takes about this many bytes. */
  private static final int GROWTH = 12;

  /** An upload holds two parts, or a sample of CSV, however long it is. */
  private static final int MOST_EACH = 6 << 20;

  private final Semaphore free =
      new Semaphore((int) Math.min(1 << 30, Runtime.getRuntime().maxMemory() / 4));

  Share share() {
    return new Share();
  }

  /** One upload's share, which grows as it is told of the characters that are read. */
  final class Share implements IntConsumer, AutoCloseable {
    private int held;

    @Override
    public void accept(int characters) {
      int more = (int) Math.min((long) characters * GROWTH, MOST_EACH - held);
      if (more > 0 && !free.tryAcquire(more)) {
        throw new Outage("Too many uploads are under way.");
      }
      held += more;
    }

    @Override
    public void close() {
      free.release(held);
    }
  }
}
