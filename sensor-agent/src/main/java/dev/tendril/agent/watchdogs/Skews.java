package dev.tendril.agent.watchdogs;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;

/**
 * How far this agent's clock is ahead of each peer's. It is the least that any message has shown,
 * so that one which was held up on the way is not taken for a wrong clock.
 */
final class Skews {
  private record Seen(Instant sent, Duration skew) {}

  private final Map<String, Seen> peers = new HashMap<>();

  Duration of(String peer, Instant sent, Instant now) {
    Seen last = peers.get(peer);
    Duration skew = Duration.between(sent, now);
    if (last != null && !sent.isBefore(last.sent()) && last.skew().compareTo(skew) < 0) {
      skew = last.skew();
    }
    peers.put(peer, new Seen(sent, skew));
    return skew;
  }

  /** This agent's own clock may have been set. */
  void forget() {
    peers.clear();
  }
}
