package dev.tendril.dpl.movement;

import dev.tendril.model.Point;
import org.jspecify.annotations.Nullable;

/** A trip, which grows as fixes are added. Times are microseconds since 1970. */
public final class DetectedTrip {
  /** Over a shorter time, the error of two fixes would pass for speed. */
  private static final double LEAST_SPEED_SECONDS = 10;

  private final double radius;
  private final TrackFix origin;
  private final long started;
  private TrackFix last;
  private TrackFix destination;
  private TrackFix measuredTo;
  private TrackFix timedTo;
  private double distance;
  private double topSpeed = -1;
  private boolean wentFar;

  DetectedTrip(double radius, TrackFix origin, TrackFix first) {
    this.radius = radius;
    this.origin = origin;
    started = first.time();
    last = first;
    destination = first;
    measuredTo = origin;
    timedTo = first;
    add(first);
  }

  void add(TrackFix fix) {
    last = fix;
    wentFar = wentFar || origin.metresTo(fix) > 2 * radius;
    // Short steps are passed over, so that jitter at a red light adds nothing.
    double step = measuredTo.metresTo(fix);
    if (step >= radius / 4) {
      distance += step;
      measuredTo = fix;
    }
    if (fix.time() == timedTo.time()) {
      timedTo = fix; // The jump that ends a silent stay took an unknown time.
    } else if (timedTo.secondsTo(fix) >= LEAST_SPEED_SECONDS) {
      topSpeed = Math.max(topSpeed, timedTo.speedTo(fix));
      timedTo = fix;
    }
  }

  /** Whether it has gone too far from its origin to be the jitter of a stop. */
  boolean wentFar() {
    return wentFar;
  }

  /** Ends it, at the place of the next stop or, if there is none, at its last fix. */
  void arrive(@Nullable TrackFix place) {
    destination = place == null ? last : place;
    distance += measuredTo.metresTo(destination);
  }

  boolean endedElsewhere() {
    return origin.metresTo(destination) > radius;
  }

  public long started() {
    return started;
  }

  public long ended() {
    return last.time();
  }

  /** In metres. */
  public double distance() {
    return distance;
  }

  public Point origin() {
    return origin.point();
  }

  public Point destination() {
    return destination.point();
  }

  /** In metres a second; null if the trip was too short to tell. */
  public @Nullable Double topSpeed() {
    return topSpeed < 0 ? null : topSpeed;
  }
}
