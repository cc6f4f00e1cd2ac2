package dev.tendril.dens;

import java.time.InstantSource;
import java.util.function.LongSupplier;

/**
 * The two clocks of an agent.
 *
 * @param wall the time of day, used for timestamps only; no decision depends on it
 * @param millis a monotonic clock with an arbitrary start
 */
public record WallAndMonotonicClocks(InstantSource wall, LongSupplier millis) {
  public static final WallAndMonotonicClocks SYSTEM =
      new WallAndMonotonicClocks(InstantSource.system(), () -> System.nanoTime() / 1_000_000);
}
