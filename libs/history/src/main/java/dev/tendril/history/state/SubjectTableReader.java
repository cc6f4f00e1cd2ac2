package dev.tendril.history.state;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Iterables;
import dev.tendril.history.log.ChangeLogReader;
import dev.tendril.history.state.CurrentStates.SubjectPage;
import dev.tendril.model.SubjectId;
import dev.tendril.model.events.LifelogChange;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;

/**
 * Reads rows of the table of subjects, which is saved behind the change log, and replays the later
 * changes onto them. One statement reads the rows and the log's position, so the result is right in
 * any transaction or none.
 */
final class SubjectTableReader {
  /** A condition on the saved row, with one parameter. */
  record RowCondition(String sql, Object parameter) {
    static final RowCondition ANY = new RowCondition("?", true);
  }

  /** Subjects as of change {@code saved}, read when the newest change was {@code number}. */
  private record SavedRows(
      Map<SubjectId, StoredSubject> subjects, long saved, long number, long bytes) {}

  private static final int PAGE_BYTES = 4 << 20;
  private static final int FIRST_PAGE_ROWS = 1_024;
  private static final int MOST_PAGE_ROWS = 16_384;

  /** LATERAL with LIMIT forces an index lookup, whatever the planner's size estimates. */
  private static final String BY_ID =
      """
      SELECT * FROM (
        SELECT s.*, saved, number, place, sum(footprint) OVER (ORDER BY place ROWS UNBOUNDED PRECEDING) AS bytes
        FROM (SELECT * FROM lifelog.head LIMIT 1) head, unnest(?::text[], ?::text[]) WITH ORDINALITY w (type, id, place)
        JOIN lifelog.types t ON lower(t.name) = lower(w.type),
        LATERAL (SELECT * FROM lifelog.subjects WHERE type = t.name AND id = w.id LIMIT 1) s
      ) sized WHERE bytes - footprint < ? ORDER BY place
      """;

  private static final String PAGE =
      """
      SELECT sized.*, (SELECT saved FROM lifelog.head), (SELECT number FROM lifelog.head) FROM (
        SELECT *, sum(coalesce(octet_length(items), 0)) OVER (ORDER BY id ROWS UNBOUNDED PRECEDING) AS bytes
        FROM (
          SELECT key, type, id, time, received, items::text, older, custody, out_of_service_since, earliest, latest
          FROM lifelog.subjects WHERE type = ? AND id > ? AND %s ORDER BY id LIMIT ?
        ) chosen
      ) sized WHERE bytes - coalesce(octet_length(items), 0) < ? ORDER BY id
      """;

  private final JdbcClient db;
  private final ChangeLogReader log;

  SubjectTableReader(JdbcClient db, ChangeLogReader log) {
    this.db = db;
    this.log = log;
  }

  /** Those of the subjects that exist, in the order given, read a page at a time. */
  Iterable<StoredSubject> byId(Collection<SubjectId> ids) {
    Iterable<Collection<StoredSubject>> pages =
        () ->
            new AbstractIterator<>() {
              private List<SubjectId> rest = ids.stream().distinct().toList();

              @Override
              protected @Nullable Collection<StoredSubject> computeNext() {
                if (rest.isEmpty()) {
                  return endOfData();
                }
                String[] types = rest.stream().map(SubjectId::type).toArray(String[]::new);
                String[] names = rest.stream().map(SubjectId::id).toArray(String[]::new);
                SavedRows rows = read(BY_ID, types, names, PAGE_BYTES);
                int done =
                    rows.bytes() < PAGE_BYTES
                        ? rest.size()
                        : rest.indexOf(Iterables.getLast(rows.subjects().keySet())) + 1;
                rest = rest.subList(done, rest.size());
                return rows.subjects().values();
              }
            };
    return Iterables.concat(pages);
  }

  SubjectPage page(String type, RowCondition condition, String after, int limit) {
    String sql = PAGE.formatted(condition.sql());
    SavedRows rows = read(sql, type, after, condition.parameter(), limit, PAGE_BYTES);
    List<StoredSubject> subjects = List.copyOf(rows.subjects().values());
    return new SubjectPage(subjects, subjects.size() == limit || rows.bytes() >= PAGE_BYTES);
  }

  /** By id, read a page at a time. */
  Iterable<StoredSubject> all(String type, RowCondition condition) {
    Iterable<List<StoredSubject>> pages =
        () ->
            new AbstractIterator<>() {
              private @Nullable String after = "";
              private int limit = FIRST_PAGE_ROWS;

              @Override
              protected @Nullable List<StoredSubject> computeNext() {
                if (after == null) {
                  return endOfData();
                }
                SubjectPage page = page(type, condition, after, limit);
                after = page.full() ? page.lastId() : null;
                // The server measures every row up to the limit, so ask for about as many as fit.
                limit = Math.min(2 * page.subjects().size(), MOST_PAGE_ROWS);
                return page.subjects();
              }
            };
    return Iterables.concat(pages);
  }

  private SavedRows read(String sql, Object... parameters) {
    try {
      return replayed(sql, parameters);
    } catch (ChangeLogReader.PrunedException savedMeanwhile) {
      return replayed(sql, parameters);
    }
  }

  private SavedRows replayed(String sql, Object... parameters) {
    SavedRows rows =
        Objects.requireNonNull(db.sql(sql).params(parameters).query(SubjectTableReader::savedRows));
    Map<SubjectId, StoredSubject> subjects = rows.subjects();
    List<String> types = subjects.keySet().stream().map(SubjectId::type).distinct().toList();
    for (LifelogChange change : log.entries(rows.saved(), rows.number(), types)) {
      StateReplay.apply(change, subjects::get, subject -> subjects.put(subject.id(), subject));
    }
    return rows;
  }

  private static SavedRows savedRows(ResultSet row) throws SQLException {
    Map<SubjectId, StoredSubject> subjects = new LinkedHashMap<>();
    long saved = 0;
    long number = 0;
    long bytes = 0;
    while (row.next()) {
      StoredSubject subject = StoredSubject.saved(row);
      subjects.put(subject.id(), subject);
      saved = row.getLong("saved");
      number = row.getLong("number");
      bytes = row.getLong("bytes");
    }
    return new SavedRows(subjects, saved, number, bytes);
  }
}
