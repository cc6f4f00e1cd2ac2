package dev.tendril.lifelog.duplicates;

import static com.google.common.math.LongMath.saturatedAdd;
import static com.google.common.math.LongMath.saturatedSubtract;

import dev.tendril.lifelog.journal.CachedSubject;
import dev.tendril.model.SubjectId;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.springframework.jdbc.core.simple.JdbcClient;

/**
 * One read of the keys that some subjects have at some times, and around those. It is planned under
 * the writer's lock and run outside it, since it may wait for an object store.
 */
final class KeyFetch {
  /** Past this many keys, only those at the wanted times are kept. */
  private static final int MOST_KEYS = 500_000;

  private final String type;
  private final long[] times;
  private final long from;
  private final long to;
  private final boolean wantedTimesOnly;
  private final Map<String, KeyWindow> byId = new HashMap<>();
  private final KeyWindows windows;

  private long keys;

  /**
   * @param times sorted, in microseconds, and each within the span of one of the subjects
   */
  KeyFetch(KeyCache cache, long head, Set<CachedSubject> subjects, long[] times) {
    this.times = times;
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

  void run(JdbcClient reader) {
    reader
        .sql(
            """
        SELECT s.id, (extract(epoch FROM r.time) * 1000000)::bigint, identity
        FROM subjects s JOIN readings r ON r.subject = s.key
        WHERE type = ? AND id = ANY (?) AND r.time BETWEEN at_micros(?) AND at_micros(?)
        """)
        .params(type, byId.keySet().toArray(String[]::new), from, to)
        .query(
            row -> {
              add(row.getString(1), row.getLong(2), row.getLong(3));
            });
    byId.forEach((id, window) -> windows.put(new SubjectId(type, id), window));
  }

  /**
   * Right for the wanted times. Right for the others too only if the fetch is {@link #complete}.
   */
  KeyWindows windows() {
    return windows;
  }

  boolean complete() {
    return !wantedTimesOnly && !overflowed();
  }

  boolean overflowed() {
    return !wantedTimesOnly && keys > MOST_KEYS;
  }

  /** Whether a reading of this subject and time could be in a file that was not read. */
  boolean mayHaveMissed(String id, long time) {
    return false;
  }

  String type() {
    return type;
  }

  double area() {
    return byId.size() * (to - from + 1.0);
  }

  private void add(String id, long time, long identity) {
    if (++keys <= MOST_KEYS || Arrays.binarySearch(times, time) >= 0) {
      Objects.requireNonNull(byId.get(id)).add(time, identity);
    }
  }
}
