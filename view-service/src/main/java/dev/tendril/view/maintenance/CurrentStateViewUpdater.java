package dev.tendril.view.maintenance;

import dev.tendril.model.ItemValues;
import dev.tendril.model.SubjectId;
import dev.tendril.model.events.SmileMessageCodec;
import dev.tendril.view.aggregation.CompiledViewQuery;
import dev.tendril.view.aggregation.ViewDeltaBuffer;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.springframework.jdbc.core.simple.JdbcClient;

/**
 * Updates a view over subjects' current state. The change log names the changed subjects, the
 * snapshot has their new values, and the table {@code members} has their previous values.
 */
final class CurrentStateViewUpdater {
  /** The part of a subject's state that the view's query reads. */
  record SubjectValues(Instant time, ItemValues items) {}

  private static final int AT_ONCE = 5_000;

  private final JdbcClient db;
  private final ViewInputRowReader scanner;
  private final long view;
  private final CompiledViewQuery aggregation;
  private final ViewDeltaBuffer differences;
  private final Set<SubjectId> changed = new HashSet<>();

  CurrentStateViewUpdater(
      JdbcClient db,
      ViewInputRowReader scanner,
      long view,
      CompiledViewQuery aggregation,
      ViewDeltaBuffer differences) {
    this.db = db;
    this.scanner = scanner;
    this.view = view;
    this.aggregation = aggregation;
    this.differences = differences;
  }

  void changed(SubjectId subject) {
    if (changed.add(subject) && changed.size() >= AT_ONCE) {
      flush();
    }
  }

  void flush() {
    if (changed.isEmpty()) {
      return;
    }
    Map<SubjectId, SubjectValues> before = load();
    Map<SubjectId, SubjectValues> joined = new HashMap<>();
    boolean timed = aggregation.readsTime();
    scanner.states(
        changed,
        (subject, time, items) -> {
          var now = new SubjectValues(timed ? time : Instant.EPOCH, aggregation.read(items));
          if (!before.remove(subject, now)) {
            joined.put(subject, now);
          }
        });
    changed.clear();
    before.forEach((subject, old) -> differences.remove(subject, old.time(), old.items()));
    joined.forEach((subject, now) -> differences.add(subject, now.time(), now.items()));
    before.keySet().removeAll(joined.keySet());
    store(joined, before.keySet());
  }

  private Map<SubjectId, SubjectValues> load() {
    Map<SubjectId, SubjectValues> members = new HashMap<>();
    db.sql(
            """
            SELECT m.* FROM unnest(?::text[]) AS wanted (id), LATERAL (
              SELECT subject, state FROM members WHERE view = ? AND subject = id LIMIT 1) m
            """)
        .params(names(changed), view)
        .query(
            row -> {
              var state =
                  SmileMessageCodec.SMILE.readValue(row.getBytes("state"), SubjectValues.class);
              members.put(SubjectId.parse(row.getString("subject")), state);
            });
    return members;
  }

  private void store(Map<SubjectId, SubjectValues> joined, Set<SubjectId> gone) {
    if (!gone.isEmpty()) {
      String delete = "DELETE FROM members WHERE view = ? AND subject = ANY (?)";
      db.sql(delete).params(view, names(gone)).update();
    }
    var states = joined.values().stream().map(SmileMessageCodec.SMILE::writeValueAsBytes);
    String insert =
        """
        INSERT INTO members SELECT ?, * FROM unnest(?::text[], ?::bytea[])
        ON CONFLICT (view, subject) DO UPDATE SET state = excluded.state
        """;
    db.sql(insert).params(view, names(joined.keySet()), states.toArray(byte[][]::new)).update();
  }

  private static String[] names(Set<SubjectId> subjects) {
    return subjects.stream().map(SubjectId::toString).toArray(String[]::new);
  }
}
