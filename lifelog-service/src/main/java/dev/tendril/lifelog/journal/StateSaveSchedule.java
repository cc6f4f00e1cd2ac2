package dev.tendril.lifelog.journal;

import dev.tendril.platform.memory.HeapAllotment;
import java.time.Duration;

/**
 * Decides when the table of subjects is brought up to the change log. Saving rarely spares the
 * writer, and saving often spares the readers, who replay all that is unsaved.
 */
final class StateSaveSchedule {
  /** How often a save is considered, and so about how far behind the table is on a quiet hub. */
  static final Duration INTERVAL = Duration.ofMillis(500);

  /**
   * Bounds a replay. It is at most 50,000 readings of five items, and fits the cache of log rows.
   */
  private static final long MOST_UNSAVED_BYTES = HeapAllotment.OF_JVM.cacheSize(16 << 20);

  /** Below that size, saving takes at most one part in this many of the writer's time. */
  private static final int TIME_SHARE = 20;

  private long unsavedBytes;
  private volatile long restUntil = System.nanoTime();

  /** True at first, since a killed instance may have left changes unsaved. */
  private volatile boolean behind = true;

  /** Whether a write that logs this many more bytes must save too. */
  boolean overflows(long bytes) {
    return unsavedBytes + bytes > MOST_UNSAVED_BYTES;
  }

  boolean due() {
    return behind && System.nanoTime() - restUntil >= 0;
  }

  /** Notes a commit, and whether it left the table behind the log. */
  void committed(long bytes, boolean leftBehind) {
    unsavedBytes = leftBehind ? unsavedBytes + bytes : 0;
    behind = leftBehind;
  }

  void saveTook(long nanos) {
    restUntil = System.nanoTime() + TIME_SHARE * nanos;
  }
}
