package dev.tendril.dpl.movement;

/**
 * Finds the rows that a query wants in a part of one subject's track. The rows are those that the
 * whole track would give, unless it says that it needs more of the track.
 */
public interface TrackAnalyser {
  /** Takes the next fix, whose time must be later than that of the last. */
  void add(TrackFix fix);

  /** Says that the track has no later fix. */
  void finish();

  /** Whether fixes before the first one, if there are any, could change the wanted rows. */
  boolean needsEarlier();

  /** Whether fixes after the last one could add wanted rows. */
  boolean needsLater();
}
