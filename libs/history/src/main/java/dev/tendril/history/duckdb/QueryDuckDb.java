package dev.tendril.history.duckdb;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import java.nio.file.Path;
import java.sql.SQLException;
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

/**
 * A DuckDB that runs one user's query at a time, on threads of its own. Those of a long query get a
 * low priority, so that it does not delay alerts.
 */
final class QueryDuckDb {
  /**
   * DuckDB recurses in native code through up to 1,000 levels of an expression, and overflowing an
   * ordinary Java stack there would kill the process.
   */
  private static final long STACK_BYTES = 32 << 20;

  private static final Duration CHECK_INTERVAL = Duration.ofMillis(25);
  private static final int CHECKS_AT_FULL_PRIORITY = 3;

  final DuckDb database;

  /** DuckDB's own threads take this name from the thread that starts them. */
  private final String threadName;

  private ExecutorService thread;
  private boolean lowered;

  QueryDuckDb(Path folder, int number, int megabytes, int threads) {
    database = new DuckDb(folder, "spill-queries-" + number, megabytes, threads);
    threadName = "duckdb-query-" + number;
    thread = newThread();
  }

  /**
   * Runs a statement, and stops it at the deadline. It waits for the end even if interrupted, since
   * the statement uses the caller's connections.
   *
   * @param connection gives null while the statement is still opening the database
   */
  void run(
      Runnable statement, Supplier<@Nullable DuckDBConnection> connection, QueryDeadline deadline) {
    Future<?> running = lowered ? runOnNewThreads(statement) : thread.submit(statement);
    for (int checks = 0; !awaitEnd(running); ) {
      DuckDBConnection open = connection.get();
      if (open != null && deadline.nanosLeft() <= 0) {
        // An interrupt is lost if it comes between two steps of a statement, so it is repeated.
        HiddenDriverMethods.interrupt(open);
      } else if (open != null && ++checks == CHECKS_AT_FULL_PRIORITY) {
        lowered = NativeThreadPriority.lower(threadName);
      }
    }
  }

  /** Only root may raise a thread's priority again. */
  private Future<?> runOnNewThreads(Runnable statement) {
    lowered = false;
    thread.shutdown();
    thread = newThread();
    return thread.submit(
        () -> {
          try {
            database.replaceThreads();
          } catch (SQLException e) {
            throw new DuckDbException(String.valueOf(e.getMessage()));
          }
          statement.run();
        });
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

  private ExecutorService newThread() {
    return Executors.newSingleThreadExecutor(
        work -> {
          Thread created = new Thread(null, work, threadName, STACK_BYTES);
          created.setDaemon(true);
          return created;
        });
  }
}
