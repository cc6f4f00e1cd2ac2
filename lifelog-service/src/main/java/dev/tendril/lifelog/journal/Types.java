package dev.tendril.lifelog.journal;

import dev.tendril.model.Catalog;
import dev.tendril.model.Items;
import dev.tendril.model.Json;
import dev.tendril.model.Kind;
import dev.tendril.model.Names;
import dev.tendril.model.SubjectType;
import dev.tendril.platform.changes.ChangeLog;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;

/**
 * Types for the writer. It gives every item name one spelling on its type, and notes it as seen.
 */
public final class Types {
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
    return spellings.computeIfAbsent(type.name(), name -> new Spelling(type, catalog())).of(items);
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
            db.sql("UPDATE types SET seen = ?::json WHERE name = ?")
                .params(Json.TEXT.writeValueAsString(spelling.seen), type)
                .update();
            spelling.grown = false;
            catalog = null;
          }
        });
  }

  private static final class Spelling {
    private final Map<String, Kind> seen;
    private final Map<String, String> byFoldedName = new HashMap<>();
    private boolean grown;

    Spelling(SubjectType type, Catalog catalog) {
      seen = new LinkedHashMap<>(type.seen());
      seen.keySet().forEach(name -> byFoldedName.put(Names.fold(name), name));
      catalog
          .properties(type.name())
          .forEach((folded, known) -> byFoldedName.putIfAbsent(folded, known.name()));
      byFoldedName.putIfAbsent(Items.LOCATION, Items.LOCATION);
    }

    Items of(Items items) {
      if (seen.keySet().containsAll(items.map().keySet())) {
        return items;
      }
      Map<String, Object> spelled = new LinkedHashMap<>();
      items
          .map()
          .forEach(
              (name, value) -> {
                String stored = byFoldedName.computeIfAbsent(Names.fold(name), folded -> name);
                grown |= seen.putIfAbsent(stored, Kind.of(value)) == null;
                spelled.put(stored, value);
              });
      return new Items(spelled);
    }
  }
}
