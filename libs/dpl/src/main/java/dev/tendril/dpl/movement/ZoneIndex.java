package dev.tendril.dpl.movement;

import dev.tendril.api.ApiException;
import dev.tendril.model.Point;
import dev.tendril.model.Polygon;
import java.util.ArrayList;
import java.util.List;
import org.locationtech.jts.geom.Envelope;
import org.locationtech.jts.index.hprtree.HPRtree;

/** Finds the zones that hold a position. Add all zones before the first search. */
public final class ZoneIndex {
  private static final int MOST_CORNERS = 1_000_000;

  /** What a part costs in memory besides its corners, counted in corners. */
  private static final int CORNERS_A_PART = 6;

  /** Compared by identity, since zones of two subtypes may share an id. */
  static final class Zone {
    final String id;
    private final Polygon area;

    private Zone(String id, Polygon area) {
      this.id = id;
      this.area = area;
    }
  }

  private final HPRtree boxes = new HPRtree();
  private long corners;

  public void add(String id, Polygon area) {
    Zone zone = new Zone(id, area);
    for (Polygon.Part part : area.parts()) {
      corners += part.edges().size() + CORNERS_A_PART;
      // A part that crosses the 180th meridian has longitudes past it.
      for (int turn = -360; turn <= 360; turn += 360) {
        if (part.west() + turn <= 180 && part.east() + turn >= -180) {
          var box =
              new Envelope(part.west() + turn, part.east() + turn, part.south(), part.north());
          boxes.insert(box, zone);
        }
      }
    }
    if (corners > MOST_CORNERS) {
      throw new ApiException(
          422, "The zones are too many or too detailed. Name some, as in WHERE zone IN (...).");
    }
  }

  /** A zone of several parts may be listed more than once. */
  List<Zone> holding(Point point) {
    List<Zone> zones = new ArrayList<>();
    boxes.query(
        new Envelope(point.lon(), point.lon(), point.lat(), point.lat()),
        candidate -> {
          if (candidate instanceof Zone zone && zone.area.contains(point)) {
            zones.add(zone);
          }
        });
    return zones;
  }
}
