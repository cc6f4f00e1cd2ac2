package dev.tendril.dpl.standing;

import dev.tendril.dpl.eval.PositionAccuracy;
import dev.tendril.model.GeoDisc;
import dev.tendril.model.Point;
import dev.tendril.model.SubjectRelayState.HeldItems;
import org.jspecify.annotations.Nullable;

/**
 * Says where a subject can be, given its accuracy and any hold: an agent's promise about readings
 * that it withholds.
 */
record PositionBounds(SubjectValueLayout layout) {
  /** The disc that a position must be in, given any hold; null if the slot has no position. */
  @Nullable GeoDisc disc(WatchedSubject subject, int slot) {
    if (!(subject.value(slot) instanceof Point last)) {
      return null;
    }
    HeldItems hold = holdOn(subject, slot);
    GeoDisc leash = hold == null ? null : hold.hold().leash();
    if (leash == null) {
      return new GeoDisc(last, hold == null ? 0 : PositionAccuracy.ANYWHERE);
    }
    // A correction may have moved the last known position outside the promised disc.
    double needed = leash.centre().distanceTo(last) + subject.accuracyOf(slot);
    return new GeoDisc(leash.centre(), Math.max(leash.radius(), needed));
  }

  /** How many metres the true position may be from the centre of its {@link #disc}. */
  double error(WatchedSubject subject, int slot) {
    GeoDisc leash = subject.isHeld(slot) ? disc(subject, slot) : null;
    return leash == null ? subject.accuracyOf(slot) : leash.radius();
  }

  @Nullable HeldItems holdOn(WatchedSubject subject, int slot) {
    String item = layout.items[slot];
    for (HeldItems each : WithheldDataRowFinder.holds(subject)) {
      if (each.items().stream().anyMatch(item::equalsIgnoreCase)) {
        return each;
      }
    }
    return null;
  }
}
