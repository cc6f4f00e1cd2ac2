package dev.tendril.dpl.sql;

import dev.tendril.dpl.eval.DplValueConverter;
import dev.tendril.dpl.eval.ExprEvaluator;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.model.JsonMappers;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.duckdb.DuckDBColumnType;
import org.jspecify.annotations.Nullable;

/**
 * The expressions that one statement leaves to DPL's in-memory engine, so that rules for text,
 * casts, zones and polygons are written once. SQL names each by a key that is unique in the
 * process.
 */
final class SqlJavaCallbacks {
  /** Limits the texts made for one chunk of rows, which DuckDB's memory limit does not count. */
  private static final long MOST_CHARACTERS = 64_000_000;

  private static final AtomicLong KEYS = new AtomicLong();

  private final SqlParameters bindings;
  private final Runnable timeCheck;
  private final Map<Long, EngineCall> calls = new HashMap<>();
  private final ParsedPolygonCache polygons = new ParsedPolygonCache();
  private final AtomicReference<@Nullable RuntimeException> failure = new AtomicReference<>();
  private int textResults;

  SqlJavaCallbacks(SqlParameters bindings, Runnable timeCheck) {
    this.bindings = bindings;
    this.timeCheck = timeCheck;
  }

  /**
   * Returns SQL that evaluates a whole expression in one call.
   *
   * @param columns gives the SQL of what only the database knows: a column, an aggregate, EXISTS
   */
  String sql(Expr.Call call, Function<Expr, List<String>> columns) {
    List<Expr> read = new ArrayList<>();
    ExprEvaluator value = ExprEvaluator.of(withParameters(call, read));
    ExprEvaluator evaluator =
        call.type() == DplType.JSON ? frame -> json(value.value(frame)) : value;
    List<EngineCall.Input> inputs =
        read.stream().map(each -> new EngineCall.Input(each.type(), columns.apply(each))).toList();
    return sql(evaluator, inputs, call.type());
  }

  /** Returns SQL that applies a function to one column, and gives NULL for NULL. */
  String sql(String column, DplType from, DplType to, Function<Object, @Nullable Object> function) {
    ExprEvaluator evaluator =
        frame -> {
          Object value = frame.arguments[0];
          return value == null ? null : function.apply(value);
        };
    return sql(evaluator, List.of(new EngineCall.Input(from, List.of(column))), to);
  }

  private String sql(ExprEvaluator evaluator, List<EngineCall.Input> inputs, DplType result) {
    long key = KEYS.incrementAndGet();
    List<DplType> types = inputs.stream().map(EngineCall.Input::type).toList();
    calls.put(key, new EngineCall(evaluator, types, this));
    DuckDBColumnType type = SqlValueFormat.sqlType(result);
    textResults += type == DuckDBColumnType.VARCHAR ? 1 : 0;
    return EngineCallFunctions.sql(bindings.integer(key), inputs, type);
  }

  /** Runs the statement. If a call fails, this throws its exception, of which DuckDB keeps text. */
  void serve(Runnable statement) {
    try {
      EngineCallFunctions.serve(calls, statement);
    } catch (RuntimeException e) {
      RuntimeException cause = failure.get();
      throw cause == null ? e : cause;
    }
  }

  void failed(RuntimeException cause) {
    failure.compareAndSet(null, cause);
  }

  void checkTime() {
    timeCheck.run();
  }

  long charactersPerChunk() {
    return MOST_CHARACTERS / Math.max(1, textResults);
  }

  ParsedPolygonCache polygons() {
    return polygons;
  }

  private static @Nullable String json(@Nullable Object value) {
    return value == null
        ? null
        : JsonMappers.TEXT.writeValueAsString(DplValueConverter.json(value));
  }

  /** Replaces each value that SQL must supply with a parameter, and lists it in {@code read}. */
  private static Expr withParameters(Expr expr, List<Expr> read) {
    if (expr instanceof Expr.Constant) {
      return expr;
    }
    if (expr instanceof Expr.Call call) {
      return call.mapArguments(each -> withParameters(each, read));
    }
    if (!read.contains(expr)) {
      read.add(expr);
    }
    return new Expr.Parameter(read.indexOf(expr), "", expr.type());
  }
}
