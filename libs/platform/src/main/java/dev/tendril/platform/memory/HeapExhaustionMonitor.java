package dev.tendril.platform.memory;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryUsage;
import java.time.Duration;
import org.springframework.stereotype.Component;

/**
 * Notices a heap so full that the JVM does little but collect garbage. That can last for hours
 * without an {@link OutOfMemoryError}, and heartbeats still get out between the collections.
 */
@Component
public final class HeapExhaustionMonitor {
  private static final Duration WINDOW = Duration.ofSeconds(10);

  /** The share of the time that collections may take while long-lived data still has room. */
  private static final double MOST_COLLECTING = 0.75;

  /** Once the old generation has no room, each collection is a full one, and frees little. */
  private static final double MOST_COLLECTING_WITHOUT_ROOM = 1.0 / 3;

  /** Far below the share that starts an exhaustion, so that a lull does not end it. */
  private static final double MOST_COLLECTING_TO_RECOVER = 0.1;

  private static final double OLD_GENERATION_FULL = 0.97;

  /** The old generation's usual share. A JVM that was merely paused while collecting has less. */
  private static final double FULL = 2.0 / 3;

  /**
   * @param collecting the JVM's total time in garbage collection
   * @param used the share of the heap in use
   * @param oldKept the share of the old generation that its last collection left in use
   */
  record Sample(Duration at, Duration collecting, double used, double oldKept) {
    static Sample now() {
      long collecting =
          ManagementFactory.getGarbageCollectorMXBeans().stream()
              .mapToLong(GarbageCollectorMXBean::getCollectionTime)
              .sum();
      Runtime jvm = Runtime.getRuntime();
      double used = (double) (jvm.totalMemory() - jvm.freeMemory()) / jvm.maxMemory();
      MemoryUsage old = HeapAllotment.OLD_GENERATION.getCollectionUsage();
      double oldKept =
          old == null ? 0 : (double) old.getUsed() / HeapAllotment.OF_JVM.oldGenerationBytes();
      return new Sample(
          Duration.ofNanos(System.nanoTime()), Duration.ofMillis(collecting), used, oldKept);
    }
  }

  private Sample windowStart = Sample.now();
  private boolean exhausted;

  public boolean exhausted() {
    return exhaustedAt(Sample.now());
  }

  synchronized boolean exhaustedAt(Sample now) {
    Duration window = now.at().minus(windowStart.at());
    if (window.compareTo(WINDOW) >= 0) {
      long collecting = now.collecting().minus(windowStart.collecting()).toMillis();
      exhausted = now.used() > FULL && collecting > mostCollecting(now) * window.toMillis();
      windowStart = now;
    }
    return exhausted;
  }

  private double mostCollecting(Sample now) {
    if (now.oldKept() < OLD_GENERATION_FULL) {
      return MOST_COLLECTING;
    }
    return exhausted ? MOST_COLLECTING_TO_RECOVER : MOST_COLLECTING_WITHOUT_ROOM;
  }
}
