package dev.tendril.lifelog.subjects;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.tendril.model.BadInputException;
import dev.tendril.model.Point;
import dev.tendril.model.UnitConverter;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A circle or a box. A box with west greater than east crosses the 180th meridian. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@Schema(name = "Area")
public record LocationArea(
    @Nullable Corner center,
    @Schema(example = "200 m") @Nullable String radius,
    @Nullable Corner southWest,
    @Nullable Corner northEast) {

  public Predicate<Point> test() {
    if (center != null && radius != null && southWest == null && northEast == null) {
      Point middle = center.point();
      double metres = UnitConverter.metres(radius);
      return point -> middle.distanceTo(point) <= metres;
    }
    if (southWest == null || northEast == null || center != null || radius != null) {
      throw new BadInputException(
          "An area has either 'center' and 'radius', or 'southWest' and 'northEast'.");
    }
    Point low = southWest.point();
    Point high = northEast.point();
    if (low.lat() > high.lat()) {
      throw new BadInputException("'southWest' is north of 'northEast'.");
    }
    return point ->
        point.lat() >= low.lat()
            && point.lat() <= high.lat()
            && (low.lon() <= high.lon()
                ? point.lon() >= low.lon() && point.lon() <= high.lon()
                : point.lon() >= low.lon() || point.lon() <= high.lon());
  }

  /** Boxed, so that a coordinate left out is an error rather than zero. */
  public record Corner(Double lat, Double lon) {
    Point point() {
      return new Point(lat, lon);
    }
  }
}
