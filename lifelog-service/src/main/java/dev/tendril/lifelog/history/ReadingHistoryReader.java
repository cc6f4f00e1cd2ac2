package dev.tendril.lifelog.history;

import dev.tendril.history.LifelogReader;
import dev.tendril.history.segments.LoggedReading;
import dev.tendril.lifelog.subjects.ReadingId;
import dev.tendril.lifelog.subjects.ReadingRepository;
import dev.tendril.lifelog.subjects.SubjectAccessChecker.ResolvedSubject;
import dev.tendril.model.ItemValues;
import dev.tendril.platform.JdbcColumnConverter;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Builds a reading's history: a row for each value that an item has had, and for each erasure. */
@Component
final class ReadingHistoryReader {
  /** {@code erased} is true for every row that is not the item's current value. */
  record HistoryRow(String item, Object value, Instant updateTime, boolean erased) {}

  private record Version(ItemValues onView, Instant until) {}

  private final JdbcClient db;
  private final LifelogReader log;

  ReadingHistoryReader(JdbcClient db, LifelogReader log) {
    this.db = db;
    this.log = log;
  }

  List<HistoryRow> of(ResolvedSubject subject, ReadingId id) {
    return log.snapshot(
        snapshot -> {
          LoggedReading now = ReadingRepository.get(snapshot, subject.id(), id);
          List<Version> versions = new ArrayList<>(earlier(subject.key(), id));
          versions.add(new Version(now.erased() ? ItemValues.NONE : now.values(), Instant.MAX));
          return rows(versions, now.received());
        });
  }

  private List<Version> earlier(long subject, ReadingId id) {
    return db.sql(
            "SELECT * FROM revisions WHERE subject = ? AND time = ? AND identity = ? ORDER BY serial")
        .params(subject, JdbcColumnConverter.timestamp(id.time()), id.identity())
        .query(
            (row, index) ->
                new Version(
                    row.getBoolean("was_erased")
                        ? ItemValues.NONE
                        : JdbcColumnConverter.json(row, "was_items", ItemValues.class),
                    JdbcColumnConverter.instant(row, "revised")))
        .list();
  }

  private static List<HistoryRow> rows(List<Version> versions, Instant added) {
    List<HistoryRow> rows = new ArrayList<>();
    Map<String, Integer> present = new LinkedHashMap<>();
    Instant since = added;
    for (Version version : versions) {
      Map<String, Object> items = version.onView().map();
      for (String item : List.copyOf(present.keySet())) {
        int at = Objects.requireNonNull(present.get(item));
        HistoryRow old = rows.get(at);
        if (!old.value().equals(items.get(item))) {
          present.remove(item);
          rows.set(at, new HistoryRow(item, old.value(), old.updateTime(), true));
          if (!items.containsKey(item)) {
            rows.add(new HistoryRow(item, old.value(), since, true));
          }
        }
      }
      for (Map.Entry<String, Object> item : items.entrySet()) {
        if (present.putIfAbsent(item.getKey(), rows.size()) == null) {
          rows.add(new HistoryRow(item.getKey(), item.getValue(), since, false));
        }
      }
      since = version.until();
    }
    return rows;
  }
}
