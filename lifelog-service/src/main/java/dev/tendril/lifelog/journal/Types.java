package dev.tendril.lifelog.journal;

import dev.tendril.model.Catalog;
import dev.tendril.model.Items;
import dev.tendril.model.Json;
import dev.tendril.model.Kind;
import dev.tendril.model.Names;
import dev.tendril.model.SubjectType;
import dev.tendril.platform.changes.ChangeLog;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;

/**
 * Types for the writer. It gives every item name one spelling on its type, and notes it as seen.
 */
public final class Types {
  /** What people write where they have no value. It says nothing of an item's kind. */
  private static final Set<String> PLACEHOLDERS =
      Set.of("", "-", "--", "?", "n/a", "#n/a", "na", "nan", "null", "none", "unknown");

  private final JdbcClient db;
  private final ChangeLog log;
  private final Map<String, Spelling> spellings = new HashMap<>();
  private @Nullable Catalog catalog;

  Types(JdbcClient db, ChangeLog log) {
    this.db = db;
    this.log = log;
  }

  public Catalog catalog() {
    if (catalog == null) {
      catalog = log.catalog();
    }
    return catalog;
  }

  /** The type, made empty if there is none of that name. */
  public SubjectType obtain(String name) {
    if (catalog().type(name).isEmpty()) {
      db.sql("INSERT INTO types (name) VALUES (?)").param(name).update();
      catalog = null;
    }
    return catalog().type(name).orElseThrow();
  }

  /** The items under the spellings that the type stores. */
  public Items spelled(SubjectType type, Items items) {
    return spellings
        .computeIfAbsent(type.name(), name -> new Spelling(type, catalog(), unsettled(name)))
        .of(items);
  }

  /** Call it after changing the table directly. */
  public void forget() {
    catalog = null;
    spellings.clear();
  }

  void flush() {
    spellings.forEach(
        (type, spelling) -> {
          if (spelling.grown) {
            db.sql("UPDATE types SET seen = ?::json, unsettled = ? WHERE name = ?")
                .params(
                    Json.TEXT.writeValueAsString(spelling.seen),
                    spelling.unsettled.toArray(String[]::new),
                    type)
                .update();
            spelling.grown = false;
            catalog = null;
          }
        });
  }

  private Set<String> unsettled(String type) {
    return new HashSet<>(
        db.sql("SELECT unnest(unsettled) FROM types WHERE name = ?")
            .param(type)
            .query((row, index) -> row.getString(1))
            .list());
  }

  private static final class Spelling {
    private final Map<String, Kind> seen;
    private final Set<String> unsettled;
    private final Map<String, String> byFoldedName = new HashMap<>();
    private boolean grown;

    Spelling(SubjectType type, Catalog catalog, Set<String> unsettled) {
      this.unsettled = unsettled;
      seen = new LinkedHashMap<>(type.seen());
      seen.keySet().forEach(name -> byFoldedName.put(Names.fold(name), name));
      catalog
          .properties(type.name())
          .forEach((folded, known) -> byFoldedName.putIfAbsent(folded, known.name()));
      byFoldedName.putIfAbsent(Items.LOCATION, Items.LOCATION);
    }

    Items of(Items items) {
      Set<String> names = items.map().keySet();
      if (seen.keySet().containsAll(names)
          && (unsettled.isEmpty() || Collections.disjoint(unsettled, names))) {
        return items;
      }
      Map<String, Object> spelled = new LinkedHashMap<>();
      items
          .map()
          .forEach(
              (name, value) -> {
                String stored = byFoldedName.computeIfAbsent(Names.fold(name), folded -> name);
                note(stored, value);
                spelled.put(stored, value);
              });
      return new Items(spelled);
    }

    /** A kind changes at most once, and never after a real value: queries rely on it. */
    private void note(String name, Object value) {
      if (seen.containsKey(name) && !unsettled.contains(name)) {
        return;
      }
      if (value instanceof String text && PLACEHOLDERS.contains(Names.fold(text.strip()))) {
        grown |= unsettled.add(name);
      } else {
        unsettled.remove(name);
        grown = true;
      }
      seen.put(name, Kind.of(value));
    }
  }
}
