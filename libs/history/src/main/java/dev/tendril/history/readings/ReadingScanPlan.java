package dev.tendril.history.readings;

import com.google.common.base.Suppliers;
import com.google.common.collect.FluentIterable;
import com.google.common.collect.Iterables;
import dev.tendril.history.duckdb.QueryDeadline;
import dev.tendril.history.log.ChangeLogReader;
import dev.tendril.history.log.LifelogHead;
import dev.tendril.history.segments.BatchRow;
import dev.tendril.history.segments.Deletion;
import dev.tendril.history.segments.LoggedReading;
import dev.tendril.history.segments.ReadingFilter;
import dev.tendril.history.segments.ReadingOrder;
import dev.tendril.history.segments.Segment;
import dev.tendril.history.segments.SegmentManifest;
import dev.tendril.history.segments.SegmentScan;
import dev.tendril.history.segments.SupersededReadings;
import dev.tendril.history.segments.TimeSortedSegmentScan;
import dev.tendril.history.storage.PinnedSegments;
import dev.tendril.history.storage.SegmentCache;
import dev.tendril.model.events.ChangeSet;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.jdbc.core.simple.JdbcClient;

/**
 * Where the readings that match a filter are held. Each is in exactly one of three places: the
 * table of revised readings, a segment (a Parquet file), or the tail (the change log's rows that
 * are not yet in segments).
 */
final class ReadingScanPlan {
  private final ChangeLogReader log;
  private final LifelogHead head;
  private final SegmentCache cache;
  private final QueryDeadline deadline;
  private final RevisedReadings revised;
  private final boolean anyRevised;
  private final List<Deletion> deletions;
  private final List<Segment> segments;
  private ReadingFilter filter;

  ReadingScanPlan(
      JdbcClient db,
      ChangeLogReader log,
      LifelogHead head,
      SegmentCache cache,
      QueryDeadline deadline,
      ReadingFilter filter) {
    this.deadline = deadline;
    this.log = log;
    this.head = head;
    this.cache = cache;
    this.filter = filter;
    revised = new RevisedReadings(db);
    SegmentManifest.Listing listing = new SegmentManifest(db).matching(filter);
    anyRevised = listing.anyRevised() && revised.exist(filter);
    deletions = new ArrayList<>(listing.anyDeleted() ? Deletion.all(db) : List.of());
    deletions.removeIf(each -> !filter.types().contains(each.type()));
    segments = new ArrayList<>(listing.segments());
    segments.removeIf(segment -> deletions.stream().anyMatch(each -> each.covers(segment)));
    if (filter.order() == ReadingOrder.NEWEST_FIRST) {
      segments.sort(Comparator.comparing(Segment::latest).reversed());
    }
  }

  ReadingFilter filter() {
    return filter;
  }

  /** Skips, from now on, the times that come after this one in the filter's order. */
  void stopAt(Instant time) {
    filter = filter.notPast(time);
  }

  /** Close the stream. */
  Stream<LoggedReading> revised() {
    return anyRevised ? revised.matching(filter, deletions) : Stream.empty();
  }

  Iterable<LoggedReading> tail() {
    long first = ChangeSet.arrival(head.compacted() + 1, 0);
    Supplier<SupersededReadings> skipped =
        Suppliers.memoize(() -> superseded(filter, first, Long.MAX_VALUE));
    return FluentIterable.from(log.between(head.compacted(), head.number(), filter.types()))
        .transformAndConcat(
            set -> {
              deadline.check();
              return BatchRow.readings(set, filter);
            })
        .filter(reading -> !skipped.get().contains(reading));
  }

  /** With the filter's first times first. It skips those that {@link #stopAt} rules out. */
  Iterable<Segment> segments() {
    return Iterables.filter(segments, segment -> segment.mayMatch(filter));
  }

  SegmentScan scan(Segment segment) {
    SupersededReadings skipped = superseded(segment);
    // The scan would fetch the file itself, but with no time limit.
    try (PinnedSegments unused = cache.pin(List.of(segment.file()), deadline)) {
      return new SegmentScan(cache, segment, filter, skipped);
    }
  }

  TimeSortedSegmentScan scanByTime(Segment segment) {
    return new TimeSortedSegmentScan(cache, segment, filter, superseded(segment), deadline);
  }

  /** For a scan of all segments at once. */
  SupersededReadings superseded() {
    return superseded(filter, Long.MIN_VALUE, Long.MAX_VALUE);
  }

  private SupersededReadings superseded(Segment segment) {
    ReadingFilter within = filter.from(segment.earliest()).to(segment.latest().plusNanos(1));
    return superseded(within, segment.firstArrival(), segment.lastArrival());
  }

  /** Loads only what one place needs, since a subject may have millions of erased readings. */
  private SupersededReadings superseded(ReadingFilter within, long firstArrival, long lastArrival) {
    long[] arrivals =
        anyRevised ? revised.arrivals(within, firstArrival, lastArrival) : new long[0];
    return new SupersededReadings(deletions, arrivals);
  }
}
