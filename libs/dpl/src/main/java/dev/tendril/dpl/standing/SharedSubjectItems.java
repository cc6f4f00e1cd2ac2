package dev.tendril.dpl.standing;

import dev.tendril.dpl.plan.DplOp;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.PlanRelation;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.model.ItemValues;
import dev.tendril.model.NameRules;
import dev.tendril.model.TypeCatalog;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Describes the one copy of a type's subjects on which many queries run. It is stored with that
 * copy.
 *
 * @param items the case-folded names of the items that the copy holds
 * @param catalog the types when the copy was loaded
 */
public record SharedSubjectItems(String type, List<String> items, TypeCatalog catalog) {
  /** So many of a type's properties are held before any query reads them. */
  private static final int MOST_UNREAD = 32;

  /** A query with more terms would hold up the others. */
  private static final int MOST_TERMS = 1_000;

  /** Holds what these queries read, and the type's first plain properties for later queries. */
  public static SharedSubjectItems of(
      String type, Collection<QueryPlan> plans, TypeCatalog catalog) {
    Stream<String> plain =
        catalog.properties(type).values().stream()
            .filter(property -> DplType.of(property.kind()) != DplType.JSON)
            .map(TypeCatalog.Property::name)
            .limit(MOST_UNREAD);
    return holding(type, plain, plans, catalog);
  }

  /** Holds only the location and what these queries read. */
  public static SharedSubjectItems readBy(
      String type, Collection<QueryPlan> plans, TypeCatalog catalog) {
    return holding(type, Stream.empty(), plans, catalog);
  }

  private static SharedSubjectItems holding(
      String type, Stream<String> unread, Collection<QueryPlan> plans, TypeCatalog catalog) {
    Stream<String> read = plans.stream().flatMap(plan -> plan.relations().get(0).items().stream());
    Stream<String> all = Stream.concat(Stream.of(ItemValues.LOCATION), Stream.concat(unread, read));
    return new SharedSubjectItems(type, all.map(NameRules::fold).distinct().toList(), catalog);
  }

  /**
   * The type whose shared copy can serve a query. Empty if the query needs state of its own for
   * every subject, or a test of every subject as time passes.
   */
  public static Optional<String> typeServing(QueryPlan plan) {
    boolean served =
        plan.relations().size() == 1
            && !plan.usesSelf()
            && plan.whyOnlyAtHub().isEmpty()
            && plan.windows().isEmpty()
            && new SilenceThresholds(plan).isComplete()
            && plan.expressions().flatMap(Expr::walk).count() <= MOST_TERMS
            // A subject has the accuracy and the previous position of only one item.
            && plan.where().stream()
                .flatMap(Expr::columns)
                .map(plan::field)
                .allMatch(
                    it ->
                        it.type() != DplType.POINT
                            || it.name().equalsIgnoreCase(ItemValues.LOCATION));
    return served ? Optional.of(plan.types().get(0)) : Optional.empty();
  }

  /** Whether the copy has every item that a query of its type reads. */
  public boolean covers(QueryPlan plan) {
    return plan.relations().get(0).items().stream().map(NameRules::fold).allMatch(items::contains);
  }

  /**
   * A plan that reads all the items. Its WHERE and CLEAR AFTER make subjects track accuracy and
   * jumps.
   */
  public QueryPlan plan() {
    List<PlanRelation.Field> fields =
        items.stream()
            .map(
                item ->
                    new PlanRelation.Field(
                        PlanRelation.FieldOrigin.ITEM,
                        item,
                        item.equals(ItemValues.LOCATION) ? DplType.POINT : DplType.ANY))
            .toList();
    Expr location = new Expr.Column(0, items.indexOf(ItemValues.LOCATION), DplType.POINT);
    return new QueryPlan(
        List.of(new PlanRelation("", PlanRelation.RowKind.STATE, type, false, null, fields)),
        List.of(new QueryPlan.Join(0, false, List.of())),
        List.of(new Expr.Call(DplOp.IS_NULL, List.of(location), DplType.BOOLEAN)),
        List.of(),
        null,
        List.of(),
        new QueryPlan.OrderAndLimit(false, List.of(), null, null),
        new QueryPlan.Timing(null, null, new Expr.Constant(0.0, DplType.DURATION)),
        List.of());
  }
}
