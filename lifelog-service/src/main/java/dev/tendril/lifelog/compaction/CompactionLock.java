package dev.tendril.lifelog.compaction;

import dev.tendril.platform.OutageException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import javax.sql.DataSource;
import org.springframework.stereotype.Component;

/**
 * Lets one step of compaction run at a time, across all instances. It only saves work: each commit
 * checks that its inputs are still current, so an instance that loses the lock does no harm.
 */
@Component
final class CompactionLock {
  /** The timeout frees the lock if its holder freezes. */
  private static final String LOCK =
      """
      SELECT pg_advisory_xact_lock(hashtext('lifelog.compaction')),
        set_config('idle_in_transaction_session_timeout', '4min', true)
      """;

  private final DataSource database;
  private final Lock threads = new ReentrantLock(true);

  CompactionLock(DataSource database) {
    this.database = database;
  }

  /** Runs the step outside the lock's transaction, so that it can commit its own. */
  boolean call(BooleanSupplier step) {
    threads.lock();
    // The pool rolls back a connection that is returned to it, which frees the lock.
    try (Connection connection = database.getConnection();
        Statement sql = connection.createStatement()) {
      connection.setAutoCommit(false);
      sql.execute(LOCK);
      return step.getAsBoolean();
    } catch (SQLException e) {
      throw new OutageException("The database is out of reach.", e);
    } finally {
      threads.unlock();
    }
  }
}
