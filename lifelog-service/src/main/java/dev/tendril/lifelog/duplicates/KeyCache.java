package dev.tendril.lifelog.duplicates;

import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tendril.history.LifelogReader;
import dev.tendril.history.log.ChangeLogReader;
import dev.tendril.model.SubjectId;
import dev.tendril.model.columns.ReadingColumns;
import dev.tendril.platform.memory.HeapAllotment;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/**
 * Keeps the keys of stored readings that were fetched lately, and decides how far a fetch reads
 * ahead. It does no work while readings arrive in order. The writer's lock guards it.
 */
@Component
public final class KeyCache {
  private static final long MEMORY = HeapAllotment.OF_JVM.cacheSize(48 << 20);

  /** Further behind the change log than this, fetching again is cheaper than catching up. */
  private static final int MOST_CHANGES_BEHIND = 256;

  private static final double KEYS_PER_FETCH = 250_000;
  private static final double FASTEST_GROWTH = 8;
  private static final long SECOND = 1_000_000;

  /** Held by a fetch of many keys, outside the writer's lock. */
  final ReentrantLock largeFetch = new ReentrantLock();

  private final LifelogReader reader;
  private final ChangeLogReader log;
  private final KeyWindows windows = new KeyWindows(0);

  /** By type, the subjects times the microseconds of a recent fetch that had too many keys. */
  private final Map<String, Double> overflowed =
      Caffeine.newBuilder().expireAfterWrite(Duration.ofMinutes(1)).<String, Double>build().asMap();

  KeyCache(LifelogReader reader, ChangeLogReader log) {
    this.reader = reader;
    this.log = log;
  }

  public DuplicateCheck startCheck(ReadingColumns readings) {
    return new DuplicateCheck(this, reader, readings);
  }

  /** Brings the cache, and a fetch that is not yet in it, up to the head of the change log. */
  void catchUp(long head, @Nullable KeyFetch fetch) {
    // Evicting a few subjects at a time would cost a fetch for every commit.
    if (windows.bytes() > MEMORY || head - windows.number() > MOST_CHANGES_BEHIND) {
      windows.clear();
    }
    windows.catchUp(log, head);
    if (fetch != null) {
      fetch.windows().catchUp(log, head);
    }
  }

  @Nullable KeyWindow windowOf(SubjectId subject) {
    return windows.of(subject);
  }

  void keep(KeyFetch fetch) {
    boolean crowded = fetch.complete() && windows.bytes() + fetch.windows().bytes() > MEMORY;
    if (crowded) {
      windows.clear();
    }
    if (fetch.complete()) {
      windows.putAll(fetch.windows());
    }
    // Shards whose large fetches evict each other's would otherwise repeat them at every commit.
    if (fetch.overflowed() || (crowded && fetch.large())) {
      overflowed.put(fetch.type(), fetch.area());
    }
  }

  /**
   * Gives up these subjects' windows, and returns how many microseconds to read to either side of
   * the times that they missed. That grows while the same subjects keep missing, as they do when a
   * file is sent again, and is nothing for a lone late reading.
   */
  long replaceWindows(Collection<SubjectId> subjects) {
    int known = 0;
    double width = 0;
    double keys = 1;
    for (SubjectId subject : subjects) {
      KeyWindow window = windows.of(subject);
      if (window != null) {
        known++;
        width += Math.max(window.width(), SECOND);
        keys += window.size();
        windows.remove(subject);
      }
    }
    if (known == 0) {
      return 0;
    }
    double growth = Math.min(FASTEST_GROWTH, KEYS_PER_FETCH / (keys / known * subjects.size()));
    return (long) (width / known * growth / 2);
  }

  /** Whether a range of this many subjects times microseconds may have too many keys to hold. */
  boolean tooLarge(String type, double area) {
    return 2 * area >= overflowed.getOrDefault(type, Double.POSITIVE_INFINITY);
  }
}
