package dev.tendril.lifelog.history;

import dev.tendril.lifelog.journal.CachedSubject;
import dev.tendril.lifelog.journal.LifelogTransaction;
import dev.tendril.lifelog.subjects.StoredReading;
import dev.tendril.model.ItemValues;
import dev.tendril.model.SubjectState;
import dev.tendril.model.events.LifelogChange;
import dev.tendril.platform.JdbcColumnConverter;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Recomputes a subject's latest values after an edit of its readings, reading few of them. */
@Component
final class CurrentStateRebuilder {
  private static final Comparator<StoredReading> NEWER =
      Comparator.comparing(StoredReading::effective).thenComparingLong(StoredReading::arrival);

  /** The map key for the newest reading overall. No item has an empty name. */
  private static final String ANY = "";

  private static final int CHUNK_SIZE = 32;

  private final JdbcClient db;

  CurrentStateRebuilder(JdbcClient db) {
    this.db = db;
  }

  /** Rebuilds the state if needed. {@code touched} has edited readings, before and after. */
  void rebuild(LifelogTransaction tx, CachedSubject subject, List<StoredReading> touched) {
    SubjectState old = subject.state();
    if (old != null && touched.stream().noneMatch(reading -> affects(reading, old))) {
      return;
    }
    Set<String> wanted = new HashSet<>(Set.of(ANY));
    if (old != null) {
      wanted.addAll(old.values().map().keySet());
    }
    touched.forEach(reading -> wanted.addAll(reading.values().map().keySet()));
    SubjectState state = null;
    for (StoredReading reading : newest(subject, wanted)) {
      state =
          state == null
              ? SubjectState.of(subject.id(), reading.time(), reading.received(), reading.values())
                  .withOutOfServiceSince(subject.outOfServiceSince())
              : state.with(reading.time(), reading.received(), reading.values());
    }
    if (!Objects.equals(state, old)) {
      tx.subjects().setState(subject, state);
      tx.log(subject, new LifelogChange.StateReplaced(subject.id(), state));
    }
  }

  /** Whether the reading is, or could become, the subject's newest or the newest for some item. */
  private static boolean affects(StoredReading reading, SubjectState state) {
    Instant at = reading.effective();
    Map<String, Object> held = state.values().map();
    return !at.isBefore(state.time())
        || reading.values().map().keySet().stream()
            .anyMatch(item -> !held.containsKey(item) || !at.isBefore(state.timeOf(item)));
  }

  /**
   * Returns each item's newest reading (with only that item), oldest first, and last the newest
   * reading overall. If the values exceed the size limit of a state, the oldest are left out.
   */
  private List<StoredReading> newest(CachedSubject subject, Set<String> items) {
    Map<String, StoredReading> newest = new HashMap<>();
    Set<String> open = new HashSet<>(items);
    StoredReading last = null;
    int room = SubjectState.LARGEST;
    List<StoredReading> piece;
    do {
      piece = before(last, subject, open, floor(open, newest));
      for (StoredReading reading : piece) {
        // Rows come newest first, so an item is settled once its best reading is after this row.
        open.removeIf(item -> later(newest.get(item), reading.time()));
        for (String item : open) {
          StoredReading held = newest.get(item);
          if (held != null && NEWER.compare(held, reading) >= 0) {
            continue;
          }
          Object value = reading.values().map().get(item);
          if (item.equals(ANY)) {
            newest.put(ANY, reading);
          } else if (value != null) {
            room += held == null ? 0 : held.values().footprint();
            ItemValues alone = new ItemValues(Map.of(item, value));
            ItemValues kept = alone.footprint() <= room ? alone : ItemValues.NONE;
            room -= kept.footprint();
            newest.put(item, reading.with(kept, false));
          }
        }
        last = reading;
      }
    } while (piece.size() == CHUNK_SIZE && !open.isEmpty());
    StoredReading latest = newest.remove(ANY);
    if (latest == null) {
      return List.of();
    }
    var older = newest.values().stream().filter(each -> NEWER.compare(each, latest) < 0);
    return Stream.concat(older.sorted(NEWER), Stream.of(latest)).toList();
  }

  /** The next chunk of older readings. Filters by item in SQL, as a rare item needs a long scan. */
  private List<StoredReading> before(
      @Nullable StoredReading last,
      CachedSubject subject,
      Set<String> items,
      OffsetDateTime floor) {
    return db.sql(
            """
            SELECT %s, r.items, r.erased FROM readings r
            WHERE subject = ? AND (time, identity) < (?, ?) AND time >= ?
              AND NOT erased AND (? OR jsonb_exists_any(items, ?))
            ORDER BY time DESC, identity DESC LIMIT ?
            """
                .formatted(StoredReading.COLUMNS))
        .params(
            subject.key(),
            last == null ? OffsetDateTime.MAX : JdbcColumnConverter.timestamp(last.time()),
            last == null ? 0 : last.identity(),
            floor,
            items.contains(ANY),
            items.toArray(String[]::new),
            CHUNK_SIZE)
        .query((row, index) -> StoredReading.read(row))
        .list();
  }

  /** The earliest time at which a reading could still be the newest for one of the items. */
  private static OffsetDateTime floor(Set<String> items, Map<String, StoredReading> newest) {
    return items.stream()
        .map(newest::get)
        .map(
            held ->
                held == null ? OffsetDateTime.MIN : JdbcColumnConverter.timestamp(held.effective()))
        .min(Comparator.naturalOrder())
        .orElseThrow();
  }

  private static boolean later(@Nullable StoredReading reading, Instant time) {
    return reading != null && reading.effective().isAfter(time);
  }
}
