package dev.tendril.dpl.analysis;

import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.PlanRelation;
import dev.tendril.dpl.plan.PlanRelation.Field;
import dev.tendril.dpl.plan.PlanRelation.FieldOrigin;
import dev.tendril.dpl.plan.PlanRelation.RowKind;
import dev.tendril.dpl.syntax.Identifier;
import dev.tendril.dpl.syntax.SpellingSuggester;
import dev.tendril.model.BadInputException;
import dev.tendril.model.NameRules;
import dev.tendril.model.TypeCatalog;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Tracks the fields that one FROM relation has, and those that the query has read so far. */
final class RelationFieldTracker {
  private static final Field SOURCE = new Field(FieldOrigin.SOURCE, "source", DplType.TEXT);

  private final int index;
  private final PlanRelation relation;
  private final Map<String, Field> offered = new LinkedHashMap<>();
  private final Map<String, List<DplType>> mixed = new LinkedHashMap<>();
  private final Set<Field> outsideStar = new HashSet<>();
  private final List<Field> read = new ArrayList<>();

  /** A relation with no fields yet. */
  RelationFieldTracker(int index, PlanRelation relation) {
    this.index = index;
    this.relation = relation;
  }

  /** A relation with the built-in columns and the properties of its type. */
  RelationFieldTracker(int index, PlanRelation relation, TypeCatalog catalog) {
    this(index, relation);
    offer(new Field(FieldOrigin.ID, "id", DplType.TEXT));
    offer(new Field(FieldOrigin.TIME, "time", DplType.TIME));
    if (relation.rows() == RowKind.STATE) {
      offerByName(new Field(FieldOrigin.STALE, "stale", DplType.BOOLEAN));
    }
    if (relation.type() != null) {
      new TreeMap<>(catalog.properties(relation.type())).values().forEach(this::offer);
    }
  }

  /** The types of a property stored with several, main type first; otherwise empty. */
  List<DplType> mixedTypes(Field field) {
    return field.type() == DplType.JSON ? mixed.getOrDefault(field.name(), List.of()) : List.of();
  }

  int index() {
    return index;
  }

  String alias() {
    return relation.alias();
  }

  /** True if the relation has no type to check property names against. */
  boolean acceptsAnyName() {
    return relation.type() == null && relation.subquery() == null && relation.derived() == null;
  }

  /** Whether this is HISTORY's column {@code source}, which any other use of that name hides. */
  boolean isSourceColumn(String name) {
    return relation.rows() == RowKind.HISTORY
        && name.equalsIgnoreCase(SOURCE.name())
        && !offers(name);
  }

  boolean offers(String name) {
    return offered.containsKey(NameRules.fold(name));
  }

  List<String> names() {
    return offered.values().stream().map(Field::name).toList();
  }

  /** The column names that {@code *} expands to. */
  List<String> starColumns() {
    var shown = offered.values().stream().filter(field -> !outsideStar.contains(field));
    return shown.map(Field::name).toList();
  }

  Expr.Column column(String name) {
    if (isSourceColumn(name) && !acceptsAnyName()) {
      return column(SOURCE);
    }
    return column(
        offered.getOrDefault(NameRules.fold(name), new Field(FieldOrigin.ITEM, name, DplType.ANY)));
  }

  Expr.Column column(Field field) {
    int slot = 0;
    while (slot < read.size()
        && !(read.get(slot).name().equalsIgnoreCase(field.name())
            && read.get(slot).type() == field.type()
            && read.get(slot).origin() == field.origin())) {
      slot++;
    }
    if (slot == read.size()) {
      read.add(field);
    }
    return new Expr.Column(index, slot, field.type());
  }

  BadInputException unknownProperty(Identifier name) {
    String hint = SpellingSuggester.hint(name.text(), names());
    if (relation.derived() != null) {
      String advice =
          hint.isEmpty() ? " It has %s.".formatted(String.join(", ", starColumns())) : hint;
      return name.error(
          "%s has no column '%s'.%s".formatted(relation.derived().function(), name, advice));
    }
    if (relation.subquery() != null) {
      String advice = hint.isEmpty() ? " Add it to that query's SELECT." : hint;
      return name.error("The subquery has no column '%s'.%s".formatted(name, advice));
    }
    if (name.isKeyword("h") || name.isKeyword("s")) {
      hint = " Write a speed's unit after a number and without spaces, as in 50 km/h.";
    } else if (hint.isEmpty()) {
      hint =
          name.quoted()
              ? " Double quotes are for names; text goes in single quotes."
              : " Declare it on the type, or store a reading that has it.";
    }
    return new UnknownPropertyException(relation.type(), name, hint);
  }

  PlanRelation relation() {
    return relation.withFields(read);
  }

  /** Adds a field that {@code *} leaves out. */
  void offerByName(Field field) {
    if (!offers(field.name())) {
      offer(field);
      outsideStar.add(field);
    }
  }

  void offer(Field field) {
    offered.putIfAbsent(NameRules.fold(field.name()), field);
  }

  /** Adds a JSON field that can be read as any of these types, or a plain one if there are none. */
  void offer(Field field, List<DplType> types) {
    mixed.put(field.name(), types);
    offer(field);
  }

  /** Adds a property as a field. A mixed-type one is raw JSON, converted at each use. */
  private void offer(TypeCatalog.Property property) {
    List<DplType> types = property.kinds().stream().map(DplType::of).toList();
    if (types.size() > 1) {
      mixed.put(property.name(), types);
    }
    DplType type = types.size() > 1 ? DplType.JSON : types.get(0);
    offer(new Field(FieldOrigin.ITEM, property.name(), type));
  }
}
