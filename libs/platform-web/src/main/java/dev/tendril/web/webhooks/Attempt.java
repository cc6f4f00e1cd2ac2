package dev.tendril.web.webhooks;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * How one call ended.
 *
 * @param status null if there was no answer
 * @param problem why it does not count as delivered; null if it does
 * @param retryAfter the pause that the receiver asked for, or zero
 */
public record Attempt(@Nullable Integer status, @Nullable String problem, Duration retryAfter) {
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(10);

  static Attempt unanswered(String problem) {
    return new Attempt(null, problem, Duration.ZERO);
  }

  public boolean delivered() {
    return problem == null;
  }

  /** The receiver has asked never to be called again. */
  public boolean gone() {
    return status != null && status == 410;
  }

  /**
   * How long to wait after this many failures in a row, this one included: a second, doubling. It
   * varies by a tenth, so that calls which failed together do not return together.
   */
  public Duration pause(int failures) {
    long doubled = 1_000L << Math.min(Math.max(failures - 1, 0), 20);
    double spread = ThreadLocalRandom.current().nextDouble(0.9, 1.1);
    Duration own =
        Duration.ofMillis(Math.round(Math.min(doubled, LONGEST_PAUSE.toMillis()) * spread));
    return own.compareTo(retryAfter) >= 0 ? own : retryAfter;
  }
}
