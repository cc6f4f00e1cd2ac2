package dev.tendril.history.duckdb;

import com.google.common.base.Throwables;
import dev.tendril.history.duckdb.QueryLimitException.Limit;
import dev.tendril.platform.OutageException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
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

  /** Null unless this is a user's query, which takes a database from it at its first statement. */
  private final @Nullable QueryDuckDbPool pool;

  private final QueryDeadline deadline;
  private final Map<Class<?>, Installer> installers = new HashMap<>();
  private final List<Object> values = new ArrayList<>();
  private final Map<Object, String> placeholders = new HashMap<>();
  private final List<Long> supplied = new ArrayList<>();
  private @Nullable DuckDb database;
  private @Nullable QueryDuckDb taken;
  private boolean needsAllMemory;
  private int mostThreads = Integer.MAX_VALUE;
  private volatile @Nullable DuckDBConnection connection;

  /** What Java code threw while DuckDB called it. DuckDB itself would keep only the text. */
  private volatile @Nullable Throwable supplierFailure;

  DuckDbSession(DuckDb database) {
    this.database = database;
    pool = null;
    deadline = QueryDeadline.NONE;
  }

  DuckDbSession(QueryDuckDbPool pool, QueryDeadline deadline) {
    this.pool = pool;
    this.deadline = deadline;
  }

  /** Makes a user's query wait until it can have all the memory that any query may. */
  public void requireAllMemory() {
    needsAllMemory = true;
  }

  /** Makes a user's query leave one core to other work, if the machine has more than one. */
  public void leaveOneCoreFree() {
    mostThreads = Math.max(1, Runtime.getRuntime().availableProcessors() - 1);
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

  /** Has the installer run before the next statement, unless the database has run its key's. */
  public void install(Class<?> key, Installer installer) {
    installers.put(key, installer);
  }

  /**
   * Runs a statement, and passes on its rows as they come, in chunks.
   *
   * @throws QueryLimitException if a user's query goes past its time or memory
   */
  public void query(String sql, Consumer<DuckDBDataChunkReader> each) {
    Supplier<ChunkCursor> start = withValues(sql);
    Runnable statement =
        () -> {
          try (ChunkCursor chunks = start.get()) {
            for (var chunk = chunks.next(); chunk != null; chunk = chunks.next()) {
              each.accept(chunk);
            }
          }
        };
    if (pool == null) {
      statement.run();
      return;
    }
    if (taken == null) {
      taken = needsAllMemory ? pool.awaitLarge(deadline) : pool.take();
      database = taken.database;
    }
    taken.run(statement, () -> connection, deadline);
  }

  /** Runs a statement whose result is one BIGINT, such as a count. */
  public long queryLong(String sql) {
    long[] result = new long[1];
    query(sql, chunk -> result[0] = chunk.vector(0).getLong(0));
    return result[0];
  }

  /** Starts a statement of Tendril's own. Close the cursor before the next one. */
  public ChunkCursor open(String sql) {
    return withValues(sql).get();
  }

  /** Asks for the values that are bound later, and returns what starts the statement. */
  private Supplier<ChunkCursor> withValues(String sql) {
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
    return () -> start(renumbered, parameters);
  }

  private ChunkCursor start(String sql, List<?> parameters) {
    try {
      return new ChunkCursor(this, connection().prepare(sql), parameters);
    } catch (SQLException e) {
      throw translate(e);
    }
  }

  private DuckDBConnection connection() throws SQLException {
    DuckDb current = Objects.requireNonNull(database);
    current.limitThreads(mostThreads);
    for (var installer : installers.entrySet()) {
      current.install(installer.getKey(), installer.getValue());
    }
    DuckDBConnection open = connection == null ? current.connect() : connection;
    connection = open;
    return Objects.requireNonNull(open);
  }

  void checkDeadline() {
    deadline.check();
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
      return pool == null || taken == null
          ? new OutageException("Too many files of readings are being read at once: " + message)
          : new QueryLimitException(pool.isLarge(taken) ? Limit.MEMORY : Limit.MEMORY_IN_USE);
    }
    return new DuckDbException(message);
  }

  @Override
  public void close() {

    try {
      if (connection != null) {
        connection.close();
      }
    } catch (SQLException e) {
      throw new DuckDbException(String.valueOf(e.getMessage()));
    } finally {
      supplied.forEach(SuppliedRowsFunction::withdraw);
      if (pool != null && taken != null) {
        pool.giveBack(taken);
        taken = null;
      }
    }
  }
}
