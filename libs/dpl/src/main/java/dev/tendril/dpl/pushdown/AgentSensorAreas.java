package dev.tendril.dpl.pushdown;

import dev.tendril.model.BadInputException;
import dev.tendril.model.GeoDisc;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.List;

/**
 * The areas in which an agent's sensors are. The hub replies with the discs in these areas from
 * which some query needs readings, so the agent may withhold readings from the rest.
 */
@Schema(name = "Post")
public record AgentSensorAreas(List<GeoDisc> areas) {
  static final int MOST_AREAS = 1_000;

  /** The largest radius of an area, in metres. */
  static final double WIDEST_AREA = 500;

  public AgentSensorAreas {
    if (areas == null
        || areas.size() > MOST_AREAS
        || areas.stream().anyMatch(area -> area == null || area.radius() > WIDEST_AREA)) {
      throw new BadInputException(
          "'areas' takes a list of up to %d discs, each with a radius of up to %.0f metres."
              .formatted(MOST_AREAS, WIDEST_AREA));
    }
  }

  public boolean meets(GeoDisc region) {
    for (GeoDisc area : areas) {
      if (DiscGeometry.overlap(area, region)) {
        return true;
      }
    }
    return false;
  }
}
