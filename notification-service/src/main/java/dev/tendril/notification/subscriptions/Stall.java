package dev.tendril.notification.subscriptions;

import static dev.tendril.model.Component.QUERY;

import dev.tendril.platform.Chores;
import dev.tendril.platform.Outage;
import dev.tendril.platform.broker.Broker;
import dev.tendril.platform.peers.Peers;
import java.time.Duration;
import org.springframework.stereotype.Component;

/**
 * Whether alerts are being held up, so that silence means nothing. The hub counts as stalled unless
 * query-service has lately said otherwise, with the broker in reach.
 */
@Component
public final class Stall {
  private static final long TRUST = Duration.ofSeconds(5).toNanos();

  record HubClock(boolean stalled) {}

  private final Peers peers;
  private final Broker broker;
  private volatile long trustedUntil = System.nanoTime() + TRUST;

  Stall(Peers peers, Broker broker, Chores chores) {
    this.peers = peers;
    this.broker = broker;
    chores.every(Duration.ofSeconds(1), "stall", this::ask);
  }

  public boolean stalled() {
    return System.nanoTime() - trustedUntil >= 0;
  }

  private void ask() {
    try {
      if (peers.get(QUERY, "/internal/watches/clock", HubClock.class).stalled()) {
        trustedUntil = System.nanoTime();
      } else if (broker.connected()) {
        trustedUntil = System.nanoTime() + TRUST;
      }
    } catch (Outage expected) {
      // The trust runs out by itself.
    }
  }
}
