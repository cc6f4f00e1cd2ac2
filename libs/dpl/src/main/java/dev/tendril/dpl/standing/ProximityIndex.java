package dev.tendril.dpl.standing;

import dev.tendril.dpl.standing.Grid.Spot;
import dev.tendril.model.Point;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Finds which dots lie in which discs, as both move. Each disc has its own radius. Discs of like
 * size share a level, whose cubes are two to eight radii wide, so a search looks into at most eight
 * cubes a level however many subjects there are.
 *
 * <p>It measures through the earth, which is never further than over it. So it misses nothing, and
 * the caller tests the exact distance.
 */
final class ProximityIndex<T> {
  private static final double RADII_PER_EDGE = 2;

  /** Covers the rounding of this arithmetic and of the haversine formula, in metres. */
  private static final double SLACK = 0.001;

  private static final class Level<T> {
    final double edge;
    final Grid<T> discs;
    final Grid<T> dots;

    Level(double edge) {
      this.edge = edge;
      discs = new Grid<>(edge);
      dots = new Grid<>(edge);
      discs.opposite = dots;
      dots.opposite = discs;
    }
  }

  private final List<Level<T>> levels = new ArrayList<>();

  /** Each dot stands in the first level itself, and in the others through its chain of twins. */
  private final Set<Spot<T>> dots = new HashSet<>();

  /** A dot that must be placed before the index is used again. */
  Spot<T> newDot(T owner) {
    Spot<T> dot = new Spot<>(owner);
    dots.add(dot);
    return dot;
  }

  void placeDot(Spot<T> dot, Point at) {
    locate(dot, at);
    file(dot);
  }

  void placeDisc(Spot<T> disc, Point at, double radius) {
    locate(disc, at);
    disc.reach = Math.min(Math.max(radius, 0), 2 * Point.EARTH_RADIUS) + SLACK;
    levelFor(disc.reach).discs.put(disc);
  }

  void remove(Spot<T> dotOrDisc) {
    dots.remove(dotOrDisc);
    for (Spot<T> spot = dotOrDisc; spot != null; spot = spot.twin) {
      spot.leaveGrid();
    }
  }

  void dotsIn(Spot<T> disc, List<T> found) {
    levelFor(disc.reach).dots.collect(disc, found);
  }

  void discsOver(Spot<T> dot, List<T> found) {
    for (int i = 0; i < levels.size(); i++) {
      Level<T> level = levels.get(i);
      if (!level.discs.isEmpty()) {
        level.discs.collect(dot, found);
      }
    }
  }

  private Level<T> levelFor(double reach) {
    double edge = Grid.SMALLEST_EDGE;
    while (edge < reach * RADII_PER_EDGE) {
      edge *= 4;
    }
    for (int i = 0; i < levels.size(); i++) {
      if (levels.get(i).edge == edge) {
        return levels.get(i);
      }
    }
    // A level is never dropped: there can be only a dozen, and filling one visits every dot.
    Level<T> level = new Level<>(edge);
    levels.add(level);
    dots.forEach(this::file);
    return level;
  }

  private void file(Spot<T> dot) {
    Spot<T> spot = dot;
    for (int i = 0; i < levels.size(); i++) {
      if (i > 0) {
        if (spot.twin == null) {
          spot.twin = new Spot<>(dot.owner);
        }
        spot = spot.twin;
        spot.x = dot.x;
        spot.y = dot.y;
        spot.z = dot.z;
      }
      levels.get(i).dots.put(spot);
    }
  }

  private static void locate(Spot<?> spot, Point at) {
    double lat = Math.toRadians(at.lat());
    double lon = Math.toRadians(at.lon());
    double fromAxis = Point.EARTH_RADIUS * Math.cos(lat);
    spot.x = fromAxis * Math.cos(lon);
    spot.y = fromAxis * Math.sin(lon);
    spot.z = Point.EARTH_RADIUS * Math.sin(lat);
  }
}
