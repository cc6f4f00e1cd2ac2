package dev.tendril.lifelog.subjects;

import dev.tendril.model.Catalog;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import dev.tendril.model.SubjectType;
import dev.tendril.platform.changes.Rows;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Reads current state. A subject whose readings are all erased has none. */
@Component
public final class States {
  /** A subject's state, and what its readings are filed under. */
  public record Keyed(long key, SubjectState state) {}

  private final JdbcClient db;

  States(JdbcClient db) {
    this.db = db;
  }

  public Optional<Keyed> of(Access.Found subject) {
    return db.sql("SELECT * FROM subjects WHERE key = ? AND items IS NOT NULL")
        .param(subject.key())
        .query(States::keyed)
        .optional();
  }

  /** The next subjects of the type and its subtypes, by type and id. */
  public List<Keyed> after(@Nullable SubjectId last, String type, Catalog catalog, int limit) {
    return db.sql(
            "SELECT * FROM subjects WHERE type = ANY (?) AND (type, id) > (?, ?) AND items IS NOT NULL ORDER BY type, id LIMIT ?")
        .params(
            catalog.family(type).stream().map(SubjectType::name).toArray(String[]::new),
            last == null ? "" : last.type(),
            last == null ? "" : last.id(),
            limit)
        .query(States::keyed)
        .list();
  }

  private static Keyed keyed(ResultSet row, int index) throws SQLException {
    return new Keyed(row.getLong("key"), Rows.state(row));
  }
}
