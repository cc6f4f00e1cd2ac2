package dev.tendril.dpl.sql;

import dev.tendril.dpl.plan.DplType;
import dev.tendril.model.BadInputException;
import dev.tendril.model.NameRules;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.duckdb.DuckDBColumnType;
import org.duckdb.DuckDBDataChunkReader;
import org.duckdb.DuckDBFunctions;
import org.duckdb.DuckDBLogicalType;
import org.duckdb.DuckDBScalarFunctionBuilder;
import org.duckdb.DuckDBWritableVector;

/**
 * The DuckDB functions through which SQL reaches an {@link EngineCall}. A Java function's variable
 * arguments must share one type, so each takes a key, a fixed count of texts, and any numbers.
 */
public final class EngineCallFunctions {
  private static final List<Integer> TEXT_SLOTS = List.of(0, 1, 2, 4, 16, 128, 1_024);

  private static final List<DuckDBColumnType> RESULTS =
      List.of(
          DuckDBColumnType.DOUBLE,
          DuckDBColumnType.BOOLEAN,
          DuckDBColumnType.BIGINT,
          DuckDBColumnType.VARCHAR);

  /** The calls of all running statements, by key. Functions belong to a whole database. */
  private static final Map<Long, EngineCall> RUNNING = new ConcurrentHashMap<>();

  private EngineCallFunctions() {}

  /** Adds every function that DPL's SQL needs to the connection's database. Call it once. */
  public static void register(Connection connection) throws SQLException {
    for (DuckDBColumnType result : RESULTS) {
      for (int slots : TEXT_SLOTS) {
        register(connection, result, slots);
      }
    }
    ExactSumSql.register(connection);
  }

  static String sql(String key, List<EngineCall.Input> inputs, DuckDBColumnType result) {
    List<String> texts =
        inputs.stream().filter(EngineCall.Input::isText).map(in -> in.columns().get(0)).toList();
    int slots =
        TEXT_SLOTS.stream()
            .filter(count -> count >= texts.size())
            .findFirst()
            .orElseThrow(
                () -> new BadInputException("One function reads more than 1,024 texts. Split it."));
    List<String> arguments = new ArrayList<>(List.of(key));
    arguments.addAll(texts);
    arguments.addAll(
        Collections.nCopies(slots - texts.size(), SqlValueFormat.typedNull(DplType.TEXT)));
    inputs.stream().filter(in -> !in.isText()).flatMap(in -> in.numbers()).forEach(arguments::add);
    return "%s(%s)".formatted(name(result, slots), String.join(", ", arguments));
  }

  /** Lets the functions find these calls while the statement runs. */
  static void serve(Map<Long, EngineCall> calls, Runnable statement) {
    RUNNING.putAll(calls);
    try {
      statement.run();
    } finally {
      calls.keySet().forEach(RUNNING::remove);
    }
  }

  private static void register(Connection connection, DuckDBColumnType result, int slots)
      throws SQLException {
    try (DuckDBScalarFunctionBuilder function = DuckDBFunctions.scalarFunction();
        DuckDBLogicalType number = DuckDBLogicalType.of(DuckDBColumnType.DOUBLE)) {
      function.withName(name(result, slots)).withParameter(DuckDBColumnType.BIGINT);
      for (int i = 0; i < slots; i++) {
        function.withParameter(DuckDBColumnType.VARCHAR);
      }
      function
          .withVarArgs(number)
          .withReturnType(result)
          .withVectorizedFunction((chunk, results) -> evaluate(chunk, slots, results))
          .register(connection);
    }
  }

  private static void evaluate(DuckDBDataChunkReader chunk, int slots, DuckDBWritableVector out) {
    if (chunk.rowCount() == 0) {
      return;
    }
    EngineCall call =
        Objects.requireNonNull(RUNNING.get(chunk.vector(0).getLong(0)), "The query has ended");
    try {
      call.evaluate(chunk, slots, out);
    } catch (RuntimeException e) {
      call.statement().failed(e);
      throw e;
    }
  }

  private static String name(DuckDBColumnType result, int slots) {
    return "dpl_" + NameRules.fold(result.name()) + slots;
  }
}
