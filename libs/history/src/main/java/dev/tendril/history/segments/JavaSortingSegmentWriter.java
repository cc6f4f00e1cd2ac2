package dev.tendril.history.segments;

import static dev.tendril.history.segments.SegmentLayoutBuilder.MOST_ITEM_COLUMNS;

import com.google.common.collect.Iterables;
import com.google.common.collect.Iterators;
import dev.tendril.history.duckdb.DuckDb;
import dev.tendril.history.duckdb.DuckDbSession;
import dev.tendril.history.storage.SegmentCache;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Makes a segment (a Parquet file of readings) from readings of any size, which it sorts in bounded
 * memory. Each method returns none if there are no readings.
 */
final class JavaSortingSegmentWriter {
  /** A merge reads at most this many files side by side, and only ones with small readings. */
  private static final int MOST_OPEN_FILES = 12;

  private static final int SMALL_READING_BYTES = 1_200;

  private final SegmentCache cache;

  JavaSortingSegmentWriter(SegmentCache cache) {
    this.cache = cache;
  }

  Optional<Segment> fromReadings(String type, Iterable<LoggedReading> readings) {
    SegmentLayoutBuilder layout = new SegmentLayoutBuilder();
    try (ReadingSorter sorter = sorter()) {
      for (LoggedReading reading : readings) {
        layout.add(reading.values());
        sorter.add(reading);
      }
      return write(type, layout, sorter.sorted());
    }
  }

  Optional<Segment> merge(List<Segment> segments, List<Deletion> deletions) {
    String type = segments.get(0).type();
    ReadingFilter all = ReadingFilter.ofTypes(Set.of(type));
    SupersededReadings deleted = SupersededReadings.deletedBy(deletions);
    SegmentLayoutBuilder layout = new SegmentLayoutBuilder();
    List<Segment> largestFirst =
        segments.stream().sorted(Comparator.comparingLong(Segment::readings).reversed()).toList();
    List<SegmentScan> open = new ArrayList<>();
    try (ReadingSorter others = sorter()) {
      for (Segment segment : largestFirst) {
        layout.add(segment.layout());
        if (open.size() < MOST_OPEN_FILES && segment.layout().widest() <= SMALL_READING_BYTES) {
          open.add(new SegmentScan(cache, segment, all, deleted));
        } else {
          try (SegmentScan scan = new SegmentScan(cache, segment, all, deleted)) {
            scan.forEachRemaining(others::add);
          }
        }
      }
      var inputs = Iterables.concat(open, List.of(others.sorted()));
      return write(type, layout, Iterators.mergeSorted(inputs, ReadingOrder.SUBJECT_TIME));
    } finally {
      open.forEach(SegmentScan::close);
    }
  }

  private ReadingSorter sorter() {
    return new ReadingSorter(cache, ReadingOrder.SUBJECT_TIME, Integer.MAX_VALUE);
  }

  private Optional<Segment> write(
      String type, SegmentLayoutBuilder builder, Iterator<LoggedReading> sorted) {
    if (!sorted.hasNext()) {
      return Optional.empty();
    }
    SegmentLayout layout = builder.build(MOST_ITEM_COLUMNS);
    SegmentBounds bounds = new SegmentBounds();
    Iterable<LoggedReading> once = () -> Iterators.transform(sorted, bounds::include);
    try (NewSegmentFile file = new NewSegmentFile(cache);
        DuckDbSession session = DuckDb.internalSession(cache.folder())) {
      file.write(session, SegmentSelects.ofReadings(session, layout, once), bounds);
      if (sorted.hasNext()) {
        throw new IllegalStateException("DuckDB did not take every reading");
      }
      return Optional.of(bounds.segment(file.store(), type, layout));
    }
  }
}
