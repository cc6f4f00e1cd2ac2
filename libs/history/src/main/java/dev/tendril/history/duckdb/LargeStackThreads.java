package dev.tendril.history.duckdb;

import com.google.common.base.Throwables;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;

/**
 * Threads for planning users' queries. DuckDB recurses in native code through up to 1,000 levels of
 * an expression, and overflowing an ordinary Java stack there would kill the process.
 */
final class LargeStackThreads {
  private static final long STACK_BYTES = 32 << 20;

  private static final ExecutorService THREADS =
      Executors.newCachedThreadPool(
          work -> {
            Thread thread = new Thread(null, work, "duckdb-query", STACK_BYTES);
            thread.setDaemon(true);
            return thread;
          });

  private LargeStackThreads() {}

  /** Waits for the result even if interrupted, since the work uses the caller's connections. */
  static <T> T call(Supplier<T> work) {
    try {
      return CompletableFuture.supplyAsync(work, THREADS).join();
    } catch (CompletionException e) {
      Throwables.throwIfUnchecked(Objects.requireNonNullElse(e.getCause(), e));
      throw e;
    }
  }
}
