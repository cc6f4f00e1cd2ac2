package dev.tendril.results;

import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes rows to a stream, in one format. */
interface ResultRowWriter {
  void write(List<? extends @Nullable Object> row);

  /** Ends the stream and closes it. */
  void finish() throws IOException;
}
