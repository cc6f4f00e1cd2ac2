package dev.tendril.lifelog.journal;

import dev.tendril.history.LifelogReader;
import dev.tendril.model.ItemValues;
import dev.tendril.model.SubjectType;
import dev.tendril.model.TypeCatalog;
import dev.tendril.model.columns.ReadingColumns;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Caches subject types for the writer, and tracks the item names and kinds stored on each. */
public final class WriterTypeCatalogCache {
  private final JdbcClient db;
  private final LifelogReader log;
  private final Map<String, ItemKindTracker> seen = new HashMap<>();
  private @Nullable TypeCatalog catalog;

  WriterTypeCatalogCache(JdbcClient db, LifelogReader log) {
    this.db = db;
    this.log = log;
  }

  public TypeCatalog catalog() {
    if (catalog == null) {
      catalog = log.catalog();
    }
    return catalog;
  }

  /** Returns the type, first creating it with no properties if it does not exist. */
  public SubjectType getOrCreate(String name) {
    if (catalog().type(name).isEmpty()) {
      db.sql("INSERT INTO types (name) VALUES (?)").param(name).update();
      catalog = null;
    }
    return catalog().type(name).orElseThrow();
  }

  /** Records the items as seen, and returns them under the type's stored spellings. */
  public ItemValues spelled(SubjectType type, ItemValues items) {
    return seenOn(type).note(items);
  }

  /** Returns the readings with their items under the type's stored spellings. */
  public ReadingColumns spelled(SubjectType type, ReadingColumns readings) {
    return readings.renamed(seenOn(type)::spelling);
  }

  /** Records the items of readings that are being stored, which have their stored spellings. */
  public void countKinds(SubjectType type, ReadingColumns readings) {
    readings.columns().forEach(seenOn(type)::count);
  }

  /** Whether the item has had a real value, not only placeholders such as "n/a". */
  public boolean hasKind(SubjectType type, String item) {
    return seenOn(type).settled(item);
  }

  /** Call this after changing the types table directly. */
  public void invalidate() {
    catalog = null;
    seen.clear();
  }

  void flush() {
    for (ItemKindTracker items : seen.values()) {
      if (items.save()) {
        catalog = null;
      }
    }
  }

  private ItemKindTracker seenOn(SubjectType type) {
    return seen.computeIfAbsent(type.name(), name -> new ItemKindTracker(db, type, catalog()));
  }
}
