package dev.tendril.e2e.views;

import static java.util.Comparator.comparing;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;

/** What the lifelog of one type must hold, kept in a list with none of the hub's code. */
final class LifelogOracle {
  /** A reading or a current state. No two readings have the same {@code serial}. */
  record Row(String subject, int serial, Double level) {
    static Row of(String subject, JsonNode values) {
      JsonNode level = values.path("level");
      return new Row(
          subject, values.required("serial").asInt(), level.isNumber() ? level.asDouble() : null);
    }

    Row withLevel(Double level) {
      return new Row(subject, serial, level);
    }
  }

  static final class StoredReading {
    final Instant time;
    Row row;

    /** Set while it is erased, since the hub then no longer lists its id. */
    String erasedPath;

    private StoredReading(Instant time, Row row) {
      this.time = time;
      this.row = row;
    }
  }

  private final List<StoredReading> byArrival = new ArrayList<>();

  /** Returns false for a duplicate. */
  boolean add(Instant time, Row row) {
    return byArrival.stream().noneMatch(stored -> stored.row.serial() == row.serial())
        && byArrival.add(new StoredReading(time, row));
  }

  void delete(Predicate<StoredReading> deleted) {
    byArrival.removeIf(deleted);
  }

  List<StoredReading> erased() {
    return byArrival.stream().filter(stored -> stored.erasedPath != null).toList();
  }

  /** Those that are not erased, by time and then by arrival. */
  List<StoredReading> readings() {
    return byArrival.stream()
        .filter(stored -> stored.erasedPath == null)
        .sorted(comparing(stored -> stored.time))
        .toList();
  }

  List<Row> history() {
    return readings().stream().map(stored -> stored.row).toList();
  }

  /** The newest value of each item, for each subject. */
  List<Row> states() {
    Map<String, Row> states = new TreeMap<>();
    for (Row row : history()) {
      states.merge(
          row.subject(),
          row,
          (older, newer) -> newer.level() == null ? newer.withLevel(older.level()) : newer);
    }
    return List.copyOf(states.values());
  }
}
