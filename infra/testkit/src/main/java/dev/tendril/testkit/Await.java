package dev.tendril.testkit;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** Waits for conditions, with timeouts that only a hang reaches, however busy the machine is. */
public final class Await {
  public static final Duration USUAL = Duration.ofMinutes(2);
  public static final Duration START = Duration.ofMinutes(10);

  private Await() {}

  /** Starts an Awaitility wait with the tests' default timeout. */
  public static ConditionFactory eventually() {
    return Awaitility.await()
        .atMost(USUAL)
        .pollDelay(Duration.ZERO)
        // Long waits poll less often, to leave the CPU to what they wait for.
        .pollInterval((polls, last) -> Duration.ofMillis(polls <= 10 ? 100 : 250))
        .pollInSameThread()
        // Awaitility would otherwise fail this test for an exception in another test's thread.
        .dontCatchUncaughtExceptions();
  }
}
