package dev.tendril.history.log;

import dev.tendril.model.SubjectState;
import dev.tendril.model.SubjectType;
import dev.tendril.model.TypeCatalog;
import dev.tendril.model.events.LifelogChange.CustodyChanged;
import java.util.function.Consumer;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.RowCallbackHandler;

/** A view of the stored data that has every change up to {@link #number} and none after. */
public final class LifelogSnapshot {
  private final long number;
  private final TypeCatalog catalog;
  private final JdbcTemplate db;

  LifelogSnapshot(long number, TypeCatalog catalog, JdbcTemplate db) {
    this.number = number;
    this.catalog = catalog;
    this.db = db;
  }

  public long number() {
    return number;
  }

  public TypeCatalog catalog() {
    return catalog;
  }

  /** Streams the current state of each subject of the type or its subtypes. */
  public void subjects(String type, Consumer<SubjectState> each) {
    RowCallbackHandler rows = row -> each.accept(LifelogRowMappers.state(row));
    scan("SELECT * FROM published.subjects WHERE type = ANY (?) ORDER BY type, id", type, rows);
  }

  /** Streams each subject's custody: which agents hold back or evaluate its readings. */
  public void custody(String type, Consumer<CustodyChanged> each) {
    RowCallbackHandler rows =
        row ->
            each.accept(
                new CustodyChanged(LifelogRowMappers.subject(row), LifelogRowMappers.custody(row)));
    scan("SELECT * FROM published.custody WHERE type = ANY (?)", type, rows);
  }

  private void scan(String sql, String type, RowCallbackHandler rows) {
    Object family = catalog.family(type).stream().map(SubjectType::name).toArray(String[]::new);
    db.query(sql, rows, family);
  }
}
