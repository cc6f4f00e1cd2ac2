package dev.tendril.agent.alerts;

import dev.tendril.api.Problem;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Wakes the calls that wait on a subscription. */
final class Bells {
  private static final int MOST_LISTENERS = 100;

  /** Nobody rings when a subject's agent goes quiet, so a listener looks this often anyway. */
  private static final long LONGEST_NAP = Duration.ofSeconds(1).toNanos();

  private final Map<UUID, Set<Bell>> bells = new HashMap<>();

  /** Rings from when it is made, so nothing is missed between a look and the wait after it. */
  final class Bell implements AutoCloseable {
    private final UUID subscription;
    private final Semaphore rung = new Semaphore(0);

    private Bell(UUID subscription) {
      this.subscription = subscription;
    }

    void await(long nanos) throws InterruptedException {
      if (rung.tryAcquire(Math.min(nanos, LONGEST_NAP), TimeUnit.NANOSECONDS)) {
        rung.drainPermits();
      }
    }

    @Override
    public void close() {
      remove(this);
    }
  }

  synchronized Bell on(UUID subscription) {
    Set<Bell> hung = bells.computeIfAbsent(subscription, first -> new HashSet<>());
    if (hung.size() >= MOST_LISTENERS) {
      throw new Problem(
          429,
          "This subscription has %d open polls and streams. Close some.".formatted(MOST_LISTENERS));
    }
    Bell bell = new Bell(subscription);
    hung.add(bell);
    return bell;
  }

  synchronized void ring(UUID subscription) {
    bells.getOrDefault(subscription, Set.of()).forEach(bell -> bell.rung.release());
  }

  synchronized void ringAll() {
    bells.keySet().forEach(this::ring);
  }

  private synchronized void remove(Bell bell) {
    bells.computeIfPresent(
        bell.subscription, (same, hung) -> hung.remove(bell) && hung.isEmpty() ? null : hung);
  }
}
