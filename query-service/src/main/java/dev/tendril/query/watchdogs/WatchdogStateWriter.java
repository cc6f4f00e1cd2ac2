package dev.tendril.query.watchdogs;

import dev.tendril.dpl.standing.StandingQueryEngine;
import dev.tendril.dpl.watching.RunningWatchdog;
import dev.tendril.dpl.watching.WatchdogDefinition;
import dev.tendril.model.TypeCatalog;
import dev.tendril.platform.OutageException;
import dev.tendril.platform.persistence.StatementBatch;
import dev.tendril.query.watchdogs.WatchdogLeaseRepository.WatchdogLease;
import dev.tendril.query.watchdogs.WatchdogOutbox.PendingMessage;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * Commits the matches, notifications and log position of a watchdog (standing query) together, if
 * its lease holds. Changes that alter no match need no commit: replaying them has no effect.
 */
final class WatchdogStateWriter {
  private static final Logger log = LoggerFactory.getLogger(WatchdogStateWriter.class);
  private static final Duration BETWEEN_CHECKPOINTS = Duration.ofSeconds(5);

  /**
   * The state that a commit reflects.
   *
   * @param number the last change that has been applied
   * @param run the query that produced the notifications; null while none runs
   */
  record CommitContext(long number, @Nullable RunningWatchdog run, TypeCatalog catalog) {
    @Nullable Integer version() {
      return run == null ? null : run.definition().version();
    }
  }

  private final WatchdogLease lease;
  private final SubscriptionChangeBuffer buffer;
  private final Clock clock;
  private final WatchdogRepositories stores;
  private final TransactionTemplate transaction;
  private long answered;
  private long checkpoint = -1;
  private Instant checkpointDue = Instant.MIN;

  /** Starts true, because the previous owner may have left messages in the outbox. */
  private boolean unsent = true;

  private boolean brokerDown;

  WatchdogStateWriter(
      WatchdogLease lease, SubscriptionChangeBuffer buffer, WatchdogDependencies deps) {
    this.lease = lease;
    this.buffer = buffer;
    clock = deps.clock();
    stores = deps.stores();
    transaction = stores.transaction();
  }

  long answered() {
    return answered;
  }

  void commit(CommitContext context) {
    if (buffer.unwritten() > 0) {
      write(context, () -> {});
    }
  }

  /** Commits, and records that all requests up to number {@code asked} are handled. */
  void answer(CommitContext context, long asked) {
    answered = asked;
    write(context, () -> {});
  }

  /** If a checkpoint is due, commits along with the subjects that have changed. */
  void checkpointIfDue(CommitContext context, StandingQueryEngine engine) {
    if (checkpoint < context.number() && !clock.instant().isBefore(checkpointDue)) {
      write(context, () -> checkpoint(context, engine));
    }
  }

  void makeCheckpointDue() {
    checkpointDue = Instant.MIN;
  }

  /** Commits along with a new definition and all the subjects of its engine. */
  void redefine(CommitContext context, WatchdogDefinition definition, StandingQueryEngine engine) {
    write(
        context,
        () -> {
          stores.checkpoints().redefine(lease.watchdog(), definition);
          checkpoint(context, engine);
        });
  }

  /** Commits, and deletes the stored definition and subjects. */
  void clearDefinition(CommitContext context) {
    write(context, () -> stores.checkpoints().redefine(lease.watchdog(), null));
  }

  /** Returns true if the watchdog had no subscriptions or unsent messages, and was deleted. */
  boolean deleteIfUnused(CommitContext context) {
    return Boolean.TRUE.equals(
        transaction.execute(
            status -> {
              begin(context).run(stores.db());
              return stores.leases().deleteIfUnused(lease);
            }));
  }

  /** Sends the outbox to the broker, and returns whether everything was sent. */
  boolean relay() {
    return relay(() -> stores.outbox().relay(lease.watchdog()));
  }

  private boolean relay(Runnable sendAll) {
    if (unsent) {
      try {
        sendAll.run();
        unsent = false;
      } catch (OutageException e) {
        // Not rethrown: a broker outage leaves the in-memory state valid.
        if (!brokerDown) {
          OutageException.log(log, "Watchdog " + lease.watchdog(), e);
        }
      }
    }
    brokerDown = unsent;
    return !unsent;
  }

  private void checkpoint(CommitContext context, StandingQueryEngine engine) {
    stores.checkpoints().write(lease.watchdog(), engine, context.number());
    checkpoint = context.number();
    checkpointDue = clock.instant().plus(BETWEEN_CHECKPOINTS);
  }

  /** Checks the lease, and returns the transaction's statements so far. */
  private StatementBatch begin(CommitContext context) {
    stores.leases().fence(lease);
    StatementBatch batch = new StatementBatch();
    stores.leases().savePosition(batch, lease, context.number(), answered);
    return batch;
  }

  private void write(CommitContext context, Runnable more) {
    List<PendingMessage> added = new ArrayList<>();
    transaction.executeWithoutResult(
        status -> {
          added.addAll(buffer.write(begin(context), lease.watchdog(), context, stores));
          more.run();
        });
    if (!unsent) {
      // The outbox holds only these messages, so it need not be read back.
      unsent = !added.isEmpty();
      relay(() -> stores.outbox().send(lease.watchdog(), added));
    } else if (!brokerDown) {
      relay();
    }
  }
}
