package dev.tendril.platform.memory;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.util.Comparator;

/**
 * Divides a heap among the {@link MemoryBudget}, the caches and the services' own objects. All are
 * long-lived, so together they must fit in the old generation, which may be only two thirds of it.
 */
public record HeapAllotment(long heapBytes, long oldGenerationBytes) {
  /** Each collector has its own name for it, but it is the heap's largest pool. */
  static final MemoryPoolMXBean OLD_GENERATION =
      ManagementFactory.getMemoryPoolMXBeans().stream()
          .filter(pool -> pool.getType() == MemoryType.HEAP)
          .max(Comparator.comparingLong(pool -> pool.getUsage().getMax()))
          .orElseThrow();

  public static final HeapAllotment OF_JVM =
      new HeapAllotment(Runtime.getRuntime().maxMemory(), OLD_GENERATION.getUsage().getMax());

  /** About what seven idle services hold. */
  private static final long SERVICES_BYTES = 96 << 20;

  /** About the sum of a hub's caches, at the sizes that they pass to {@link #cacheSize}. */
  private static final long FULL_CACHES_BYTES = 288 << 20;

  private static final long LEAST_CACHES_BYTES = FULL_CACHES_BYTES / 8;

  /**
   * Half of the heap if there is room. A very small one runs a single service, which needs less.
   */
  long budgetBytes() {
    long room = oldGenerationBytes - SERVICES_BYTES - LEAST_CACHES_BYTES;
    return Math.min(heapBytes / 2, Math.max(room, oldGenerationBytes / 2));
  }

  /** The size for a cache, in any unit: its full size in a large heap, and less in a small one. */
  public long cacheSize(long fullSize) {
    long room = oldGenerationBytes - SERVICES_BYTES - budgetBytes();
    long allCaches = Math.min(FULL_CACHES_BYTES, Math.max(room, LEAST_CACHES_BYTES));
    return fullSize * allCaches / FULL_CACHES_BYTES;
  }
}
