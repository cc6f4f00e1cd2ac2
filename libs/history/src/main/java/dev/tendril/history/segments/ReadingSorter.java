package dev.tendril.history.segments;

import com.google.common.collect.Iterators;
import com.google.common.io.Closer;
import dev.tendril.history.duckdb.QueryDeadline;
import dev.tendril.history.storage.SegmentCache;
import dev.tendril.platform.OutageException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Sorts any number of readings in bounded memory, by merging sorted runs on disk. DuckDB's sort
 * will not do: it moves 2,048 rows at a time, and a reading may be a megabyte.
 */
public final class ReadingSorter implements AutoCloseable {
  private static final long BUFFER_BYTES = 12 << 20;

  /** This many runs of one size are merged into one, which bounds the files that are open. */
  private static final int MERGED_RUNS = 32;

  /** A file of sorted readings, which have been merged {@code merges} times. */
  private record Run(ReadingSpool file, int merges) {
    Iterator<LoggedReading> read() {
      return file.read();
    }
  }

  private final SegmentCache cache;
  private final ReadingOrder order;
  private final int limit;
  private final QueryDeadline deadline;
  private final List<LoggedReading> buffer = new ArrayList<>();
  private final List<Run> runs = new ArrayList<>();
  private long bytes;
  private @Nullable LoggedReading cutoff;

  /** Only the first {@code limit} readings are sure to be kept. */
  public ReadingSorter(SegmentCache cache, ReadingOrder order, int limit) {
    this(cache, order, limit, QueryDeadline.NONE);
  }

  public ReadingSorter(SegmentCache cache, ReadingOrder order, int limit, QueryDeadline deadline) {
    this.deadline = deadline;
    this.cache = cache;
    this.order = order;
    this.limit = limit;
  }

  public void add(LoggedReading reading) {
    if (cutoff != null && order.compare(reading, cutoff) > 0) {
      return;
    }
    buffer.add(reading);
    bytes += reading.footprint();
    if (bytes > BUFFER_BYTES) {
      sortBuffer();
      if (bytes > BUFFER_BYTES / 2) {
        spill();
      }
    }
  }

  /** A reading after which none can be among the first; null if there is none yet. */
  public @Nullable LoggedReading cutoff() {
    if (buffer.size() >= limit) {
      sortBuffer();
    }
    return cutoff;
  }

  /** All the readings, in order. Call it once, after the last {@link #add}. */
  public Iterator<LoggedReading> sorted() {
    sortBuffer();
    List<Iterator<LoggedReading>> all = new ArrayList<>(runs.stream().map(Run::read).toList());
    all.add(buffer.iterator());
    return runs.isEmpty() ? buffer.iterator() : Iterators.mergeSorted(all, order);
  }

  private void sortBuffer() {
    buffer.sort(order);
    if (limit > 0 && buffer.size() >= limit) {
      buffer.subList(limit, buffer.size()).clear();
      cutoff = buffer.get(limit - 1);
      bytes = buffer.stream().mapToLong(LoggedReading::footprint).sum();
    }
  }

  private void spill() {
    write(buffer.iterator(), 0);
    buffer.clear();
    bytes = 0;
    for (int merges = 0; runs.size() >= MERGED_RUNS; merges++) {
      int first = runs.size() - MERGED_RUNS;
      if (runs.get(first).merges() != merges) {
        return;
      }
      // The reader closes each file at its end.
      var merged = runs.subList(first, runs.size()).stream().map(Run::read).toList();
      write(Iterators.mergeSorted(merged, order), merges + 1);
      runs.subList(first, first + MERGED_RUNS).clear();
    }
  }

  private void write(Iterator<LoggedReading> readings, int merges) {
    try {
      ReadingSpool file = new ReadingSpool(cache.scratch());
      runs.add(new Run(file, merges));
      while (readings.hasNext()) {
        deadline.check();
        file.add(readings.next());
      }
    } catch (IOException e) {
      throw new OutageException("Readings cannot be sorted on disk.", e);
    }
  }

  @Override
  public void close() {
    try (Closer files = Closer.create()) {
      runs.forEach(run -> files.register(run.file()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
