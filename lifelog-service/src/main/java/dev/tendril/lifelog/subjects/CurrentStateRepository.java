package dev.tendril.lifelog.subjects;

import dev.tendril.history.log.LifelogRowMappers;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import dev.tendril.model.SubjectType;
import dev.tendril.model.TypeCatalog;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Reads subjects' current state (latest values). One whose readings are all erased has none. */
@Component
public final class CurrentStateRepository {
  /** A subject's state with its primary key, by which the readings table refers to it. */
  public record KeyedState(long key, SubjectState state) {}

  private static final String OF_ONE_TYPE =
      SizeLimitedPage.sql(
          """
          SELECT key, type, id, time, received, items::text, older, out_of_service_since FROM subjects
          WHERE type = ? AND id > ? AND items IS NOT NULL ORDER BY id LIMIT ?
          """,
          "id");

  private final JdbcClient db;

  CurrentStateRepository(JdbcClient db) {
    this.db = db;
  }

  public Optional<KeyedState> of(SubjectAccessChecker.ResolvedSubject subject) {
    return db.sql("SELECT * FROM subjects WHERE key = ? AND items IS NOT NULL")
        .param(subject.key())
        .query(CurrentStateRepository::keyed)
        .optional();
  }

  /** The next subjects of the type and its subtypes, by type and id. */
  public SizeLimitedPage<KeyedState> after(
      @Nullable SubjectId last, String type, TypeCatalog catalog, int limit) {
    List<KeyedState> found = new ArrayList<>();
    // Query each type separately: for several, PostgreSQL 15 scans each from its first row.
    for (SubjectType member : catalog.family(type)) {
      int order = last == null ? 1 : member.name().compareToIgnoreCase(last.type());
      if (order >= 0) {
        int room = limit - found.size();
        SizeLimitedPage<KeyedState> chunk =
            db.sql(OF_ONE_TYPE)
                .params(member.name(), last == null || order > 0 ? "" : last.id(), room)
                .query(SizeLimitedPage.of(room, CurrentStateRepository::keyed));
        found.addAll(chunk.rows());
        if (chunk.full()) {
          return new SizeLimitedPage<>(found, true);
        }
      }
    }
    return new SizeLimitedPage<>(found, false);
  }

  private static KeyedState keyed(ResultSet row, int index) throws SQLException {
    return new KeyedState(row.getLong("key"), LifelogRowMappers.state(row));
  }
}
