package dev.tendril.lifelog.subjects;

import dev.tendril.model.BadInputException;
import dev.tendril.platform.JdbcColumnConverter;
import io.swagger.v3.oas.annotations.Parameter;
import java.time.Instant;
import java.time.OffsetDateTime;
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

  /** The JDBC driver sends {@code OffsetDateTime.MIN} and {@code MAX} as infinities. */
  public OffsetDateTime start() {
    return from == null ? OffsetDateTime.MIN : JdbcColumnConverter.timestamp(from);
  }

  public OffsetDateTime end() {
    return to == null ? OffsetDateTime.MAX : JdbcColumnConverter.timestamp(to);
  }
}
