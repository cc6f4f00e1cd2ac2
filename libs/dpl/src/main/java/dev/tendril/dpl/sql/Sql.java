package dev.tendril.dpl.sql;

import dev.tendril.dpl.eval.Values;
import dev.tendril.dpl.plan.Plan;
import dev.tendril.dpl.plan.Type;
import dev.tendril.model.Catalog;
import dev.tendril.model.Items;
import dev.tendril.model.Json;
import dev.tendril.model.Point;
import dev.tendril.model.SubjectId;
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

/**
 * One statement, ready to run. Its text holds nothing that a user wrote: names, text and parameters
 * are all among the bound values.
 */
public final class Sql {
  private static final Pattern PLACEHOLDER = Pattern.compile("\\$(\\d+)");
  private static final int FETCH = 2_000;

  private final String text;
  private final List<String> values;
  private final List<Type> columns;
  private final boolean needsHashJoins;

  Sql(String text, List<String> values, List<Type> columns, boolean needsHashJoins) {
    this.text = text;
    this.values = values;
    this.columns = columns;
    this.needsHashJoins = needsHashJoins;
  }

  /**
   * Writes the statement for a plan.
   *
   * @param self required if the plan uses Self, whose type the plan must then know
   * @param now what NOW(), {@code stale}, windows and HISTORY's duration count from
   */
  public static Sql of(
      Plan plan,
      Catalog catalog,
      @Nullable Object[] arguments,
      @Nullable SubjectId self,
      Instant now) {
    Function<Boolean, Clauses> writer =
        wide -> {
          Bindings bindings = new Bindings(arguments, now.truncatedTo(ChronoUnit.MICROS));
          return new Clauses(plan, new Scans(catalog, self, bindings, wide), bindings);
        };
    Clauses narrow = writer.apply(false);
    Sql sql = narrow.write();
    return narrow.reads() <= Scans.NARROW ? sql : writer.apply(true).write();
  }

  /** With {@code $1} for the first of {@link #values}. */
  public String text() {
    return text;
  }

  public List<String> values() {
    return values;
  }

  /** The first rows, as values of their {@link Type}s. Call it inside a transaction. */
  public List<List<@Nullable Object>> run(Connection connection, int most) throws SQLException {
    List<List<@Nullable Object>> rows = new ArrayList<>();
    run(connection, most, rows::add);
    return rows;
  }

  /** As {@link #run(Connection, int)}, without holding the rows. */
  public void run(Connection connection, int most, Consumer<List<@Nullable Object>> rows)
      throws SQLException {
    try (Statement settings = connection.createStatement()) {
      // Compiling guarded expressions takes PostgreSQL far longer than it saves. And it has no
      // statistics on a type that has just been loaded: it would expect one row, and loop.
      settings.execute("SET LOCAL jit = off; SET LOCAL enable_nestloop = " + !needsHashJoins);
    }
    try (PreparedStatement statement =
        connection.prepareStatement(PLACEHOLDER.matcher(text).replaceAll("?"))) {
      Matcher placeholder = PLACEHOLDER.matcher(text);
      for (int place = 1; placeholder.find(); place++) {
        // Untyped, so that the cast beside it decides, once, and the planner sees a constant.
        statement.setObject(
            place, values.get(Integer.parseInt(placeholder.group(1)) - 1), Types.OTHER);
      }
      statement.setMaxRows(most);
      statement.setFetchSize(FETCH);
      try (ResultSet result = statement.executeQuery()) {
        while (result.next()) {
          List<@Nullable Object> row = new ArrayList<>(columns.size());
          for (Type type : columns) {
            row.add(read(result, row.size() + 1, type));
          }
          rows.accept(row);
        }
      }
    }
  }

  private static @Nullable Object read(ResultSet result, int column, Type type)
      throws SQLException {
    Object value = result.getObject(column);
    if (value == null) {
      return null;
    }
    return switch (type) {
      case TIME -> result.getObject(column, OffsetDateTime.class).toInstant();
      case JSON -> Items.value(Json.TEXT.readValue(result.getString(column), Object.class));
      case POINT -> {
        Double[] degrees = (Double[]) result.getArray(column).getArray();
        yield new Point(degrees[0] + 0.0, degrees[1] + 0.0);
      }
      default -> Values.narrow(type, value);
    };
  }
}
