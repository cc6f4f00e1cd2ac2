package dev.tendril.results;

import com.google.common.io.CountingOutputStream;
import dev.tendril.api.ApiException;
import dev.tendril.platform.OutageException;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A temporary file of rows. Closing deletes it. */
public final class ResultFile implements Closeable {
  private static final long MOST_BYTES = 256_000_000;

  private final ResultFormat format;
  private final Path rows;
  private final Path finished;
  private CountingOutputStream out = new CountingOutputStream(OutputStream.nullOutputStream());
  private @Nullable ResultRowWriter writer;

  /** The path is a new one, in a folder that DuckDB may use. */
  ResultFile(ResultFormat format, Path path) {
    this.format = format;
    finished = path;
    rows =
        format == ResultFormat.PARQUET ? path.resolveSibling("rows-" + path.getFileName()) : path;
  }

  /** Call before the first row. Calling it again discards the rows so far. */
  public void start(List<ResultColumn> columns) {
    try {
      out.close();
      out =
          new CountingOutputStream(new BufferedOutputStream(Files.newOutputStream(rows), 64 << 10));
    } catch (IOException e) {
      throw new OutageException("A result cannot be written to disk.", e);
    }
    writer =
        switch (format) {
          case CSV -> new CsvResultWriter(out, columns);
          case GEOJSON -> new GeoJsonResultWriter(out, columns);
          case PARQUET -> new ParquetResultWriter(out, rows, finished, columns);
          case JSON -> throw new IllegalStateException("JSON is not sent as a file");
        };
  }

  /** Throws a 422 once the file is too large. */
  public void add(List<? extends @Nullable Object> row) {
    Objects.requireNonNull(writer).write(row);
    if (out.getCount() > MOST_BYTES) {
      throw new ApiException(422, "The file has more than 256 MB. Ask for fewer rows at a time.");
    }
  }

  Path finish() throws IOException {
    Objects.requireNonNull(writer).finish();
    return finished;
  }

  @Override
  public void close() throws IOException {
    try {
      out.close();
    } finally {
      Files.deleteIfExists(rows);
      Files.deleteIfExists(finished);
    }
  }
}
