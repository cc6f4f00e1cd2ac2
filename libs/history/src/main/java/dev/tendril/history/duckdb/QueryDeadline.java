package dev.tendril.history.duckdb;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.duckdb.DuckDBConnection;

/** Interrupts whatever a connection runs once its time is up. */
final class QueryDeadline {
  private static final ScheduledThreadPoolExecutor TIMER =
      new ScheduledThreadPoolExecutor(
          1, new ThreadFactoryBuilder().setDaemon(true).setNameFormat("query-deadline").build());

  /** An interrupt is lost if it comes between two steps of a statement, so it is repeated. */
  private static final long REPEAT_MILLIS = 50;

  static {
    TIMER.setRemoveOnCancelPolicy(true);
  }

  private final DuckDBConnection connection;
  private final Future<?> interrupts;
  private volatile boolean passed;
  private boolean cancelled;

  QueryDeadline(DuckDBConnection connection, Duration limit) {
    this.connection = connection;
    interrupts =
        TIMER.scheduleWithFixedDelay(
            this::interrupt, limit.toMillis(), REPEAT_MILLIS, TimeUnit.MILLISECONDS);
  }

  boolean hasPassed() {
    return passed;
  }

  /** After this, the connection is safe to close. */
  synchronized void cancel() {
    cancelled = true;
    interrupts.cancel(false);
  }

  private synchronized void interrupt() {
    if (!cancelled) {
      passed = true;
      HiddenDriverMethods.interrupt(connection);
    }
  }
}
