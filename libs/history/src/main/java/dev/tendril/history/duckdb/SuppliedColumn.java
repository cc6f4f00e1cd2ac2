package dev.tendril.history.duckdb;

import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.function.Function;
import org.duckdb.DuckDBColumnType;
import org.duckdb.DuckDBWritableVector;
import org.jspecify.annotations.Nullable;

/**
 * A column of {@link SuppliedRows}.
 *
 * @param type BIGINT, DOUBLE, BOOLEAN, TIMESTAMP_WITH_TIME_ZONE or VARCHAR
 * @param value gives a row's Long, Double, Boolean, Instant or String, to match the type
 */
public record SuppliedColumn<T>(
    String name, DuckDBColumnType type, Function<T, @Nullable Object> value) {

  void write(List<T> rows, DuckDBWritableVector vector) {
    if (type == DuckDBColumnType.VARCHAR) {
      vector.setStrings(0, rows.stream().map(value).toArray(String[]::new));
      return;
    }
    for (int row = 0; row < rows.size(); row++) {
      Object cell = value.apply(rows.get(row));
      if (cell == null) {
        vector.setNull(row);
      } else if (cell instanceof Long whole) {
        vector.setLong(row, whole);
      } else if (cell instanceof Double number) {
        vector.setDouble(row, number);
      } else if (cell instanceof Instant time) {
        vector.setOffsetDateTime(row, time.atOffset(ZoneOffset.UTC));
      } else {
        vector.setBoolean(row, (Boolean) cell);
      }
    }
  }
}
