package dev.tendril.dpl.analysis;

import dev.tendril.dpl.movement.MovementColumn;
import dev.tendril.dpl.movement.StayRule;
import dev.tendril.dpl.plan.DerivedRows;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.PlanRelation.Field;
import dev.tendril.dpl.plan.PlanRelation.FieldOrigin;
import dev.tendril.dpl.syntax.Identifier;
import dev.tendril.dpl.syntax.SelectAst;
import dev.tendril.dpl.syntax.SyntaxNode;
import dev.tendril.model.ItemValues;
import dev.tendril.model.TypeCatalog;
import dev.tendril.model.ValueKind;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Analyses STOPS, TRIPS and VISITS in a FROM clause. */
record MovementRelationAnalyser(
    QueryAnalyser query,
    ExprAnalyser expressions,
    SelectAst.From from,
    SelectAst.TableFunction call) {
  private static final Expr RADIUS = new Expr.Constant(100.0, DplType.DISTANCE);
  private static final Expr DURATION = new Expr.Constant(300.0, DplType.DURATION);
  private static final String AREA = "area";

  RelationFieldTracker stopsOrTrips(boolean stops) {
    String function = stops ? "STOPS" : "TRIPS";
    List<SyntaxNode> arguments = call.arguments();
    if (arguments.size() > 3 || !(arguments.get(0) instanceof SyntaxNode.Name subjects)) {
      throw call.name()
          .error(
              "%1$s takes a type, and perhaps a radius and a duration, as in %1$s(Van, 50 m, 2 minutes)."
                  .formatted(function));
    }
    String type = query.sources.typeOrSelf(subjects.name());
    var rows =
        new DerivedRows.StopsOrTrips(
            stops,
            position(type, subjects.name()),
            arguments.size() > 1 ? radius(arguments.get(1), function) : RADIUS,
            arguments.size() > 2 ? expressions.duration(arguments.get(2), function) : DURATION);
    return open(subjects.name(), type, rows, stops ? MovementColumn.STOPS : MovementColumn.TRIPS);
  }

  RelationFieldTracker visits() {
    List<SyntaxNode> arguments = call.arguments();
    if (arguments.size() != 2
        || !(arguments.get(0) instanceof SyntaxNode.Name subjects)
        || !(arguments.get(1) instanceof SyntaxNode.Name zones)) {
      throw call.name().error("VISITS takes two types, as in VISITS(Van, Depot).");
    }
    String type = query.sources.typeOrSelf(subjects.name());
    String zoneType = query.sources.type(zones.name());
    String area =
        property(zoneType, AREA, ValueKind.POLYGON)
            .or(
                () ->
                    Optional.ofNullable(properties(zoneType).get(AREA))
                        .map(TypeCatalog.Property::name))
            .orElseThrow(
                () ->
                    zones.error(
                        "VISITS needs the polygon of a %s. Call it 'area', or declare it as the type's only polygon."
                            .formatted(zoneType)));
    var rows = new DerivedRows.Visits(position(type, subjects.name()), zoneType, area);
    return open(subjects.name(), type, rows, MovementColumn.VISITS);
  }

  private RelationFieldTracker open(
      Identifier subjects,
      @Nullable String type,
      DerivedRows rows,
      List<? extends MovementColumn<?>> columns) {
    RelationFieldTracker relation =
        query.sources.open(from, subjects, type, subjects.isKeyword("SELF"), rows);
    relation.offer(new Field(FieldOrigin.ID, "id", DplType.TEXT));
    columns.forEach(
        column -> relation.offer(new Field(FieldOrigin.ITEM, column.name(), column.type())));
    return relation;
  }

  private Expr radius(SyntaxNode node, String function) {
    String clause = "The radius of " + function;
    if (node instanceof SyntaxNode.Literal literal && literal.speed()) {
      throw node.error(clause + " needs a distance, but this is a speed.");
    }
    Expr radius = query.coercions.to(DplType.DISTANCE, expressions.amount(node, clause), clause);
    if (radius instanceof Expr.Constant constant) {
      node.at().locate(() -> StayRule.checkRadius(constant.value()));
    }
    return radius;
  }

  /** A Self of unknown type is checked later, for each caller. */
  private String position(@Nullable String type, Identifier subjects) {
    if (type == null) {
      return ItemValues.LOCATION;
    }
    return property(type, ItemValues.LOCATION, ValueKind.POINT)
        .orElseThrow(
            () ->
                subjects.error(
                    "A %s has no position to follow. It needs a point called 'location', or just one point property."
                        .formatted(type)));
  }

  /** The property of a kind that has the usual name, or else the only one of that kind. */
  private Optional<String> property(String type, String usual, ValueKind kind) {
    List<String> names =
        properties(type).values().stream()
            .filter(property -> property.kinds().contains(kind))
            .map(TypeCatalog.Property::name)
            .toList();
    return names.stream()
        .filter(name -> names.size() == 1 || name.equalsIgnoreCase(usual))
        .findAny();
  }

  private Map<String, TypeCatalog.Property> properties(String type) {
    return query.context.catalog().properties(type);
  }
}
