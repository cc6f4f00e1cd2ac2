package dev.tendril.platform.memory;

import dev.tendril.api.ApiException;
import dev.tendril.model.NameRules;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Accounts for the heap that users' work holds, so that work which would not fit is refused and the
 * rest goes on. The bytes are the holders' own estimates. No one use may take more than three
 * quarters, so that subscriptions, for example, leave room for the streams that deliver them.
 */
public final class MemoryBudget {
  /** Static, since services that share a JVM share its heap. */
  static final MemoryBudget OF_HEAP = new MemoryBudget(HeapAllotment.OF_JVM.budgetBytes());

  /** What the memory is for. */
  public enum Use {
    SUBSCRIPTIONS,
    HIERARCHIES,
    STREAMS,
    QUERIES;

    @Override
    public String toString() {
      return NameRules.fold(name());
    }
  }

  private final long total;
  private final Map<Use, Long> held = new EnumMap<>(Use.class);
  private long heldInAll;

  public MemoryBudget(long total) {
    this.total = total;
  }

  public long total() {
    return total;
  }

  public synchronized long held(Use use) {
    return held.getOrDefault(use, 0L);
  }

  /** How many more bytes this use could reserve now. */
  public synchronized long free(Use use) {
    return Math.min(total - heldInAll, mostForOneUse() - held(use));
  }

  /** Tells a user how much this use may take, and what holds the budget now. */
  public synchronized String describe(Use use) {
    String holders =
        Arrays.stream(Use.values())
            .map(each -> "%s %d MB".formatted(each, held(each) >> 20))
            .collect(Collectors.joining(", "));
    return "The memory budget is %d MB, of which %s may take %d MB. In use: %s."
        .formatted(total >> 20, use, mostForOneUse() >> 20, holders);
  }

  private long mostForOneUse() {
    return total / 4 * 3;
  }

  /** An empty reservation, to be resized as its holder grows and shrinks. */
  public Reservation open(Use use) {
    return new Reservation(use);
  }

  /** Reserves the bytes, or throws a 503 that says why not. */
  public Reservation reserve(Use use, long bytes) {
    Reservation reservation = open(use);
    reservation.resize(bytes);
    return reservation;
  }

  /** One holder's part of the budget. It is safe to use from several threads. */
  public final class Reservation implements AutoCloseable {
    private final Use use;
    private long bytes;

    private Reservation(Use use) {
      this.use = use;
    }

    /** Sets the size, or returns false and changes nothing. Shrinking always succeeds. */
    public boolean tryResize(long wanted) {
      synchronized (MemoryBudget.this) {
        if (wanted - bytes > free(use)) {
          return false;
        }
        held.merge(use, wanted - bytes, Long::sum);
        heldInAll += wanted - bytes;
        bytes = wanted;
        return true;
      }
    }

    /** Like {@link #tryResize}, but throws a 503 with the {@link #refusal}. */
    public void resize(long wanted) {
      if (!tryResize(wanted)) {
        throw new ApiException(503, refusal());
      }
    }

    /** Tells a user why the reservation could not grow, and what helps. */
    public String refusal() {
      return ("There is no memory for more %s: they hold %d MB of the hub's budget of %d MB."
              + " End work that is not needed, or give the hub a larger heap.")
          .formatted(use, held(use) >> 20, total >> 20);
    }

    /** Gives everything back. Closing twice does no harm. */
    @Override
    public void close() {
      resize(0);
    }
  }
}
