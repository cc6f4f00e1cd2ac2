package dev.tendril.notification.coverage;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.tendril.api.Page;
import dev.tendril.api.PagingParams;
import dev.tendril.history.LifelogReader;
import dev.tendril.history.state.CurrentStates;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.NameRules;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import dev.tendril.model.TypeCatalog;
import dev.tendril.model.Verdict;
import dev.tendril.notification.coverage.QuerySubscriberFinder.Candidate;
import dev.tendril.notification.subscriptions.StoredSubscription;
import dev.tendril.notification.subscriptions.SubscriptionRepository;
import dev.tendril.notification.subscriptions.SubscriptionSettings;
import dev.tendril.notification.subscriptions.SubscriptionStatusReader;
import dev.tendril.subscriptions.SubscriptionState;
import dev.tendril.subscriptions.SubscriptionStatus;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springdoc.core.annotations.ParameterObject;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

/** Tells admins whom the alerts protect at this moment. */
@RestController
@Tag(name = "Subscriptions")
final class AlertCoverageController {
  private static final Verdict NOT_SUBSCRIBED =
      Verdict.unknown(
          Verdict.ReasonCode.INACTIVE, "Has a key for this service, but has not switched it on.");

  @Schema(name = "Cover")
  record SubscriberCoverage(
      @Schema(example = "Worker/alice") String subscriber,
      @Schema(description = "Null for a subject who has a key, and no subscription")
          @Nullable UUID subscription,
      @Nullable SubscriptionState state,
      @Schema(description = "Why it is not active") @Nullable String reason,
      Verdict verdict,
      @Schema(description = "Whether a key of the subscriber is granted the service")
          boolean hasKey,
      boolean locked,
      @Schema(description = "Those that it sets; the rest have the service's defaults")
          Map<String, Object> params,
      @Schema(description = "The time of the subscriber's newest reading; null if there is none")
          @Nullable Instant lastHeard,
      @Schema(description = "Never heard, or not within its type's `fresh`") boolean stale,
      @Schema(description = "When her device last gave a receipt") @Nullable Instant lastReceived,
      @Schema(description = "When she herself last acknowledged")
          @Nullable Instant lastAcknowledged,
      @Schema(description = "Notifications that wait to be acknowledged") int backlog,
      @Schema(description = "Notifications removed unacknowledged, ever") long removed) {}

  @JsonInclude(JsonInclude.Include.NON_NULL)
  record SubscriberVerdict(
      UUID subscription,
      @Schema(example = "Worker/alice") String subscriber,
      @Nullable String service,
      @Nullable String self,
      Verdict verdict) {}

  private final QuerySubscriberFinder finder;
  private final SubscriptionRepository subscriptions;
  private final SubscriptionStatusReader verdicts;
  private final LifelogReader lifelog;
  private final Clock clock;

  AlertCoverageController(
      QuerySubscriberFinder finder,
      SubscriptionRepository subscriptions,
      SubscriptionStatusReader verdicts,
      LifelogReader lifelog,
      Clock clock) {
    this.finder = finder;
    this.subscriptions = subscriptions;
    this.verdicts = verdicts;
    this.lifelog = lifelog;
    this.clock = clock;
  }

  @GetMapping("/v1/services/{name}/coverage")
  @Operation(summary = "List each subscriber's verdict, and who has a key but no subscription")
  Page<SubscriberCoverage> coverage(
      @PathVariable String name, @ParameterObject PagingParams paging) {
    Page<Candidate> page =
        paging.page(finder.list(NameRules.definition("service", name), paging), Candidate::cursor);
    TypeCatalog catalog = lifelog.catalog();
    var selves = page.items().stream().map(Candidate::self).filter(Objects::nonNull);
    Map<SubjectId, Instant> heard = lastHeard(selves.toList(), catalog);
    var subscribed = page.items().stream().map(Candidate::subscription).filter(Objects::nonNull);
    var statuses = verdicts.statuses(subscribed.map(StoredSubscription::id).toList(), true);
    return page.map(
        candidate -> {
          SubjectId self = candidate.self();
          Instant last = self == null ? null : heard.get(self);
          StoredSubscription listed = candidate.subscription();
          SubscriptionStatus status = listed == null ? null : statuses.get(listed.id());
          // A subscription with no status was deleted after it was listed.
          StoredSubscription stored = status == null ? null : listed;
          return new SubscriberCoverage(
              candidate.name(),
              stored == null ? null : stored.id(),
              status == null ? null : status.state(),
              status == null ? null : status.reason(),
              status == null ? NOT_SUBSCRIBED : status.verdict(),
              candidate.hasKey(),
              stored != null && stored.options().locked(),
              stored == null ? Map.of() : stored.watch().params(),
              last,
              self != null && stale(self, last, catalog),
              stored == null ? null : stored.received(),
              stored == null ? null : stored.acknowledged(),
              stored == null ? 0 : stored.backlog(),
              stored == null ? 0 : stored.removed());
        });
  }

  /** Lists many subscriptions' safety states in one call, for the console's live map. */
  @GetMapping("/v1/verdicts")
  @Operation(summary = "List the verdict of each subscription that has not ended")
  Page<SubscriberVerdict> listVerdicts(ApiCaller caller, @ParameterObject PagingParams paging) {
    Page<StoredSubscription> page =
        paging.page(subscriptions.list(caller, null, null, paging), each -> each.id().toString());
    Map<UUID, SubscriptionStatus> statuses =
        verdicts.statuses(page.items().stream().map(StoredSubscription::id).toList(), true);
    List<SubscriberVerdict> items = new ArrayList<>();
    for (StoredSubscription stored : page.items()) {
      SubscriptionStatus status = statuses.get(stored.id());
      if (status != null && status.state() != SubscriptionState.ENDED) {
        SubscriptionSettings terms = stored.terms();
        items.add(
            new SubscriberVerdict(
                stored.id(), terms.subscriber(), terms.service(), terms.self(), status.verdict()));
      }
    }
    return new Page<>(items, page.next());
  }

  private boolean stale(SubjectId subject, @Nullable Instant heard, TypeCatalog catalog) {
    Optional<Duration> fresh = catalog.fresh(subject.type());
    return heard == null || fresh.map(heard::plus).filter(clock.instant()::isAfter).isPresent();
  }

  private Map<SubjectId, Instant> lastHeard(List<SubjectId> subjects, TypeCatalog catalog) {
    Map<SubjectId, Instant> heard = new HashMap<>();
    for (SubjectState state : CurrentStates.statesOf(lifelog.states().findEach(subjects))) {
      Instant last = state.heard(catalog.staticProperties(state.subject().type()));
      if (last != null) {
        heard.put(state.subject(), last);
      }
    }
    return heard;
  }
}
