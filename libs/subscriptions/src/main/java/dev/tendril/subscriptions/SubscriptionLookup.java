package dev.tendril.subscriptions;

import dev.tendril.api.ApiException;
import dev.tendril.dens.state.SubscriptionSpec;
import dev.tendril.model.ApiCaller;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;

/** Finds the subscriptions of the hub or one agent, and decides who may read and end them. */
public interface SubscriptionLookup<S extends SubscriptionSpec> {
  Pattern CANONICAL_UUID = Pattern.compile("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}");

  Optional<S> find(UUID id);

  /** Whether the API key's own grants let it see, read and acknowledge the subscription. */
  boolean covers(ApiCaller key, S subscription);

  /** Throws the same 404 for a missing subscription as for one that the caller may not see. */
  default S visibleTo(ApiCaller caller, String id) {
    return Optional.of(id)
        .filter(CANONICAL_UUID.asMatchPredicate())
        .map(UUID::fromString)
        .flatMap(this::find)
        .filter(found -> covers(caller, found))
        .orElseThrow(() -> ApiException.missing("subscription", id));
  }

  default S endableBy(ApiCaller caller, String id) {
    S subscription = visibleTo(caller, id);
    if (subscription.options().locked() && !caller.admin()) {
      throw ApiException.forbidden("This subscription is locked. Only an admin can end it.");
    }
    return subscription;
  }
}
