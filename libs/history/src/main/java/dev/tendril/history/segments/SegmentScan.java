package dev.tendril.history.segments;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Iterators;
import dev.tendril.history.duckdb.ChunkCursor;
import dev.tendril.history.duckdb.DuckDb;
import dev.tendril.history.duckdb.DuckDbSession;
import dev.tendril.history.storage.PinnedSegments;
import dev.tendril.history.storage.SegmentCache;
import java.util.List;
import org.duckdb.DuckDBDataChunkReader;
import org.jspecify.annotations.Nullable;

/**
 * Reads the matching readings of one segment (a Parquet file), by subject and time if the filter
 * has no conditions. With a limit, it may stop at that many, the first in the filter's order.
 */
public final class SegmentScan extends AbstractIterator<LoggedReading> implements AutoCloseable {
  /** DuckDB holds the first rows in memory to find them, so it is asked only if they are small. */
  private static final long LARGEST_SORT_BYTES = 4 << 20;

  private final Segment segment;
  private final ReadingFilter filter;
  private final SegmentRowDecoder decoder;
  private final PinnedSegments file;
  private final DuckDbSession session;
  private final String from;
  private @Nullable ChunkCursor chunks;
  private int row;
  private long rows;

  /** Fetches the file, so it throws what {@link SegmentCache#pin} does. */
  public SegmentScan(
      SegmentCache cache, Segment segment, ReadingFilter filter, SupersededReadings superseded) {
    this.segment = segment;
    this.filter = filter;
    decoder = new SegmentRowDecoder(segment, filter);
    session = DuckDb.internalSession(cache.folder());
    file = cache.pin(List.of(segment.file()));
    String table = SegmentSql.files(List.of(session.bind(file.paths().get(0).toString())));
    String condition = new SegmentSql(session, filter, superseded).condition(segment);
    from = " FROM " + table + " WHERE " + condition;
  }

  /** Counts the readings, in place of iterating over them. */
  public long count() {
    return SegmentSql.isExact(segment, filter)
        ? session.queryLong("SELECT count(*)" + from)
        : Iterators.size(this);
  }

  @Override
  protected @Nullable LoggedReading computeNext() {
    while (row < rows || nextChunk()) {
      LoggedReading reading = decoder.decode(row++);
      if (!filter.testsValues() && !decoder.readsRest()) {
        return reading;
      }
      if (filter.matches(reading)) {
        return filter.project(reading);
      }
    }
    return endOfData();
  }

  private boolean nextChunk() {
    if (chunks == null) {
      chunks = session.open("SELECT " + decoder.columns() + from + firstRows());
    }
    DuckDBDataChunkReader chunk = chunks.next();
    if (chunk == null) {
      return false;
    }
    decoder.moveTo(chunk);
    row = 0;
    rows = chunk.rowCount();
    return true;
  }

  private String firstRows() {
    long rowBytes = 100L + (filter.needsValues() ? segment.layout().widest() : 0);
    if (!filter.order.isByTime()
        || filter.limit >= segment.readings()
        || filter.limit * rowBytes > LARGEST_SORT_BYTES
        || !SegmentSql.isExact(segment, filter)) {
      return "";
    }
    String direction = filter.isDescending() ? "DESC" : "ASC";
    return " ORDER BY time %s, arrival %s LIMIT %s".formatted(direction, direction, filter.limit);
  }

  @Override
  public void close() {
    try (file;
        session) {
      if (chunks != null) {
        chunks.close();
      }
    }
  }
}
