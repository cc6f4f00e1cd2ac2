package dev.tendril.history.duckdb;

import java.util.Collection;
import java.util.List;
import java.util.function.ToIntFunction;
import org.duckdb.DuckDBColumnType;

/**
 * Java objects that DuckDB reads as a table. It asks only for the columns that it needs.
 *
 * @param rows iterated once for each scan, maybe on DuckDB's threads
 * @param count about how many rows there are, for the planner
 * @param bytes estimates a row's size, so that large rows go in small chunks
 */
public record SuppliedRows<T>(
    Iterable<T> rows, long count, List<SuppliedColumn<T>> columns, ToIntFunction<T> bytes) {

  /** A table with one column, named "value". */
  public static <T> SuppliedRows<T> ofValues(Collection<T> values, DuckDBColumnType type) {
    var column = new SuppliedColumn<T>("value", type, value -> value);
    return new SuppliedRows<>(values, values.size(), List.of(column), value -> 0);
  }
}
