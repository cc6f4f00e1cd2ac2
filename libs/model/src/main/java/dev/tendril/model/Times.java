package dev.tendril.model;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.temporal.ChronoUnit;

/** Times in requests. */
public final class Times {
  private Times() {}

  /** A time from a query string, where the plus of an offset that nobody escaped is a space. */
  public static Instant parseParameter(String text) {
    return parse(text.replaceFirst(" (\\d\\d:\\d\\d)$", "+$1"));
  }

  /** An RFC 3339 time, to the microsecond. */
  public static Instant parse(String text) {
    try {
      OffsetDateTime time = OffsetDateTime.parse(text.strip());
      if (time.getYear() >= 1 && time.getYear() <= 9999) {
        return time.toInstant().truncatedTo(ChronoUnit.MICROS);
      }
    } catch (DateTimeException expected) {
      // Refused below.
    }
    throw new Invalid(
        "'%s' is not a time. Write it with its zone, such as 2026-05-01T08:00:00Z."
            .formatted(Names.excerpt(text)));
  }
}
