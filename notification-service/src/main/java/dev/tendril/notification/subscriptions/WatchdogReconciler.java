package dev.tendril.notification.subscriptions;

import dev.tendril.api.ApiException;
import dev.tendril.model.SubscriptionWatchStatus;
import dev.tendril.platform.FailureTolerantLoop;
import dev.tendril.platform.JdbcColumnConverter;
import dev.tendril.platform.OutageException;
import dev.tendril.platform.clients.QueryServiceClient;
import dev.tendril.subscriptions.SubscriptionState;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/**
 * Starts and stops query-service's watchdogs (standing queries) to match the subscriptions. The
 * desired state is stored first and the calls are idempotent, so a crash loses nothing.
 */
@Component
final class WatchdogReconciler {

  /** How long an ended subscription with an empty inbox is kept, to show why it ended. */
  private static final Duration KEEP_ENDED = Duration.ofDays(7);

  private final JdbcClient db;
  private final QueryServiceClient query;
  private final SubscriptionRepository subscriptions;
  private final VerdictWriter verdicts;
  private final InboxChangeNotifier notifier;
  private final Clock clock;

  WatchdogReconciler(
      JdbcClient db,
      QueryServiceClient query,
      SubscriptionRepository subscriptions,
      VerdictWriter verdicts,
      InboxChangeNotifier notifier,
      Clock clock) {
    this.db = db;
    this.query = query;
    this.subscriptions = subscriptions;
    this.verdicts = verdicts;
    this.notifier = notifier;
    this.clock = clock;
  }

  /**
   * Starts the watchdog. Returns empty if query-service is down; the start is then retried.
   *
   * @throws ApiException if query-service refuses the subscription
   */
  Optional<SubscriptionWatchStatus> start(StoredSubscription subscription) {
    UUID id = subscription.id();
    SubscriptionWatchStatus status;
    try {
      status = query.startWatch(id, subscription.watch());
    } catch (OutageException later) {
      return Optional.empty();
    }
    if (status.verdict() != null) {
      verdicts.store(List.of(status.verdict()));
    }
    // Change only a pending state, since matches may already have set a newer one.
    int stillWanted =
        db.sql(
                """
                UPDATE subscriptions SET start = ?,
                  state = CASE state WHEN 'pending' THEN ? ELSE state END,
                  reason = CASE state WHEN 'pending' THEN ? ELSE reason END
                WHERE id = ? AND state <> 'ended'
                """)
            .param(status.start())
            .param(SubscriptionState.of(status).toString())
            .param(status.reason())
            .param(id)
            .update();
    if (stillWanted == 0) {
      subscriptions.queueWatchdogStop(List.of(id));
    }
    notifier.wake(List.of(id));
    SubscriptionSettings terms = subscription.terms();
    if (terms.service() != null) {
      notifier.wake(subscriptions.endOverruled(terms.owner(), terms.service()));
    }
    return Optional.of(status);
  }

  /** Stops the watchdog. If query-service is down, the stop stays queued and is retried. */
  void stop(UUID id) {
    try {
      query.endWatch(id);
    } catch (OutageException later) {
      return;
    }
    // A crash may have come between deleting the subscription and emptying its inbox.
    subscriptions.emptyIfDeleted(List.of(id));
    db.sql("DELETE FROM unwanted WHERE subscription = ?").param(id).update();
  }

  Optional<SubscriptionWatchStatus> status(UUID id) {
    try {
      return Optional.of(query.watchStatus(id));
    } catch (OutageException | ApiException unknown) {
      return Optional.empty();
    }
  }

  @Scheduled(fixedDelay = 1_000)
  void startPending() {
    // Skip subscriptions under a second old: the requests that created them are starting them.
    List<StoredSubscription> pending =
        db.sql(
                """
                SELECT * FROM subscriptions WHERE state = 'pending' AND created < ?
                ORDER BY priority DESC, random() LIMIT 500
                """)
            .param(JdbcColumnConverter.timestamp(clock.instant().minusSeconds(1)))
            .query((row, index) -> StoredSubscription.read(row))
            .list();
    FailureTolerantLoop.forEach(pending, this::startOrEnd);
  }

  private void startOrEnd(StoredSubscription subscription) {
    try {
      start(subscription);
    } catch (ApiException refusal) {
      subscriptions.end(subscription.id(), "It was refused. " + refusal.getMessage());
      notifier.wake(List.of(subscription.id()));
    }
  }

  @Scheduled(fixedDelay = 1_000)
  void stopUnwanted() {
    var unwanted = db.sql("SELECT subscription FROM unwanted LIMIT 500").query(UUID.class);
    FailureTolerantLoop.forEach(unwanted.list(), this::stop);
  }

  @Scheduled(fixedDelay = 10, timeUnit = TimeUnit.MINUTES)
  void deleteEnded() {
    db.sql("DELETE FROM subscriptions WHERE ended < ? AND backlog = 0")
        .param(JdbcColumnConverter.timestamp(clock.instant().minus(KEEP_ENDED)))
        .update();
  }
}
