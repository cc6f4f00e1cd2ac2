package dev.tendril.dpl.eval;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What an expression reads. The caller fills in the parts that its plan uses, and may reuse one
 * frame for every row; it is not for sharing between threads.
 */
public final class Frame {
  private static final Object[] NONE = {};

  /** By relation, as {@link Values#row} makes them. */
  public final @Nullable Object[][] rows;

  /** From {@link Arguments#bind}. */
  public @Nullable Object[] arguments = NONE;

  public @Nullable Object[] windows = NONE;
  public @Nullable Object[] keys = NONE;
  public @Nullable Object[] aggregates = NONE;

  /** What NOW() gives, in whole microseconds. */
  public Instant now = Instant.EPOCH;

  public Frame(int relations) {
    rows = new Object[relations][];
  }
}
