package dev.tendril.notification.subscriptions;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.tendril.dens.storage.Policy;
import dev.tendril.dens.storage.Storage;
import dev.tendril.model.SubjectId;
import dev.tendril.model.WatchStatus;
import dev.tendril.web.webhooks.Webhook;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

@Schema(name = "Subscription")
@JsonInclude(JsonInclude.Include.NON_NULL)
record SubscriptionView(
    UUID id,
    State state,
    @Schema(description = "Why it is not active") @Nullable String reason,
    @Schema(example = "Worker/alice") String subscriber,
    Instant created,
    @Nullable String query,
    @Nullable String service,
    @Schema(description = "The version of the service in force") @Nullable Integer version,
    Map<String, Object> params,
    @Nullable String self,
    boolean locked,
    boolean once,
    int priority,
    StorageView storage,
    @Nullable WebhookView webhook,
    @Schema(description = "The number in the change log at which it started") @Nullable Long start,
    @Schema(description = "Notifications that wait to be acknowledged") int backlog,
    @Schema(description = "Notifications removed unacknowledged, ever") long removed,
    @Schema(description = "Subjects of its rows that are stale. Absent when it is not known.")
        @Nullable List<String> stale,
    @Schema(description = "Whether the hub is behind, so that silence means nothing")
        boolean stalled) {

  @JsonInclude(JsonInclude.Include.NON_NULL)
  record StorageView(
      Policy policy, int limit, @Schema(description = "In seconds") @Nullable Double validFor) {}

  @JsonInclude(JsonInclude.Include.NON_NULL)
  record WebhookView(
      String url,
      @Schema(description = "Shown only when the subscription is made") @Nullable String secret,
      @Schema(description = "Why the last call failed, if it did") @Nullable String problem) {}

  /** The one answer that shows the webhook's secret. */
  static SubscriptionView created(Subscription stored, @Nullable WatchStatus live, boolean admin) {
    return of(stored, stored.terms().webhook(), live, true, admin);
  }

  /** With what the watchdog has just said, if it was asked and answered. */
  static SubscriptionView of(
      Subscription stored, @Nullable WatchStatus live, boolean stalled, boolean admin) {
    Webhook webhook = stored.terms().webhook();
    return of(stored, webhook == null ? null : webhook.withoutSecret(), live, stalled, admin);
  }

  private static SubscriptionView of(
      Subscription stored,
      @Nullable Webhook webhook,
      @Nullable WatchStatus live,
      boolean stalled,
      boolean admin) {
    Terms terms = stored.terms();
    Storage storage = terms.storage();
    return new SubscriptionView(
        stored.id(),
        live == null ? stored.state() : State.of(live),
        live == null ? stored.reason() : live.reason(),
        terms.subscriber(),
        stored.created(),
        stored.watch().query(),
        terms.service(),
        live == null ? null : live.version(),
        live == null ? stored.watch().params() : live.params(),
        terms.self(),
        terms.locked(),
        terms.once(),
        terms.priority(),
        new StorageView(
            storage.policy(),
            storage.limit(),
            storage.validFor() == null ? null : storage.validFor().toMillis() / 1e3),
        webhook == null
            ? null
            : new WebhookView(webhook.url(), webhook.secret(), stored.webhookProblem()),
        live == null ? stored.start() : live.start(),
        stored.backlog(),
        stored.removed(),
        live == null ? null : stale(live, admin),
        live == null ? stalled : live.stalled());
  }

  /** Named as in the inbox, where an admin sees the real subjects. */
  private static List<String> stale(WatchStatus live, boolean admin) {
    return admin ? live.reallyStale().stream().map(SubjectId::toString).toList() : live.stale();
  }
}
