package dev.tendril.platform.memory;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import org.springframework.stereotype.Component;

/**
 * Notices a heap so full that the JVM does little but collect garbage. That can last for hours
 * without an {@link OutOfMemoryError}, and heartbeats still get out between the collections.
 */
@Component
public final class HeapExhaustionMonitor {
  private static final Duration WINDOW = Duration.ofSeconds(5);
  private static final double MOST_COLLECTING = 0.75;

  /** The old generation's usual share. A JVM that was merely paused while collecting has less. */
  private static final double FULL = 2.0 / 3;

  /** The JVM's clock and its total time in garbage collection, and the share of the heap in use. */
  record Sample(Duration at, Duration collecting, double used) {
    static Sample now() {
      long collecting =
          ManagementFactory.getGarbageCollectorMXBeans().stream()
              .mapToLong(GarbageCollectorMXBean::getCollectionTime)
              .sum();
      Runtime jvm = Runtime.getRuntime();
      double used = (double) (jvm.totalMemory() - jvm.freeMemory()) / jvm.maxMemory();
      return new Sample(Duration.ofNanos(System.nanoTime()), Duration.ofMillis(collecting), used);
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
      exhausted = now.used() > FULL && collecting > MOST_COLLECTING * window.toMillis();
      windowStart = now;
    }
    return exhausted;
  }
}
