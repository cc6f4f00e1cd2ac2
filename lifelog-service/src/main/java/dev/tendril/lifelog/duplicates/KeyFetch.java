package dev.tendril.lifelog.duplicates;

import static com.google.common.math.LongMath.saturatedAdd;
import static com.google.common.math.LongMath.saturatedSubtract;

import dev.tendril.history.LifelogReader;
import dev.tendril.history.segments.LoggedReading;
import dev.tendril.history.segments.ReadingFilter;
import dev.tendril.history.segments.Segment;
import dev.tendril.lifelog.journal.CachedSubject;
import dev.tendril.model.EpochMicros;
import dev.tendril.model.SubjectId;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;

/**
 * One read of the keys that some subjects have at some times, and around those. It is planned under
 * the writer's lock and run outside it, since it may wait for an object store.
 */
final class KeyFetch {
  /** Past this many keys, only those at the wanted times are kept. */
  private static final int MOST_KEYS = 3_000_000;

  /** Only one fetch at a time may go past this many keys, which bounds the memory of them all. */
  private static final int MANY_KEYS = 500_000;

  private final ReentrantLock largeFetch;

  private final String type;
  private final long[] times;
  private final long from;
  private final long to;
  private final boolean wantedTimesOnly;
  private final Map<String, KeyWindow> byId = new HashMap<>();
  private final KeyWindows windows;

  /** The files of stored readings that could not be read. */
  private final List<Segment> unavailable = new ArrayList<>();

  private long keys;

  /**
   * @param times sorted, in microseconds, and each within the span of one of the subjects
   */
  KeyFetch(KeyCache cache, long head, Set<CachedSubject> subjects, long[] times) {
    this.times = times;
    largeFetch = cache.largeFetch;
    List<SubjectId> ids = subjects.stream().map(CachedSubject::id).toList();
    type = ids.get(0).type();
    long ahead = cache.replaceWindows(ids);
    long earliest = subjects.stream().mapToLong(CachedSubject::earliest).min().orElseThrow();
    long latest = subjects.stream().mapToLong(CachedSubject::latest).max().orElseThrow();
    from = Math.max(earliest, saturatedSubtract(times[0], ahead));
    to = Math.min(latest, saturatedAdd(times[times.length - 1], ahead));
    for (CachedSubject subject : subjects) {
      // An open end lets the window take the subject's next readings from the change log.
      long first = from <= subject.earliest() ? Long.MIN_VALUE : from;
      long last = to >= subject.latest() ? Long.MAX_VALUE : to;
      byId.put(subject.id().id(), new KeyWindow(first, last, to - from));
    }
    wantedTimesOnly = cache.tooLarge(type, area());
    windows = new KeyWindows(head);
  }

  void run(LifelogReader reader) {
    ReadingFilter range =
        ReadingFilter.ofTypes(List.of(type))
            .ids(byId.keySet())
            .from(EpochMicros.toInstant(from))
            .to(EpochMicros.toInstant(to + 1))
            .erasedToo()
            .items(List.of());
    try {
      reader.snapshot(
          snapshot -> {
            ReadingFilter filter = wantedTimesOnly ? range.atTimes(times) : range;
            snapshot.readings().forEach(filter, this::add, unavailable::add);
            return keys;
          });
    } finally {
      if (largeFetch.isHeldByCurrentThread()) {
        largeFetch.unlock();
      }
    }
    byId.forEach((id, window) -> windows.put(new SubjectId(type, id), window));
  }

  /**
   * Right for the wanted times. Right for the others too only if the fetch is {@link #complete}.
   */
  KeyWindows windows() {
    return windows;
  }

  boolean complete() {
    return !wantedTimesOnly && !overflowed() && unavailable.isEmpty();
  }

  boolean large() {
    return !wantedTimesOnly && keys > MANY_KEYS;
  }

  boolean overflowed() {
    return !wantedTimesOnly && keys > MOST_KEYS;
  }

  /** Whether a reading of this subject and time could be in a file that was not read. */
  boolean mayHaveMissed(String id, long time) {
    Instant at = EpochMicros.toInstant(time);
    return unavailable.stream()
        .anyMatch(
            file -> file.spans(id) && !at.isBefore(file.earliest()) && !at.isAfter(file.latest()));
  }

  String type() {
    return type;
  }

  double area() {
    return byId.size() * (to - from + 1.0);
  }

  @SuppressWarnings("LockNotBeforeTry") // The lock is held until the end of run().
  private void add(LoggedReading reading) {
    if (keys == MANY_KEYS) {
      largeFetch.lock();
    }
    long time = EpochMicros.of(reading.time());
    if (++keys <= MOST_KEYS || Arrays.binarySearch(times, time) >= 0) {
      Objects.requireNonNull(byId.get(reading.subject().id())).add(time, reading.identity());
    }
  }
}
