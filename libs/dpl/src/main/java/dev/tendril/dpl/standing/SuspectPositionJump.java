package dev.tendril.dpl.standing;

import dev.tendril.model.Point;

/**
 * A subject's previous position, kept because its newest GPS fix is far away and may be wrong.
 * Until another reading arrives, an all-clear needs both positions to fail the query.
 *
 * @param accuracy the accuracy of {@code from}, in metres
 * @param trustedUntil the wall-clock time until which {@code from} is fresh
 * @param stale whether that time had passed when the subject's status was last updated
 */
record SuspectPositionJump(
    int slot, Point from, double accuracy, long trustedUntil, boolean stale) {

  /** In metres: two fixes of a stationary phone are seldom further apart. */
  private static final double SAME_PLACE = 30;

  /** Whether a move is a jump: the old accuracy circle reaches well beyond the new one. */
  static boolean between(Point from, double fromAccuracy, Point to, double toAccuracy) {
    return from.distanceTo(to) + fromAccuracy > toAccuracy + SAME_PLACE;
  }

  static SuspectPositionJump restored(int slot, EngineCheckpoint.PreviousPosition saved) {
    Point from = new Point(saved.lat(), saved.lon());
    return new SuspectPositionJump(slot, from, saved.accuracy(), saved.trustedUntil(), false);
  }

  EngineCheckpoint.PreviousPosition saved(SubjectValueLayout layout) {
    return new EngineCheckpoint.PreviousPosition(
        layout.items[slot], from.lat(), from.lon(), accuracy, trustedUntil);
  }

  SuspectPositionJump at(long now) {
    return new SuspectPositionJump(slot, from, accuracy, trustedUntil, now > trustedUntil);
  }

  /** How many metres from {@code from} the subject may be, if its newest fix is wrong. */
  double error(SubjectTypeSettings traits) {
    return stale ? largestError(traits) : accuracy;
  }

  /** The {@link #error} once {@code from} is stale. */
  double largestError(SubjectTypeSettings traits) {
    return accuracy + traits.drift();
  }
}
