package dev.tendril.history.segments;

import static java.util.stream.Collectors.joining;

import dev.tendril.history.duckdb.DuckDbSession;
import dev.tendril.history.duckdb.SuppliedRows;
import dev.tendril.model.EpochMicros;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.duckdb.DuckDBColumnType;

/** Says in DuckDB's SQL which rows of segments (Parquet files of readings) a filter selects. */
public final class SegmentSql {
  /** A list this short lets DuckDB skip parts of a file. A longer one is quicker as a table. */
  private static final int LONGEST_LIST = 64;

  private final DuckDbSession session;
  private final ReadingFilter filter;
  private final SupersededReadings superseded;
  private final List<String> common = new ArrayList<>();

  public SegmentSql(DuckDbSession session, ReadingFilter filter, SupersededReadings superseded) {
    this.session = session;
    this.filter = filter;
    this.superseded = superseded;
    if (filter.ids != null) {
      common.add(in("id", filter.ids, DuckDBColumnType.VARCHAR));
    }
    if (filter.times != null) {
      List<Long> times = Arrays.stream(filter.times).boxed().toList();
      common.add(in("epoch_us(time)", times, DuckDBColumnType.BIGINT));
    }
    if (filter.cursor != null) {
      String past = (filter.isDescending() ? "< " : "> ") + filter.cursor.arrival();
      common.add("(time <> %s OR arrival %s)".formatted(timestamp(filter.cursor.time()), past));
    }
    if (filter.source != null) {
      common.add("source = " + session.bind(filter.source));
    }
    if (filter.receivedBy != null) {
      common.add("received <= " + timestamp(EpochMicros.of(filter.receivedBy)));
    }
  }

  /** The table function that reads files, given the placeholders of their paths. */
  public static String files(List<String> paths) {
    return "read_parquet([" + String.join(", ", paths) + "], hive_partitioning = false)";
  }

  /** Whether the condition is exact. If not, it also lets through some rows that do not match. */
  public static boolean isExact(Segment segment, ReadingFilter filter) {
    return filter.area == null
        && (filter.required == null
            || segment.layout().named(filter.required).stream().allMatch(ItemLayout::hasColumns));
  }

  /** The WHERE condition. It leaves out what the segment's bounds already show to be true. */
  public String condition(Segment segment) {
    List<String> all = new ArrayList<>(common);
    if (EpochMicros.of(segment.earliest()) < filter.earliest()) {
      all.add("time >= " + timestamp(filter.earliest()));
    }
    if (EpochMicros.of(segment.latest()) > filter.latest()) {
      all.add("time <= " + timestamp(filter.latest()));
    }
    if (segment.lastArrival() >= filter.arrivedBefore) {
      all.add("arrival < " + filter.arrivedBefore);
    }
    if (filter.required != null) {
      all.add(hasAny(segment.layout().named(filter.required)));
    }
    List<Long> revised = superseded.revisedIn(segment);
    if (!revised.isEmpty()) {
      all.add("NOT " + in("arrival", revised, DuckDBColumnType.BIGINT));
    }
    all.add(
        notDeleted(
            session, superseded.deletions.stream().filter(each -> each.touches(segment)).toList()));
    return String.join(" AND ", all);
  }

  /** The condition that none of the deletions hides a row. They must be of the row's type. */
  static String notDeleted(DuckDbSession session, List<Deletion> deletions) {
    return deletions.isEmpty()
        ? "true"
        : deletions.stream().map(each -> "NOT " + hides(session, each)).collect(joining(" AND "));
  }

  private static String hides(DuckDbSession session, Deletion deletion) {
    if (deletion.id() != null) {
      return "(arrival < %s AND id = %s)"
          .formatted(deletion.arrivedBefore(), session.bind(deletion.id()));
    }
    String last = timestamp(EpochMicros.of(deletion.throughTime()));
    String source = session.bind(Objects.requireNonNull(deletion.source()));
    return "(arrival < %s AND source = %s AND (time < %s OR time = %s AND arrival <= %s))"
        .formatted(deletion.arrivedBefore(), source, last, last, deletion.throughArrival());
  }

  private static String hasAny(List<ItemLayout> items) {
    return items.stream()
        .flatMap(
            item ->
                item.hasColumns()
                    ? item.parts().stream().map(item::column)
                    : Stream.of(SegmentLayout.REST))
        .distinct()
        .map(column -> " OR " + column + " IS NOT NULL")
        .collect(joining("", "(false", ")"));
  }

  private <T> String in(String column, Collection<T> values, DuckDBColumnType type) {
    String list =
        values.isEmpty() || values.size() > LONGEST_LIST
            ? "FROM " + session.table(SuppliedRows.ofValues(values, type))
            : values.stream().map(session::bind).collect(joining(", "));
    return column + " IN (" + list + ")";
  }

  private static String timestamp(long micros) {
    return "make_timestamp(" + micros + ")";
  }
}
