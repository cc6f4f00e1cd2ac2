package dev.tendril.dpl.eval;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** The inputs of an expression; the caller fills in those it uses. Reusable, not thread-safe. */
public final class EvalContext {
  private static final Object[] NONE = {};

  /** The current row of each relation, as built by {@link DplValueConverter#row}. */
  public final @Nullable Object[][] rows;

  /** The parameter values, from {@link ParameterBinder#bind}. */
  public @Nullable Object[] arguments = NONE;

  public @Nullable Object[] windows = NONE;
  public @Nullable Object[] keys = NONE;
  public @Nullable Object[] aggregates = NONE;

  /** The value of NOW(), truncated to microseconds. */
  public Instant now = Instant.EPOCH;

  public EvalContext(int relations) {
    rows = new Object[relations][];
  }
}
