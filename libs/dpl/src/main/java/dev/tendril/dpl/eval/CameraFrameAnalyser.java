package dev.tendril.dpl.eval;

import dev.tendril.model.ImageRegion;
import org.jspecify.annotations.Nullable;

/** Answers a query's questions about one camera frame, without exposing the pixels. */
public interface CameraFrameAnalyser {
  /** Whether anything moved in the region since the previous frame; null if unknown. */
  @Nullable Boolean motion(ImageRegion region);

  /** Whether a car is parked in the region; null if unknown. */
  @Nullable Boolean occupied(ImageRegion region);
}
