package dev.tendril.notification.inbox;

import dev.tendril.dens.state.DeliveryState.RemovalReason;
import dev.tendril.model.NameRules;
import dev.tendril.notification.subscriptions.InboxChangeNotifier;
import dev.tendril.notification.subscriptions.SubscriptionRepository;
import dev.tendril.platform.JdbcColumnConverter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Clock;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.UUID;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * Evicts unacknowledged notifications from inboxes. One statement both removes and counts them, so
 * the subscriber always learns how many were lost.
 */
@Component
public final class InboxEvictor {
  private final JdbcClient db;
  private final TransactionTemplate transactions;
  private final SubscriptionRepository subscriptions;
  private final InboxChangeNotifier notifier;
  private final Clock clock;
  private final MeterRegistry meters;

  InboxEvictor(
      JdbcClient db,
      TransactionTemplate transactions,
      SubscriptionRepository subscriptions,
      InboxChangeNotifier notifier,
      Clock clock,
      MeterRegistry meters) {
    this.db = db;
    this.transactions = transactions;
    this.subscriptions = subscriptions;
    this.notifier = notifier;
    this.clock = clock;
    this.meters = meters;
  }

  /** Evicts these inboxes' expired notifications now, so that their counts are current. */
  public void expire(List<UUID> inboxes) {
    String expired =
        "SELECT id FROM notifications WHERE waiting AND expires <= ? AND subscription = ANY(?)";
    transactions.executeWithoutResult(
        status -> {
          subscriptions.lock(inboxes);
          remove(ids(expired, now(), JdbcColumnConverter.uuids(inboxes)), RemovalReason.EXPIRED);
        });
  }

  /** Evicts the {@code excess} lowest-ranked notifications. Call with the subscription locked. */
  void trim(UUID subscription, int excess) {
    String lowest =
        "SELECT id FROM notifications WHERE subscription = ? AND waiting ORDER BY worth, serial LIMIT ?";
    remove(ids(lowest, subscription, excess), RemovalReason.LIMIT);
  }

  /** The caller must hold the locks of the notifications' subscriptions. */
  void remove(List<String> ids, RemovalReason why) {
    if (ids.isEmpty()) {
      return;
    }
    String removal = NameRules.fold(why.name());
    db.sql(
            """
            WITH gone AS (
              UPDATE notifications SET waiting = false, removed = ?, removal = ?
              WHERE id = ANY(?) AND waiting RETURNING subscription
            )
            UPDATE subscriptions SET backlog = backlog - lost, removed = removed + lost
            FROM (SELECT subscription, count(*) AS lost FROM gone GROUP BY subscription) losses
            WHERE id = subscription
            """)
        .params(now(), removal, ids.toArray(String[]::new))
        .update();
    meters.counter("tendril.notifications.removed", "why", removal).increment(ids.size());
  }

  @Scheduled(fixedDelay = 1_000)
  void expireAll() {
    String sql = "SELECT DISTINCT subscription FROM notifications WHERE waiting AND expires <= ?";
    List<UUID> due = db.sql(sql).param(now()).query(UUID.class).list();
    if (!due.isEmpty()) {
      expire(due);
      notifier.wake(due);
    }
  }

  private List<String> ids(String sql, Object... values) {
    return db.sql(sql).params(values).query((row, index) -> row.getString(1)).list();
  }

  private OffsetDateTime now() {
    return JdbcColumnConverter.timestamp(clock.instant());
  }
}
