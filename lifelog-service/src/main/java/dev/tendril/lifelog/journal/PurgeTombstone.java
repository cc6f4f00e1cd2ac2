package dev.tendril.lifelog.journal;

import dev.tendril.history.segments.ReadingFilter;
import dev.tendril.model.EpochMicros;
import dev.tendril.model.Reading;
import dev.tendril.model.SubjectId;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the old readings of a purged (permanently deleted) subject from being stored again.
 *
 * @param closed when the subject's API keys were revoked; readings received until then are blocked
 * @param ahead the {@link #fingerprint}s of the subject's readings that were dated after the purge
 * @param unreadThrough until all of those have been read, the time of the last; otherwise null
 */
public record PurgeTombstone(
    Instant purged, Instant closed, Set<Long> ahead, @Nullable Instant unreadThrough) {
  /** Identifies a reading. {@code identity} alone would also match equal values sent later. */
  public static long fingerprint(Instant time, long identity) {
    return EpochMicros.of(time) ^ identity;
  }

  /** The subject's readings that a purge at this time needs the fingerprints of. */
  public static ReadingFilter datedAhead(SubjectId subject, Instant purged) {
    return ReadingFilter.ofSubject(subject)
        .from(purged.plus(1, ChronoUnit.MICROS))
        .erasedToo()
        .items(List.of());
  }

  public boolean blocks(Reading reading, Instant received) {
    return !received.isAfter(closed)
        || !reading.time().isAfter(purged)
        || ahead.contains(fingerprint(reading.time(), reading.identity()));
  }

  /** Whether a reading of this time could be among those whose fingerprints are still unread. */
  public boolean cannotYetDecide(Instant time) {
    return unreadThrough != null && !time.isAfter(unreadThrough);
  }
}
