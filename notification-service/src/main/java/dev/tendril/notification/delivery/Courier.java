package dev.tendril.notification.delivery;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.tendril.api.Webhook;
import dev.tendril.dens.api.NotificationView;
import dev.tendril.model.Json;
import dev.tendril.notification.Columns;
import dev.tendril.notification.inbox.Inboxes;
import dev.tendril.notification.inbox.Inboxes.Contents;
import dev.tendril.notification.inbox.Inboxes.Look;
import dev.tendril.notification.inbox.Receipts;
import dev.tendril.notification.inbox.Receipts.Receiver;
import dev.tendril.platform.Chores;
import dev.tendril.platform.Chores.Chore;
import dev.tendril.platform.changes.Rows;
import dev.tendril.web.webhooks.Attempt;
import dev.tendril.web.webhooks.Webhooks;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/**
 * Posts notifications to webhooks, one at a time for each subscription so that they stay in order.
 * A 2xx is the acknowledgement. An instance claims a call by moving its due time past the longest
 * that a call takes, so another takes over if it dies.
 */
@Component
final class Courier {
  private static final int MOST_CALLS = 1_000;
  private static final Receiver WEBHOOK = new Receiver("webhook", null);

  /** What is posted: the notification, and how many have ever been removed unacknowledged. */
  record Parcel(@JsonUnwrapped NotificationView notification, long removed) {}

  private record Claim(UUID subscription, Webhook webhook, int failures) {}

  private record Call(Claim claim, String notification, CompletableFuture<Attempt> attempt) {}

  private final JdbcClient db;
  private final Inboxes inboxes;
  private final Receipts receipts;
  private final Webhooks webhooks;
  private final Clock clock;
  private final Chore chore;
  private final List<Call> calls = new ArrayList<>();

  Courier(
      JdbcClient db,
      Inboxes inboxes,
      Receipts receipts,
      Webhooks webhooks,
      Clock clock,
      Chores chores) {
    this.db = db;
    this.inboxes = inboxes;
    this.receipts = receipts;
    this.webhooks = webhooks;
    this.clock = clock;
    this.chore = chores.every(Duration.ofMillis(250), "webhooks", this::round);
  }

  private void round() {
    for (Call call : calls.stream().filter(open -> open.attempt().isDone()).toList()) {
      settle(call.claim(), call.notification(), call.attempt().join());
      calls.remove(call);
    }
    List<Claim> claims = claim();
    if (claims.isEmpty()) {
      return;
    }
    List<Optional<Contents>> found =
        inboxes.read(
            claims.stream().map(claim -> new Look(claim.subscription(), 0, 1, false)).toList());
    for (int i = 0; i < claims.size(); i++) {
      Claim claim = claims.get(i);
      found
          .get(i)
          .filter(contents -> !contents.items().isEmpty())
          .ifPresentOrElse(contents -> call(claim, contents), () -> release(claim));
    }
  }

  private List<Claim> claim() {
    Instant now = clock.instant();
    return db.sql(
            """
            UPDATE subscriptions SET webhook_due = ? WHERE id = ANY(ARRAY(
              SELECT id FROM subscriptions
              WHERE webhook IS NOT NULL AND backlog > 0 AND webhook_due <= ?
              ORDER BY webhook_failures > 0, priority DESC, webhook_due
              LIMIT ? FOR NO KEY UPDATE SKIP LOCKED))
            RETURNING id, webhook, webhook_secret, webhook_failures
            """)
        .params(
            Rows.timestamp(now.plus(Webhooks.LONGEST)),
            Rows.timestamp(now),
            MOST_CALLS - calls.size())
        .query(
            (row, index) ->
                new Claim(
                    Columns.uuid(row, "id"),
                    new Webhook(row.getString("webhook"), row.getString("webhook_secret")),
                    row.getInt("webhook_failures")))
        .list();
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Asking for a round cannot fail.
  private void call(Claim claim, Contents contents) {
    NotificationView oldest = contents.items().get(0);
    String body = Json.TEXT.writeValueAsString(new Parcel(oldest, contents.removed()));
    CompletableFuture<Attempt> attempt = webhooks.send(claim.webhook(), oldest.id(), body);
    calls.add(new Call(claim, oldest.id(), attempt));
    attempt.thenRun(chore::soon);
  }

  private void settle(Claim claim, String notification, Attempt attempt) {
    Instant now = clock.instant();
    if (attempt.delivered()) {
      receipts.acknowledge(claim.subscription(), List.of(notification), WEBHOOK);
      schedule(claim, now, 0, null);
    } else if (attempt.gone()) {
      schedule(claim, null, 0, "The receiver answered 410, so it is called no more.");
    } else {
      int failures = claim.failures() + 1;
      schedule(claim, now.plus(attempt.pause(failures)), failures, attempt.problem());
    }
  }

  private void release(Claim claim) {
    schedule(claim, clock.instant(), claim.failures(), null);
  }

  private void schedule(
      Claim claim, @Nullable Instant due, int failures, @Nullable String problem) {
    db.sql(
            """
            UPDATE subscriptions SET webhook_due = ?, webhook_failures = ?, webhook_problem = ?
            WHERE id = ?
            """)
        .param(due == null ? null : Rows.timestamp(due))
        .param(failures)
        .param(problem)
        .param(claim.subscription())
        .update();
  }
}
