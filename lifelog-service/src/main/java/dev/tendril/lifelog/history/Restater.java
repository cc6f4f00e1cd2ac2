package dev.tendril.lifelog.history;

import dev.tendril.lifelog.journal.Entry;
import dev.tendril.lifelog.journal.Subject;
import dev.tendril.lifelog.subjects.StoredReading;
import dev.tendril.model.SubjectState;
import dev.tendril.model.events.Change;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BinaryOperator;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.ResultSetExtractor;
import org.springframework.stereotype.Component;

/** Works out a subject's current state again, reading back no further than it must. */
@Component
final class Restater {
  private static final Comparator<StoredReading> NEWER =
      Comparator.comparing(StoredReading::effective).thenComparingLong(StoredReading::arrival);

  /** Stands for the reading itself among its items' names, which are never empty. */
  private static final String ANY = "";

  private final JdbcTemplate cursor;

  Restater(DataSource database) {
    cursor = new JdbcTemplate(database);
    cursor.setFetchSize(50);
  }

  /** {@code touched} are the revised readings, as they were and as they are. */
  void restate(Entry entry, Subject subject, List<StoredReading> touched) {
    SubjectState old = subject.state();
    if (old != null && touched.stream().noneMatch(reading -> counts(reading, old))) {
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
              : state.with(reading.time(), reading.received(), reading.values());
    }
    if (!Objects.equals(state, old)) {
      entry.subjects().restate(subject, state);
      entry.log(subject, new Change.Restated(subject.id(), state));
    }
  }

  /** Whether the reading is, or may now be, the newest for anything. */
  private static boolean counts(StoredReading reading, SubjectState state) {
    Instant at = reading.effective();
    return !at.isBefore(state.time())
        || reading.values().map().keySet().stream()
            .anyMatch(
                item ->
                    !state.values().map().containsKey(item) || !at.isBefore(state.timeOf(item)));
  }

  /** The newest reading of each item, in the order that they count. */
  private List<StoredReading> newest(Subject subject, Set<String> items) {
    Map<String, StoredReading> newest = new HashMap<>();
    Set<String> open = new HashSet<>(items);
    while (!open.isEmpty()) {
      open = scan(subject, open, newest);
    }
    return newest.values().stream().distinct().sorted(NEWER).toList();
  }

  /**
   * Reads back through the readings that have any of the items, until one item is settled, and
   * returns the others. So the long search for a rare item is PostgreSQL's, and sends no rows.
   */
  private Set<String> scan(Subject subject, Set<String> items, Map<String, StoredReading> newest) {
    ResultSetExtractor<Set<String>> untilOneIsSettled = rows -> unsettled(rows, items, newest);
    return Objects.requireNonNull(
        cursor.query(
            """
            SELECT %s, r.items, r.erased FROM readings r
            WHERE subject = ? AND NOT erased AND (? OR jsonb_exists_any(items, ?)) ORDER BY time DESC
            """
                .formatted(StoredReading.COLUMNS),
            untilOneIsSettled,
            subject.key(),
            items.contains(ANY),
            items.toArray(String[]::new)));
  }

  private static Set<String> unsettled(
      ResultSet rows, Set<String> items, Map<String, StoredReading> newest) throws SQLException {
    Set<String> open = new HashSet<>(items);
    while (rows.next()) {
      StoredReading reading = StoredReading.read(rows);
      // A reading counts as no later than its own time, so none further back can win.
      if (open.removeIf(item -> later(newest.get(item), reading.time()))) {
        return open;
      }
      for (String item : items) {
        if (item.equals(ANY) || reading.values().map().containsKey(item)) {
          newest.merge(item, reading, BinaryOperator.maxBy(NEWER));
        }
      }
    }
    return Set.of();
  }

  private static boolean later(@Nullable StoredReading reading, Instant time) {
    return reading != null && reading.effective().isAfter(time);
  }
}
