package dev.tendril.agent.alerts;

import dev.tendril.agent.http.AgentHttpExchange;
import dev.tendril.agent.http.AgentHttpServer;
import dev.tendril.agent.site.CompiledSiteCharter;
import dev.tendril.agent.site.SiteCharterCache;
import dev.tendril.api.ApiException;
import dev.tendril.api.PagingParams;
import dev.tendril.dens.AgentReplica;
import dev.tendril.dens.state.SubscriptionEntry;
import dev.tendril.dens.state.SubscriptionOptions;
import dev.tendril.dpl.watching.SubscriptionValidator;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.BadInputException;
import dev.tendril.model.SubjectId;
import dev.tendril.model.WatchRequest;
import dev.tendril.subscriptions.OwnerSubscriptionLimit;
import dev.tendril.subscriptions.SubscriptionRequest;
import dev.tendril.subscriptions.SubscriptionState;
import dev.tendril.subscriptions.SubscriptionView;
import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;

/** The routes that create, list, read and delete subscriptions, with the hub's validation. */
record AgentSubscriptionRoutes(
    AgentReplica replica,
    SiteCharterCache site,
    SiteSubscriptionLookup subscriptions,
    AgentSubscriptionMapper views,
    SubscriptionWaiters waiters) {
  private static final Duration TO_INSTALL = Duration.ofSeconds(8);

  /** How long to wait for some agent to announce that it receives a type that the query reads. */
  private static final Duration TO_FIND_A_PUBLISHER = Duration.ofSeconds(2);

  void addTo(AgentHttpServer port) {
    port.route("POST", "/v1/subscriptions", this::subscribe);
    port.route("GET", "/v1/subscriptions?service&subject&limit&cursor", this::list);
    port.route("GET", "/v1/subscriptions/{id}", this::get);
    port.route("DELETE", "/v1/subscriptions/{id}", this::unsubscribe);
  }

  private void subscribe(AgentHttpExchange call) throws IOException, InterruptedException {
    SubscriptionRequest request = call.body(SubscriptionRequest.class);
    if (request.webhook() != null) {
      throw new BadInputException(
          "An agent calls no webhooks. Leave 'webhook' out, or subscribe at the hub.");
    }
    site.refresh();
    CompiledSiteCharter rules = site.rules();
    if (rules.charter().edition() == 0) {
      throw new ApiException(503, "This agent has yet to reach its hub, and so knows no types.");
    }
    ApiCaller caller = SiteSubscriptionLookup.subscriber(call);
    WatchRequest watch = request.watch(caller);
    SubscriptionOptions options = request.options(caller);
    SubscriptionValidator.admit(watch, rules.catalog(), rules::service);
    SubscriptionEntry subscription = addWithinLimits(watch, options);
    SubscriptionView view = installed(subscription, caller);
    call.with("Location", "/v1/subscriptions/" + subscription.id())
        .answer(view.state() == SubscriptionState.PENDING ? 202 : 201, view);
  }

  private void list(AgentHttpExchange call) throws IOException {
    ApiCaller caller = SiteSubscriptionLookup.subscriber(call);
    String service = call.query("service");
    String subject = call.query("subject");
    String owner = subject == null ? null : ApiCaller.ownerOf(SubjectId.parse(subject));
    PagingParams paging = call.paging();
    String after = paging.after();
    List<SubscriptionEntry> found =
        replica.subscriptions().stream()
            .filter(it -> subscriptions.covers(caller, it))
            .filter(it -> owner == null || it.owner().equals(owner))
            .filter(it -> service == null || service.equals(it.watch().service()))
            .filter(it -> it.id().toString().compareTo(after) > 0)
            .sorted(Comparator.comparing(it -> it.id().toString()))
            .limit(paging.fetch())
            .toList();
    call.answer(200, paging.page(found, it -> it.id().toString()).map(it -> views.of(it, caller)));
  }

  private void get(AgentHttpExchange call) throws IOException {
    call.answer(200, views.of(subscriptions.of(call), call.caller()));
  }

  private void unsubscribe(AgentHttpExchange call) throws IOException {
    ApiCaller caller = SiteSubscriptionLookup.subscriber(call);
    replica.unsubscribe(subscriptions.endableBy(caller, call.path("id")).id(), caller.id());
    call.answer(204);
  }

  private synchronized SubscriptionEntry addWithinLimits(
      WatchRequest watch, SubscriptionOptions options) {
    String owner = watch.reader().owner();
    var owned = replica.subscriptions().stream().filter(it -> it.owner().equals(owner)).toList();
    OwnerSubscriptionLimit.checkRoom(owned.size(), OwnerSubscriptionLimit.MOST);
    if (watch.query() != null && !watch.caller().admin()) {
      SubscriptionValidator.checkQueryLimit(
          owned.stream()
              .filter(SubscriptionEntry::live)
              .map(it -> it.watch().query())
              .filter(query -> query != null && !query.equals(watch.query()))
              .distinct()
              .count());
    }
    return replica.subscribe(watch, options);
  }

  /** Waits until the subscription is no longer pending, or until a timeout, and returns it. */
  private SubscriptionView installed(SubscriptionEntry made, ApiCaller caller)
      throws InterruptedException {
    long start = System.nanoTime();
    try (SubscriptionWaiters.Waiter waiter = waiters.register(made.id())) {
      while (true) {
        SubscriptionView view = views.of(replica.subscription(made.id()).orElse(made), caller);
        boolean published = replica.coverage(made.id()).unpublished().isEmpty();
        long deadline = start + (published ? TO_INSTALL : TO_FIND_A_PUBLISHER).toNanos();
        if (view.state() != SubscriptionState.PENDING || !waiter.await(deadline)) {
          return view;
        }
      }
    }
  }
}
