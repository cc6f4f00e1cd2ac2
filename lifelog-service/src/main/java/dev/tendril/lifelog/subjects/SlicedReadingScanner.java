package dev.tendril.lifelog.subjects;

import com.google.common.collect.Lists;
import dev.tendril.history.LifelogReader;
import dev.tendril.history.readings.ReadingHistory;
import dev.tendril.history.segments.LoggedReading;
import dev.tendril.history.segments.ReadingFilter;
import dev.tendril.history.segments.ReadingOrder;
import dev.tendril.history.segments.ReadingSpool;
import dev.tendril.model.EpochMicros;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.Iterator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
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

  private final LifelogReader lifelog;
  private final int sliceSize;

  /** Few scans query at once, so that they leave memory and connections for other requests. */
  private final Semaphore queries = new Semaphore(2, true);

  @Autowired
  SlicedReadingScanner(LifelogReader lifelog) {
    this(lifelog, 250_000);
  }

  public SlicedReadingScanner(LifelogReader lifelog, int sliceSize) {
    this.lifelog = lifelog;
    this.sliceSize = sliceSize;
  }

  /** Scans oldest first. Returns false if the consumer ended the scan. */
  public boolean byTime(ReadingFilter filter, ChunkConsumer consumer) {
    long slices = slices(filter);
    if (slices > 1) {
      LongSummaryStatistics span = span(filter);
      if (span.getMin() < span.getMax()) {
        long end = span.getMax() + 1;
        long step = (span.getMax() - span.getMin()) / slices + 1;
        return LongStream.iterate(span.getMin(), from -> from < end, from -> from + step)
            .allMatch(from -> byTime(between(filter, from, Math.min(from + step, end)), consumer));
      }
    }
    return slices == 0 || copy(filter.order(ReadingOrder.TIME), consumer);
  }

  /** Scans the subjects with these ids one by one, each oldest first. The ids must be sorted. */
  public boolean bySubject(ReadingFilter ofOneType, List<String> ids, ChunkConsumer consumer) {
    ReadingFilter filter = ofOneType.ids(ids);
    if (ids.size() == 1) {
      return byTime(filter, consumer);
    }
    long slices = slices(filter);
    if (slices > 1) {
      return Lists.partition(ids, (int) ((ids.size() + slices - 1) / slices)).stream()
          .allMatch(some -> bySubject(ofOneType, some, consumer));
    }
    return slices == 0 || copy(filter.order(ReadingOrder.SUBJECT_TIME), consumer);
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

  private boolean copy(ReadingFilter slice, ChunkConsumer consumer) {
    try (ReadingSpool spool = new ReadingSpool(Files.createTempFile("readings", null))) {
      query(
          readings -> {
            readings.forEach(slice, spool::add);
            return spool;
          });
      for (Iterator<LoggedReading> rest = spool.read(); rest.hasNext(); ) {
        ReadingChunk chunk = new ReadingChunk(CHUNK_SIZE);
        while (rest.hasNext() && !chunk.full()) {
          chunk.add(rest.next());
        }
        if (!consumer.accept(chunk.readings())) {
          return false;
        }
      }
      return true;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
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
