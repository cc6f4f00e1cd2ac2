package dev.tendril.notification.inbox;

import dev.tendril.notification.subscriptions.SubscriptionRepository;
import dev.tendril.platform.JdbcColumnConverter;
import dev.tendril.platform.OutageException;
import dev.tendril.subscriptions.NotificationView;
import jakarta.annotation.PreDestroy;
import java.time.Clock;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** Records when a notification was first delivered, received by a device, and acknowledged. */
@Component
public final class DeliveryReceiptRecorder {
  /** Caps the queued delivery times. Beyond the cap, a later delivery or receipt sets the time. */
  static final int MOST_UNRECORDED = 100_000;

  /**
   * Who received or acknowledged a notification.
   *
   * @param key the id of the API key; null for a webhook
   * @param owner the key's owner name; null for a webhook, which acts for the subscription's owner
   */
  public record Receiver(String name, @Nullable String key, @Nullable String owner) {}

  private record Delivery(String id, OffsetDateTime time, String to) {}

  private final JdbcClient db;
  private final JdbcTemplate batches;
  private final TransactionTemplate transactions;
  private final SubscriptionRepository subscriptions;
  private final Clock clock;
  private final Map<String, Delivery> unrecorded = new ConcurrentHashMap<>();

  DeliveryReceiptRecorder(
      JdbcClient db,
      JdbcTemplate batches,
      TransactionTemplate transactions,
      SubscriptionRepository subscriptions,
      Clock clock) {
    this.db = db;
    this.batches = batches;
    this.transactions = transactions;
    this.subscriptions = subscriptions;
    this.clock = clock;
  }

  /** Queues the delivery for a batched write, so that sending an alert does not wait for it. */
  public void delivered(List<NotificationView> notifications, Receiver to) {
    OffsetDateTime now = JdbcColumnConverter.timestamp(clock.instant());
    for (NotificationView sent : notifications) {
      if (unrecorded.size() < MOST_UNRECORDED) {
        unrecorded.putIfAbsent(sent.id(), new Delivery(sent.id(), now, to.name()));
      }
    }
  }

  /** Records that a device has the notifications, and removes them from the inbox. */
  public void receive(UUID subscription, List<String> ids, Receiver by) {
    recordReceipt(subscription, ids, by, "received");
  }

  /** Records a person's acknowledgement, which removes the notifications from the inbox. */
  public void acknowledge(UUID subscription, List<String> ids, Receiver by) {
    recordReceipt(subscription, ids, by, "acknowledged");
  }

  /**
   * Keeps the first receipt and the first acknowledgement, even of an evicted notification. After
   * an acknowledgement the row is final. The subscription's own timestamps move only for its owner,
   * since an admin's action does not show that the owner was reached.
   */
  private void recordReceipt(UUID subscription, List<String> ids, Receiver by, String column) {
    transactions.executeWithoutResult(
        status -> {
          subscriptions.lock(List.of(subscription));
          db.sql(
                  """
                  WITH taken AS (
                    UPDATE notifications n
                    SET waiting = false, %1$s = :now, %1$s_by = :name, %1$s_key = :key,
                      delivered = coalesce(n.delivered, :now),
                      delivered_to = coalesce(n.delivered_to, :name)
                    FROM notifications was
                    WHERE n.id = ANY(:ids) AND was.id = n.id AND n.acknowledged IS NULL AND n.%1$s IS NULL
                    RETURNING was.waiting
                  )
                  UPDATE subscriptions
                  SET %1$s = CASE WHEN owner = coalesce(:owner, owner) THEN :now ELSE %1$s END,
                    backlog = backlog - (SELECT count(*) FROM taken WHERE waiting)
                  WHERE id = :subscription AND EXISTS (SELECT FROM taken)
                  """
                      .formatted(column))
              .param("now", JdbcColumnConverter.timestamp(clock.instant()))
              .param("name", by.name())
              .param("key", by.key())
              .param("owner", by.owner())
              .param("ids", ids.toArray(String[]::new))
              .param("subscription", subscription)
              .update();
          // Delete notifications about a deleted subject that were kept only to end an alarm.
          db.sql("DELETE FROM notifications WHERE purged AND id = ANY(?)")
              .param(ids.toArray(String[]::new))
              .update();
        });
  }

  @Scheduled(fixedDelay = 100)
  @PreDestroy
  synchronized void recordDeliveries() {
    List<Delivery> deliveries = List.copyOf(unrecorded.values());
    if (deliveries.isEmpty()) {
      return;
    }
    try {
      var rows =
          deliveries.stream().map(it -> new Object[] {it.time(), it.to(), it.id(), it.time()});
      // Skipping locked rows prevents deadlocks. A locked row is usually being acknowledged, which
      // also records a delivery.
      String update =
          """
          UPDATE notifications SET delivered = ?, delivered_to = ? WHERE id = (
            SELECT id FROM notifications
            WHERE id = ? AND acknowledged IS NULL AND coalesce(delivered > ?, true)
            FOR NO KEY UPDATE SKIP LOCKED)
          """;
      transactions.executeWithoutResult(status -> batches.batchUpdate(update, rows.toList()));
    } catch (RuntimeException e) {
      // Shutdown interrupts the scheduled run, and then calls this once more.
      if (!OutageException.isOutage(e) && !Thread.currentThread().isInterrupted()) {
        deliveries.forEach(delivery -> unrecorded.remove(delivery.id()));
      }
      throw e;
    }
    deliveries.forEach(delivery -> unrecorded.remove(delivery.id()));
  }
}
