package dev.tendril.query.watchdogs;

import static dev.tendril.platform.JdbcColumnConverter.json;

import com.google.common.collect.ImmutableMap;
import dev.tendril.dpl.watching.WatchdogTarget;
import dev.tendril.history.LifelogReader;
import dev.tendril.model.JsonMappers;
import dev.tendril.platform.leases.Lease;
import dev.tendril.platform.leases.WorkLeaseCoordinator;
import dev.tendril.platform.persistence.StatementBatch;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/**
 * Stores the progress of each watchdog (standing query). Every write checks the writer's lease, so
 * another instance can safely take a watchdog over at any moment, even from a live one.
 */
@Component
final class WatchdogLeaseRepository {
  /**
   * A watchdog that this instance has started under a lease.
   *
   * @param backlogEnd the change log number that the watchdog must reach before its stored results
   *     are current; 0 if it has not run a query yet
   */
  record WatchdogLease(Lease held, WatchdogTarget target, long backlogEnd) {
    String watchdog() {
      return held.unit();
    }
  }

  /** {@code asked} numbers the latest request to start or end a subscription, or to reload. */
  record Status(String id, long asked, TimerState pace) {}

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
    String sql = "SELECT id, asked, upper(pace) AS pace FROM watchdogs";
    return db.sql(sql).query(Status.class).list();
  }

  /** Takes over a watchdog, with its timers paused. Empty if it is locked or has a newer lease. */
  Optional<WatchdogLease> start(Lease lease) {
    return db.sql(
            """
            UPDATE watchdogs SET epoch = ?, pace = CASE WHEN definition IS NULL THEN pace ELSE 'held' END
            WHERE id = (SELECT id FROM watchdogs WHERE id = ? AND epoch <= ? FOR UPDATE SKIP LOCKED)
            RETURNING target, CASE WHEN definition IS NOT NULL THEN ?::bigint END
            """)
        .params(lease.epoch(), lease.unit(), lease.epoch(), lifelog.head())
        .query(
            (row, index) ->
                new WatchdogLease(lease, json(row, "target", WatchdogTarget.class), row.getLong(2)))
        .optional();
  }

  /** Call first in a transaction: checks the lease, and keeps it until the commit. */
  void fence(WatchdogLease lease) {
    leases.fence(lease.held());
  }

  /**
   * Also locks the watchdog's row until the commit, so add it to the batch first.
   *
   * @param number the last change that the commit reflects
   * @param answered the number of the last request that has been handled
   */
  void savePosition(StatementBatch batch, WatchdogLease lease, long number, long answered) {
    String sql = "UPDATE watchdogs SET number = ?, answered = greatest(answered, ?) WHERE id = ?";
    batch.add(sql, number, answered, lease.watchdog());
  }

  void saveTimerState(WatchdogLease lease, TimerState pace) {
    String sql =
        """
        UPDATE watchdogs SET pace = lower(?)
        WHERE id = (SELECT id FROM watchdogs WHERE id = ? AND epoch = ? FOR UPDATE SKIP LOCKED)
        """;
    db.sql(sql).params(pace.name(), lease.watchdog(), lease.held().epoch()).update();
  }

  /** Deletes a watchdog with no subscriptions or unsent messages. Lock its row first. */
  boolean deleteIfUnused(WatchdogLease lease) {
    String sql =
        """
        DELETE FROM watchdogs d WHERE id = ?
          AND NOT EXISTS (SELECT FROM watches WHERE watchdog = d.id)
          AND NOT EXISTS (SELECT FROM watchdog_outbox WHERE watchdog = d.id)
        """;
    int deleted = db.sql(sql).param(lease.watchdog()).update();
    if (deleted > 0) {
      leases.release(lease.held());
    }
    return deleted > 0;
  }

  /** Asks the watchdogs of a saved query to reload it. Returns each watchdog's request number. */
  Map<String, Long> requestReview(String service) {
    String sql =
        "UPDATE watchdogs SET asked = asked + 1 WHERE target ->> 'service' = ? RETURNING id, asked";
    var asked =
        db.sql(sql)
            .param(service)
            .query((row, index) -> Map.entry(row.getString(1), row.getLong(2)));
    return ImmutableMap.copyOf(asked.list());
  }

  boolean answered(Map<String, Long> requests) {
    return db.sql(
            """
            SELECT NOT EXISTS (SELECT FROM watchdogs JOIN jsonb_each(?::jsonb) ON key = id
              WHERE answered < value::bigint)
            """)
        .param(JsonMappers.TEXT.writeValueAsString(requests))
        .query(Boolean.class)
        .single();
  }
}
