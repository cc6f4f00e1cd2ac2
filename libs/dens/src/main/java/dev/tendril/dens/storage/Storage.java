package dev.tendril.dens.storage;

import dev.tendril.model.Invalid;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A subscriber's rules for what she has not acknowledged.
 *
 * @param limit the most notifications that may wait
 */
public record Storage(Policy policy, int limit, @Nullable Duration validFor) {
  public static final int MOST = 100_000;
  public static final Storage DEFAULT = new Storage(Policy.DROP_LEAST_IMPORTANT, MOST, null);

  public Storage {
    if (limit < 1 || limit > MOST) {
      throw new Invalid("'storage.limit' must be from 1 to %d.".formatted(MOST));
    }
    if (validFor != null && validFor.compareTo(Duration.ofSeconds(1)) < 0) {
      throw new Invalid("'storage.validFor' must be at least 1 second.");
    }
    if (validFor != null && validFor.toDays() > 200 * 366) {
      throw new Invalid("'storage.validFor' must be at most 200 years.");
    }
  }

  /**
   * Validity runs from storing, not from the reading's time: a warning that an outage held up must
   * not arrive already expired.
   */
  public @Nullable Instant expiry(Instant stored) {
    return validFor == null ? null : stored.plus(validFor);
  }
}
