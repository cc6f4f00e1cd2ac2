package dev.tendril.dpl.sql;

import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.model.SubjectId;
import dev.tendril.model.TypeCatalog;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.duckdb.DuckDBDataChunkReader;
import org.jspecify.annotations.Nullable;

/** A SQL statement compiled from a plan. All user text is in bound values, never in the SQL. */
public final class SqlStatement {
  private final LifelogSqlSnapshot lifelog;
  private final SqlJavaCallbacks calls;
  private final DerivedTables derived;
  private final List<DplType> types;
  private final String text;

  /**
   * Writes the statement for a plan.
   *
   * @param self the subject for Self; if the plan uses Self, this and Self's type are required
   * @param now the time that NOW(), windows and HISTORY's duration count from
   */
  public SqlStatement(
      LifelogSqlSnapshot lifelog,
      QueryPlan plan,
      TypeCatalog catalog,
      @Nullable Object[] arguments,
      @Nullable SubjectId self,
      Instant now) {
    TextCountLimit.check(plan);
    this.lifelog = lifelog;
    types = plan.outputs().stream().map(output -> output.value().type()).toList();
    SqlParameters bindings = new SqlParameters(lifelog);
    ConstantFolder constants = new ConstantFolder(arguments, now.truncatedTo(ChronoUnit.MICROS));
    calls = new SqlJavaCallbacks(bindings, lifelog::checkTime);
    derived = new DerivedTables(lifelog, new MovementTableFiller(lifelog, catalog, constants));
    TableScanSql scans = new TableScanSql(lifelog, catalog, self, constants, calls, derived);
    String select = new SelectSqlWriter(plan, scans, constants, bindings, calls).write();
    text = ResultSizeLimit.guard(select, plan, calls);
  }

  /** The SQL, with the placeholders that {@link LifelogSqlSnapshot#bind} gave. */
  public String text() {
    return text;
  }

  /** Runs the statement, and streams its rows to the consumer. */
  public void run(Consumer<List<@Nullable Object>> rows) {
    try (derived) {
      derived.fill();
      calls.serve(() -> lifelog.query(text, chunk -> read(chunk, rows)));
    }
  }

  private void read(DuckDBDataChunkReader chunk, Consumer<List<@Nullable Object>> rows) {
    List<SqlValueFormat.Reader> columns = SqlValueFormat.readers(chunk, types);
    for (long row = 0; row < chunk.rowCount(); row++) {
      List<@Nullable Object> values = new ArrayList<>(columns.size());
      for (SqlValueFormat.Reader column : columns) {
        values.add(column.read(row));
      }
      rows.accept(values);
    }
  }
}
