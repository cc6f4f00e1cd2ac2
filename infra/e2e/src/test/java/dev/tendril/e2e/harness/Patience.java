package dev.tendril.e2e.harness;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** Limits that only a hung hub reaches, however busy the machine is. */
public final class Patience {
  public static final Duration USUAL = Duration.ofMinutes(2);
  public static final Duration START = Duration.ofMinutes(10);

  private Patience() {}

  /** Awaitility, with the usual limit. */
  public static ConditionFactory eventually() {
    return Awaitility.await()
        .atMost(USUAL)
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(100))
        .pollInSameThread();
  }
}
