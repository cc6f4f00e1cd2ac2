package dev.tendril.history.segments;

import dev.tendril.history.duckdb.DuckDbSession;
import dev.tendril.history.storage.SegmentCache;
import dev.tendril.history.storage.SegmentFile;
import java.nio.file.Path;

/**
 * A segment (a Parquet file of readings) that is being made. Closing deletes it unless it is
 * stored.
 */
final class NewSegmentFile implements AutoCloseable {

  /** A reader needs a whole row group in memory, and reads at least one to find a subject. */
  private static final String COPY =
      """
      COPY (%s) TO %s (
        FORMAT parquet, PARQUET_VERSION v2, COMPRESSION zstd, WRITE_BLOOM_FILTER false,
        ROW_GROUP_SIZE 65536, ROW_GROUP_SIZE_BYTES '12MB', USE_TMP_FILE false
      )
      """;

  private final SegmentCache cache;
  private final Path path;

  NewSegmentFile(SegmentCache cache) {
    this.cache = cache;
    path = cache.scratch();
  }

  /** Writes the rows of the SELECT, which must be all those that the bounds have counted. */
  void write(DuckDbSession session, String select, SegmentBounds bounds) {
    long written = session.queryLong(COPY.formatted(select, session.bind(path.toString())));
    if (written != bounds.readings()) {
      throw new IllegalStateException("DuckDB did not write every reading");
    }
  }

  SegmentFile store() {
    return cache.store(path);
  }

  @Override
  public void close() {
    boolean unused = path.toFile().delete();
  }
}
