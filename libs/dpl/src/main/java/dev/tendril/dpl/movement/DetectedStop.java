package dev.tendril.dpl.movement;

import dev.tendril.model.Point;
import java.util.List;

/** A stop, which grows as legs at rest are added. Times are microseconds since 1970. */
public final class DetectedStop {
  private final TrackFix first;
  private long ended;

  /** Sums of degrees from the first fix, each times the seconds for which it held. */
  private double north;

  private double east;
  private double seconds;

  DetectedStop(TrackFix first) {
    this.first = first;
    ended = first.time();
  }

  void extend(List<TrackFix> fixes) {
    TrackFix from = fixes.get(0);
    for (int index = 1; index < fixes.size(); index++) {
      TrackFix to = fixes.get(index);
      double weight = from.secondsTo(to);
      north += (from.lat() - first.lat()) * weight;
      east += wrapped(from.lon() - first.lon()) * weight;
      seconds += weight;
      from = to;
    }
    ended = from.time();
  }

  public long started() {
    return first.time();
  }

  public long ended() {
    return ended;
  }

  /** The mean position, over time. */
  public Point location() {
    double lat = Math.max(-90, Math.min(90, first.lat() + north / seconds));
    return new Point(lat, wrapped(first.lon() + east / seconds));
  }

  private static double wrapped(double degrees) {
    return Math.abs(degrees) <= 180 ? degrees : degrees - Math.copySign(360, degrees);
  }
}
