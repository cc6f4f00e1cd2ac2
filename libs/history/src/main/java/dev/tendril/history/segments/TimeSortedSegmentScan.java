package dev.tendril.history.segments;

import com.google.common.collect.AbstractIterator;
import dev.tendril.history.duckdb.ChunkCursor;
import dev.tendril.history.duckdb.DuckDb;
import dev.tendril.history.duckdb.DuckDbSession;
import dev.tendril.history.duckdb.QueryDeadline;
import dev.tendril.history.storage.PinnedSegments;
import dev.tendril.history.storage.SegmentCache;
import java.nio.file.Path;
import java.util.List;
import org.duckdb.DuckDBDataChunkReader;
import org.jspecify.annotations.Nullable;

/**
 * Reads the matching readings of one segment (a Parquet file) by time and arrival. DuckDB sorts the
 * wanted columns into a scratch file first, so that an open scan holds little memory.
 */
public final class TimeSortedSegmentScan extends AbstractIterator<LoggedReading>
    implements AutoCloseable {
  /** DuckDB's sort moves 2,048 rows at a time, so they must be small. */
  private static final int WIDEST_BYTES = 8 << 10;

  private static final String SORT =
      """
      COPY (SELECT %s FROM %s WHERE %s ORDER BY time, arrival)
      TO %s (
        FORMAT parquet, COMPRESSION uncompressed, WRITE_BLOOM_FILTER false, ROW_GROUP_SIZE %d,
        USE_TMP_FILE false
      )
      """;

  private static final int ROW_GROUP_BYTES = 4 << 20;

  /** A sort takes all the memory of its database, so one runs at a time. */
  private static final Object SORTING = new Object();

  private final SegmentRowDecoder decoder;
  private final Path sorted;
  private final DuckDbSession session;
  private @Nullable ChunkCursor chunks;
  private int row;
  private long rows;

  /** Fetches and sorts the file, so it throws what {@link SegmentCache#pin} does. */
  public TimeSortedSegmentScan(
      SegmentCache cache,
      Segment segment,
      ReadingFilter filter,
      SupersededReadings superseded,
      QueryDeadline deadline) {
    decoder = new SegmentRowDecoder(segment, filter);
    sorted = cache.scratch();
    session = DuckDb.internalSession(cache.folder());
    try (PinnedSegments file = cache.pin(List.of(segment.file()), deadline);
        DuckDbSession sort = DuckDb.replaySortSession(cache.folder())) {
      String sql =
          SORT.formatted(
              decoder.columns(),
              SegmentSql.files(List.of(sort.bind(file.paths().get(0).toString()))),
              new SegmentSql(sort, filter, superseded).condition(segment),
              sort.bind(sorted.toString()),
              ROW_GROUP_BYTES / (100 + segment.layout().widest()));
      synchronized (SORTING) {
        deadline.check();
        sort.queryLong(sql);
      }
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  public static boolean canRead(Segment segment, ReadingFilter filter) {
    return segment.layout().widest() <= WIDEST_BYTES && SegmentSql.isExact(segment, filter);
  }

  @Override
  protected @Nullable LoggedReading computeNext() {
    return row < rows || nextChunk() ? decoder.decode(row++) : endOfData();
  }

  private boolean nextChunk() {
    if (chunks == null) {
      chunks = session.open("FROM " + SegmentSql.files(List.of(session.bind(sorted.toString()))));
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

  @Override
  public void close() {
    try (session) {
      if (chunks != null) {
        chunks.close();
      }
    } finally {
      boolean unused = sorted.toFile().delete(); // There is none if the sort failed.
    }
  }
}
