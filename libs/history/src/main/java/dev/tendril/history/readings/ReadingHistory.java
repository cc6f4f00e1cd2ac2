package dev.tendril.history.readings;

import com.google.common.collect.Iterables;
import com.google.common.collect.Iterators;
import dev.tendril.history.duckdb.QueryDeadline;
import dev.tendril.history.log.ChangeLogReader;
import dev.tendril.history.log.LifelogHead;
import dev.tendril.history.segments.LoggedReading;
import dev.tendril.history.segments.ReadingFilter;
import dev.tendril.history.segments.ReadingOrder;
import dev.tendril.history.segments.ReadingSorter;
import dev.tendril.history.segments.Segment;
import dev.tendril.history.segments.SegmentScan;
import dev.tendril.history.storage.DamagedSegmentException;
import dev.tendril.history.storage.SegmentCache;
import dev.tendril.platform.OutageException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;

/**
 * The stored readings as of one change, with corrections, erasures and deletions applied. It reads
 * in bounded memory. If a segment (a Parquet file of readings) cannot be had, it throws what {@link
 * SegmentCache#pin} does, and never gives a short answer.
 */
public final class ReadingHistory {
  private final JdbcClient db;
  private final ChangeLogReader log;
  private final LifelogHead head;
  private final SegmentCache cache;
  private final QueryDeadline deadline;

  /** The client and the log must be bound to the transaction that read the head. */
  public ReadingHistory(JdbcClient db, ChangeLogReader log, LifelogHead head, SegmentCache cache) {
    this(db, log, head, cache, QueryDeadline.NONE);
  }

  private ReadingHistory(
      JdbcClient db,
      ChangeLogReader log,
      LifelogHead head,
      SegmentCache cache,
      QueryDeadline deadline) {
    this.deadline = deadline;
    this.db = db;
    this.log = log;
    this.head = head;
    this.cache = cache;
  }

  /** The same readings, for a user's query: fetching, scanning and sorting stop at the deadline. */
  public ReadingHistory until(QueryDeadline limit) {
    return new ReadingHistory(db, log, head, cache, limit);
  }

  public List<LoggedReading> list(ReadingFilter filter) {
    List<LoggedReading> readings = new ArrayList<>();
    forEach(filter, readings::add);
    return readings;
  }

  public void forEach(ReadingFilter filter, Consumer<LoggedReading> each) {
    read(filter, always(each), null);
  }

  /** Skips the segments that are damaged or out of reach, and reports each of them. */
  public void forEach(
      ReadingFilter filter, Consumer<LoggedReading> each, Consumer<Segment> unavailable) {
    read(filter, always(each), unavailable);
  }

  /** Passes on readings until the receiver returns false. */
  public void forEachWhile(ReadingFilter filter, Predicate<LoggedReading> each) {
    read(filter, each, null);
  }

  /**
   * Passes on the readings of several filters by time and arrival, until the receiver returns
   * false. It ignores their orders and limits, and may give more items than they ask for.
   */
  public void mergeByTime(List<ReadingFilter> filters, Predicate<LoggedReading> each) {
    try (TimeOrderMerge merge = new TimeOrderMerge(cache, deadline)) {
      merge.forEachWhile(filters.stream().map(this::plan).toList(), each);
    }
  }

  /** Counts the matching readings, whatever the filter's limit. */
  public long count(ReadingFilter filter) {
    ReadingScanPlan plan = plan(filter.items(List.of()));
    long count = Iterables.size(plan.tail());
    try (Stream<LoggedReading> revised = plan.revised()) {
      count += revised.count();
    }
    for (Segment segment : plan.segments()) {
      try (SegmentScan scan = plan.scan(segment)) {
        count += scan.count();
      }
    }
    return count;
  }

  /** Starts a user's SQL query, which is stopped at the deadline. Close it in the snapshot. */
  public LifelogSql sql(QueryDeadline limit) {
    LifelogSql sql = new LifelogSql(until(limit)::plan, cache, limit);
    if (log.hasNewReadings()) {
      // A reading may give an alert, which a query on every core would delay.
      sql.session().leaveOneCoreFree();
    }
    return sql;
  }

  private ReadingScanPlan plan(ReadingFilter filter) {
    return new ReadingScanPlan(db, log, head, cache, deadline, filter);
  }

  private void read(
      ReadingFilter filter,
      Predicate<LoggedReading> each,
      @Nullable Consumer<Segment> unavailable) {
    if (filter.limit() <= 0) {
      return;
    }
    ReadingScanPlan plan = plan(filter);
    long[] given = {0};
    Predicate<LoggedReading> limited = reading -> each.test(reading) && ++given[0] < filter.limit();
    if (filter.order() == ReadingOrder.NONE) {
      visit(plan, readings -> Iterators.all(readings, limited::test), unavailable);
      return;
    }
    try (ReadingSorter sorter =
        new ReadingSorter(cache, filter.order(), filter.limit(), deadline)) {
      visit(plan, readings -> collect(readings, sorter, plan), unavailable);
      boolean unused = Iterators.all(sorter.sorted(), limited::test);
    }
  }

  /** Once the sorter has enough readings, the plan need not look past the last of them. */
  private boolean collect(
      Iterator<LoggedReading> readings, ReadingSorter sorter, ReadingScanPlan plan) {
    while (readings.hasNext()) {
      deadline.check();
      sorter.add(readings.next());
    }
    LoggedReading cutoff = sorter.cutoff();
    if (cutoff != null && plan.filter().order().isByTime()) {
      plan.stopAt(cutoff.time());
    }
    return true;
  }

  /** Shows the visitor the readings of one place after another, until it returns false. */
  private static void visit(
      ReadingScanPlan plan,
      Predicate<Iterator<LoggedReading>> visitor,
      @Nullable Consumer<Segment> unavailable) {
    ReadingFilter filter = plan.filter();
    try (Stream<LoggedReading> revised = plan.revised()) {
      long needed = filter.order().isByTime() ? filter.limit() : Long.MAX_VALUE;
      if (!visitor.test(revised.limit(needed).map(filter::project).iterator())) {
        return;
      }
    }
    if (!visitor.test(Iterators.transform(plan.tail().iterator(), filter::project))) {
      return;
    }
    for (Segment segment : plan.segments()) {
      try (SegmentScan scan = open(plan, segment, unavailable)) {
        if (scan != null && !visitor.test(scan)) {
          return;
        }
      }
    }
  }

  private static @Nullable SegmentScan open(
      ReadingScanPlan plan, Segment segment, @Nullable Consumer<Segment> unavailable) {
    try {
      return plan.scan(segment);
    } catch (RuntimeException e) {
      if (unavailable == null
          || !(e instanceof DamagedSegmentException || OutageException.isOutage(e))) {
        throw e;
      }
      unavailable.accept(segment);
      return null;
    }
  }

  private static Predicate<LoggedReading> always(Consumer<LoggedReading> each) {
    return reading -> {
      each.accept(reading);
      return true;
    };
  }
}
