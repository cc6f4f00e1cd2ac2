package dev.tendril.history.duckdb;

import dev.tendril.platform.OutageException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * Gives each user's query a DuckDB to itself, since DuckDB limits memory only for a whole database.
 * A query gets the large one if that is free, and otherwise a small one.
 */
final class QueryDuckDbPool {
  private final Path folder;
  private final QueryDuckDb large;
  private final Semaphore largeIsFree = new Semaphore(1, true);
  private final Deque<QueryDuckDb> idleSmall = new ArrayDeque<>();
  private int smallCount;

  QueryDuckDbPool(Path folder) {
    this.folder = folder;
    // Each thread needs buffers of its own, so more would leave little memory for the query.
    int threads = Math.min(4, Runtime.getRuntime().availableProcessors());
    large = new QueryDuckDb(folder, 0, 192, threads);
  }

  QueryDuckDb take() {
    return takeLargeWithin(0) ? large : takeSmall();
  }

  QueryDuckDb awaitLarge(QueryDeadline deadline) {
    if (!takeLargeWithin(deadline.nanosLeft())) {
      throw new QueryLimitException(QueryLimitException.Limit.MEMORY_IN_USE);
    }
    return large;
  }

  boolean isLarge(QueryDuckDb database) {
    return database.equals(large);
  }

  synchronized void giveBack(QueryDuckDb database) {
    if (isLarge(database)) {
      largeIsFree.release();
    } else {
      idleSmall.push(database);
    }
  }

  private synchronized QueryDuckDb takeSmall() {
    return idleSmall.isEmpty() ? new QueryDuckDb(folder, ++smallCount, 48, 1) : idleSmall.pop();
  }

  private boolean takeLargeWithin(long nanos) {
    try {
      return largeIsFree.tryAcquire(nanos, TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      throw OutageException.stopping(e);
    }
  }
}
