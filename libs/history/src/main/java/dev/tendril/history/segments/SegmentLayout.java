package dev.tendril.history.segments;

import com.google.common.collect.Iterables;
import dev.tendril.history.duckdb.SuppliedColumn;
import dev.tendril.model.ItemValues;
import dev.tendril.model.JsonMappers;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.duckdb.DuckDBColumnType;
import org.jspecify.annotations.Nullable;

/**
 * Which columns of a segment (a file of readings) hold which items.
 *
 * @param widest about how many bytes the values of its largest reading take in memory
 */
public record SegmentLayout(List<ItemLayout> items, int widest) {
  /** The column with a JSON object of the items that are too rare to get columns of their own. */
  static final String REST = "rest";

  /** The items that have one of these names. */
  public List<ItemLayout> named(Collection<String> names) {
    return items.stream().filter(item -> names.contains(item.name())).toList();
  }

  /** The columns of the items, for DuckDB to read from Java objects. */
  public <T> List<SuppliedColumn<T>> columns(Function<T, ItemValues> values) {
    return columns(values, name -> row -> values.apply(row).map().get(name));
  }

  /** Like {@link #columns(Function)}, but each column gets its own reader of one named item. */
  <T> List<SuppliedColumn<T>> columns(
      Function<T, ItemValues> values, Function<String, Function<T, @Nullable Object>> readers) {
    List<SuppliedColumn<T>> columns = new ArrayList<>();
    Set<String> rare = new HashSet<>();
    for (ItemLayout item : items) {
      if (item.hasColumns()) {
        item.parts().forEach(part -> columns.add(item.supplied(part, readers.apply(item.name()))));
      } else {
        rare.add(item.name());
      }
    }
    if (!rare.isEmpty()) {
      columns.add(
          new SuppliedColumn<>(
              REST, DuckDBColumnType.VARCHAR, row -> rest(values.apply(row), rare)));
    }
    return columns;
  }

  /** Whether no item is in {@link #REST}. */
  boolean allHaveColumns() {
    return items.stream().allMatch(ItemLayout::hasColumns);
  }

  /** SQL for its columns, each after a comma, from one scan of files with these layouts. */
  String convertedFrom(List<SegmentLayout> files) {
    StringBuilder sql = new StringBuilder();
    for (ItemLayout item : items) {
      for (ValuePart part : item.parts()) {
        sql.append(", CASE file_index");
        for (int index = 0; index < files.size(); index++) {
          List<ItemLayout> stored = files.get(index).named(Set.of(item.name()));
          String value = item.converted(part, Iterables.getOnlyElement(stored, null));
          sql.append(" WHEN ").append(index).append(" THEN ").append(value);
        }
        sql.append(" END AS ").append(item.column(part));
      }
    }
    return sql.toString();
  }

  private static @Nullable String rest(ItemValues values, Set<String> rare) {
    Map<String, Object> rest = new LinkedHashMap<>(values.map());
    rest.keySet().retainAll(rare);
    return rest.isEmpty() ? null : JsonMappers.TEXT.writeValueAsString(new ItemValues(rest));
  }
}
