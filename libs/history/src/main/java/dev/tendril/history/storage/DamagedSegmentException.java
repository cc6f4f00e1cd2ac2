package dev.tendril.history.storage;

import dev.tendril.api.ApiException;
import java.util.UUID;

/** The stored copy of a segment (a file of readings) is missing, or is not what was written. */
public final class DamagedSegmentException extends RuntimeException {
  private final UUID segment;

  DamagedSegmentException(UUID segment, String fault) {
    super(
        "The stored segment %s is damaged: %s. Restore it from a backup."
            .formatted(SegmentFile.name(segment), fault));
    this.segment = segment;
    // A request that fails this way is answered with the first ApiException among the causes.
    initCause(new ApiException(500, String.valueOf(getMessage())));
  }

  public UUID segment() {
    return segment;
  }
}
