package dev.tendril.dpl.sql;

import dev.tendril.dpl.eval.JsonMembers;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.model.EpochMicros;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.Point;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.duckdb.DuckDBColumnType;
import org.duckdb.DuckDBDataChunkReader;
import org.duckdb.DuckDBReadableVector;
import org.duckdb.DuckDBWritableVector;
import org.jspecify.annotations.Nullable;

/**
 * How DPL's values are held in SQL. A time is microseconds since 1970, JSON and polygons are text,
 * and a point is two columns: latitude and longitude.
 */
final class SqlValueFormat {
  /** Reads one DPL value from each row of a chunk. */
  interface Reader {
    @Nullable Object read(long row);
  }

  private SqlValueFormat() {}

  static DuckDBColumnType sqlType(DplType type) {
    return switch (type) {
      case NUMBER, DISTANCE, DURATION, POINT -> DuckDBColumnType.DOUBLE;
      case BOOLEAN -> DuckDBColumnType.BOOLEAN;
      case TIME -> DuckDBColumnType.BIGINT;
      case TEXT, JSON, POLYGON, ZONE, REGION, FRAME, ANY -> DuckDBColumnType.VARCHAR;
    };
  }

  static String typedNull(DplType type) {
    return "NULL::" + sqlType(type);
  }

  /** The names of the columns that hold a value. */
  static List<String> columns(String name, DplType type) {
    return type == DplType.POINT ? List.of(name + "_lat", name + "_lon") : List.of(name);
  }

  /** The entries of a SELECT list that give a name to a value, given the SQL of its columns. */
  static List<String> named(List<String> value, String name, DplType type) {
    List<String> names = columns(name, type);
    return IntStream.range(0, names.size())
        .mapToObj(i -> value.get(i) + " AS " + names.get(i))
        .toList();
  }

  /** The list after SELECT. SQL needs a column even if only the rows are counted. */
  static String selectList(List<String> columns) {
    return columns.isEmpty() ? "true" : String.join(", ", columns);
  }

  /** A term of ORDER BY, given the SQL of its key. */
  static String sortKey(String key, QueryPlan.Order term) {
    return key
        + (term.descending() ? " DESC" : "")
        + (term.nullsFirst() ? " NULLS FIRST" : " NULLS LAST");
  }

  /** Readers for a chunk whose columns hold values of these types, in order. */
  static List<Reader> readers(DuckDBDataChunkReader chunk, List<DplType> types) {
    Iterator<DuckDBReadableVector> vectors = vectors(chunk, 0);
    List<Reader> readers = new ArrayList<>();
    for (DplType type : types) {
      readers.add(reader(type, vectors));
    }
    return readers;
  }

  static Iterator<DuckDBReadableVector> vectors(DuckDBDataChunkReader chunk, int first) {
    return LongStream.range(first, chunk.columnCount()).mapToObj(chunk::vector).iterator();
  }

  /** A reader of the next value's columns. Adding zero turns -0.0 into 0.0, as the engine does. */
  static Reader reader(DplType type, Iterator<DuckDBReadableVector> vectors) {
    DuckDBReadableVector first = vectors.next();
    Reader present =
        switch (type) {
          case NUMBER, DISTANCE, DURATION -> row -> first.getDouble(row) + 0.0;
          case BOOLEAN -> first::getBoolean;
          case TIME -> row -> EpochMicros.toInstant(first.getLong(row));
          case POINT -> {
            DuckDBReadableVector lon = vectors.next();
            yield row -> new Point(first.getDouble(row) + 0.0, lon.getDouble(row) + 0.0);
          }
          case JSON ->
              row ->
                  JsonMembers.value(JsonMappers.TEXT.readValue(first.getString(row), Object.class));
          case TEXT, POLYGON, ZONE, REGION, FRAME, ANY -> first::getString;
        };
    return row -> first.isNull(row) ? null : present.read(row);
  }

  static void write(DuckDBWritableVector vector, long row, @Nullable Object value) {
    if (value == null) {
      vector.setNull(row);
    } else if (value instanceof Double number) {
      vector.setDouble(row, number);
    } else if (value instanceof Boolean truth) {
      vector.setBoolean(row, truth);
    } else if (value instanceof Instant time) {
      vector.setLong(row, EpochMicros.of(time));
    } else {
      vector.setString(row, (String) value);
    }
  }
}
