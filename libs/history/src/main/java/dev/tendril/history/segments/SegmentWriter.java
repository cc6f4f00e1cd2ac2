package dev.tendril.history.segments;

import com.google.common.collect.FluentIterable;
import com.google.common.collect.Iterables;
import dev.tendril.history.storage.SegmentCache;
import dev.tendril.model.events.ChangeSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.springframework.stereotype.Component;

/**
 * Writes and stores a segment: a Parquet file of one type's readings, sorted by subject and time.
 * Each method returns the entry to add to the manifest, or none if no reading is left.
 *
 * <p>DuckDB sorts ordinary readings. Java sorts them, several times more slowly, if they are too
 * large for that, or if some in the change log must be left out.
 */
@Component
public final class SegmentWriter {
  private final DuckDbSortingSegmentWriter duckDb;
  private final JavaSortingSegmentWriter java;

  public SegmentWriter(SegmentCache cache) {
    duckDb = new DuckDbSortingSegmentWriter(cache);
    java = new JavaSortingSegmentWriter(cache);
  }

  /** Takes the type's readings from change sets, which it goes through several times. */
  public Optional<Segment> fromLog(
      String type, Iterable<ChangeSet> sets, List<Deletion> deletions) {
    ReadingFilter all = ReadingFilter.ofTypes(Set.of(type));
    // Decoding a copy for each pass costs less than arrays that live into the old generation.
    FluentIterable<ChangeSet> copies = FluentIterable.from(sets).transform(ChangeSet::undecoded);
    Iterable<BatchRow> rows = copies.transformAndConcat(set -> BatchRow.candidates(set, all));
    Predicate<BatchRow> deleted = row -> Deletion.anyHides(deletions, row.reading(false));
    Optional<Segment> written =
        deletions.isEmpty() || !Iterables.any(rows, deleted::test)
            ? duckDb.fromBatches(type, copies, rows)
            : Optional.empty();
    Iterable<BatchRow> kept = Iterables.filter(rows, deleted.negate()::test);
    return written.or(
        () -> fromReadings(type, Iterables.transform(kept, row -> row.reading(true))));
  }

  /** Takes readings in any order, in bounded memory. It does not record which are erased. */
  public Optional<Segment> fromReadings(String type, Iterable<LoggedReading> readings) {
    return java.fromReadings(type, readings);
  }

  /** Joins one or more segments of a type, less the deleted readings, in bounded memory. */
  public Optional<Segment> merge(List<Segment> segments, List<Deletion> deletions) {
    List<Deletion> touching =
        deletions.stream().filter(each -> segments.stream().anyMatch(each::touches)).toList();
    return duckDb.merge(segments, touching).or(() -> java.merge(segments, touching));
  }
}
