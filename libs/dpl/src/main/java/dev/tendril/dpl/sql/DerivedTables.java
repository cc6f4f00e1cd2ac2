package dev.tendril.dpl.sql;

import dev.tendril.dpl.eval.DplValueConverter;
import dev.tendril.dpl.eval.JsonMembers;
import dev.tendril.dpl.movement.PeriodFilter;
import dev.tendril.dpl.plan.DerivedRows;
import dev.tendril.dpl.plan.DplTimeRules;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.PlanRelation;
import dev.tendril.dpl.plan.PlanRelation.Field;
import dev.tendril.model.EpochMicros;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.Point;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import org.duckdb.DuckDBColumnType;
import org.jspecify.annotations.Nullable;

/**
 * The tables of one statement's {@link DerivedRows}. They are filled only when the statement runs,
 * so that explaining it reads nothing.
 */
final class DerivedTables implements AutoCloseable {
  /** A guess for DuckDB's planner. */
  private static final long UNCOUNTED_ROWS = 50_000;

  /** One relation's table. Field n is column {@code cn}. */
  static final class Table {
    private final List<Field> fields;
    private final List<Map.Entry<String, DuckDBColumnType>> columns = new ArrayList<>();
    private final Filler filler;
    private @Nullable RowSpool rows;

    private Table(List<Field> fields, Filler filler) {
      this.fields = fields;
      this.filler = filler;
      // A table needs a column, even if the query only counts its rows.
      columns.add(Map.entry("present", DuckDBColumnType.BOOLEAN));
      for (int slot = 0; slot < fields.size(); slot++) {
        DplType type = fields.get(slot).type();
        for (String name : SqlValueFormat.columns("c" + slot, type)) {
          columns.add(Map.entry(name, SqlValueFormat.sqlType(type)));
        }
      }
    }

    RowSpool rows() {
      return Objects.requireNonNull(rows);
    }

    /** Adds a row, given its value in each column by name. */
    void add(Function<String, @Nullable Object> row) {
      List<@Nullable Object> cells = new ArrayList<>(columns.size());
      cells.add(true);
      for (Field field : fields) {
        Object value = row.apply(field.name());
        if (field.type() == DplType.POINT) {
          cells.add(value instanceof Point point ? point.lat() : null);
          cells.add(value instanceof Point point ? point.lon() : null);
        } else {
          cells.add(value == null ? null : cell(field.type(), value));
        }
      }
      rows().add(cells);
    }

    private static @Nullable Object cell(DplType type, Object value) {
      if (type == DplType.JSON || (type == DplType.POLYGON && !(value instanceof String))) {
        return JsonMappers.TEXT.writeValueAsString(value);
      }
      Object typed = type == DplType.POLYGON ? value : DplValueConverter.narrow(type, value);
      return typed instanceof Instant time ? (Object) EpochMicros.of(time) : typed;
    }
  }

  interface Filler {
    void fill(Table table);
  }

  private final LifelogSqlSnapshot lifelog;
  private final MovementTableFiller movement;
  private final List<Table> tables = new ArrayList<>();

  DerivedTables(LifelogSqlSnapshot lifelog, MovementTableFiller movement) {
    this.lifelog = lifelog;
    this.movement = movement;
  }

  /** The SELECT of a relation's rows. It may leave out those that the bounds rule out. */
  String select(PlanRelation relation, DerivedRowBounds bounds) {
    Table table =
        new Table(
            relation.fields(),
            relation.derived() instanceof DerivedRows.Fetched fetched
                ? filled -> fetch(fetched, bounds.period(), filled)
                : movement.of(relation, bounds));
    tables.add(table);
    return "SELECT * FROM "
        + lifelog.table(table.columns, () -> table.rows().iterator(), UNCOUNTED_ROWS);
  }

  void fill() {
    for (Table table : tables) {
      table.rows = new RowSpool(table.columns.stream().map(Map.Entry::getValue).toList());
      table.filler.fill(table);
    }
  }

  @Override
  public void close() {
    tables.stream().map(table -> table.rows).filter(Objects::nonNull).forEach(RowSpool::close);
  }

  private void fetch(DerivedRows.Fetched source, PeriodFilter period, Table table) {
    source
        .fetcher()
        .fetch(
            time(period.startedFrom()),
            time(period.to()),
            row -> {
              lifelog.checkTime();
              Map<String, @Nullable Object> byName = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
              row.forEach(
                  (name, value) ->
                      byName.put(name, value instanceof Map ? JsonMembers.value(value) : value));
              table.add(byName::get);
            });
  }

  private static Instant time(long micros) {
    long first = EpochMicros.of(DplTimeRules.FIRST);
    return EpochMicros.toInstant(
        Math.max(first, Math.min(EpochMicros.of(DplTimeRules.LAST), micros)));
  }
}
