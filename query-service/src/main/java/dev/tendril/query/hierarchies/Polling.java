package dev.tendril.query.hierarchies;

import io.github.resilience4j.retry.Retry;
import io.github.resilience4j.retry.RetryConfig;
import java.time.Duration;
import java.util.function.Supplier;

/** Waits for a subtree to change hands. */
final class Polling {
  private static final Duration PAUSE = Duration.ofMillis(100);

  private Polling() {}

  /** Whether the condition came to hold in time. It is tested at least once. */
  static boolean until(Duration longest, Supplier<Boolean> condition) {
    RetryConfig config =
        RetryConfig.<Boolean>custom()
            .maxAttempts(1 + (int) longest.dividedBy(PAUSE))
            .waitDuration(PAUSE)
            .retryOnResult(holds -> !holds)
            .retryOnException(failure -> false)
            .build();
    return Retry.of("handover", config).executeSupplier(condition);
  }
}
