package dev.tendril.agent.watchdogs;

import static dev.tendril.model.JsonMappers.TEXT;

import dev.tendril.agent.store.SqliteTransaction;
import dev.tendril.dpl.standing.SavedRowState;
import dev.tendril.dpl.watching.ResultRowKey;
import dev.tendril.model.SubjectId;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Buffers changes to a table that has one JSON value for each result row of each subscription. */
final class ResultRowWriteBuffer {
  /** The state of each query result row, saved so that a restart does not reset its timers. */
  static final String TABLE =
      """
      CREATE TABLE saved_rows (subscription TEXT NOT NULL, subjects TEXT NOT NULL, state TEXT NOT NULL,
        PRIMARY KEY (subscription, subjects));
      """;

  private final String table;

  /** Changes not yet written. A null value means that the row has ended. */
  private final Map<ResultRowKey, @Nullable Object> unsaved = new HashMap<>();

  ResultRowWriteBuffer(String table) {
    this.table = table;
  }

  static Map<List<SubjectId>, SavedRowState> savedRows(String subscription, SqliteTransaction sql) {
    Map<List<SubjectId>, SavedRowState> rows = new HashMap<>();
    sql.forEach(
        "SELECT subjects, state FROM saved_rows WHERE subscription = ?",
        row -> rows.put(subjects(row), TEXT.readValue(row.getString("state"), SavedRowState.class)),
        subscription);
    return rows;
  }

  static List<SubjectId> subjects(ResultSet row) throws SQLException {
    return List.of(TEXT.readValue(row.getString("subjects"), SubjectId[].class));
  }

  void note(String subscription, List<SubjectId> row, @Nullable Object value) {
    unsaved.put(new ResultRowKey(subscription, row), value);
  }

  void retain(Set<String> subscriptions, SqliteTransaction sql) {
    unsaved.keySet().removeIf(key -> !subscriptions.contains(key.subscription()));
    sql.update(
        "DELETE FROM " + table + " WHERE subscription NOT IN (SELECT value FROM json_each(?))",
        TEXT.writeValueAsString(subscriptions));
  }

  boolean changed() {
    return !unsaved.isEmpty();
  }

  boolean changed(String subscription, List<SubjectId> row) {
    return unsaved.containsKey(new ResultRowKey(subscription, row));
  }

  void save(SqliteTransaction sql) {
    unsaved.forEach(
        (key, value) -> {
          String id = key.subscription();
          String row = TEXT.writeValueAsString(key.subjects());
          if (value == null) {
            sql.update(
                "DELETE FROM " + table + " WHERE subscription = ? AND subjects = ?", id, row);
          } else {
            String json = TEXT.writeValueAsString(value);
            sql.update("REPLACE INTO " + table + " VALUES (?, ?, ?)", id, row, json);
          }
        });
    unsaved.clear();
  }
}
