package dev.tendril.dpl.movement;

import dev.tendril.model.BadInputException;
import org.jspecify.annotations.Nullable;

/**
 * What counts as a stay: keeping within a radius for a duration.
 *
 * @param radius in metres
 * @param duration in microseconds
 */
public record StayRule(double radius, long duration) {
  private static final double LEAST_ACCURACY_LIMIT = 100;

  /** Returns the radius in metres, if it is a distance within the allowed range. */
  public static double checkRadius(@Nullable Object radius) {
    if (!(radius instanceof Double metres && metres >= 1 && metres <= 100_000)) {
      throw new BadInputException("The radius of a stop must be from 1 m to 100 km.");
    }
    return metres;
  }

  /** A fix whose accuracy is wider than this many metres cannot show a stay or its end. */
  public double accuracyLimit() {
    return Math.max(radius, LEAST_ACCURACY_LIMIT);
  }

  boolean near(TrackFix a, TrackFix b) {
    return a.metresTo(b) <= radius;
  }

  /**
   * Whether a subject was silent for a stay's duration, and covered too little distance to have
   * kept moving.
   */
  boolean restedBetween(TrackFix before, TrackFix after) {
    long silence = after.time() - before.time();
    return silence >= duration && before.metresTo(after) <= radius * silence / duration;
  }
}
