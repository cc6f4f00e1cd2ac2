package dev.tendril.xpath.language;

import dev.tendril.model.Units;
import java.time.Duration;

/** A query went past a limit of time or size. The message says which, and what to do. */
public final class Stopped extends RuntimeException {
  public Stopped(String message) {
    super(message, null, false, false);
  }

  public static Stopped pastTime(Duration limit) {
    return past(Units.text(limit));
  }

  /** The limit completes "past its limit of ...". */
  public static Stopped past(String limit) {
    return new Stopped(
        "The query was stopped at its limit of %s. Narrow it with steps such as /city[@id='x']."
            .formatted(limit));
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }
}
