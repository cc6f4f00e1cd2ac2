package dev.tendril.lifelog.journal;

import dev.tendril.model.Micros;
import dev.tendril.model.Reading;
import java.time.Instant;
import java.util.Set;

/**
 * What is remembered of a purged subject.
 *
 * @param closed when its keys were revoked; until then its phone could still be sending
 * @param ahead the {@link #mark}s of its readings that were dated after the purge
 */
public record Tombstone(Instant purged, Instant closed, Set<Long> ahead) {
  /** The identity alone would also bar the same values at any later time. */
  public static long mark(Instant time, long identity) {
    return Micros.of(time) ^ identity;
  }

  public boolean bars(Reading reading, Instant received) {
    return !received.isAfter(closed)
        || !reading.time().isAfter(purged)
        || ahead.contains(mark(reading.time(), reading.identity()));
  }
}
