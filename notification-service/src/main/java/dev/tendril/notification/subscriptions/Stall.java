package dev.tendril.notification.subscriptions;

import static dev.tendril.model.Component.QUERY;

import dev.tendril.platform.Chores;
import dev.tendril.platform.Outage;
import dev.tendril.platform.broker.Broker;
import dev.tendril.platform.peers.Peers;
import java.time.Duration;
import java.util.Set;
import java.util.UUID;
import org.springframework.stereotype.Component;

/**
 * Whether alerts are being held up, so that silence means nothing. The hub counts as stalled unless
 * query-service has lately said otherwise, with the broker in reach.
 */
@Component
public final class Stall {
  private static final long TRUST = Duration.ofSeconds(5).toNanos();

  /** Whether everybody's alerts are held up, and otherwise whose. */
  public record HubClock(boolean stalled, Set<UUID> held) {}

  private final Peers peers;
  private final Broker broker;
  private volatile long trustedUntil = System.nanoTime() + TRUST;

  private volatile Set<UUID> held = Set.of();

  Stall(Peers peers, Broker broker, Chores chores) {
    this.peers = peers;
    this.broker = broker;
    chores.every(Duration.ofSeconds(1), "stall", this::ask);
  }

  public HubClock now() {
    return new HubClock(System.nanoTime() - trustedUntil >= 0, held);
  }

  public boolean stalled(UUID subscription) {
    HubClock now = now();
    return now.stalled() || now.held().contains(subscription);
  }

  private void ask() {
    try {
      HubClock told = peers.get(QUERY, "/internal/watches/clock", HubClock.class);
      held = told.held();
      if (told.stalled()) {
        trustedUntil = System.nanoTime();
      } else if (broker.connected()) {
        trustedUntil = System.nanoTime() + TRUST;
      }
    } catch (Outage expected) {
      // The trust runs out by itself.
    }
  }
}
