package dev.tendril.dens.state;

import dev.tendril.model.ApiCaller;
import dev.tendril.model.WatchRequest;
import java.time.Instant;
import java.util.UUID;

/** The part of a subscription that never changes, and so is the same at every node. */
public interface SubscriptionSpec {
  UUID id();

  Instant created();

  WatchRequest watch();

  SubscriptionOptions options();

  default String owner() {
    return watch().reader().owner();
  }

  /** Whether the reader owns the subscription. Only an owner's read counts as a delivery. */
  default boolean ownedBy(ApiCaller reader) {
    return owner().equals(reader.owner());
  }
}
