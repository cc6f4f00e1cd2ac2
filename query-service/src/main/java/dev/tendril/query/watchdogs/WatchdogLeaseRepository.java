package dev.tendril.query.watchdogs;

import dev.tendril.history.LifelogReader;
import dev.tendril.platform.leases.Lease;
import dev.tendril.platform.leases.WorkLeaseCoordinator;
import dev.tendril.platform.persistence.StatementBatch;
import java.util.List;
import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/**
 * Stores the progress of each engine, which runs watchdogs (standing queries). Every write checks
 * the writer's lease, so another instance can safely take an engine over at any moment, even from a
 * live one.
 */
@Component
final class WatchdogLeaseRepository {
  /**
   * An engine that this instance has started under a lease.
   *
   * @param backlogEnd the change log number that the engine must reach before its stored results
   *     are current; 0 if it has not run a query yet
   */
  record WatchdogLease(Lease held, long backlogEnd) {
    String engine() {
      return held.unit();
    }
  }

  /**
   * An engine's stored state.
   *
   * @param asked whether one of its watchdogs has an open request
   * @param abandoned whether all its subscriptions are to end
   */
  record Status(String id, boolean asked, boolean abandoned, TimerState pace) {}

  /** Whether a watchdog's timers run. */
  enum TimerState {
    RUNNING,
    /** Timers wait: incoming readings have a backlog, or the watchdog is behind or failing. */
    HELD,
    /** Timers wait: lifelog-service has stopped writing the clock entries that advance them. */
    STOPPED
  }

  private final JdbcClient db;
  private final LifelogReader lifelog;
  private final WorkLeaseCoordinator leases;

  WatchdogLeaseRepository(JdbcClient db, LifelogReader lifelog, WorkLeaseCoordinator leases) {
    this.db = db;
    this.lifelog = lifelog;
    this.leases = leases;
  }

  List<Status> statuses() {
    String sql =
        """
        SELECT id, upper(pace) AS pace, asked, CASE WHEN asked THEN NOT EXISTS (
            SELECT FROM watchdogs d JOIN watches ON watchdog = d.id WHERE engine = e.id AND ending IS NULL
          ) ELSE false END AS abandoned
        FROM watchdog_engines e,
          LATERAL (SELECT EXISTS (SELECT FROM watchdogs WHERE engine = e.id AND asked > answered) AS asked) open
        """;
    return db.sql(sql).query(Status.class).list();
  }

  /** Creates the engine if there is none, and locks its row until the commit. */
  void createOrLock(String engine) {
    db.sql(
            "INSERT INTO watchdog_engines AS e (id) VALUES (?) ON CONFLICT (id) DO UPDATE SET pace = e.pace")
        .param(engine)
        .update();
  }

  /** Takes over an engine, with its timers paused. Empty if it is locked or has a newer lease. */
  Optional<WatchdogLease> start(Lease lease) {
    return db.sql(
            """
            UPDATE watchdog_engines SET epoch = ?, pace = CASE WHEN checkpoint IS NULL THEN pace ELSE 'held' END
            WHERE id = (SELECT id FROM watchdog_engines WHERE id = ? AND epoch <= ? FOR UPDATE SKIP LOCKED)
            RETURNING CASE WHEN checkpoint IS NOT NULL THEN ?::bigint END
            """)
        .params(lease.epoch(), lease.unit(), lease.epoch(), lifelog.head())
        .query((row, index) -> new WatchdogLease(lease, row.getLong(1)))
        .optional();
  }

  /** Call first in a transaction: checks the lease, and keeps it until the commit. */
  void fence(WatchdogLease lease) {
    leases.fence(lease.held());
  }

  /**
   * Also locks the engine's row until the commit, so add it to the batch first.
   *
   * @param number the last change that the commit reflects
   */
  void savePosition(StatementBatch batch, WatchdogLease lease, long number) {
    batch.add("UPDATE watchdog_engines SET number = ? WHERE id = ?", number, lease.engine());
  }

  void saveTimerState(WatchdogLease lease, TimerState pace) {
    String sql =
        """
        UPDATE watchdog_engines SET pace = lower(?)
        WHERE id = (SELECT id FROM watchdog_engines WHERE id = ? AND epoch = ? FOR UPDATE SKIP LOCKED)
        """;
    db.sql(sql).params(pace.name(), lease.engine(), lease.held().epoch()).update();
  }

  /** Deletes an engine with no watchdogs or unsent messages. Lock its row first. */
  boolean deleteIfUnused(WatchdogLease lease) {
    String sql =
        """
        DELETE FROM watchdog_engines e WHERE id = ?
          AND NOT EXISTS (SELECT FROM watchdogs WHERE engine = e.id)
          AND NOT EXISTS (SELECT FROM watchdog_outbox WHERE engine = e.id)
        """;
    int deleted = db.sql(sql).param(lease.engine()).update();
    if (deleted > 0) {
      leases.release(lease.held());
    }
    return deleted > 0;
  }
}
