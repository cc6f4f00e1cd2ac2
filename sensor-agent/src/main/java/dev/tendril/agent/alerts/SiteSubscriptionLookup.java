package dev.tendril.agent.alerts;

import dev.tendril.agent.http.AgentHttpExchange;
import dev.tendril.agent.site.CompiledSiteCharter;
import dev.tendril.agent.site.SiteCharterCache;
import dev.tendril.api.ApiException;
import dev.tendril.dens.AgentReplica;
import dev.tendril.dens.state.SubscriptionEntry;
import dev.tendril.dpl.watching.SubscriptionValidator;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.KeyRole;
import dev.tendril.subscriptions.SubscriptionLookup;
import java.util.Optional;
import java.util.UUID;

/** Finds subscriptions in this agent's replica, and checks that an API key may see them. */
record SiteSubscriptionLookup(AgentReplica replica, SiteCharterCache site)
    implements SubscriptionLookup<SubscriptionEntry> {
  static ApiCaller subscriber(AgentHttpExchange call) {
    ApiCaller caller = call.caller();
    if (caller.role() == KeyRole.ISSUER) {
      throw ApiException.forbidden("This call needs an admin, partner, device or agent key.");
    }
    return caller;
  }

  /** The subscription that the call's path names. */
  SubscriptionEntry of(AgentHttpExchange call) {
    return visibleTo(subscriber(call), call.path("id"));
  }

  @Override
  public Optional<SubscriptionEntry> find(UUID id) {
    return replica.subscription(id);
  }

  @Override
  public boolean covers(ApiCaller key, SubscriptionEntry subscription) {
    CompiledSiteCharter rules = site.rules();
    return SubscriptionValidator.covers(key, subscription.watch(), rules.catalog(), rules::service);
  }
}
