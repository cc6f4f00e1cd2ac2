package dev.tendril.history.duckdb;

import com.google.common.base.Throwables;
import dev.tendril.platform.OutageException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDataChunkReader;
import org.jspecify.annotations.Nullable;

/** Runs statements on DuckDB, one at a time. Only one thread may use it. */
public final class DuckDbSession implements AutoCloseable {
  /** Registers functions, which every later session of the same database can then call. */
  @FunctionalInterface
  public interface Installer {
    void install(Connection connection) throws SQLException;
  }

  private static final Pattern PLACEHOLDER = Pattern.compile("\\$(\\d+)");

  private final DuckDb database;
  private final @Nullable Duration timeLimit;
  private final List<Object> values = new ArrayList<>();
  private final Map<Object, String> placeholders = new HashMap<>();
  private final List<Long> supplied = new ArrayList<>();
  private @Nullable DuckDBConnection connection;
  private volatile @Nullable QueryDeadline deadline;

  /** What Java code threw while DuckDB called it. DuckDB itself would keep only the text. */
  private volatile @Nullable Throwable supplierFailure;

  DuckDbSession(DuckDb database, @Nullable Duration timeLimit) {
    this.database = database;
    this.timeLimit = timeLimit;
  }

  /** Returns a placeholder for the value. Statements may use it any number of times, or never. */
  public String bind(Object value) {
    return placeholders.computeIfAbsent(value, this::add);
  }

  /** Like {@link #bind}, but asks for the value only when a statement that uses it runs. */
  public String bindLater(Supplier<?> value) {
    return add(value);
  }

  /** What $1, $2 and so on stand for. It asks for no value that is bound later. */
  public List<String> values() {
    return values.stream()
        .map(value -> value instanceof Supplier<?> ? "(a segment)" : value.toString())
        .toList();
  }

  private String add(Object value) {
    values.add(value);
    return "$" + values.size();
  }

  /** Returns an expression that reads the rows as a table, for a FROM clause. */
  public String table(SuppliedRows<?> rows) {
    long handle = SuppliedRowsFunction.publish(rows, failure -> supplierFailure = failure);
    supplied.add(handle);
    return SuppliedRowsFunction.call(handle);
  }

  /** Runs the installer, unless this database has already run one with the same key. */
  public void install(Class<?> key, Installer installer) {
    try {
      database.install(key, installer);
    } catch (SQLException e) {
      throw translate(e);
    }
  }

  /**
   * Runs a statement, and passes on its rows as they come, in chunks.
   *
   * @throws QueryLimitException if a user's query goes past its time or memory
   */
  public void query(String sql, Consumer<DuckDBDataChunkReader> each) {
    try (ChunkCursor chunks = open(sql)) {
      for (var chunk = chunks.next(); chunk != null; chunk = chunks.next()) {
        each.accept(chunk);
      }
    }
  }

  /** Runs a statement whose result is one BIGINT, such as a count. */
  public long queryLong(String sql) {
    long[] result = new long[1];
    query(sql, chunk -> result[0] = chunk.vector(0).getLong(0));
    return result[0];
  }

  /** Starts a statement. Close the cursor before the next one. */
  public ChunkCursor open(String sql) {
    // DuckDB wants the placeholders of a statement numbered without gaps.
    Map<Integer, Integer> used = new LinkedHashMap<>();
    String renumbered =
        PLACEHOLDER
            .matcher(sql)
            .replaceAll(
                found ->
                    "\\$"
                        + used.computeIfAbsent(
                            Integer.valueOf(found.group(1)), n -> used.size() + 1));
    List<?> parameters =
        used.keySet().stream()
            .map(n -> values.get(n - 1))
            .map(value -> value instanceof Supplier<?> later ? later.get() : value)
            .toList();
    Supplier<ChunkCursor> start = () -> start(renumbered, parameters);
    return timeLimit == null ? start.get() : LargeStackThreads.call(start);
  }

  private ChunkCursor start(String sql, List<?> parameters) {
    try {
      return new ChunkCursor(this, connection().prepare(sql), parameters);
    } catch (SQLException e) {
      throw translate(e);
    }
  }

  private DuckDBConnection connection() throws SQLException {
    if (connection == null) {
      connection = database.connect();
      deadline = timeLimit == null ? null : new QueryDeadline(connection, timeLimit);
    }
    return connection;
  }

  /** Throws if the time is up. Functions that DuckDB calls may ask, on any thread. */
  public void checkDeadline() {
    QueryDeadline started = deadline;
    if (started != null && started.hasPassed()) {
      throw new QueryLimitException(QueryLimitException.Limit.TIME);
    }
  }

  RuntimeException translate(Exception failure) {
    Throwable original = supplierFailure;
    if (original != null) {
      supplierFailure = null;
      Throwables.throwIfUnchecked(original);
    }
    checkDeadline();
    String message = String.valueOf(failure.getMessage());
    if (message.contains("Out of Memory Error")) {
      return timeLimit == null
          ? new OutageException("Too many files of readings are being read at once: " + message)
          : new QueryLimitException(QueryLimitException.Limit.MEMORY);
    }
    return new DuckDbException(message);
  }

  @Override
  public void close() {
    if (deadline != null) {
      deadline.cancel();
    }
    try {
      if (connection != null) {
        connection.close();
      }
    } catch (SQLException e) {
      throw new DuckDbException(String.valueOf(e.getMessage()));
    } finally {
      supplied.forEach(SuppliedRowsFunction::withdraw);
    }
  }
}
