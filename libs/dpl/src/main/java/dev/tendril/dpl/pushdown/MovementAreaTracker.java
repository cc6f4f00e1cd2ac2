package dev.tendril.dpl.pushdown;

import dev.tendril.model.GeoDisc;
import dev.tendril.model.Point;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Tracks each subject's home: the disc in which it moves. A large home changes less often, but a
 * small one overlaps fewer areas that queries watch, so it grows only when its subject leaves.
 */
final class MovementAreaTracker {
  /** The radius of a new home, in metres. */
  static final double NARROWEST = 40;

  /** Each home disc, with the number of reading series (per-subject streams) that use it. */
  private final Map<GeoDisc, Integer> homes = new LinkedHashMap<>();

  AgentSensorAreas coverage() {
    return new AgentSensorAreas(List.copyOf(homes.keySet()));
  }

  /**
   * Returns the home for a subject now at this point; null if there are too many homes.
   *
   * @param clearance how many metres the point must be inside the edge, for its accuracy circle
   */
  @Nullable GeoDisc follow(@Nullable GeoDisc home, Point point, double clearance) {
    if (home != null && home.gapTo(point) + clearance <= 0) {
      return home;
    }
    leave(home);
    GeoDisc next = home == null ? near(point) : grown(home, point);
    if (homes.size() >= AgentSensorAreas.MOST_AREAS && !homes.containsKey(next)) {
      return null;
    }
    homes.merge(next, 1, Integer::sum);
    return next;
  }

  void leave(@Nullable GeoDisc home) {
    homes.computeIfPresent(home, (same, count) -> count == 1 ? null : count - 1);
  }

  /** Reuses a smallest-size home around the point if there is one, or else creates one. */
  private GeoDisc near(Point point) {
    return homes.keySet().stream()
        .filter(home -> home.radius() == NARROWEST && home.gapTo(point) < -NARROWEST / 2)
        .findFirst()
        .orElseGet(() -> new GeoDisc(DiscGeometry.rounded(point), NARROWEST));
  }

  /** Enlarges a home towards the point. It stays near the old area, as a crane arm swings back. */
  private static GeoDisc grown(GeoDisc home, Point point) {
    Point old = home.centre();
    Point between = new Point((old.lat() + point.lat()) / 2, (old.lon() + point.lon()) / 2);
    double radius = Math.min(AgentSensorAreas.WIDEST_AREA, Math.ceil(home.radius() * 1.3));
    boolean travels =
        radius == AgentSensorAreas.WIDEST_AREA || between.distanceTo(point) > radius / 2;
    return new GeoDisc(DiscGeometry.rounded(travels ? point : between), radius);
  }
}
