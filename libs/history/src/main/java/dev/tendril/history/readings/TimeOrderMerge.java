package dev.tendril.history.readings;

import com.google.common.collect.Iterators;
import com.google.common.collect.PeekingIterator;
import dev.tendril.history.duckdb.QueryDeadline;
import dev.tendril.history.segments.LoggedReading;
import dev.tendril.history.segments.ReadingOrder;
import dev.tendril.history.segments.ReadingSorter;
import dev.tendril.history.segments.Segment;
import dev.tendril.history.segments.SegmentScan;
import dev.tendril.history.segments.TimeSortedSegmentScan;
import dev.tendril.history.storage.SegmentCache;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Merges the readings of several scans by time and arrival. A segment (a Parquet file) is sorted
 * only when the merge reaches its first time, so a long history needs no more room than a short
 * one.
 */
final class TimeOrderMerge implements AutoCloseable {
  /** Any more segments that overlap in time are sorted in Java, with the readings outside files. */
  private static final int MOST_OPEN = 16;

  private record PlannedSegment(ReadingScanPlan plan, Segment segment) {}

  private final QueryDeadline deadline;
  private final ReadingSorter rest;
  private final Queue<PlannedSegment> unopened = new ArrayDeque<>();
  private final Map<Iterator<?>, TimeSortedSegmentScan> open = new HashMap<>();
  private final Queue<PeekingIterator<LoggedReading>> heads =
      new PriorityQueue<>(Comparator.comparing(PeekingIterator::peek, ReadingOrder.TIME));

  TimeOrderMerge(SegmentCache cache, QueryDeadline deadline) {
    this.deadline = deadline;
    rest = new ReadingSorter(cache, ReadingOrder.TIME, Integer.MAX_VALUE, deadline);
  }

  /** Passes on the plans' readings until the receiver returns false. Call it once. */
  void forEachWhile(List<ReadingScanPlan> plans, Predicate<LoggedReading> each) {
    divide(plans);
    offer(Iterators.peekingIterator(rest.sorted()));
    while (!heads.isEmpty() || !unopened.isEmpty()) {
      if (isNextSegmentDue()) {
        PlannedSegment next = unopened.remove();
        TimeSortedSegmentScan scan = next.plan().scanByTime(next.segment());
        PeekingIterator<LoggedReading> readings = Iterators.peekingIterator(scan);
        open.put(readings, scan);
        offer(readings);
      } else {
        PeekingIterator<LoggedReading> first = heads.remove();
        if (!each.test(first.next())) {
          return;
        }
        offer(first);
      }
    }
  }

  private boolean isNextSegmentDue() {
    return !unopened.isEmpty()
        && (heads.isEmpty()
            || !unopened
                .element()
                .segment()
                .earliest()
                .isAfter(Objects.requireNonNull(heads.element().peek()).time()));
  }

  private void offer(PeekingIterator<LoggedReading> readings) {
    if (readings.hasNext()) {
      heads.add(readings);
    } else if (open.containsKey(readings)) {
      open.remove(readings).close();
    }
  }

  /** Queues the segments that DuckDB is to sort, and gives all other readings to the sorter. */
  private void divide(List<ReadingScanPlan> plans) {
    List<PlannedSegment> segments = new ArrayList<>();
    for (ReadingScanPlan plan : plans) {
      try (Stream<LoggedReading> revised = plan.revised()) {
        sortInJava(revised.iterator());
      }
      sortInJava(plan.tail().iterator());
      plan.segments().forEach(segment -> segments.add(new PlannedSegment(plan, segment)));
    }
    segments.sort(Comparator.comparing(each -> each.segment().earliest()));
    List<Instant> openUntil = new ArrayList<>();
    for (PlannedSegment each : segments) {
      Segment segment = each.segment();
      openUntil.removeIf(segment.earliest()::isAfter);
      if (openUntil.size() < MOST_OPEN
          && TimeSortedSegmentScan.canRead(segment, each.plan().filter())) {
        openUntil.add(segment.latest());
        unopened.add(each);
      } else {
        try (SegmentScan scan = each.plan().scan(segment)) {
          sortInJava(scan);
        }
      }
    }
  }

  private void sortInJava(Iterator<LoggedReading> readings) {
    while (readings.hasNext()) {
      deadline.check();
      rest.add(readings.next());
    }
  }

  @Override
  public void close() {
    try (rest) {
      open.values().forEach(TimeSortedSegmentScan::close);
    }
  }
}
