package dev.tendril.dpl.pushdown;

import dev.tendril.model.Point;
import dev.tendril.model.marks.Disc;

/** The geometry that regions and leashes share. */
final class Places {
  /** Discs count as apart only by this many metres, so that no rounding on the hub can differ. */
  static final double CLEARANCE = 0.1;

  private Places() {}

  /** A point within a metre of this one, whose digits are cheap to send. */
  static Point rounded(Point point) {
    return new Point(Math.rint(point.lat() * 1e5) / 1e5, Math.rint(point.lon() * 1e5) / 1e5);
  }

  static boolean overlap(Disc one, Disc other) {
    double north = Math.toRadians(Math.abs(one.centre().lat() - other.centre().lat()));
    return north * Point.EARTH_RADIUS - one.radius() - other.radius() < CLEARANCE
        && one.gapTo(other) < CLEARANCE;
  }
}
