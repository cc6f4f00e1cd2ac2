package dev.tendril.lifelog.history;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.tendril.history.segments.LoggedReading;
import dev.tendril.lifelog.subjects.LocationArea;
import dev.tendril.lifelog.subjects.ReadingTimeRange;
import dev.tendril.model.BadInputException;
import dev.tendril.model.ItemValues;
import dev.tendril.model.Point;
import dev.tendril.model.RequestTimeParser;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Selects the readings of a subject to erase. A reading must meet every criterion given. */
@JsonInclude(JsonInclude.Include.NON_NULL)
record ErasureRequest(
    @Schema(example = "2026-05-01T08:00:00Z") @Nullable String from,
    @Schema(description = "Left out of the range") @Nullable String to,
    @Schema(description = "Readings whose location is in this area") @Nullable LocationArea within,
    @Schema(description = "Readings whose location is not in this area")
        @Nullable LocationArea outside) {

  ReadingTimeRange span() {
    if (from == null && to == null && within == null && outside == null) {
      throw new BadInputException("Say what to erase, with 'from', 'to', 'within' or 'outside'.");
    }
    return new ReadingTimeRange(
        from == null ? null : RequestTimeParser.parse(from),
        to == null ? null : RequestTimeParser.parse(to));
  }

  /** Returns the test of a reading's location. One without a location fails any test of an area. */
  Predicate<LoggedReading> place() {
    if (within == null && outside == null) {
      return reading -> true;
    }
    Predicate<Point> in = within == null ? point -> true : within.test();
    Predicate<Point> spared = outside == null ? point -> false : outside.test();
    return reading ->
        reading.values().get(ItemValues.LOCATION) instanceof Point point
            && in.test(point)
            && !spared.test(point);
  }
}
