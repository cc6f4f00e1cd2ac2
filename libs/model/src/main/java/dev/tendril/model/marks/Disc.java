package dev.tendril.model.marks;

import dev.tendril.model.Invalid;
import dev.tendril.model.Point;

/** The places within a radius, in metres, of a centre. */
public record Disc(Point centre, double radius) {
  public Disc {
    if (centre == null || !(radius >= 0 && Double.isFinite(radius))) {
      throw new Invalid("A disc needs a 'centre', and a 'radius' of zero or more metres.");
    }
  }

  /** How far the point is outside the edge; negative inside. */
  public double gapTo(Point point) {
    return centre.distanceTo(point) - radius;
  }

  /** How far apart the edges are; negative if the discs overlap. */
  public double gapTo(Disc other) {
    return gapTo(other.centre) - other.radius;
  }

  public boolean contains(Point point) {
    return gapTo(point) <= 0;
  }
}
