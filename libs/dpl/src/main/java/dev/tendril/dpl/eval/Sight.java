package dev.tendril.dpl.eval;

import dev.tendril.model.Region;
import org.jspecify.annotations.Nullable;

/** A camera's frame, as a task sees it: it answers questions, and shows no pixel. */
public interface Sight {
  /** Whether something has moved there since the frame before; null if that cannot be told. */
  @Nullable Boolean motion(Region region);

  /** Whether a car stands there; null if that cannot be told. */
  @Nullable Boolean occupied(Region region);
}
