package dev.tendril.dpl.sql;

import dev.tendril.dpl.plan.PlanRelation;
import dev.tendril.model.SubjectId;
import dev.tendril.model.ValueKind;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.duckdb.DuckDBColumnType;
import org.duckdb.DuckDBDataChunkReader;
import org.jspecify.annotations.Nullable;

/** One snapshot of the lifelog in DuckDB, on which one statement is written and run. */
public interface LifelogSqlSnapshot {

  /**
   * The rows that a relation reads.
   *
   * @param ids the only subjects wanted; null for all
   * @param from the earliest time of a reading; null for no bound, and for current state
   * @param to the time that readings must be before; null likewise
   * @param items each item as the list of its stored spellings
   */
  record ScanRequest(
      PlanRelation.RowKind rows,
      List<String> types,
      @Nullable Set<String> ids,
      @Nullable Instant from,
      @Nullable Instant to,
      List<List<String>> items) {}

  /**
   * A SELECT with the columns {@code type, id, time, received}, and {@code source} for readings or
   * {@code stale} for current state. Item 0 is in {@code n0} if a number, {@code t0} if text,
   * {@code b0} if a boolean and {@code lat0, lon0} if a point, and always in {@code j0} as JSON.
   *
   * @param writer writes the SELECT, given the names of the item columns that it must have
   * @param earliest no row's {@code time} is before this
   * @param latest no row's {@code time} is after this
   */
  record Scan(
      Function<Set<String>, String> writer,
      List<ScannedItem> items,
      Instant earliest,
      Instant latest) {
    /** The SELECT with only these item columns, such as {@code n0}. */
    String select(Set<String> itemColumns) {
      return writer.apply(itemColumns);
    }
  }

  /**
   * What is known about an item's values in a scan.
   *
   * @param kinds those that can occur
   * @param scale unless it is negative, each number of item 0 is exactly {@code k0} / 10^scale,
   *     where {@code k0} is an integer of at most 15 digits. A point is likewise in {@code k0_lat,
   *     k0_lon}.
   */
  record ScannedItem(Set<ValueKind> kinds, int scale) {}

  /** No reading of the subject is dated outside these inclusive times, in microseconds. */
  record SubjectSpan(SubjectId subject, long earliest, long latest) {}

  Scan scan(ScanRequest request);

  /** The subjects of exactly these types; only those with the ids, unless that is null. */
  Iterable<SubjectSpan> subjects(List<String> types, @Nullable Set<String> ids);

  /**
   * Returns a FROM entry for about {@code count} rows, which are read only when a statement runs.
   */
  String table(
      List<Map.Entry<String, DuckDBColumnType>> columns,
      Iterable<@Nullable Object[]> rows,
      long count);

  /** Binds a String, Double or Long, and returns its placeholder, which may go unused. */
  String bind(Object value);

  /** Runs the SQL on a database where {@link EngineCallFunctions#register} has been called. */
  void query(String sql, Consumer<DuckDBDataChunkReader> chunks);

  /** Throws if the query's time is up. DuckDB cannot interrupt a Java function, so those ask. */
  void checkTime();
}
