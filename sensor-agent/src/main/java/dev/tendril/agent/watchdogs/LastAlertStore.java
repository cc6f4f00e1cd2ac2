package dev.tendril.agent.watchdogs;

import dev.tendril.agent.store.SqliteTransaction;
import dev.tendril.dpl.standing.SavedRowState.LastNotified;
import dev.tendril.dpl.watching.NotificationRedactor;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.SubjectId;
import dev.tendril.model.events.Matches.Kind;
import dev.tendril.model.events.Matches.Match;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;

/**
 * Stores the last notification that any node sent for each result row of each subscription. An
 * agent needs only this to take over a row's alerts from another node, or after a restart.
 */
final class LastAlertStore {
  static final String TABLE =
      """
      CREATE TABLE words (subscription TEXT NOT NULL, subjects TEXT NOT NULL, word TEXT NOT NULL,
        PRIMARY KEY (subscription, subjects));
      """;

  /** The key, in place of a result row, of the alert that the subscriber's own device is silent. */
  static final List<SubjectId> SELF = List.of();

  record NotifiedRow(LastNotified told, String node, Instant time) {
    static final NotifiedRow NONE = new NotifiedRow(LastNotified.NOTHING, "", Instant.MIN);

    /** Whether the alert is still open, so that an all-clear must follow. */
    boolean open() {
      return told != LastNotified.NOTHING;
    }
  }

  final ResultRowWriteBuffer table = new ResultRowWriteBuffer("words");

  private final Map<String, Map<List<SubjectId>, NotifiedRow>> bySubscription = new HashMap<>();

  LastAlertStore(SqliteTransaction sql) {
    sql.forEach(
        "SELECT subscription, subjects, word FROM words",
        row -> {
          NotifiedRow last = JsonMappers.TEXT.readValue(row.getString("word"), NotifiedRow.class);
          rowsOf(row.getString("subscription")).put(ResultRowWriteBuffer.subjects(row), last);
        });
  }

  Map<List<SubjectId>, NotifiedRow> of(String subscription) {
    return bySubscription.getOrDefault(subscription, Map.of());
  }

  NotifiedRow on(String subscription, List<SubjectId> row) {
    return of(subscription).getOrDefault(row, NotifiedRow.NONE);
  }

  boolean anyRowOpen(String subscription) {
    return of(subscription).entrySet().stream()
        .anyMatch(entry -> !entry.getKey().isEmpty() && entry.getValue().open());
  }

  void note(String node, Match match) {
    if (match.key() == null) {
      return;
    }
    String subscription = match.subscription();
    LastNotified told =
        match.kind() == Kind.EXIT
            ? LastNotified.NOTHING
            : match.kind() == Kind.UNKNOWN ? LastNotified.UNKNOWN : LastNotified.ENTER;
    List<SubjectId> row = match.key().equals(NotificationRedactor.SELF) ? SELF : match.involved();
    put(subscription, row, new NotifiedRow(told, node, match.time()));
    if (match.kind() == Kind.ENTER && on(subscription, SELF).open()) {
      put(subscription, SELF, new NotifiedRow(LastNotified.NOTHING, node, match.time()));
    }
  }

  void drop(String subscription, List<SubjectId> row) {
    NotifiedRow dropped = rowsOf(subscription).remove(row);
    if (dropped != null && dropped.open()) {
      table.note(subscription, row, null);
    }
  }

  /** Drops the entries whose subscription and row match the predicate. */
  void dropAll(BiPredicate<String, List<SubjectId>> test) {
    bySubscription.forEach(
        (subscription, rows) ->
            List.copyOf(rows.keySet()).stream()
                .filter(row -> test.test(subscription, row))
                .forEach(row -> drop(subscription, row)));
    bySubscription.values().removeIf(Map::isEmpty);
  }

  private void put(String subscription, List<SubjectId> row, NotifiedRow last) {
    NotifiedRow before = rowsOf(subscription).put(row, last);
    if (before == null
        || before.told() != last.told()
        || !before.node().equals(last.node())
        || table.changed(subscription, row)) {
      table.note(subscription, row, last.open() ? last : null);
    }
  }

  private Map<List<SubjectId>, NotifiedRow> rowsOf(String subscription) {
    return bySubscription.computeIfAbsent(subscription, first -> new HashMap<>());
  }
}
