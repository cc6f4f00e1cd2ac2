package dev.tendril.dpl.movement;

import dev.tendril.model.Point;

/**
 * A subject's position at one time.
 *
 * @param time in microseconds since 1970
 * @param cosLat the cosine of the latitude, which every distance needs
 */
public record TrackFix(long time, double lat, double lon, double cosLat) {
  /** In radians, about 13 km. Below it, two terms of a sine's series are right to 14 digits. */
  private static final double SMALL_ANGLE = 0.002;

  public TrackFix(long time, double lat, double lon) {
    this(time, lat, lon, Math.cos(Math.toRadians(lat)));
  }

  Point point() {
    return new Point(lat, lon);
  }

  TrackFix at(long otherTime) {
    return new TrackFix(otherTime, lat, lon, cosLat);
  }

  /** Equals {@link Point#distanceTo}, but needs no trigonometry for fixes near each other. */
  double metresTo(TrackFix other) {
    double north = Math.toRadians(other.lat - lat);
    double east = Math.toRadians(other.lon - lon);
    if (Math.abs(north) > SMALL_ANGLE || Math.abs(east) > SMALL_ANGLE) {
      return point().distanceTo(other.point());
    }
    double squaredChord = squaredChord(north) + cosLat * other.cosLat * squaredChord(east);
    return Point.EARTH_RADIUS * Math.sqrt(squaredChord) * (1 + squaredChord * (1.0 / 24));
  }

  double secondsTo(TrackFix later) {
    return (later.time - time) / 1e6;
  }

  /** In metres a second. */
  double speedTo(TrackFix later) {
    return metresTo(later) / secondsTo(later);
  }

  private static double squaredChord(double angle) {
    return angle * angle * (1 - angle * angle * (1.0 / 12));
  }
}
