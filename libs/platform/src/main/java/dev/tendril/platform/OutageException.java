package dev.tendril.platform;

import java.io.IOException;
import java.net.SocketException;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.springframework.amqp.AmqpException;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.transaction.TransactionSystemException;
import org.springframework.web.client.RestClientException;

/** The database, the broker or another service is unavailable. A later retry may succeed. */
public final class OutageException extends RuntimeException {
  /**
   * SQLSTATE prefixes worth a retry: connection, deadlock, resources, shutdown, I/O, lock timeout,
   * read-only standby, idle timeout, and a column, table or schema that is not migrated yet.
   */
  private static final List<String> TRANSIENT_STATES =
      List.of("08", "40", "53", "57", "58", "55P03", "25006", "25P03", "42703", "42P01", "3F000");

  public OutageException(String message) {
    super(message);
  }

  public OutageException(String message, Throwable cause) {
    super(message, cause);
  }

  /** Wraps an interruption caused by shutdown, and restores the thread's interrupt flag. */
  public static OutageException stopping(InterruptedException cause) {
    Thread.currentThread().interrupt();
    return new OutageException("The service is stopping.", cause);
  }

  /** Whether the failure is a temporary outage, rather than a bug or bad data. */
  public static boolean isOutage(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      // The pool could not connect. Whatever the SQLSTATE, the data is not the cause.
      if (cause instanceof SQLTransientConnectionException) {
        return true;
      }
      if (cause instanceof SQLException sql) {
        String state = sql.getSQLState();
        // A null SQLSTATE comes only from the pool, when a connection or the pool has been closed.
        return state == null || TRANSIENT_STATES.stream().anyMatch(state::startsWith);
      }
      if (cause instanceof OutageException
          || cause instanceof AmqpException
          || cause instanceof TransactionSystemException
          || cause instanceof SocketException
          // Only a network IOException counts; any other would recur on every retry.
          || (cause instanceof RestClientException call && call.contains(IOException.class))) {
        return true;
      }
    }
    return false;
  }

  /** Like {@link #isOutage}, but any I/O error counts. Use it only for work that is not retried. */
  public static boolean isOutageOrIoError(Throwable failure) {
    return isOutage(failure)
        || Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
            .anyMatch(IOException.class::isInstance);
  }

  /** Logs an outage as a one-line warning, and any other failure with its stack trace. */
  public static void log(Logger log, String work, Throwable failure) {
    if (isOutageOrIoError(failure)) {
      log.warn(
          "{} is waiting: {}", work, NestedExceptionUtils.getMostSpecificCause(failure).toString());
    } else {
      log.error("{} failed", work, failure);
    }
  }
}
