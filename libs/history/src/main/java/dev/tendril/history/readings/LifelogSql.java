package dev.tendril.history.readings;

import com.google.common.base.Suppliers;
import com.google.common.collect.Iterables;
import dev.tendril.history.duckdb.DuckDb;
import dev.tendril.history.duckdb.DuckDbSession;
import dev.tendril.history.duckdb.SuppliedColumn;
import dev.tendril.history.segments.ItemLayout;
import dev.tendril.history.segments.LoggedReading;
import dev.tendril.history.segments.ReadingFilter;
import dev.tendril.history.segments.Segment;
import dev.tendril.history.segments.SegmentLayout;
import dev.tendril.history.segments.SegmentLayoutBuilder;
import dev.tendril.history.segments.SegmentScan;
import dev.tendril.history.segments.SegmentSql;
import dev.tendril.history.storage.PinnedSegments;
import dev.tendril.history.storage.SegmentCache;
import dev.tendril.model.EpochMicros;
import dev.tendril.model.ItemValues;
import dev.tendril.model.SubjectState;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.duckdb.DuckDBColumnType;

/**
 * Offers readings and current states as relations to one user's SQL query. An item is given as the
 * list of its stored spellings. Segments (Parquet files of readings) are fetched only when a
 * statement that reads them runs.
 */
public final class LifelogSql implements AutoCloseable {
  private static final SqlRelationBuilder.RowFields<LoggedReading> READING_FIELDS =
      new SqlRelationBuilder.RowFields<>(
          LoggedReading::subject,
          LoggedReading::time,
          LoggedReading::received,
          LoggedReading::values,
          List.of());

  /** A guess for DuckDB's planner. */
  private static final long UNCOUNTED_STATES = 100_000;

  /** One query keeps about this much of the readings outside segments, to read them only once. */
  private static final long MOST_KEPT_BYTES = 8 << 20;

  private final Function<ReadingFilter, ReadingScanPlan> planner;
  private final SegmentCache cache;
  private final DuckDbSession session;

  /** What to close at the end, since DuckDB may abandon a scan. Its threads add to this too. */
  private final List<Runnable> releases = Collections.synchronizedList(new ArrayList<>());

  private long keptBytes;

  LifelogSql(Function<ReadingFilter, ReadingScanPlan> planner, SegmentCache cache, Duration limit) {
    this.planner = planner;
    this.cache = cache;
    session = DuckDb.querySession(cache.folder(), limit);
  }

  /** Binds values, and runs the statements that use the relations. */
  public DuckDbSession session() {
    return session;
  }

  /** The matching readings, in no order and with no limit. */
  public SqlRelation history(ReadingFilter filter, List<List<String>> items) {
    SqlRelationBuilder relation = new SqlRelationBuilder(session, items);
    Set<String> names = relation.names();
    ReadingScanPlan plan = planner.apply(filter.items(names));
    SegmentSql conditions = new SegmentSql(session, filter, plan.superseded());

    Iterable<LoggedReading> rows = Iterables.concat(() -> revised(plan), plan.tail());
    SegmentLayoutBuilder layout = new SegmentLayoutBuilder();
    LongSummaryStatistics times = new LongSummaryStatistics();
    List<Iterable<LoggedReading>> decoded = new ArrayList<>();
    decoded.add(survey(rows, names, layout, times));
    long count = times.getCount();
    for (Segment segment : plan.segments()) {
      times.accept(EpochMicros.of(segment.earliest()));
      times.accept(EpochMicros.of(segment.latest()));
      List<ItemLayout> stored = segment.layout().named(names);
      if (stored.stream().allMatch(ItemLayout::hasColumns) && SegmentSql.isExact(segment, filter)) {
        String path = session.bindLater(Suppliers.memoize(() -> pin(segment)));
        relation.addFile(segment, path, conditions.condition(segment));
      } else {
        // Rare items share a column of JSON, which only Java decodes.
        decoded.add(() -> scan(plan, segment));
        layout.add(new SegmentLayout(stored, 0));
        count += segment.readings();
      }
    }
    if (count > 0 || relation.isEmpty()) {
      relation.addRows(
          Iterables.concat(decoded), count, layout.build(Integer.MAX_VALUE), READING_FIELDS);
    }
    return relation.build(
        EpochMicros.toInstant(times.getMin()), EpochMicros.toInstant(times.getMax()));
  }

  /**
   * The states, which other threads iterate. A collection is first surveyed, to get the quickest
   * columns. Any other states come from the database, so they are read only by the statement.
   */
  public SqlRelation state(
      Iterable<SubjectState> states,
      Function<SubjectState, Instant> time,
      Predicate<SubjectState> stale,
      List<List<String>> items) {
    SqlRelationBuilder relation = new SqlRelationBuilder(session, items);
    SegmentLayoutBuilder layout = new SegmentLayoutBuilder();
    long count = UNCOUNTED_STATES;
    Set<String> names = relation.names();
    if (states instanceof Collection<SubjectState> all) {
      count = all.size();
      all.forEach(state -> addNamed(state.values(), names, layout));
    } else {
      names.forEach(layout::addAnyValue);
    }
    var fields =
        new SqlRelationBuilder.RowFields<SubjectState>(
            SubjectState::subject,
            time,
            SubjectState::received,
            SubjectState::values,
            List.of(new SuppliedColumn<>("stale", DuckDBColumnType.BOOLEAN, stale::test)));
    relation.addRows(states, count, layout.build(Integer.MAX_VALUE), fields);
    return relation.build(Instant.MIN, Instant.MAX);
  }

  /** Notes the readings' items and times. Returns them as a list if they fit, and else as given. */
  private Iterable<LoggedReading> survey(
      Iterable<LoggedReading> readings,
      Set<String> names,
      SegmentLayoutBuilder layout,
      LongSummaryStatistics times) {
    List<LoggedReading> kept = new ArrayList<>();
    for (LoggedReading reading : readings) {
      addNamed(reading.values(), names, layout);
      times.accept(EpochMicros.of(reading.time()));
      if (keptBytes < MOST_KEPT_BYTES) {
        keptBytes += reading.footprint();
        kept.add(reading);
      }
    }
    return kept.size() == times.getCount() ? kept : readings;
  }

  private static void addNamed(ItemValues values, Set<String> names, SegmentLayoutBuilder layout) {
    Map<String, Object> all = values.map();
    for (String name : names) {
      Object value = all.get(name);
      if (value != null) {
        layout.add(name, value);
      }
    }
  }

  private Iterator<LoggedReading> revised(ReadingScanPlan plan) {
    Stream<LoggedReading> readings = plan.revised();
    releases.add(readings::close);
    return readings.iterator();
  }

  private Iterator<LoggedReading> scan(ReadingScanPlan plan, Segment segment) {
    SegmentScan scan = plan.scan(segment);
    releases.add(scan::close);
    return scan;
  }

  private String pin(Segment segment) {
    PinnedSegments file = cache.pin(List.of(segment.file()));
    releases.add(file::close);
    return file.paths().get(0).toString();
  }

  @Override
  public void close() {
    try {
      session.close();
    } finally {
      releases.forEach(Runnable::run);
    }
  }
}
