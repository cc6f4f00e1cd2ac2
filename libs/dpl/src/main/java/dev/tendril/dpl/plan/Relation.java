package dev.tendril.dpl.plan;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One entry of a FROM clause.
 *
 * @param type as the catalog spells it; null for READING, and for a Self of unknown type
 * @param self whether it holds only the caller's subject
 * @param span how far back a history goes: a constant or a parameter; null for all of it
 * @param fields all that the plan reads of it, in any clause
 */
public record Relation(
    String alias,
    Rows rows,
    @Nullable String type,
    boolean self,
    @Nullable Expr span,
    List<Field> fields) {

  /** What one row is. */
  public enum Rows {
    STATE,
    HISTORY,
    READING
  }

  /** Where a field's value comes from. */
  public enum Origin {
    ID,
    TIME,
    STALE,
    ITEM
  }

  /** A built-in column or an item. Look an item up in any letter case. */
  public record Field(Origin origin, String name, Type type) {}

  /** The names of the items that the plan reads. */
  public List<String> items() {
    return fields.stream()
        .filter(field -> field.origin() == Origin.ITEM)
        .map(Field::name)
        .distinct()
        .toList();
  }
}
