package dev.tendril.view.pushes;

import static dev.tendril.platform.JdbcColumnConverter.json;

import dev.tendril.api.Page;
import dev.tendril.api.PagingParams;
import dev.tendril.api.Webhook;
import dev.tendril.model.JsonMappers;
import dev.tendril.platform.JdbcColumnConverter;
import dev.tendril.platform.OutageException;
import dev.tendril.view.pushes.ViewWebhookDelivery.Call;
import dev.tendril.view.pushes.ViewWebhookOutbox.Message;
import dev.tendril.web.webhooks.WebhookCallResult;
import dev.tendril.web.webhooks.WebhookStore;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Stores each view's webhook and its delivery log, and claims due webhooks for the sender. */
@Component
public final class ViewWebhookRepository implements WebhookStore {
  @Schema(name = "ViewPush")
  public record Status(
      @Schema(allowableValues = {"active", "failing", "gone"}) String state,
      @Schema(description = "Changed rows that it has yet to hear of", example = "0")
          long backlog) {}

  private record DueWebhook(long view, String url, String secret, int failures) {}

  private static final Logger logger = LoggerFactory.getLogger(ViewWebhookRepository.class);

  private final JdbcClient db;
  private final ViewWebhookOutbox outbox;
  private final Clock clock;

  ViewWebhookRepository(JdbcClient db, ViewWebhookOutbox outbox, Clock clock) {
    this.db = db;
    this.outbox = outbox;
    this.clock = clock;
  }

  public Optional<Webhook> webhook(long view) {
    return db.sql("SELECT url, secret FROM webhooks WHERE view = ?")
        .param(view)
        .query((row, index) -> new Webhook(row.getString(1), row.getString(2)))
        .optional();
  }

  /**
   * Sets or removes the webhook. A new URL gets every row and an empty log; an unchanged URL is
   * retried at once. The caller must hold the view's lock.
   */
  public void set(long view, @Nullable Webhook webhook) {
    String retry =
        "UPDATE webhooks SET secret = ?, failures = 0, due = now() WHERE view = ? AND url = ?";
    if (webhook != null
        && db.sql(retry).param(webhook.secret()).params(view, webhook.url()).update() > 0) {
      return;
    }
    db.sql("DELETE FROM webhooks WHERE view = ?").param(view).update();
    db.sql("DELETE FROM unsent WHERE view = ?").param(view).update();
    if (webhook != null) {
      String insert = "INSERT INTO webhooks (secret, view, url) VALUES (?, ?, ?)";
      db.sql(insert).param(webhook.secret()).params(view, webhook.url()).update();
      outbox.allChanged(view);
    }
  }

  public Optional<Status> status(long view) {
    return db.sql(
            """
            SELECT CASE WHEN due IS NULL THEN 'gone' WHEN failures > 0 THEN 'failing' ELSE 'active' END,
              (SELECT count(*) FROM unsent u WHERE u.view = w.view)
              + coalesce((SELECT size FROM deliveries d WHERE d.view = w.view AND state = 'pending'), 0)
            FROM webhooks w WHERE view = ?
            """)
        .param(view)
        .query((row, index) -> new Status(row.getString(1), row.getLong(2)))
        .optional();
  }

  /** Returns the delivery log, newest first. */
  public Page<ViewWebhookDelivery> log(long view, PagingParams paging) {
    List<ViewWebhookDelivery> deliveries =
        db.sql(
                """
                SELECT serial, id, created, state, size, attempts, latest FROM deliveries
                WHERE view = ? AND serial < ? ORDER BY serial DESC LIMIT ?
                """)
            .params(view, paging.after(Long::parseLong).orElse(Long.MAX_VALUE), paging.fetch())
            .query(
                (row, index) ->
                    new ViewWebhookDelivery(
                        row.getLong("serial"),
                        row.getString("id"),
                        JdbcColumnConverter.instant(row, "created"),
                        row.getString("state"),
                        row.getInt("size"),
                        row.getInt("attempts"),
                        List.of(json(row, "latest", Call[].class))))
            .list();
    return paging.page(deliveries, delivery -> Long.toString(delivery.serial()));
  }

  @Override
  public List<Claim> claim(int most, Duration timeout) {
    List<DueWebhook> due =
        db.sql(
                """
                UPDATE webhooks SET claimed_until = now() + make_interval(secs => ?) WHERE view IN (
                  SELECT view FROM webhooks w WHERE due <= now() AND claimed_until <= now()
                    AND (EXISTS (SELECT FROM deliveries d WHERE d.view = w.view AND state = 'pending')
                      OR (SELECT true FROM unsent u WHERE u.view = w.view LIMIT 1))
                  LIMIT ? FOR NO KEY UPDATE SKIP LOCKED)
                RETURNING view, url, secret, failures
                """)
            .params(timeout.toSeconds(), most)
            .query(DueWebhook.class)
            .list();
    List<Claim> claims = new ArrayList<>();
    for (DueWebhook to : due) {
      try {
        nextMessage(to).ifPresent(claims::add);
      } catch (RuntimeException e) {
        if (OutageException.isOutage(e)) {
          throw e;
        }
        // The other webhooks are claimed too, and must not wait for this one.
        logger.error("Composing a message for view {} failed", to.view(), e);
      }
    }
    return claims;
  }

  /** Gives up the claim on the webhook if there is nothing to send. */
  private Optional<Claim> nextMessage(DueWebhook to) {
    Message next = outbox.next(to.view(), to.url()).orElse(null);
    if (next == null) {
      db.sql("UPDATE webhooks SET claimed_until = now() WHERE view = ? AND url = ?")
          .params(to.view(), to.url())
          .update();
      return Optional.empty();
    }
    Webhook webhook = new Webhook(to.url(), to.secret());
    Consumer<Attempt> recorder = attempt -> recordAttempt(to, next, attempt);
    return Optional.of(new Claim(webhook, next.id(), next.body(), to.failures(), recorder));
  }

  private void recordAttempt(DueWebhook to, Message message, Attempt attempt) {
    WebhookCallResult result = attempt.result();
    Call call = new Call(clock.instant(), result.status(), result.problem());
    db.sql(
            """
            UPDATE deliveries SET attempts = attempts + 1,
              latest = jsonb_path_query_array(:call::jsonb || latest, '$[0 to 9]'),
              state = CASE WHEN :delivered THEN 'delivered' ELSE state END,
              keys = CASE WHEN NOT :delivered THEN keys END,
              types = CASE WHEN NOT :delivered THEN types END,
              body = CASE WHEN NOT :delivered THEN body END
            WHERE view = :view AND serial = :serial
            """)
        .param("call", JsonMappers.TEXT.writeValueAsString(List.of(call)))
        .param("delivered", result.delivered())
        .param("view", to.view())
        .param("serial", message.serial())
        .update();
    db.sql(
            """
            UPDATE webhooks SET claimed_until = now(), due = now() + ?::bigint * interval '1 ms', failures = ?
            WHERE view = ? AND url = ?
            """)
        .param(attempt.pause() == null ? null : attempt.pause().toMillis())
        .params(attempt.failures(), to.view(), to.url())
        .update();
  }
}
