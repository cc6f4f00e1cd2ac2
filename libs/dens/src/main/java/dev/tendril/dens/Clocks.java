package dev.tendril.dens;

import java.time.InstantSource;
import java.util.function.LongSupplier;

/**
 * A node's sense of time.
 *
 * @param wall labels things for the record, and decides nothing
 * @param millis from any start, and never set
 */
public record Clocks(InstantSource wall, LongSupplier millis) {
  public static final Clocks SYSTEM =
      new Clocks(InstantSource.system(), () -> System.nanoTime() / 1_000_000);
}
