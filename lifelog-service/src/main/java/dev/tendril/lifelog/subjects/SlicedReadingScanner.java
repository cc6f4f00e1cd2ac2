package dev.tendril.lifelog.subjects;

import com.google.common.collect.Lists;
import dev.tendril.history.LifelogReader;
import dev.tendril.history.readings.ReadingHistory;
import dev.tendril.history.segments.LoggedReading;
import dev.tendril.history.segments.ReadingFilter;
import dev.tendril.history.segments.ReadingOrder;
import dev.tendril.history.segments.ReadingSorter;
import dev.tendril.history.segments.ReadingSpool;
import dev.tendril.history.storage.SegmentCache;
import dev.tendril.model.EpochMicros;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.stereotype.Component;

/**
 * Reads any number of readings for a slow consumer, such as a download. It splits them into slices
 * by subject or time, and copies one slice at a time to a temporary file. So the consumer runs with
 * no transaction or query open, and each slice reads only the files that overlap it.
 */
@Component
public final class SlicedReadingScanner {
  /** Takes the readings in chunks, in order. */
  @FunctionalInterface
  public interface ChunkConsumer {
    /** Returns false to end the scan. */
    boolean accept(List<LoggedReading> chunk) throws IOException;
  }

  private static final int CHUNK_SIZE = 1_000;

  /** How many parts to make of a slice that turns out to have too many bytes. */
  private static final int PARTS_OF_LARGE_SLICE = 8;

  private final LifelogReader lifelog;
  private final SegmentCache cache;
  private final int sliceSize;
  private final long sliceBytes;

  /** Few scans query at once, so that they leave memory and connections for other requests. */
  private final Semaphore queries = new Semaphore(2, true);

  @Autowired
  SlicedReadingScanner(LifelogReader lifelog, SegmentCache cache) {
    this(lifelog, cache, 250_000, 256 << 20);
  }

  SlicedReadingScanner(LifelogReader lifelog, SegmentCache cache, int sliceSize, long sliceBytes) {
    this.lifelog = lifelog;
    this.cache = cache;
    this.sliceSize = sliceSize;
    this.sliceBytes = sliceBytes;
  }

  /** Scans oldest first. Returns false if the consumer ended the scan. */
  public boolean byTime(ReadingFilter filter, ChunkConsumer consumer) {
    return scan(filter, ReadingOrder.TIME, consumer, parts -> splitByTime(filter, parts, consumer));
  }

  /** Scans the subjects with these ids one by one, each oldest first. The ids must be sorted. */
  public boolean bySubject(ReadingFilter ofOneType, List<String> ids, ChunkConsumer consumer) {
    ReadingFilter filter = ofOneType.ids(ids);
    if (ids.size() == 1) {
      return byTime(filter, consumer);
    }
    return scan(
        filter,
        ReadingOrder.SUBJECT_TIME,
        consumer,
        parts ->
            Lists.partition(ids, (int) ((ids.size() + parts - 1) / parts)).stream()
                .allMatch(some -> bySubject(ofOneType, some, consumer)));
  }

  /** Scans the readings as one slice, or has {@code split} scan them in a number of parts. */
  private boolean scan(
      ReadingFilter filter, ReadingOrder order, ChunkConsumer consumer, LongPredicate split) {
    long slices = slices(filter);
    if (slices != 1) {
      return slices == 0 || split.test(slices);
    }
    return copy(filter, order, sliceBytes, consumer)
        .orElseGet(() -> split.test(PARTS_OF_LARGE_SLICE));
  }

  private boolean splitByTime(ReadingFilter filter, long parts, ChunkConsumer consumer) {
    LongSummaryStatistics span = span(filter);
    if (span.getMin() >= span.getMax()) {
      return copy(filter, ReadingOrder.TIME, Long.MAX_VALUE, consumer).orElseThrow();
    }
    long end = span.getMax() + 1;
    long step = (span.getMax() - span.getMin()) / parts + 1;
    return LongStream.iterate(span.getMin(), from -> from < end, from -> from + step)
        .allMatch(from -> byTime(between(filter, from, Math.min(from + step, end)), consumer));
  }

  /** How many parts to make. They are half full on average, so few need to be split again. */
  private long slices(ReadingFilter filter) {
    long count = query(readings -> readings.count(filter));
    return count <= sliceSize ? Math.min(count, 1) : 2 * count / sliceSize;
  }

  /** The times of the oldest and the newest reading, in microseconds. */
  private LongSummaryStatistics span(ReadingFilter filter) {
    ReadingFilter one = filter.items(List.of()).limit(1);
    return query(
        readings ->
            Stream.of(ReadingOrder.TIME, ReadingOrder.NEWEST_FIRST)
                .flatMap(order -> readings.list(one.order(order)).stream())
                .mapToLong(reading -> EpochMicros.of(reading.time()))
                .summaryStatistics());
  }

  private static ReadingFilter between(ReadingFilter filter, long from, long to) {
    return filter.from(EpochMicros.toInstant(from)).to(EpochMicros.toInstant(to));
  }

  /**
   * Whether the consumer wants more. Empty if it got nothing, since the slice has too many bytes.
   */
  private Optional<Boolean> copy(
      ReadingFilter slice, ReadingOrder order, long mostBytes, ChunkConsumer consumer) {
    try (ReadingSpool spool = ReadingSpool.inTempFolder()) {
      if (!query(readings -> sortInto(spool, readings, slice, order, mostBytes))) {
        return Optional.empty();
      }
      for (Iterator<LoggedReading> rest = spool.read(); rest.hasNext(); ) {
        ReadingChunk chunk = new ReadingChunk(CHUNK_SIZE);
        while (rest.hasNext() && !chunk.full()) {
          chunk.add(rest.next());
        }
        if (!consumer.accept(chunk.readings())) {
          return Optional.of(false);
        }
      }
      return Optional.of(true);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** It sorts the readings itself, so that it can give up before the sort has filled the disk. */
  private boolean sortInto(
      ReadingSpool spool,
      ReadingHistory readings,
      ReadingFilter slice,
      ReadingOrder order,
      long mostBytes) {
    try (ReadingSorter sorter = new ReadingSorter(cache, order, Integer.MAX_VALUE)) {
      long[] bytes = {0};
      readings.forEachWhile(
          slice.order(ReadingOrder.NONE),
          reading -> {
            sorter.add(reading);
            bytes[0] += reading.footprint();
            return bytes[0] <= mostBytes;
          });
      if (bytes[0] > mostBytes) {
        return false;
      }
      sorter.sorted().forEachRemaining(spool::add);
      return true;
    }
  }

  private <T> T query(Function<ReadingHistory, T> work) {
    queries.acquireUninterruptibly();
    try {
      return lifelog.snapshot(snapshot -> work.apply(snapshot.readings()));
    } finally {
      queries.release();
    }
  }
}
