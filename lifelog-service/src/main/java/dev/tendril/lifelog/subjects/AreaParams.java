package dev.tendril.lifelog.subjects;

import com.google.common.primitives.Doubles;
import dev.tendril.history.segments.ReadingFilter;
import dev.tendril.model.BadInputException;
import dev.tendril.model.NameRules;
import io.swagger.v3.oas.annotations.Parameter;
import org.jspecify.annotations.Nullable;

/** The query parameters that keep only readings in a circle or a box. */
record AreaParams(
    @Parameter(description = "A circle's centre, as lat,lon") @Nullable String center,
    @Parameter(description = "Its radius, such as 200 m") @Nullable String radius,
    @Parameter(description = "A box's corner, as lat,lon") @Nullable String southWest,
    @Parameter(description = "Its opposite corner") @Nullable String northEast) {

  ReadingFilter narrow(ReadingFilter filter) {
    if (center == null && radius == null && southWest == null && northEast == null) {
      return filter;
    }
    return filter.within(
        new LocationArea(corner(center), radius, corner(southWest), corner(northEast)).test());
  }

  private static LocationArea.@Nullable Corner corner(@Nullable String text) {
    if (text == null) {
      return null;
    }
    String[] halves = text.split(",", -1);
    Double lat = Doubles.tryParse(halves[0].strip());
    Double lon = halves.length == 2 ? Doubles.tryParse(halves[1].strip()) : null;
    if (lat == null || lon == null) {
      throw new BadInputException(
          "'%s' is not a point. Write its latitude and longitude, such as 60.17,24.94."
              .formatted(NameRules.excerpt(text)));
    }
    return new LocationArea.Corner(lat, lon);
  }
}
