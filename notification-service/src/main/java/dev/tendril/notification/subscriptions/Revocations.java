package dev.tendril.notification.subscriptions;

import static dev.tendril.model.Component.GATEWAY;

import dev.tendril.model.events.Revocation;
import dev.tendril.platform.broker.Broker;
import dev.tendril.platform.broker.Channels;
import dev.tendril.platform.peers.Peers;
import java.util.List;
import java.util.UUID;
import org.springframework.stereotype.Component;

/** Deletes the subscriptions of an owner who has lost her last key. */
@Component
final class Revocations {
  record Owner(List<String> keys) {}

  private final Subscriptions subscriptions;
  private final Peers peers;
  private final Wakes wakes;

  Revocations(Subscriptions subscriptions, Peers peers, Wakes wakes, Broker broker) {
    this.subscriptions = subscriptions;
    this.peers = peers;
    this.wakes = wakes;
    broker.consume(Channels.REVOCATIONS, revocations -> revocations.forEach(this::revoke));
  }

  private void revoke(Revocation revocation) {
    subscriptions.bar(revocation.keyId(), revocation.owner());
    List<UUID> hers = subscriptions.ownedBy(revocation.owner());
    if (revocation.last() && !hers.isEmpty() && stillKeyless(revocation.owner())) {
      subscriptions.delete(hers);
      wakes.wake(hers);
    }
  }

  /** A message that comes late, or twice, must not take the warnings from her new phone. */
  private boolean stillKeyless(String owner) {
    return peers
        .get(GATEWAY, Peers.path("/internal/owners?owner={owner}", owner), Owner.class)
        .keys()
        .isEmpty();
  }
}
