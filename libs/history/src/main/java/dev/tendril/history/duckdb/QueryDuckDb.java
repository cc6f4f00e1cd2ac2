package dev.tendril.history.duckdb;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.duckdb.DuckDBConnection;
import org.jspecify.annotations.Nullable;

/** A DuckDB that runs one user's query at a time, on threads of its own. */
final class QueryDuckDb {
  /**
   * DuckDB recurses in native code through up to 1,000 levels of an expression, and overflowing an
   * ordinary Java stack there would kill the process.
   */
  private static final long STACK_BYTES = 32 << 20;

  private static final Duration CHECK_INTERVAL = Duration.ofMillis(25);

  final DuckDb database;

  private final ExecutorService thread = Executors.newSingleThreadExecutor(QueryDuckDb::newThread);

  QueryDuckDb(Path folder, int number, int megabytes, int threads) {
    database = new DuckDb(folder, "spill-queries-" + number, megabytes, threads);
  }

  /**
   * Runs a statement, and stops it at the deadline. It waits for the end even if interrupted, since
   * the statement uses the caller's connections.
   *
   * @param connection gives null while the statement is still opening the database
   */
  void run(
      Runnable statement, Supplier<@Nullable DuckDBConnection> connection, QueryDeadline deadline) {
    Future<?> running = thread.submit(statement);
    while (!awaitEnd(running)) {
      DuckDBConnection open = connection.get();
      if (open != null && deadline.nanosLeft() <= 0) {
        // An interrupt is lost if it comes between two steps of a statement, so it is repeated.
        HiddenDriverMethods.interrupt(open);
      }
    }
  }

  private static boolean awaitEnd(Future<?> running) {
    try {
      Uninterruptibles.getUninterruptibly(running, CHECK_INTERVAL);
      return true;
    } catch (TimeoutException stillRunning) {
      return false;
    } catch (ExecutionException e) {
      Throwables.throwIfUnchecked(Objects.requireNonNullElse(e.getCause(), e));
      throw new IllegalStateException(e);
    }
  }

  private static Thread newThread(Runnable work) {
    Thread created = new Thread(null, work, "duckdb-query", STACK_BYTES);
    created.setDaemon(true);
    return created;
  }
}
