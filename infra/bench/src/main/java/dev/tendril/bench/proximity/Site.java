package dev.tendril.bench.proximity;

import dev.tendril.model.Point;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** Workers and cranes in a square, moving at random. Equal sites give equal moves. */
final class Site {
  static final double RANGE = 100 * 0.3048;
  private static final Point CORNER = new Point(40.7, -74.0);
  private static final double LONGEST_STEP = 3;

  /**
   * A subject's new place.
   *
   * @param subject workers are numbered first, and cranes after them
   * @param x metres east of the site's corner
   * @param y metres north of it
   */
  record Move(int subject, boolean crane, double x, double y) {
    /** A new text each time, as it would be if it were read from a message. */
    String id() {
      return Integer.toString(subject);
    }

    Point point() {
      double metresPerDegree = Math.toRadians(Point.EARTH_RADIUS);
      return new Point(
          CORNER.lat() + y / metresPerDegree,
          CORNER.lon() + x / (metresPerDegree * Math.cos(Math.toRadians(CORNER.lat()))));
    }
  }

  final int workers;
  final double edge;
  private final SplittableRandom random = new SplittableRandom(1);
  private final double[] x;
  private final double[] y;
  private int placed;

  /** So many times 10,000 workers and 1,000 cranes in a 5 km square, at that density. */
  Site(int scale) {
    workers = 10_000 * scale;
    edge = 5_000 * Math.sqrt(scale);
    x = random.doubles(11_000L * scale, 0, edge).toArray();
    y = random.doubles(11_000L * scale, 0, edge).toArray();
  }

  int subjects() {
    return x.length;
  }

  /** First every subject in turn, and then any. */
  List<Move> next(int count) {
    List<Move> moves = new ArrayList<>(count);
    for (int i = 0; i < count; i++) {
      int subject = placed < subjects() ? placed++ : random.nextInt(subjects());
      x[subject] = step(x[subject]);
      y[subject] = step(y[subject]);
      moves.add(new Move(subject, subject >= workers, x[subject], y[subject]));
    }
    return moves;
  }

  private double step(double from) {
    return Math.max(0, Math.min(edge, from + random.nextDouble(-LONGEST_STEP, LONGEST_STEP)));
  }
}
