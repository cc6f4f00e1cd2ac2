package dev.tendril.notification.inbox;

import static java.util.Objects.requireNonNull;

import dev.tendril.dens.state.AuditStamp;
import dev.tendril.dens.state.DeliveryState;
import dev.tendril.dens.state.DeliveryState.RemovalReason;
import dev.tendril.dens.state.LateAckEntry;
import dev.tendril.dens.state.NotificationEntry;
import dev.tendril.model.ApiCaller;
import dev.tendril.platform.JdbcColumnConverter;
import java.time.Clock;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Stores the notifications, receipts and acknowledgements that agents replicate to the hub. */
@Component
public final class AgentNotificationWriter {
  /**
   * A notification that is new to the hub, or whose delivery state has changed.
   *
   * @param owner an API key of its subscriber; null unless the notification is new
   * @param acknowledger the API key behind a new and permitted acknowledgement
   * @param receiver the API key behind a new and permitted device receipt
   */
  public record NotificationUpdate(
      NotificationEntry notification,
      @Nullable ApiCaller owner,
      @Nullable ApiCaller acknowledger,
      @Nullable ApiCaller receiver) {}

  private final JdbcClient db;
  private final WatchdogMatchConsumer intake;
  private final Clock clock;

  AgentNotificationWriter(JdbcClient db, WatchdogMatchConsumer intake, Clock clock) {
    this.db = db;
    this.intake = intake;
    this.clock = clock;
  }

  /** The caller's transaction must hold the locks of the notifications' subscriptions. */
  public void store(String site, List<NotificationUpdate> reports) {
    // Apply state changes first, so acknowledged notifications do not count towards inbox limits.
    reports.stream().filter(it -> it.owner() == null).forEach(it -> applyState(site, it));
    List<NotificationUpdate> fresh = reports.stream().filter(it -> it.owner() != null).toList();
    if (fresh.isEmpty()) {
      return;
    }
    var inboxes = intake.lock(fresh.stream().map(it -> it.notification().to().id()).toList());
    Map<UUID, PendingInboxUpdate> past = new HashMap<>();
    List<NotificationUpdate> fates = new ArrayList<>();
    for (NotificationUpdate report : fresh) {
      NotificationEntry notification = report.notification();
      UUID id = notification.to().id();
      PendingInboxUpdate inbox = inboxes.get(id);
      boolean taken = report.acknowledger() != null || report.receiver() != null;
      boolean waits = !taken && notification.fate().removed() == null;
      if (waits && inbox != null && inbox.owner().equals(notification.to().owner())) {
        inbox.adopt(notification);
      } else {
        ApiCaller owner = requireNonNull(report.owner());
        past.computeIfAbsent(id, first -> new PendingInboxUpdate(notification.to(), owner, site))
            .adopt(notification);
        if (waits) {
          var unsubscribed = DeliveryState.removedAs(RemovalReason.UNSUBSCRIBED, clock.instant());
          fates.add(new NotificationUpdate(notification.with(unsubscribed), owner, null, null));
          continue;
        }
      }
      if (!notification.fate().equals(DeliveryState.NONE)) {
        fates.add(report);
      }
    }
    intake.insert(List.copyOf(past.values()));
    intake.write(inboxes);
    inboxes.values().forEach(this::restoreOrder);
    fates.forEach(report -> applyState(site, report));
  }

  /** The caller's transaction must hold the lock of the acknowledgement's subscription. */
  public void store(String site, LateAckEntry ack, ApiCaller by) {
    db.sql(
            "SELECT id FROM notifications WHERE id = ANY(?) AND subscription = ? AND EXISTS (SELECT FROM subscriptions s WHERE s.id = subscription AND s.owner = ?)")
        .params(ack.ids().toArray(String[]::new), ack.to().id(), ack.to().owner())
        .query(String.class)
        .list()
        .forEach(id -> applyState(site, id, DeliveryState.acknowledgedBy(ack.by()), by, null));
  }

  private void applyState(String site, NotificationUpdate report) {
    NotificationEntry entry = report.notification();
    applyState(site, entry.id(), entry.fate(), report.acknowledger(), report.receiver());
  }

  /** Copies a delivery state to the notification's row, unless that is already acknowledged. */
  private void applyState(
      String site,
      String id,
      DeliveryState fate,
      @Nullable ApiCaller acknowledger,
      @Nullable ApiCaller receiver) {
    AuditStamp ack = acknowledger == null ? null : fate.acknowledged();
    AuditStamp receipt = receiver == null ? null : fate.received();
    AuditStamp delivered =
        Stream.of(fate.delivered(), receipt, ack).filter(Objects::nonNull).findFirst().orElse(null);
    AuditStamp removed = fate.removed();
    db.sql(
            """
            WITH news AS (
              SELECT :delivered::timestamptz AS delivered, :received::timestamptz AS received,
                :acknowledged::timestamptz AS acknowledged, :removed::timestamptz AS removed
            ), changed AS (
              UPDATE notifications n
              SET waiting = n.waiting AND num_nonnulls(news.received, news.acknowledged, news.removed) = 0,
                kind = CASE WHEN :announced THEN 'enter' ELSE n.kind END,
                erased = n.erased OR (:erased AND n.row_json IS NULL),
                delivered = coalesce(n.delivered, news.delivered),
                delivered_to = coalesce(n.delivered_to, :to),
                received = coalesce(n.received, news.received),
                received_by = coalesce(n.received_by, :receiver),
                received_key = CASE WHEN n.received IS NULL THEN :receiverKey ELSE n.received_key END,
                acknowledged = news.acknowledged, acknowledged_by = :name, acknowledged_key = :key,
                removed = coalesce(n.removed, news.removed), removal = coalesce(n.removal, :removal)
              FROM news, notifications was
              WHERE n.id = :id AND was.id = n.id AND n.site = :site AND n.acknowledged IS NULL
              RETURNING n.subscription, n.acknowledged, news.received, was.waiting AND NOT n.waiting AS taken,
                was.removed IS NULL AND n.removed IS NOT NULL AS lost
            )
            UPDATE subscriptions s
            SET backlog = backlog - taken::int, removed = removed + lost::int,
              acknowledged = CASE WHEN changed.acknowledged IS NULL OR s.owner <> :owner THEN s.acknowledged
                ELSE greatest(s.acknowledged, least(changed.acknowledged, :now)) END,
              received = CASE WHEN changed.received IS NULL OR s.owner <> :receiverOwner THEN s.received
                ELSE greatest(s.received, least(changed.received, :now)) END
            FROM changed WHERE s.id = changed.subscription
            """)
        .param("id", id)
        .param("site", site)
        .param("now", JdbcColumnConverter.timestamp(clock.instant()))
        .param("announced", fate.announced())
        .param("erased", fate.erased())
        .param("delivered", timeOf(delivered))
        .param("to", delivered == null ? null : delivered.label())
        .param("received", timeOf(receipt))
        .param("receiver", receiver == null ? null : receiver.label())
        .param("receiverKey", receiver == null ? null : receiver.id())
        .param("receiverOwner", receiver == null ? null : receiver.owner())
        .param("acknowledged", timeOf(ack))
        .param("owner", acknowledger == null ? null : acknowledger.owner())
        .param("name", acknowledger == null ? null : acknowledger.label())
        .param("key", acknowledger == null ? null : acknowledger.id())
        .param("removed", timeOf(removed))
        .param("removal", removed == null ? null : removed.label())
        .update();
  }

  private static @Nullable OffsetDateTime timeOf(@Nullable AuditStamp mark) {
    return mark == null ? null : JdbcColumnConverter.timestamp(mark.at());
  }

  /** Moves the newer notifications of a node (an agent or the hub) behind its late, older one. */
  private void restoreOrder(PendingInboxUpdate inbox) {
    String newer =
        """
        SELECT id FROM notifications
        WHERE subscription = ? AND waiting AND node = ? AND sequence > ?
        ORDER BY sequence
        """;
    for (var late : inbox.latecomers().entrySet()) {
      var select = db.sql(newer).params(inbox.id(), late.getKey(), late.getValue());
      for (String id : select.query(String.class).list()) {
        db.sql("UPDATE notifications SET serial = DEFAULT WHERE id = ?").param(id).update();
      }
    }
  }
}
