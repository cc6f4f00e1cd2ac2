package dev.tendril.history.segments;

import static dev.tendril.history.segments.SegmentLayoutBuilder.MOST_ITEM_COLUMNS;

import com.google.common.collect.Lists;
import dev.tendril.history.duckdb.DuckDb;
import dev.tendril.history.duckdb.DuckDbSession;
import dev.tendril.history.storage.PinnedSegments;
import dev.tendril.history.storage.SegmentCache;
import dev.tendril.model.events.ChangeSet;
import dev.tendril.model.events.LifelogChange.AddedBatch;
import dev.tendril.platform.OutageException;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes a segment (a Parquet file of readings) with DuckDB's sort, which is quick. Each method
 * returns none if there are no readings, or if they are too large for that sort.
 */
final class DuckDbSortingSegmentWriter {
  private static final Logger log = LoggerFactory.getLogger(DuckDbSortingSegmentWriter.class);

  /** DuckDB's sort moves 2,048 readings at a time, and spills up to 16 bytes for each cell. */
  private static final int WIDEST_SORTED_BYTES = 8_000;

  private static final long MOST_SORTED_CELLS = 50_000_000;

  private final SegmentCache cache;

  DuckDbSortingSegmentWriter(SegmentCache cache) {
    this.cache = cache;
  }

  /** The rows must be all those of the type in the change sets. */
  Optional<Segment> fromBatches(String type, Iterable<ChangeSet> sets, Iterable<BatchRow> rows) {
    SegmentLayoutBuilder builder = new SegmentLayoutBuilder();
    SegmentBounds bounds = new SegmentBounds();
    for (ChangeSet set : sets) {
      int place = 0;
      for (AddedBatch batch : set.batches()) {
        if (batch.type().equals(type)) {
          builder.add(batch.readings());
          bounds.include(batch, ChangeSet.arrival(set.number(), place));
        }
        place += batch.readings().size();
      }
    }
    SegmentLayout layout = builder.build(MOST_ITEM_COLUMNS);
    return sort(type, layout, bounds, session -> SegmentSelects.ofBatches(session, layout, rows));
  }

  /** Joins segments of a type, less the readings of these deletions. */
  Optional<Segment> merge(List<Segment> segments, List<Deletion> deletions) {
    SegmentLayoutBuilder builder = new SegmentLayoutBuilder();
    segments.forEach(segment -> builder.add(segment.layout()));
    // If one of the segments has too many items for a column each, then so has this layout.
    SegmentLayout layout = builder.build(MOST_ITEM_COLUMNS);
    if (!layout.allHaveColumns()) {
      return Optional.empty();
    }
    try (PinnedSegments files = cache.pin(Lists.transform(segments, Segment::file))) {
      Function<DuckDbSession, String> select =
          session ->
              SegmentSelects.ofFiles(session, layout, segments, files.paths())
                  + " WHERE "
                  + SegmentSql.notDeleted(session, deletions);
      SegmentBounds bounds = new SegmentBounds();
      if (deletions.isEmpty()) {
        segments.forEach(bounds::include);
      } else {
        // The old bounds will not do: they may name a purged subject.
        try (DuckDbSession session = DuckDb.sortSession(cache.folder())) {
          bounds.include(session, select.apply(session));
        }
      }
      return sort(segments.get(0).type(), layout, bounds, select);
    }
  }

  private Optional<Segment> sort(
      String type,
      SegmentLayout layout,
      SegmentBounds bounds,
      Function<DuckDbSession, String> select) {
    int parts = layout.items().stream().mapToInt(item -> item.parts().size()).sum();
    if (bounds.readings() == 0
        || layout.widest() > WIDEST_SORTED_BYTES
        || bounds.readings() * Math.min(parts, MOST_ITEM_COLUMNS) > MOST_SORTED_CELLS) {
      return Optional.empty();
    }
    try (NewSegmentFile file = new NewSegmentFile(cache)) {
      try (DuckDbSession session = DuckDb.sortSession(cache.folder())) {
        file.write(session, select.apply(session) + " ORDER BY id, time, arrival", bounds);
      } catch (OutageException e) {
        log.info("Readings of {} are sorted in Java, since DuckDB has no room for them", type);
        return Optional.empty();
      }
      return Optional.of(bounds.segment(file.store(), type, layout));
    }
  }
}
