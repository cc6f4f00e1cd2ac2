package dev.tendril.history.segments;

import com.google.common.collect.FluentIterable;
import com.google.common.collect.Iterables;
import com.google.common.collect.Iterators;
import com.google.common.collect.Lists;
import dev.tendril.history.duckdb.DuckDb;
import dev.tendril.history.duckdb.DuckDbSession;
import dev.tendril.history.storage.PinnedSegments;
import dev.tendril.history.storage.SegmentCache;
import dev.tendril.model.events.ChangeSet;
import dev.tendril.model.events.LifelogChange.AddedBatch;
import dev.tendril.platform.OutageException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/**
 * Writes and stores a segment: a Parquet file of one type's readings, sorted by subject and time.
 * Each method returns the entry to add to the manifest, or none if no reading is left.
 *
 * <p>DuckDB sorts ordinary readings. Java sorts them, several times more slowly, if they are too
 * large for that or if some must be left out.
 */
@Component
public final class SegmentWriter {
  private static final Logger log = LoggerFactory.getLogger(SegmentWriter.class);

  /** Every column costs memory for each row, even where it is empty. */
  private static final int MOST_ITEM_COLUMNS = 128;

  /** DuckDB's sort moves 2,048 readings at a time, and spills up to 16 bytes for each cell. */
  private static final int WIDEST_SORTED_BYTES = 8_000;

  private static final long MOST_SORTED_CELLS = 50_000_000;

  /**
   * A merge in Java reads at most this many files side by side, and only ones with small readings.
   */
  private static final int MOST_OPEN_FILES = 12;

  private static final int SMALL_READING_BYTES = 1_200;

  /** A reader needs a whole row group in memory, and reads at least one to find a subject. */
  private static final String COPY =
      """
      COPY (%s) TO %s (
        FORMAT parquet, PARQUET_VERSION v2, COMPRESSION zstd, WRITE_BLOOM_FILTER false,
        ROW_GROUP_SIZE 65536, ROW_GROUP_SIZE_BYTES '12MB', USE_TMP_FILE false
      )
      """;

  private final SegmentCache cache;

  public SegmentWriter(SegmentCache cache) {
    this.cache = cache;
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
            ? sortBatches(type, copies, rows)
            : Optional.empty();
    Iterable<BatchRow> kept = Iterables.filter(rows, deleted.negate()::test);
    return written.or(
        () -> fromReadings(type, Iterables.transform(kept, row -> row.reading(true))));
  }

  /** Takes readings in any order, in bounded memory. It does not record which are erased. */
  public Optional<Segment> fromReadings(String type, Iterable<LoggedReading> readings) {
    SegmentLayoutBuilder layout = new SegmentLayoutBuilder();
    try (ReadingSorter sorter = sorter()) {
      for (LoggedReading reading : readings) {
        layout.add(reading.values());
        sorter.add(reading);
      }
      return write(type, layout, sorter.sorted());
    }
  }

  /** Joins one or more segments of a type, less the deleted readings, in bounded memory. */
  public Optional<Segment> merge(List<Segment> segments, List<Deletion> deletions) {
    boolean whole =
        segments.stream().noneMatch(each -> deletions.stream().anyMatch(d -> d.touches(each)));
    Optional<Segment> written = whole ? sortFiles(segments) : Optional.empty();
    return written.or(() -> mergeInJava(segments, deletions));
  }

  private Optional<Segment> sortBatches(
      String type, Iterable<ChangeSet> sets, Iterable<BatchRow> rows) {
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
    return sortInDuckDb(
        type, layout, bounds, session -> SegmentSelects.ofBatches(session, layout, rows));
  }

  private Optional<Segment> sortFiles(List<Segment> segments) {
    SegmentLayoutBuilder builder = new SegmentLayoutBuilder();
    SegmentBounds bounds = new SegmentBounds();
    for (Segment segment : segments) {
      builder.add(segment.layout());
      bounds.include(segment);
    }
    // If one of the segments has too many items for a column each, then so has this layout.
    SegmentLayout layout = builder.build(MOST_ITEM_COLUMNS);
    if (!layout.allHaveColumns()) {
      return Optional.empty();
    }
    try (PinnedSegments files = cache.pin(Lists.transform(segments, Segment::file))) {
      return sortInDuckDb(
          segments.get(0).type(),
          layout,
          bounds,
          session -> SegmentSelects.ofFiles(session, layout, segments, files.paths()));
    }
  }

  /** Returns none if there are no readings, or if they are too large for DuckDB to sort. */
  private Optional<Segment> sortInDuckDb(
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
    Path path = cache.scratch();
    try {
      try (DuckDbSession session = DuckDb.sortSession(cache.folder())) {
        copy(session, select.apply(session) + " ORDER BY id, time, arrival", path, bounds);
      } catch (OutageException e) {
        log.info("Readings of {} are sorted in Java, since DuckDB has no room for them", type);
        return Optional.empty();
      }
      return Optional.of(bounds.segment(cache.store(path), type, layout));
    } finally {
      boolean unused = path.toFile().delete();
    }
  }

  private Optional<Segment> mergeInJava(List<Segment> segments, List<Deletion> deletions) {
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
    Path path = cache.scratch();
    try (DuckDbSession session = DuckDb.internalSession(cache.folder())) {
      copy(session, SegmentSelects.ofReadings(session, layout, once), path, bounds);
      if (sorted.hasNext()) {
        throw new IllegalStateException("DuckDB did not take every reading");
      }
      return Optional.of(bounds.segment(cache.store(path), type, layout));
    } finally {
      boolean unused = path.toFile().delete();
    }
  }

  private static void copy(DuckDbSession session, String select, Path path, SegmentBounds bounds) {
    long written = session.queryLong(COPY.formatted(select, session.bind(path.toString())));
    if (written != bounds.readings()) {
      throw new IllegalStateException("DuckDB did not write every reading");
    }
  }
}
