package dev.tendril.history.segments;

import static org.duckdb.DuckDBColumnType.BIGINT;
import static org.duckdb.DuckDBColumnType.VARCHAR;

import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Iterators;
import dev.tendril.history.duckdb.DuckDb;
import dev.tendril.history.duckdb.DuckDbSession;
import dev.tendril.history.duckdb.SuppliedColumn;
import dev.tendril.history.duckdb.SuppliedRows;
import dev.tendril.history.storage.SegmentCache;
import dev.tendril.model.EpochMicros;
import dev.tendril.model.NameRules;
import dev.tendril.model.events.ChangeSet;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.springframework.stereotype.Component;

/**
 * Writes and stores a segment: a Parquet file of one type's readings, sorted by subject and time.
 * Each method returns the entry to add to the manifest, or none if no reading is left.
 */
@Component
public final class SegmentWriter {
  /** Every column costs memory for each row, even where it is empty. */
  private static final int MOST_ITEM_COLUMNS = 128;

  /** A merge reads at most this many files side by side, and only ones with small readings. */
  private static final int MOST_OPEN_FILES = 12;

  private static final int SMALL_READING_BYTES = 1_200;

  /** A reader needs a whole row group in memory, and reads at least one to find a subject. */
  private static final String COPY =
      """
      COPY (
        SELECT * REPLACE (make_timestamp(time) AS time, make_timestamp(received) AS received) FROM %s
      ) TO %s (
        FORMAT parquet, PARQUET_VERSION v2, COMPRESSION zstd, WRITE_BLOOM_FILTER false,
        ROW_GROUP_SIZE 65536, ROW_GROUP_SIZE_BYTES '12MB', USE_TMP_FILE false
      )
      """;

  private final SegmentCache cache;

  public SegmentWriter(SegmentCache cache) {
    this.cache = cache;
  }

  /** Takes the type's readings from change sets, which it holds in memory all at once. */
  public Optional<Segment> fromLog(
      String type, Iterable<ChangeSet> sets, List<Deletion> deletions) {
    ReadingFilter all = ReadingFilter.ofTypes(Set.of(type));
    SegmentLayoutBuilder layout = new SegmentLayoutBuilder();
    Map<String, List<BatchRow>> bySubject = new HashMap<>();
    for (ChangeSet set : sets) {
      for (BatchRow row : BatchRow.candidates(set, all)) {
        LoggedReading reading = row.reading(true);
        if (!Deletion.anyHides(deletions, reading)) {
          layout.add(reading.values());
          bySubject.computeIfAbsent(row.id(), id -> new ArrayList<>()).add(row);
        }
      }
    }
    List<BatchRow> sorted = new ArrayList<>();
    for (List<BatchRow> rows : ImmutableSortedMap.copyOf(bySubject, NameRules::compare).values()) {
      rows.sort(Comparator.comparingLong(BatchRow::timeMicros)); // Ties stay in order of arrival.
      sorted.addAll(rows);
    }
    return write(type, layout, Iterators.transform(sorted.iterator(), row -> row.reading(true)));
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
    var rows = new SuppliedRows<>(once, 0, columns(layout), LoggedReading::footprint);
    Path path = cache.scratch();
    try (DuckDbSession session = DuckDb.internalSession(cache.folder())) {
      long written =
          session.queryLong(COPY.formatted(session.table(rows), session.bind(path.toString())));
      if (written != bounds.readings() || sorted.hasNext()) {
        throw new IllegalStateException("DuckDB did not write every reading");
      }
      return Optional.of(bounds.segment(cache.store(path), type, layout));
    } finally {
      boolean unused = path.toFile().delete();
    }
  }

  private static List<SuppliedColumn<LoggedReading>> columns(SegmentLayout layout) {
    List<SuppliedColumn<LoggedReading>> columns = new ArrayList<>();
    columns.add(new SuppliedColumn<>("id", VARCHAR, row -> row.subject().id()));
    columns.add(new SuppliedColumn<>("time", BIGINT, row -> EpochMicros.of(row.time())));
    columns.add(new SuppliedColumn<>("identity", BIGINT, LoggedReading::identity));
    columns.add(new SuppliedColumn<>("received", BIGINT, row -> EpochMicros.of(row.received())));
    columns.add(new SuppliedColumn<>("arrival", BIGINT, LoggedReading::arrival));
    columns.add(new SuppliedColumn<>("source", VARCHAR, LoggedReading::source));
    columns.add(new SuppliedColumn<>("algorithm", BIGINT, row -> (long) row.algorithm()));
    columns.addAll(layout.columns(LoggedReading::values));
    return columns;
  }
}
