package dev.tendril.notification.subscriptions;

import dev.tendril.api.ApiException;
import dev.tendril.api.Page;
import dev.tendril.api.PagingParams;
import dev.tendril.api.Webhook;
import dev.tendril.dens.state.SubscriptionOptions;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.KeyRole;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubscriptionWatchStatus;
import dev.tendril.model.WatchRequest;
import dev.tendril.platform.trust.AllowRoles;
import dev.tendril.subscriptions.SubscriptionRequest;
import dev.tendril.subscriptions.SubscriptionState;
import dev.tendril.subscriptions.SubscriptionView;
import dev.tendril.subscriptions.SubscriptionView.StorageView;
import dev.tendril.subscriptions.SubscriptionView.WebhookView;
import dev.tendril.web.webhooks.WebhookClient;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.net.URI;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springdoc.core.annotations.ParameterObject;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/v1/subscriptions")
@Tag(name = "Subscriptions")
@AllowRoles({KeyRole.PARTNER, KeyRole.DEVICE, KeyRole.AGENT})
final class SubscriptionController {
  private final SubscriptionRepository subscriptions;
  private final WatchdogReconciler watchdogs;
  private final InboxChangeNotifier notifier;
  private final AlertDelayMonitor delays;
  private final AgentHeartbeatMonitor heartbeats;
  private final WebhookClient webhooks;

  SubscriptionController(
      SubscriptionRepository subscriptions,
      WatchdogReconciler watchdogs,
      InboxChangeNotifier notifier,
      AlertDelayMonitor delays,
      AgentHeartbeatMonitor heartbeats,
      WebhookClient webhooks) {
    this.subscriptions = subscriptions;
    this.watchdogs = watchdogs;
    this.notifier = notifier;
    this.delays = delays;
    this.heartbeats = heartbeats;
    this.webhooks = webhooks;
  }

  @PostMapping
  @Operation(summary = "Subscribe to a standing query or a service")
  @ApiResponse(responseCode = "201", description = "Its watchdog runs")
  @ApiResponse(responseCode = "202", description = "Stored, and pending: it will start by itself")
  ResponseEntity<SubscriptionView> subscribe(
      ApiCaller caller, @RequestBody SubscriptionRequest request) {
    WatchRequest watch = request.watch(caller);
    SubscriptionOptions options = request.options(caller);
    Webhook webhook = request.webhook() == null ? null : webhooks.accept(request.webhook(), null);
    var subscription = subscriptions.add(watch, SubscriptionSettings.of(watch, options, webhook));
    UUID id = subscription.id();
    SubscriptionWatchStatus status;
    try {
      status = watchdogs.start(subscription).orElse(null);
      if (status == null) {
        checkGrant(subscription.watch());
      }
    } catch (ApiException refusal) {
      // A "once" subscription may have fired and ended before query-service could answer.
      subscription =
          subscriptions
              .find(id)
              .filter(it -> it.state() == SubscriptionState.ENDED && it.backlog() > 0)
              .orElse(null);
      if (subscription == null) {
        subscriptions.delete(List.of(id));
        throw refusal;
      }
      status = null;
    }
    // This is the only response that includes the webhook's secret.
    var view = view(subscription, status, true, caller, webhook == null ? null : webhook.secret());
    boolean pending = view.state() == SubscriptionState.PENDING;
    return ResponseEntity.status(pending ? HttpStatus.ACCEPTED : HttpStatus.CREATED)
        .location(URI.create("/v1/subscriptions/" + id))
        .body(view);
  }

  @GetMapping
  @Operation(summary = "List the caller's subscriptions, or everybody's for an admin")
  Page<SubscriptionView> listSubscriptions(
      ApiCaller caller,
      @RequestParam(required = false) @Nullable String service,
      @Parameter(description = "For admins: only this subject's", example = "Worker/alice")
          @RequestParam(required = false)
          @Nullable String subject,
      @ParameterObject PagingParams paging) {
    String wanted = subject == null ? null : ApiCaller.ownerOf(SubjectId.parse(subject));
    if (!caller.admin() && wanted != null && !wanted.equals(caller.owner())) {
      return new Page<>(List.of(), null);
    }
    var found =
        subscriptions.list(caller, caller.admin() ? wanted : caller.owner(), service, paging);
    return paging
        .page(found, stored -> stored.id().toString())
        .map(stored -> view(stored, null, delays.now().delays(stored.id()), caller, null));
  }

  @GetMapping("/{id}")
  @Operation(summary = "Read a subscription, with its backlog, removals and stale subjects")
  SubscriptionView getSubscription(ApiCaller caller, @PathVariable String id) {
    StoredSubscription stored = subscriptions.visibleTo(caller, id);
    return stored.state() == SubscriptionState.ENDED
        ? view(stored, null, delays.now().delays(stored.id()), caller, null)
        : view(stored, watchdogs.status(stored.id()).orElse(null), true, caller, null);
  }

  @DeleteMapping("/{id}")
  @ResponseStatus(HttpStatus.NO_CONTENT)
  @Operation(summary = "End a subscription and empty its inbox; the record stays")
  void unsubscribe(ApiCaller caller, @PathVariable String id) {
    StoredSubscription subscription = subscriptions.endableBy(caller, id);
    List<UUID> gone = List.of(subscription.id());
    subscriptions.delete(gone);
    notifier.wake(gone);
    watchdogs.stop(subscription.id());
  }

  /** Refuses a key that may not use the named query, rather than leave the subscription pending. */
  private static void checkGrant(WatchRequest watch) {
    if (watch.service() != null && !watch.caller().mayUse(watch.service())) {
      throw ApiException.forbidden(
          "This key is not granted service '%s'.".formatted(watch.service()));
    }
  }

  /** Builds the response. {@code live} is the status from query-service, or null if not fetched. */
  private SubscriptionView view(
      StoredSubscription stored,
      @Nullable SubscriptionWatchStatus live,
      boolean stalled,
      ApiCaller to,
      @Nullable String secret) {
    Webhook webhook = stored.terms().webhook();
    SubscriptionSettings terms = stored.terms();
    List<String> unreachable = heartbeats.unreachable(stored.site(), stored.types());
    return new SubscriptionView(
        stored.id(),
        live == null ? stored.state() : SubscriptionState.of(live),
        live == null ? stored.reason() : live.reason(),
        terms.subscriber(),
        stored.created(),
        stored.watch().query(),
        terms.service(),
        live == null ? null : live.version(),
        live == null ? stored.watch().params() : live.params(),
        terms.self(),
        stored.options().locked(),
        stored.options().once(),
        stored.options().priority(),
        StorageView.of(stored.options().storage()),
        webhook == null ? null : new WebhookView(webhook.url(), secret, stored.webhookProblem()),
        live == null ? stored.start() : live.start(),
        stored.backlog(),
        stored.removed(),
        live == null ? null : stale(live, to.admin()),
        unreachable != null || (live == null ? stalled : live.stalled()),
        unreachable,
        null);
  }

  /** The subjects whose readings are too old. Only an admin is sure to get their real ids. */
  private static List<String> stale(SubscriptionWatchStatus live, boolean admin) {
    return admin ? live.reallyStale().stream().map(SubjectId::toString).toList() : live.stale();
  }
}
