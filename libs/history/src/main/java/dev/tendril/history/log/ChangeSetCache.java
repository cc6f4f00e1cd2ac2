package dev.tendril.history.log;

import dev.tendril.model.events.ChangeSet;
import dev.tendril.platform.memory.HeapAllotment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import org.springframework.stereotype.Component;

/**
 * Holds the newest committed rows of the change log, which never change, up to a size in bytes. The
 * oldest go first, so a long scan of the log cannot push out the rows that every reader needs.
 */
@Component
public final class ChangeSetCache {
  private static final long MOST_BYTES = HeapAllotment.OF_JVM.cacheSize(32 << 20);

  /**
   * Readers are usually done with a set once this many have followed it. Its decoded arrays are
   * then let go, while they are still young and cheap for the garbage collector.
   */
  private static final int KEPT_DECODED = 2;

  private static final Duration QUIET_AFTER = Duration.ofSeconds(5);

  private record Entry(ChangeSet set, long bytes) {}

  private final TreeMap<Long, Entry> entries = new TreeMap<>();
  private long bytes;
  private volatile long quietFrom = System.nanoTime();

  /** Keeps a change set. Call it only once the set is committed. */
  public void add(ChangeSet set) {
    if (!set.batches().isEmpty()) {
      quietFrom = System.nanoTime() + QUIET_AFTER.toNanos();
    }
    Entry entry = new Entry(set, set.footprint());
    synchronized (this) {
      if (entries.putIfAbsent(set.number(), entry) == null) {
        bytes += entry.bytes();
        entries.computeIfPresent(
            set.number() - KEPT_DECODED,
            (number, older) -> new Entry(older.set().undecoded(), older.bytes()));
      }
      while (bytes > MOST_BYTES && entries.size() > 1) {
        bytes -= entries.pollFirstEntry().getValue().bytes();
      }
    }
  }

  /** Whether readings were added in the last few seconds. */
  boolean hasNewReadings() {
    return System.nanoTime() - quietFrom < 0;
  }

  /** The sets that follow a number without a gap, up to the last one and to about a size. */
  synchronized List<ChangeSet> after(long number, long last, long mostBytes) {
    List<ChangeSet> sets = new ArrayList<>();
    long size = 0;
    for (Entry entry : entries.tailMap(number, false).values()) {
      long next = number + 1 + sets.size();
      if (entry.set().number() != next || next > last || size >= mostBytes) {
        break;
      }
      sets.add(entry.set());
      size += entry.bytes();
    }
    return sets;
  }

  /** The lowest number held above this one, or {@link Long#MAX_VALUE}. */
  synchronized long nextHeld(long number) {
    Long next = entries.higherKey(number);
    return next == null ? Long.MAX_VALUE : next;
  }
}
