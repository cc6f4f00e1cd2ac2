package dev.tendril.platform.persistence;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Collects SQL statements that return no rows, to run them in order in one round trip. */
public final class StatementBatch {
  private final List<String> statements = new ArrayList<>();
  private final List<@Nullable Object> parameters = new ArrayList<>();

  /** Cast a lone array parameter to {@code Object}, or Java spreads it. */
  public void add(String sql, @Nullable Object... values) {
    statements.add(sql);
    Collections.addAll(parameters, values);
  }

  public void run(JdbcClient db) {
    if (!statements.isEmpty()) {
      db.sql(String.join(";\n", statements)).params(parameters).update();
    }
  }

  /** Runs the statements and commits. The driver then finds nothing left to commit. */
  public void commit(JdbcClient db) {
    add("COMMIT");
    run(db);
  }
}
