package dev.tendril.notification.delivery;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.tendril.api.Webhook;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.Verdict;
import dev.tendril.notification.inbox.DeliveryReceiptRecorder;
import dev.tendril.notification.inbox.DeliveryReceiptRecorder.Receiver;
import dev.tendril.notification.inbox.InboxReader;
import dev.tendril.notification.inbox.InboxReader.ReadRequest;
import dev.tendril.notification.subscriptions.InboxChangeNotifier;
import dev.tendril.notification.subscriptions.SubscriptionStatusReader;
import dev.tendril.platform.JdbcColumnConverter;
import dev.tendril.subscriptions.InboxContents;
import dev.tendril.subscriptions.NotificationView;
import dev.tendril.subscriptions.SubscriptionStatus;
import dev.tendril.web.webhooks.WebhookSender;
import dev.tendril.web.webhooks.WebhookStore;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/**
 * Gives the webhook sender each subscription's oldest notification, or else its verdict (warning,
 * unknown or clear). A 2xx removes the notification from the inbox. Claiming a webhook only
 * postpones its due time, so it is retried after a crash.
 */
@Component
@Import(WebhookSender.class)
final class InboxWebhookQueue implements WebhookStore {
  private static final int MAX_VERDICT_ROWS = 20;
  private static final Duration STATUS_RETRY = Duration.ofSeconds(15);
  private static final Receiver WEBHOOK = new Receiver("webhook", null, null);

  /** The webhook body. {@code removed} counts all notifications ever evicted unacknowledged. */
  record NotificationPayload(
      @JsonUnwrapped NotificationView notification, long removed, Verdict verdict) {}

  /** The webhook body when the verdict changes to or from uncertain without a notification. */
  record StatusPayload(
      String id, UUID subscription, String kind, Instant time, long removed, Verdict verdict) {}

  private record ClaimedWebhook(
      UUID subscription, String url, String secret, int failures, boolean doubts) {}

  private final JdbcClient db;
  private final InboxReader inboxes;
  private final SubscriptionStatusReader verdicts;
  private final DeliveryReceiptRecorder receipts;
  private final Clock clock;

  InboxWebhookQueue(
      JdbcClient db,
      InboxReader inboxes,
      SubscriptionStatusReader verdicts,
      DeliveryReceiptRecorder receipts,
      Clock clock) {
    this.db = db;
    this.inboxes = inboxes;
    this.verdicts = verdicts;
    this.receipts = receipts;
    this.clock = clock;
  }

  /** Calls a webhook as soon as its inbox changes, and not at the sender's next poll. */
  @Bean
  InitializingBean sendOnInboxChange(InboxChangeNotifier notifier, WebhookSender sender) {
    return () -> notifier.onWake(changed -> sender.sendSoon());
  }

  @Override
  public List<Claim> claim(int most, Duration timeout) {
    List<ClaimedWebhook> due = claimDue(most, timeout);
    if (due.isEmpty()) {
      return List.of();
    }
    var requests = due.stream().map(to -> new ReadRequest(to.subscription(), 0, 1, false));
    List<Optional<InboxContents>> found = inboxes.read(requests.toList());
    List<Claim> claims = new ArrayList<>();
    for (int i = 0; i < due.size(); i++) {
      ClaimedWebhook to = due.get(i);
      found.get(i).flatMap(contents -> next(to, contents)).ifPresent(claims::add);
    }
    return claims;
  }

  /**
   * Schedules a status call for each webhook whose verdict changed to or from uncertain. A server
   * delay raises no notification, so the receiver would otherwise take silence as safe.
   */
  @Scheduled(fixedDelay = 1_000)
  void scheduleStatusCalls() {
    Map<UUID, Boolean> told = new HashMap<>();
    db.sql(
            """
            SELECT id, webhook_doubts FROM subscriptions
            WHERE webhook IS NOT NULL AND webhook_due IS NOT NULL AND webhook_status_due IS NULL
              AND state <> 'pending' AND NOT (state = 'ended' AND webhook_doubts)
            """)
        .query(
            row -> {
              told.put(JdbcColumnConverter.uuid(row, "id"), row.getBoolean("webhook_doubts"));
            });
    if (told.isEmpty()) {
      return;
    }
    for (var status : verdicts.statuses(told.keySet(), false).entrySet()) {
      UUID id = status.getKey();
      if (!Boolean.valueOf(inDoubt(status.getValue())).equals(told.get(id))) {
        db.sql("UPDATE subscriptions SET webhook_status_due = '-infinity' WHERE id = ?")
            .param(id)
            .update();
      }
    }
  }

  private static boolean inDoubt(SubscriptionStatus status) {
    return !status.verdict().reasons().isEmpty();
  }

  /** The commit does not wait for the disk: if a crash undoes a claim, the call is repeated. */
  private List<ClaimedWebhook> claimDue(int most, Duration timeout) {
    Instant now = clock.instant();
    return db.sql(
            """
            UPDATE subscriptions SET webhook_due = :until WHERE id = ANY(ARRAY(
              SELECT id FROM subscriptions
              WHERE webhook IS NOT NULL AND webhook_due <= :now AND unchecked_revocations = 0
                AND (backlog > 0 OR webhook_status_due <= :now)
              ORDER BY backlog = 0, webhook_failures > 0, priority DESC, webhook_due
              LIMIT :most FOR NO KEY UPDATE SKIP LOCKED))
            RETURNING id AS subscription, webhook AS url, webhook_secret AS secret,
              webhook_failures AS failures, webhook_doubts AS doubts,
              set_config('synchronous_commit', 'off', true)
            """)
        .param("until", JdbcColumnConverter.timestamp(now.plus(timeout)))
        .param("now", JdbcColumnConverter.timestamp(now))
        .param("most", most)
        .query(ClaimedWebhook.class)
        .list();
  }

  /** The oldest notification, or else the status if the verdict's certainty has changed. */
  private Optional<Claim> next(ClaimedWebhook claim, InboxContents contents) {
    SubscriptionStatus status = contents.status();
    boolean doubts = inDoubt(status);
    NotificationView oldest = contents.items().isEmpty() ? null : contents.items().get(0);
    if (oldest == null && doubts == claim.doubts()) {
      recordSuccess(claim, doubts);
      return Optional.empty();
    }
    Verdict verdict = status.verdict().limitedTo(MAX_VERDICT_ROWS);
    String id =
        oldest == null ? claim.subscription() + "_status_" + UUID.randomUUID() : oldest.id();
    Object body =
        oldest == null
            ? new StatusPayload(
                id, claim.subscription(), "status", clock.instant(), status.removed(), verdict)
            : new NotificationPayload(oldest, status.removed(), verdict);
    String json = JsonMappers.TEXT.writeValueAsString(body);
    Consumer<Attempt> onAttempt =
        attempt -> recordAttempt(claim, oldest == null ? null : id, doubts, attempt);
    Webhook webhook = new Webhook(claim.url(), claim.secret());
    return Optional.of(new Claim(webhook, id, json, claim.failures(), onAttempt));
  }

  private void recordAttempt(
      ClaimedWebhook claim, @Nullable String notification, boolean doubts, Attempt attempt) {
    Instant now = clock.instant();
    if (attempt.result().delivered()) {
      if (notification != null) {
        receipts.receive(claim.subscription(), List.of(notification), WEBHOOK);
      }
      recordSuccess(claim, doubts);
    } else if (attempt.pause() == null) {
      schedule(claim, null, 0, "The receiver answered 410, so it is called no more.");
    } else if (notification == null) {
      // Back off only the status call, so the next notification is still sent at once.
      db.sql("UPDATE subscriptions SET webhook_status_due = ? WHERE id = ?")
          .params(JdbcColumnConverter.timestamp(now.plus(STATUS_RETRY)), claim.subscription())
          .update();
      schedule(claim, now, claim.failures(), attempt.result().problem());
    } else {
      schedule(claim, now.plus(attempt.pause()), attempt.failures(), attempt.result().problem());
    }
  }

  private void recordSuccess(ClaimedWebhook claim, boolean doubts) {
    db.sql(
            """
            UPDATE subscriptions SET webhook_due = ?, webhook_failures = 0, webhook_problem = NULL,
              webhook_doubts = ?, webhook_status_due = NULL
            WHERE id = ?
            """)
        .params(JdbcColumnConverter.timestamp(clock.instant()), doubts, claim.subscription())
        .update();
  }

  private void schedule(
      ClaimedWebhook claim, @Nullable Instant due, int failures, @Nullable String problem) {
    db.sql(
            """
            UPDATE subscriptions SET webhook_due = ?, webhook_failures = ?, webhook_problem = ?
            WHERE id = ?
            """)
        .param(due == null ? null : JdbcColumnConverter.timestamp(due))
        .param(failures)
        .param(problem)
        .param(claim.subscription())
        .update();
  }
}
