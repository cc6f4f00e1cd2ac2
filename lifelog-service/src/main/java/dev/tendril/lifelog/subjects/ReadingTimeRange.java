package dev.tendril.lifelog.subjects;

import dev.tendril.history.segments.ReadingFilter;
import dev.tendril.model.BadInputException;
import io.swagger.v3.oas.annotations.Parameter;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A range of reading times. Either end may be open. */
public record ReadingTimeRange(
    @Parameter(description = "The earliest time, included") @Nullable Instant from,
    @Parameter(description = "The latest time, left out") @Nullable Instant to) {

  public ReadingTimeRange {
    if (from != null && to != null && from.isAfter(to)) {
      throw new BadInputException("'from' is later than 'to'.");
    }
  }

  public ReadingFilter narrow(ReadingFilter filter) {
    return filter.from(from).to(to);
  }
}
