package dev.tendril.history.duckdb;

import com.google.common.base.Throwables;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.sql.SQLException;
import java.util.Objects;
import java.util.concurrent.locks.Lock;
import org.duckdb.DuckDBChunkedResult;
import org.duckdb.DuckDBConnection;
import org.springframework.util.ReflectionUtils;

/** Calls the two methods that DuckDB's driver keeps to itself but that streamed results need. */
final class HiddenDriverMethods {
  private static final Method INTERRUPT = find(DuckDBConnection.class, "interrupt");
  private static final Method CHECK_ERROR = find(DuckDBChunkedResult.class, "checkError");

  /** The driver interrupts a connection only for the holder of this lock. */
  private static final Field LOCK =
      Objects.requireNonNull(ReflectionUtils.findField(DuckDBConnection.class, "connRefLock"));

  static {
    ReflectionUtils.makeAccessible(LOCK);
  }

  private HiddenDriverMethods() {}

  /**
   * Tries to stop what runs. {@code Statement.cancel} does nothing once rows have begun to stream.
   */
  static void interrupt(DuckDBConnection connection) {
    Lock lock = (Lock) Objects.requireNonNull(ReflectionUtils.getField(LOCK, connection));
    if (lock.tryLock()) {
      try {
        ReflectionUtils.invokeMethod(INTERRUPT, connection);
      } finally {
        lock.unlock();
      }
    }
  }

  /** The public {@code nextChunk} reports a failure as the end of the rows. */
  static void checkError(DuckDBChunkedResult result) throws SQLException {
    try {
      CHECK_ERROR.invoke(result);
    } catch (ReflectiveOperationException e) {
      Throwables.throwIfInstanceOf(Throwables.getRootCause(e), SQLException.class);
      ReflectionUtils.handleReflectionException(e);
    }
  }

  private static Method find(Class<?> type, String name) {
    Method method = Objects.requireNonNull(ReflectionUtils.findMethod(type, name), name);
    ReflectionUtils.makeAccessible(method);
    return method;
  }
}
