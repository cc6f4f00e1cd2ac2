package dev.tendril.history.segments;

import dev.tendril.model.ItemValues;
import dev.tendril.model.SubjectId;
import java.time.Instant;

/**
 * A stored reading.
 *
 * @param identity with the subject and time, tells a resent reading from a new one
 * @param arrival its unique place in the order in which readings were stored
 * @param algorithm the version of the source's algorithm that made it; 0 for none
 */
public record LoggedReading(
    SubjectId subject,
    Instant time,
    long identity,
    Instant received,
    long arrival,
    String source,
    int algorithm,
    ItemValues values,
    boolean erased) {

  public LoggedReading with(ItemValues items, boolean isErased) {
    return new LoggedReading(
        subject, time, identity, received, arrival, source, algorithm, items, isErased);
  }

  /** Estimates its size in memory, in bytes. */
  public int footprint() {
    return 200 + values.footprint();
  }
}
