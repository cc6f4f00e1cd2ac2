package dev.tendril.history.readings;

import com.google.common.base.Suppliers;
import com.google.common.collect.Iterables;
import dev.tendril.history.duckdb.DuckDb;
import dev.tendril.history.duckdb.DuckDbSession;
import dev.tendril.history.duckdb.QueryDeadline;
import dev.tendril.history.duckdb.SuppliedColumn;
import dev.tendril.history.segments.ItemLayout;
import dev.tendril.history.segments.LoggedReading;
import dev.tendril.history.segments.ReadingFilter;
import dev.tendril.history.segments.Segment;
import dev.tendril.history.segments.SegmentLayout;
import dev.tendril.history.segments.SegmentLayoutBuilder;
import dev.tendril.history.segments.SegmentScan;
import dev.tendril.history.segments.SegmentSql;
import dev.tendril.history.state.QueriedStates;
import dev.tendril.history.state.StateFiles;
import dev.tendril.history.storage.PinnedSegments;
import dev.tendril.history.storage.SegmentCache;
import dev.tendril.model.EpochMicros;
import dev.tendril.model.ItemValues;
import dev.tendril.model.SubjectState;
import dev.tendril.model.TypeCatalog;
import dev.tendril.platform.OutageException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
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
          List.of(new SuppliedColumn<>("source", DuckDBColumnType.VARCHAR, LoggedReading::source)));

  /** A guess for DuckDB's planner. */
  private static final long UNCOUNTED_STATES = 100_000;

  /** One query keeps about this much of the readings outside segments, to read them only once. */
  private static final long MOST_KEPT_BYTES = 8 << 20;

  private final Function<ReadingFilter, ReadingScanPlan> planner;
  private final SegmentCache cache;
  private final QueryDeadline deadline;
  private final DuckDbSession session;

  /** What to close at the end, since DuckDB may abandon a scan. Its threads add to this too. */
  private final List<Runnable> releases = Collections.synchronizedList(new ArrayList<>());

  private long keptBytes;

  LifelogSql(
      Function<ReadingFilter, ReadingScanPlan> planner,
      SegmentCache cache,
      QueryDeadline deadline) {
    this.deadline = deadline;
    this.planner = planner;
    this.cache = cache;
    session = DuckDb.querySession(cache.folder(), deadline);
  }

  /** Binds values, and runs the statements that use the relations. */
  public DuckDbSession session() {
    return session;
  }

  public QueryDeadline deadline() {
    return deadline;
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
   * The states, which other threads iterate. Those in memory are first surveyed, to get the
   * quickest columns. Those from the database are read only by the statement.
   *
   * @param now the time that {@code stale} counts from
   */
  public SqlRelation state(
      QueriedStates queried, TypeCatalog catalog, Instant now, List<List<String>> items) {
    Iterable<SubjectState> states = queried.rows();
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
    for (QueriedStates.FiledType type : queried.filed()) {
      relation.addStates(type, pin(type.files()), catalog.fresh(type.type()).map(now::minus));
    }
    if (count > 0 || relation.isEmpty()) {
      relation.addRows(states, count, layout.build(Integer.MAX_VALUE), stateFields(catalog, now));
    }
    return relation.build(Instant.MIN, Instant.MAX);
  }

  private static SqlRelationBuilder.RowFields<SubjectState> stateFields(
      TypeCatalog catalog, Instant now) {
    Map<String, Set<String>> staticItems = new ConcurrentHashMap<>();
    return new SqlRelationBuilder.RowFields<>(
        SubjectState::subject,
        state ->
            state.shownTime(
                staticItems.computeIfAbsent(state.subject().type(), catalog::staticProperties)),
        SubjectState::received,
        SubjectState::values,
        List.of(
            new SuppliedColumn<>(
                "stale", DuckDBColumnType.BOOLEAN, state -> catalog.isStale(state, now))));
  }

  /** Notes the readings' items and times. Returns them as a list if they fit, and else as given. */
  private Iterable<LoggedReading> survey(
      Iterable<LoggedReading> readings,
      Set<String> names,
      SegmentLayoutBuilder layout,
      LongSummaryStatistics times) {
    List<LoggedReading> kept = new ArrayList<>();
    for (LoggedReading reading : readings) {
      deadline.check();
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

  /** Returns the placeholders of the files' paths, which an explained query does not show. */
  private List<String> pin(StateFiles states) {
    PinnedSegments files =
        cache
            .pinIfCached(states.files())
            .orElseThrow(
                () -> new OutageException("Current state was rewritten while being read."));
    releases.add(files::close);
    return files.paths().stream().map(path -> session.bindLater(path::toString)).toList();
  }

  private String pin(Segment segment) {
    PinnedSegments file = cache.pin(List.of(segment.file()), deadline);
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
