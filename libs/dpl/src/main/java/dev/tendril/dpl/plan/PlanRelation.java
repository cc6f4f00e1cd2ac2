package dev.tendril.dpl.plan;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One entry of a FROM clause.
 *
 * @param type the subject type's stored name; null for READING, and for a Self of unknown type
 * @param self whether the relation holds only the caller's subject
 * @param span how far back HISTORY goes, as a constant or a parameter; null for no limit
 * @param fields every field of the relation that the plan reads, in any clause
 */
public record PlanRelation(
    String alias,
    RowKind rows,
    @Nullable String type,
    boolean self,
    @Nullable Expr span,
    List<Field> fields) {

  /** Whether a row is a subject's current state, a stored reading or the incoming reading. */
  public enum RowKind {
    STATE,
    HISTORY,
    READING
  }

  /** Where a field's value comes from. */
  public enum FieldOrigin {
    ID,
    TIME,
    STALE,
    ITEM
  }

  /** A built-in column, or an item whose name must be matched ignoring letter case. */
  public record Field(FieldOrigin origin, String name, DplType type) {
    /** Whether this is the {@code time} or {@code stale} column, which any reading can change. */
    public boolean isClock() {
      return origin == FieldOrigin.TIME || origin == FieldOrigin.STALE;
    }
  }

  /** The names of the items that the plan reads. */
  public List<String> items() {
    var items = fields.stream().filter(field -> field.origin() == FieldOrigin.ITEM);
    return items.map(Field::name).distinct().toList();
  }
}
