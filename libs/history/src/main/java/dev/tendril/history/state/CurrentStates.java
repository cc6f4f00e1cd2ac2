package dev.tendril.history.state;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.FluentIterable;
import com.google.common.collect.Iterables;
import dev.tendril.history.log.ChangeLogReader;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import dev.tendril.model.events.ChangeSet;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;

/**
 * Reads subjects with their current state. The table of subjects is saved behind the change log, so
 * each read replays the changes since. One statement reads the rows and the log's position, so the
 * result is right in any transaction or none. A subject has a row from its first reading on.
 */
public final class CurrentStates {
  /**
   * Subjects of one type, by id.
   *
   * @param full whether a limit was reached, so that more may follow
   */
  public record SubjectPage(List<StoredSubject> subjects, boolean full) {}

  /** Subjects as of change {@code saved}, read when the newest change was {@code number}. */
  private record SavedRows(
      Map<SubjectId, StoredSubject> subjects, long saved, long number, long bytes) {}

  private static final int PAGE_BYTES = 4 << 20;
  private static final int FIRST_PAGE_ROWS = 1_024;
  private static final int MOST_PAGE_ROWS = 16_384;

  /** LATERAL with LIMIT forces an index lookup, whatever the planner's size estimates. */
  private static final String BY_ID =
      """
      SELECT s.*, saved, number, 0 AS bytes
      FROM lifelog.head, unnest(?::text[], ?::text[]) w (type, id)
      JOIN lifelog.types t ON lower(t.name) = lower(w.type),
      LATERAL (SELECT * FROM lifelog.subjects WHERE type = t.name AND id = w.id LIMIT 1) s
      """;

  private static final String PAGE =
      """
      SELECT sized.*, saved, number FROM lifelog.head, (
        SELECT *, sum(coalesce(octet_length(items), 0)) OVER (ORDER BY id ROWS UNBOUNDED PRECEDING) AS bytes
        FROM (
          SELECT key, type, id, time, received, items::text, older, custody, out_of_service_since, earliest, latest
          FROM lifelog.subjects WHERE type = ? AND id > ? ORDER BY id LIMIT ?
        ) chosen
      ) sized WHERE bytes - coalesce(octet_length(items), 0) < ? ORDER BY id
      """;

  private final JdbcClient db;
  private final ChangeLogReader log;

  public CurrentStates(JdbcClient db, ChangeLogReader log) {
    this.db = db;
    this.log = log;
  }

  /** A subject's state. Empty if it has no readings, or only erased ones. */
  public Optional<SubjectState> of(SubjectId id) {
    return find(id).map(StoredSubject::state);
  }

  public Optional<StoredSubject> find(SubjectId id) {
    return Optional.ofNullable(findAll(List.of(id)).get(id));
  }

  /** Those of the subjects that exist. Their types may be in any letter case. */
  public Map<SubjectId, StoredSubject> findAll(Collection<SubjectId> ids) {
    if (ids.isEmpty()) {
      return Map.of();
    }
    String[] types = ids.stream().map(SubjectId::type).toArray(String[]::new);
    String[] names = ids.stream().map(SubjectId::id).toArray(String[]::new);
    return read(BY_ID, types, names).subjects();
  }

  /**
   * The next subjects of exactly this type, up to a count and about 4 MB.
   *
   * @param after the last id of the page before, or an empty text
   */
  public SubjectPage page(String type, String after, int limit) {
    SavedRows rows = read(PAGE, type, after, limit, PAGE_BYTES);
    List<StoredSubject> subjects = List.copyOf(rows.subjects().values());
    return new SubjectPage(subjects, subjects.size() == limit || rows.bytes() >= PAGE_BYTES);
  }

  /** The states of exactly these types, given in their stored spelling, by type and id. */
  public Iterable<SubjectState> ofTypes(Collection<String> types) {
    return FluentIterable.from(subjects(types)).transformAndConcat(CurrentStates::stateIfAny);
  }

  /** The subjects of exactly these types, by type and id, read a page at a time. */
  public Iterable<StoredSubject> subjects(Collection<String> types) {
    return Iterables.concat(
        FluentIterable.from(types).<List<StoredSubject>>transformAndConcat(this::pages));
  }

  private Iterable<List<StoredSubject>> pages(String type) {
    return () ->
        new AbstractIterator<>() {
          private @Nullable String after = "";
          private int limit = FIRST_PAGE_ROWS;

          @Override
          protected @Nullable List<StoredSubject> computeNext() {
            if (after == null) {
              return endOfData();
            }
            SubjectPage page = page(type, after, limit);
            after = page.full() ? Iterables.getLast(page.subjects()).id().id() : null;
            // The server measures every row up to the limit, so ask for about as many as fit.
            limit = Math.min(2 * page.subjects().size(), MOST_PAGE_ROWS);
            return page.subjects();
          }
        };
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
        Objects.requireNonNull(db.sql(sql).params(parameters).query(CurrentStates::savedRows));
    List<String> types = rows.subjects().keySet().stream().map(SubjectId::type).distinct().toList();
    for (ChangeSet set : log.between(rows.saved(), rows.number(), types)) {
      set.changes().forEach(change -> StateReplay.apply(change, rows.subjects()));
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

  private static List<SubjectState> stateIfAny(StoredSubject subject) {
    return Stream.ofNullable(subject.state()).toList();
  }
}
