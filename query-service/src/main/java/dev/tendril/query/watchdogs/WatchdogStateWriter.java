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
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * Commits the matches, notifications and log position of an engine's watchdogs (standing queries)
 * together, if its lease holds. Changes that alter no match need no commit: replaying them has no
 * effect.
 */
final class WatchdogStateWriter {
  private static final Logger log = LoggerFactory.getLogger(WatchdogStateWriter.class);
  private static final Duration BETWEEN_CHECKPOINTS = Duration.ofSeconds(5);

  /**
   * The state that a commit reflects.
   *
   * @param number the last change that has been applied
   * @param watchdogs by id, with the queries that produced the notifications
   */
  record CommitContext(long number, Map<String, HostedWatchdog> watchdogs, TypeCatalog catalog) {
    HostedWatchdog watchdog(WatchedSubscription watch) {
      return Objects.requireNonNull(watchdogs.get(watch.watchdog));
    }

    @Nullable RunningWatchdog run(WatchedSubscription watch) {
      return watchdog(watch).run;
    }

    @Nullable Integer version(WatchedSubscription watch) {
      RunningWatchdog run = run(watch);
      return run == null ? null : run.definition().version();
    }
  }

  private final WatchdogLease lease;
  private final SubscriptionChangeBuffer buffer;
  private final Clock clock;
  private final WatchdogRepositories stores;
  private final TransactionTemplate transaction;
  private final List<WatchdogRepository.StoredWatchdog> answered = new ArrayList<>();
  private final Map<String, @Nullable WatchdogDefinition> redefined = new HashMap<>();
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

  void commit(CommitContext context) {
    if (buffer.unwritten() + answered.size() + redefined.size() > 0) {
      write(context, () -> {});
    }
  }

  /** Has the next commit record that the watchdog's requests so far are handled. */
  void answer(WatchdogRepository.StoredWatchdog handled) {
    answered.add(handled);
  }

  /** Has the next commit store what the watchdog now runs; null for nothing. */
  void redefine(String watchdog, @Nullable WatchdogDefinition definition) {
    redefined.put(watchdog, definition);
  }

  /** If a checkpoint is due, commits along with the subjects that have changed. */
  void checkpointIfDue(CommitContext context, StandingQueryEngine engine) {
    if (checkpoint < context.number() && !clock.instant().isBefore(checkpointDue)) {
      checkpointNow(context, engine);
    }
  }

  void checkpointNow(CommitContext context, StandingQueryEngine engine) {
    write(context, () -> checkpoint(context, engine));
  }

  void makeCheckpointDue() {
    checkpointDue = Instant.MIN;
  }

  /** Commits along with all the subjects of a new engine, or with none. */
  void replaceSubjects(CommitContext context, @Nullable LoadedEngine loaded) {
    if (loaded == null) {
      buffer.late.clear();
    }
    write(
        context,
        () -> {
          stores.checkpoints().replace(lease.engine(), loaded);
          saveLateReadings();
        });
    checkpointed(context);
  }

  /**
   * Gives a watchdog with no unwritten changes to another engine, along with its subjects, if any.
   */
  void handOver(
      CommitContext context, String watchdog, String engine, @Nullable LoadedEngine subjects) {
    if (!relay()) {
      // Otherwise the other engine's notifications could overtake these.
      throw new OutageException("The broker has yet to take a watchdog's notifications.");
    }
    write(
        context,
        () -> {
          stores.leases().createOrLock(engine);
          if (subjects != null) {
            stores.checkpoints().replace(engine, subjects);
            stores.checkpoints().writeLateReadings(engine, buffer.late.contents());
          }
          stores.watchdogs().move(watchdog, engine);
        });
  }

  /** Commits, and deletes those of these watchdogs that are still unused. Returns their ids. */
  List<String> deleteUnused(CommitContext context, Set<String> watchdogs) {
    List<String> deleted = new ArrayList<>();
    write(context, () -> deleted.addAll(stores.watchdogs().deleteUnused(watchdogs)));
    return deleted;
  }

  /** Returns true if the engine had no watchdogs or unsent messages, and was deleted. */
  boolean deleteEngineIfUnused(CommitContext context) {
    return Boolean.TRUE.equals(
        transaction.execute(
            status -> {
              begin(context).run(stores.db());
              return stores.leases().deleteIfUnused(lease);
            }));
  }

  /** Sends the outbox to the broker, and returns whether everything was sent. */
  boolean relay() {
    return relay(() -> stores.outbox().relay(lease.engine()));
  }

  private boolean relay(Runnable sendAll) {
    if (unsent) {
      try {
        sendAll.run();
        unsent = false;
      } catch (OutageException e) {
        // Not rethrown: a broker outage leaves the in-memory state valid.
        if (!brokerDown) {
          OutageException.log(log, "Watchdog engine " + lease.engine(), e);
        }
      }
    }
    brokerDown = unsent;
    return !unsent;
  }

  private void checkpoint(CommitContext context, StandingQueryEngine engine) {
    stores.checkpoints().write(lease.engine(), engine, context.number());
    saveLateReadings();
    checkpointed(context);
  }

  /** Only with a checkpoint, since a restart finds the later ones again in the change log. */
  private void saveLateReadings() {
    buffer
        .late
        .takeUnsaved()
        .ifPresent(late -> stores.checkpoints().writeLateReadings(lease.engine(), late));
  }

  private void checkpointed(CommitContext context) {
    checkpoint = context.number();
    checkpointDue = clock.instant().plus(BETWEEN_CHECKPOINTS);
  }

  /** Checks the lease, and returns the transaction's statements so far. */
  private StatementBatch begin(CommitContext context) {
    stores.leases().fence(lease);
    StatementBatch batch = new StatementBatch();
    stores.leases().savePosition(batch, lease, context.number());
    redefined.forEach(
        (watchdog, definition) -> stores.watchdogs().redefine(batch, watchdog, definition));
    answered.forEach(handled -> stores.watchdogs().answer(batch, handled));
    redefined.clear();
    answered.clear();
    return batch;
  }

  private void write(CommitContext context, Runnable more) {
    List<PendingMessage> added = new ArrayList<>();
    transaction.executeWithoutResult(
        status -> {
          added.addAll(buffer.write(begin(context), lease.engine(), context, stores));
          more.run();
        });
    if (!unsent) {
      // The outbox holds only these messages, so it need not be read back.
      unsent = !added.isEmpty();
      relay(() -> stores.outbox().send(lease.engine(), added));
    } else if (!brokerDown) {
      relay();
    }
  }
}
