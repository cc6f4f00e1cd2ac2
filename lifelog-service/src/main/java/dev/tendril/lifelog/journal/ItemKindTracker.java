package dev.tendril.lifelog.journal;

import dev.tendril.history.types.TypeRowMapper;
import dev.tendril.model.ItemValues;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.NameRules;
import dev.tendril.model.SubjectType;
import dev.tendril.model.TypeCatalog;
import dev.tendril.model.ValueKind;
import dev.tendril.model.columns.ColumnType;
import dev.tendril.model.columns.ItemColumn;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.springframework.jdbc.core.RowCallbackHandler;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Tracks the item (field) names of one subject type: their spellings and their values' kinds. */
final class ItemKindTracker {
  /** Text that people write for a missing value. It does not count towards an item's kind. */
  private static final Set<String> PLACEHOLDERS =
      Set.of("", "-", "--", "?", "n/a", "#n/a", "na", "nan", "null", "none", "unknown");

  private final JdbcClient db;
  private final String type;
  private final Map<String, ValueKind> seen;
  private final Map<String, String> byFoldedName = new HashMap<>();
  private final Map<String, Map<ValueKind, Long>> counts = new HashMap<>();

  /** The items whose values have all been placeholders so far. */
  private final Set<String> unsettled = new HashSet<>();

  private boolean changed;

  ItemKindTracker(JdbcClient db, SubjectType type, TypeCatalog catalog) {
    this.db = db;
    this.type = type.name();
    seen = new LinkedHashMap<>(type.seen());
    seen.keySet().forEach(name -> byFoldedName.put(NameRules.fold(name), name));
    catalog
        .properties(type.name())
        .forEach((folded, known) -> byFoldedName.putIfAbsent(folded, known.name()));
    byFoldedName.putIfAbsent(ItemValues.LOCATION, ItemValues.LOCATION);
    db.sql("SELECT unsettled, kind_counts FROM types WHERE name = ?")
        .param(type.name())
        .query(
            (RowCallbackHandler)
                row -> {
                  unsettled.addAll(List.of((String[]) row.getArray("unsettled").getArray()));
                  counts.putAll(TypeRowMapper.kindCounts(row));
                });
    // The migration from 0.1.0 left some items uncounted (fully declared types, expired readings).
    seen.forEach(
        (name, kind) -> {
          if (!unsettled.contains(name)) {
            counts.computeIfAbsent(name, uncounted -> new EnumMap<>(Map.of(kind, 1L)));
          }
        });
  }

  /** The stored spelling of an item's name, which is the first that it had. */
  String spelling(String name) {
    return seen.containsKey(name)
        ? name
        : byFoldedName.computeIfAbsent(NameRules.fold(name), folded -> name);
  }

  /** Counts the items' kinds, and returns the items under their stored spellings. */
  ItemValues note(ItemValues items) {
    Map<String, Object> spelled = new LinkedHashMap<>();
    items.map().forEach((name, value) -> spelled.put(spelling(name), value));
    spelled.forEach(
        (name, value) ->
            count(
                name,
                ValueKind.of(value),
                value instanceof String text && isPlaceholder(text) ? 0 : 1));
    return new ItemValues(spelled);
  }

  /** Counts the values of a column that has its stored spelling. */
  void count(ItemColumn column) {
    int values = column.size();
    if (column.type() == ColumnType.TEXT) {
      for (int index = 0; index < column.size(); index++) {
        values -= isPlaceholder(column.text(index)) ? 1 : 0;
      }
    }
    count(column.name(), column.type().kind(), values);
  }

  /** {@code values} leaves out placeholders, so it may be 0. */
  private void count(String name, ValueKind kind, long values) {
    if (values == 0) {
      if (seen.putIfAbsent(name, ValueKind.TEXT) == null) {
        unsettled.add(name);
        changed = true;
      }
      return;
    }
    Map<ValueKind, Long> kinds = counts.get(name);
    if (kinds == null) {
      kinds = new EnumMap<>(ValueKind.class);
      counts.put(name, kinds);
      seen.put(name, kind);
      unsettled.remove(name);
    }
    // Saving only when a count doubles avoids a write per batch. It also makes an item's most
    // common kind change rarely, which matters because each change rebuilds views.
    long total = kinds.merge(kind, values, Long::sum);
    changed |= Long.highestOneBit(total) > total - values;
  }

  boolean settled(String item) {
    return counts.containsKey(byFoldedName.getOrDefault(NameRules.fold(item), item));
  }

  /** Returns whether there was anything to save. */
  boolean save() {
    if (!changed) {
      return false;
    }
    db.sql("UPDATE types SET seen = ?::json, unsettled = ?, kind_counts = ?::json WHERE name = ?")
        .params(
            JsonMappers.TEXT.writeValueAsString(seen),
            unsettled.toArray(String[]::new),
            JsonMappers.TEXT.writeValueAsString(counts),
            type)
        .update();
    changed = false;
    return true;
  }

  private static boolean isPlaceholder(String text) {
    String stripped = text.strip();
    return stripped.length() < 10 && PLACEHOLDERS.contains(NameRules.fold(stripped));
  }
}
