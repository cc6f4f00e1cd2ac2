package dev.tendril.history.readings;

import static org.duckdb.DuckDBColumnType.BIGINT;
import static org.duckdb.DuckDBColumnType.VARCHAR;

import com.google.common.collect.Maps;
import dev.tendril.history.duckdb.DuckDbSession;
import dev.tendril.history.duckdb.SuppliedColumn;
import dev.tendril.history.duckdb.SuppliedRows;
import dev.tendril.history.segments.ItemLayout;
import dev.tendril.history.segments.Segment;
import dev.tendril.history.segments.SegmentLayout;
import dev.tendril.history.segments.SegmentSql;
import dev.tendril.history.state.QueriedStates.FiledType;
import dev.tendril.model.EpochMicros;
import dev.tendril.model.ItemValues;
import dev.tendril.model.SubjectId;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Joins Parquet files and rows from Java, each with its own layout, into one relation. */
final class SqlRelationBuilder {
  /** Reads the fields that every relation has from a kind of Java object. */
  record RowFields<T>(
      Function<T, SubjectId> subject,
      Function<T, Instant> time,
      Function<T, Instant> received,
      Function<T, ItemValues> values,
      List<SuppliedColumn<T>> others) {}

  /**
   * A SELECT without the items' columns. It reads either the file or the table.
   *
   * @param items for each item, how its spellings are stored there
   */
  private record Branch(
      String columns,
      List<List<ItemLayout>> items,
      @Nullable String path,
      String table,
      String condition) {}

  /** Files that the same SQL can read are read by one scan, which is much quicker to plan. */
  private record Scan(String columns, String table, String condition) {}

  private static final String TIMESTAMPS =
      "make_timestamp(time) AS time, make_timestamp(received) AS received";

  private final DuckDbSession session;
  private final List<List<String>> spellings;
  private final List<Branch> branches = new ArrayList<>();

  SqlRelationBuilder(DuckDbSession session, List<List<String>> spellings) {
    this.session = session;
    this.spellings = spellings;
  }

  /** Every spelling of every item. */
  Set<String> names() {
    return spellings.stream().flatMap(List::stream).collect(Collectors.toSet());
  }

  boolean isEmpty() {
    return branches.isEmpty();
  }

  /** Adds a file, given the placeholder of its path. */
  void addFile(Segment segment, String path, String condition) {
    String columns = session.bind(segment.type()) + "::VARCHAR AS type, id, time, received, source";
    branches.add(new Branch(columns, storedItems(segment.layout()), path, "", condition));
  }

  /** Adds the files of a type's current states, given their paths' placeholders. */
  void addStates(FiledType type, List<String> paths, Optional<Instant> freshSince) {
    // This is TypeCatalog.isStale in SQL.
    String stale =
        freshSince.map(since -> "NOT reported OR time < " + EpochMicros.of(since)).orElse("false");
    String columns =
        "%s::VARCHAR AS type, id, %s, %s AS stale"
            .formatted(session.bind(type.type()), TIMESTAMPS, stale);
    String unchanged =
        type.changedIds().isEmpty()
            ? "true"
            : "id NOT IN (FROM %s)"
                .formatted(session.table(SuppliedRows.ofValues(type.changedIds(), VARCHAR)));
    for (int i = 0; i < paths.size(); i++) {
      SegmentLayout layout = type.files().parts().get(i).layout();
      branches.add(new Branch(columns, storedItems(layout), paths.get(i), "", unchanged));
    }
  }

  /** Adds rows whose items fit the layout. */
  <T> void addRows(Iterable<T> rows, long count, SegmentLayout layout, RowFields<T> fields) {
    List<SuppliedColumn<T>> columns = new ArrayList<>(fields.others());
    columns.add(new SuppliedColumn<>("type", VARCHAR, row -> fields.subject().apply(row).type()));
    columns.add(new SuppliedColumn<>("id", VARCHAR, row -> fields.subject().apply(row).id()));
    columns.add(micros("time", fields.time()));
    columns.add(micros("received", fields.received()));
    columns.addAll(layout.columns(fields.values()));
    ToIntFunction<T> bytes = row -> fields.values().apply(row).footprint();
    String table = session.table(new SuppliedRows<>(rows, count, columns, bytes));
    String select =
        "type, id, "
            + TIMESTAMPS
            + fields.others().stream()
                .map(each -> ", " + each.name())
                .collect(Collectors.joining());
    branches.add(new Branch(select, storedItems(layout), null, table, "true"));
  }

  /** Ends the relation, given bounds on the times of its rows. */
  SqlRelation build(Instant earliest, Instant latest) {
    List<SqlRelation.Item> items =
        IntStream.range(0, spellings.size()).mapToObj(this::describe).toList();
    return new SqlRelation(wanted -> select(items, wanted), items, earliest, latest);
  }

  private String select(List<SqlRelation.Item> items, Set<String> wanted) {
    Map<Scan, List<String>> paths = new LinkedHashMap<>();
    for (Branch branch : branches) {
      StringBuilder columns = new StringBuilder(branch.columns());
      for (int i = 0; i < items.size(); i++) {
        var item = new ItemColumnsSql(branch.items().get(i));
        columns.append(item.select(i, items.get(i).scale(), wanted));
      }
      Scan scan = new Scan(columns.toString(), branch.table(), branch.condition());
      List<String> files = paths.computeIfAbsent(scan, key -> new ArrayList<>());
      if (branch.path() != null) {
        files.add(branch.path());
      }
    }
    List<String> selects = new ArrayList<>();
    paths.forEach(
        (scan, files) -> {
          String table = files.isEmpty() ? scan.table() : SegmentSql.files(files);
          selects.add("SELECT " + scan.columns() + " FROM " + table + " WHERE " + scan.condition());
        });
    return String.join(" UNION ALL ", selects);
  }

  private List<List<ItemLayout>> storedItems(SegmentLayout layout) {
    Map<String, ItemLayout> byName = Maps.uniqueIndex(layout.items(), ItemLayout::name);
    return spellings.stream()
        .map(names -> names.stream().filter(byName::containsKey).map(byName::get).toList())
        .toList();
  }

  private SqlRelation.Item describe(int item) {
    return ItemColumnsSql.describe(
        branches.stream().flatMap(branch -> branch.items().get(item).stream()).toList());
  }

  private static <T> SuppliedColumn<T> micros(String name, Function<T, Instant> time) {
    return new SuppliedColumn<>(name, BIGINT, row -> EpochMicros.of(time.apply(row)));
  }
}
