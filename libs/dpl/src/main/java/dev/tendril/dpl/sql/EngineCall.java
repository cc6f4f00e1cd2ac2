package dev.tendril.dpl.sql;

import dev.tendril.api.ApiException;
import dev.tendril.dpl.eval.EvalContext;
import dev.tendril.dpl.eval.ExprEvaluator;
import dev.tendril.dpl.plan.DplType;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.duckdb.DuckDBColumnType;
import org.duckdb.DuckDBDataChunkReader;
import org.duckdb.DuckDBReadableVector;
import org.duckdb.DuckDBWritableVector;

/**
 * An expression that DPL's in-memory engine evaluates for DuckDB, a chunk of rows at a time.
 *
 * @param evaluator reads the inputs as its arguments
 * @param statement the calls of the same statement, which share limits and parsed polygons
 */
record EngineCall(ExprEvaluator evaluator, List<DplType> inputs, SqlJavaCallbacks statement) {

  /** A value that SQL passes in, with the SQL of its columns. */
  record Input(DplType type, List<String> columns) {

    boolean isText() {
      return EngineCall.isText(type);
    }

    /** The value as doubles. A time takes two, since one could not hold its microseconds. */
    Stream<String> numbers() {
      String first = columns.get(0);
      return switch (type) {
        case TIME -> Stream.of(first + " // 1000000", first + " % 1000000");
        case BOOLEAN -> Stream.of("(%s)::DOUBLE".formatted(first));
        default -> columns.stream();
      };
    }
  }

  /** Evaluates each row. After the call's key come {@code textSlots} texts, and then numbers. */
  void evaluate(DuckDBDataChunkReader chunk, int textSlots, DuckDBWritableVector results) {
    Iterator<DuckDBReadableVector> texts = SqlValueFormat.vectors(chunk, 1);
    Iterator<DuckDBReadableVector> numbers = SqlValueFormat.vectors(chunk, 1 + textSlots);
    List<SqlValueFormat.Reader> readers = new ArrayList<>();
    for (DplType type : inputs) {
      readers.add(reader(type, isText(type) ? texts : numbers));
    }
    EvalContext frame = new EvalContext(0);
    frame.arguments = new Object[readers.size()];
    long room = statement.charactersPerChunk();
    for (long row = 0; row < chunk.rowCount(); row++) {
      statement.checkTime();
      for (int i = 0; i < readers.size(); i++) {
        frame.arguments[i] = readers.get(i).read(row);
      }
      Object value = evaluator.value(frame);
      room -= value instanceof String text ? text.length() : 0;
      if (room < 0) {
        throw new ApiException(422, "The query builds more text than its memory holds. Narrow it.");
      }
      SqlValueFormat.write(results, row, value);
    }
  }

  private SqlValueFormat.Reader reader(DplType type, Iterator<DuckDBReadableVector> vectors) {
    return switch (type) {
      case TIME -> {
        DuckDBReadableVector seconds = vectors.next();
        DuckDBReadableVector micros = vectors.next();
        yield row ->
            seconds.isNull(row)
                ? null
                : Instant.ofEpochSecond(
                    (long) seconds.getDouble(row), ((long) micros.getDouble(row)) * 1_000);
      }
      case BOOLEAN -> {
        DuckDBReadableVector flag = vectors.next();
        yield row -> flag.isNull(row) ? null : Boolean.valueOf(flag.getDouble(row) != 0);
      }
      case POLYGON -> {
        DuckDBReadableVector text = vectors.next();
        yield row -> text.isNull(row) ? null : statement.polygons().parse(text.getString(row));
      }
      default -> SqlValueFormat.reader(type, vectors);
    };
  }

  private static boolean isText(DplType type) {
    return SqlValueFormat.sqlType(type) == DuckDBColumnType.VARCHAR;
  }
}
