package dev.tendril.dpl.plan;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One entry of a FROM clause.
 *
 * @param type the subject type's stored name; null for READING, a subquery, VIEW, EPISODES, and a
 *     Self of unknown type
 * @param self whether the relation holds only the caller's subject
 * @param span how far back HISTORY goes, as a constant or a parameter; null for no limit
 * @param fields every field of the relation that the plan reads, in any clause
 * @param subquery null unless the rows are those of a subquery
 * @param derived null unless the rows are stops, trips, visits, episodes or those of a view
 */
public record PlanRelation(
    String alias,
    RowKind rows,
    @Nullable String type,
    boolean self,
    @Nullable Expr span,
    List<Field> fields,
    @Nullable SubqueryRows subquery,
    @Nullable DerivedRows derived) {

  public PlanRelation(
      String alias,
      RowKind rows,
      @Nullable String type,
      boolean self,
      @Nullable Expr span,
      List<Field> fields) {
    this(alias, rows, type, self, span, fields, null, null);
  }

  /** Whether a row is a subject's current state, a stored or incoming reading, or a result. */
  public enum RowKind {
    STATE,
    HISTORY,
    READING,
    SUBQUERY,
    DERIVED
  }

  /** Where a field's value comes from. */
  public enum FieldOrigin {
    ID,
    TIME,
    STALE,
    SOURCE,
    ITEM,
    /** The subject's position before the one in the item of this name, for CROSSES. */
    PREVIOUS,
    /** A column of a subquery. */
    OUTPUT
  }

  /** A built-in column, or an item whose name must be matched ignoring letter case. */
  public record Field(FieldOrigin origin, String name, DplType type) {
    /** Whether this is the {@code time} or {@code stale} column, which any reading can change. */
    public boolean isClock() {
      return origin == FieldOrigin.TIME || origin == FieldOrigin.STALE;
    }
  }

  /** Whether it is a subquery whose rows depend on the current row of an enclosing query. */
  public boolean correlated() {
    return subquery != null && !subquery.outerValues().isEmpty();
  }

  public PlanRelation withFields(List<Field> read) {
    return new PlanRelation(alias, rows, type, self, span, List.copyOf(read), subquery, derived);
  }

  /** The names of the items that the plan reads. */
  public List<String> items() {
    var items = fields.stream().filter(field -> field.origin() == FieldOrigin.ITEM);
    return items.map(Field::name).distinct().toList();
  }

  /** The subject types whose data the rows may hold. */
  Stream<String> types() {
    return Stream.concat(
        Stream.ofNullable(type), derived == null ? Stream.empty() : derived.types().stream());
  }
}
