package dev.tendril.platform;

import java.io.IOException;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.List;
import org.slf4j.Logger;
import org.springframework.amqp.AmqpException;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.transaction.TransactionSystemException;

/** Something that the work needs is out of reach. The same work may succeed later. */
public final class Outage extends RuntimeException {
  /**
   * Connection, deadlock, resources, shutdown, I/O, lock, standby, idling; and a relation that
   * another service has yet to migrate.
   */
  private static final List<String> PASSING_STATES =
      List.of("08", "40", "53", "57", "58", "55P03", "25006", "25P03", "42P01", "3F000");

  public Outage(String message) {
    super(message);
  }

  public Outage(String message, Throwable cause) {
    super(message, cause);
  }

  /** For work that the end of its service cut short. The thread stays interrupted. */
  public static Outage stopping(InterruptedException cause) {
    Thread.currentThread().interrupt();
    return new Outage("The service is stopping.", cause);
  }

  /** Whether the failure is an outage, rather than a fault in the work or its data. */
  public static boolean caused(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      // The pool has no connection. Its state says why, such as a changed password: never the data.
      if (cause instanceof SQLTransientConnectionException) {
        return true;
      }
      if (cause instanceof SQLException sql) {
        String state = sql.getSQLState();
        return state == null || PASSING_STATES.stream().anyMatch(state::startsWith);
      }
      if (cause instanceof Outage
          || cause instanceof AmqpException
          || cause instanceof TransactionSystemException
          || cause instanceof IOException) {
        return true;
      }
    }
    return false;
  }

  /** Logs an outage in one line, and anything else with its stack. */
  public static void log(Logger log, String work, Throwable failure) {
    if (caused(failure)) {
      log.warn(
          "{} is waiting: {}", work, NestedExceptionUtils.getMostSpecificCause(failure).toString());
    } else {
      log.error("{} failed", work, failure);
    }
  }
}
