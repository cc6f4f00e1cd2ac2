package dev.tendril.history.segments;

import com.google.common.base.Throwables;
import com.google.common.collect.AbstractIterator;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.tendril.history.duckdb.ChunkCursor;
import dev.tendril.history.duckdb.DuckDb;
import dev.tendril.history.duckdb.DuckDbSession;
import dev.tendril.history.duckdb.QueryDeadline;
import dev.tendril.history.storage.PinnedSegments;
import dev.tendril.history.storage.SegmentCache;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads the matching readings of one segment (a Parquet file) by time and arrival. DuckDB sorts the
 * wanted columns into a scratch file first, so that an open scan holds little memory. Another
 * thread decodes the next chunk of rows while the caller works on this one.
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

  private static final ExecutorService DECODING =
      Executors.newCachedThreadPool(
          new ThreadFactoryBuilder().setNameFormat("segment-decoder-%d").setDaemon(true).build());

  private final SegmentRowDecoder decoder;
  private final Path sorted;
  private final DuckDbSession session;
  private @Nullable ChunkCursor chunks;
  private Iterator<LoggedReading> decoded = Collections.emptyIterator();

  /** Until this is done, only its thread may use the session and the decoder. */
  private @Nullable CompletableFuture<List<LoggedReading>> following;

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
    if (!decoded.hasNext()) {
      decoded = (following == null ? decodeChunk() : await(following)).iterator();
      if (!decoded.hasNext()) {
        return endOfData();
      }
      following = CompletableFuture.supplyAsync(this::decodeChunk, DECODING);
    }
    return decoded.next();
  }

  /** Returns no readings only at the end. */
  private List<LoggedReading> decodeChunk() {
    if (chunks == null) {
      chunks = session.open("FROM " + SegmentSql.files(List.of(session.bind(sorted.toString()))));
    }
    for (var chunk = chunks.next(); chunk != null; chunk = chunks.next()) {
      if (chunk.rowCount() > 0) {
        decoder.moveTo(chunk);
        return IntStream.range(0, (int) chunk.rowCount()).mapToObj(decoder::decode).toList();
      }
    }
    return List.of();
  }

  private static List<LoggedReading> await(CompletableFuture<List<LoggedReading>> chunk) {
    try {
      return chunk.join();
    } catch (CompletionException e) {
      Throwables.throwIfUnchecked(Objects.requireNonNullElse(e.getCause(), e));
      throw e;
    }
  }

  @Override
  public void close() {
    try (session) {
      if (following != null) {
        following.exceptionally(unwanted -> List.of()).join();
      }
      if (chunks != null) {
        chunks.close();
      }
    } finally {
      boolean unused = sorted.toFile().delete(); // There is none if the sort failed.
    }
  }
}
