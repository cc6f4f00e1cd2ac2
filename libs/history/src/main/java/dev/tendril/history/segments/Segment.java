package dev.tendril.history.segments;

import dev.tendril.history.storage.SegmentFile;
import dev.tendril.model.EpochMicros;
import dev.tendril.model.NameRules;
import java.time.Instant;
import java.util.List;
import java.util.UUID;

/**
 * The manifest's entry for a Parquet file of readings of one type, sorted by subject and time. All
 * bounds are inclusive.
 */
public record Segment(
    SegmentFile file,
    String type,
    long readings,
    String firstId,
    String lastId,
    Instant earliest,
    Instant latest,
    long firstArrival,
    long lastArrival,
    List<String> sources,
    SegmentLayout layout) {

  public UUID id() {
    return file.id();
  }

  /** Whether the subject's id is within the bounds. */
  public boolean spans(String id) {
    return NameRules.compare(firstId, id) <= 0 && NameRules.compare(id, lastId) <= 0;
  }

  /** False only if the bounds show that no reading matches. */
  public boolean mayMatch(ReadingFilter filter) {
    return filter.types.contains(type)
        && Math.max(EpochMicros.of(earliest), filter.earliest())
            <= Math.min(EpochMicros.of(latest), filter.latest())
        && firstArrival < filter.arrivedBefore
        && (filter.ids == null || filter.ids.stream().anyMatch(this::spans))
        && (filter.source == null || sources.contains(filter.source))
        && (filter.required == null || !layout.named(filter.required).isEmpty());
  }
}
