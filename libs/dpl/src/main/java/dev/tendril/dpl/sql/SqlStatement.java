package dev.tendril.dpl.sql;

import dev.tendril.dpl.eval.DplValueConverter;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.model.ItemValues;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.Point;
import dev.tendril.model.SubjectId;
import dev.tendril.model.TypeCatalog;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A SQL statement compiled from a plan. All user text is in bound values, never in the SQL. */
public final class SqlStatement {
  private static final Pattern PLACEHOLDER = Pattern.compile("\\$(\\d+)");
  private static final int FETCH = 2_000;

  private final String text;
  private final List<String> values;
  private final List<DplType> columns;
  private final boolean needsHashJoins;

  SqlStatement(String text, List<String> values, List<DplType> columns, boolean needsHashJoins) {
    this.text = text;
    this.values = values;
    this.columns = columns;
    this.needsHashJoins = needsHashJoins;
  }

  /**
   * Writes the statement for a plan.
   *
   * @param self the subject for Self; if the plan uses Self, this and Self's type are required
   * @param now the time that NOW(), {@code stale}, windows and HISTORY's duration count from
   */
  public static SqlStatement of(
      QueryPlan plan,
      TypeCatalog catalog,
      @Nullable Object[] arguments,
      @Nullable SubjectId self,
      Instant now) {
    Function<Boolean, SelectSqlWriter> writer =
        wide -> {
          SqlParameters bindings = new SqlParameters(arguments, now.truncatedTo(ChronoUnit.MICROS));
          return new SelectSqlWriter(
              plan, new TableScanSql(catalog, self, bindings, wide), bindings);
        };
    SelectSqlWriter narrow = writer.apply(false);
    SqlStatement sql = narrow.write();
    return narrow.reads() <= TableScanSql.NARROW ? sql : writer.apply(true).write();
  }

  /** The SQL, with placeholders {@code $1}, {@code $2} and so on for {@link #values}. */
  public String text() {
    return text;
  }

  public List<String> values() {
    return values;
  }

  /** Runs the statement and returns up to {@code most} rows. Call it inside a transaction. */
  public List<List<@Nullable Object>> run(Connection connection, int most) throws SQLException {
    List<List<@Nullable Object>> rows = new ArrayList<>();
    run(connection, most, rows::add);
    return rows;
  }

  /** Like {@link #run(Connection, int)}, but streams the rows to a consumer. */
  public void run(Connection connection, int most, Consumer<List<@Nullable Object>> rows)
      throws SQLException {
    try (Statement settings = connection.createStatement()) {
      // JIT compiling these expressions costs more than it saves. A freshly loaded type has no
      // statistics, so the planner would expect one row and pick a slow nested loop.
      settings.execute("SET LOCAL jit = off; SET LOCAL enable_nestloop = " + !needsHashJoins);
    }
    try (PreparedStatement statement =
        connection.prepareStatement(PLACEHOLDER.matcher(text).replaceAll("?"))) {
      Matcher placeholder = PLACEHOLDER.matcher(text);
      for (int place = 1; placeholder.find(); place++) {
        // Bound untyped, so that the SQL's own cast sets the type and the planner sees a constant.
        statement.setObject(
            place, values.get(Integer.parseInt(placeholder.group(1)) - 1), Types.OTHER);
      }
      statement.setMaxRows(most);
      statement.setFetchSize(FETCH);
      try (ResultSet result = statement.executeQuery()) {
        while (result.next()) {
          List<@Nullable Object> row = new ArrayList<>(columns.size());
          for (DplType type : columns) {
            row.add(read(result, row.size() + 1, type));
          }
          rows.accept(row);
        }
      }
    }
  }

  private static @Nullable Object read(ResultSet result, int column, DplType type)
      throws SQLException {
    Object value = result.getObject(column);
    if (value == null) {
      return null;
    }
    return switch (type) {
      case TIME -> result.getObject(column, OffsetDateTime.class).toInstant();
      case JSON ->
          ItemValues.value(JsonMappers.TEXT.readValue(result.getString(column), Object.class));
      case POINT -> {
        Double[] degrees = (Double[]) result.getArray(column).getArray();
        yield new Point(degrees[0] + 0.0, degrees[1] + 0.0);
      }
      default -> DplValueConverter.narrow(type, value);
    };
  }
}
