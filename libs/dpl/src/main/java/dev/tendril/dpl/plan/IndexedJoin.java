package dev.tendril.dpl.plan;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A condition on two relations for which an index can find candidates.
 *
 * @param range the bound of a distance; null for any other kind
 */
public record IndexedJoin(Kind kind, Expr.Column one, Expr.Column other, @Nullable Expr range) {
  /** In order of preference. */
  public enum Kind {
    DISTANCE,
    WITHIN,
    CROSSES,
    EQUALITY
  }

  /** The best join of a relation to any of the relations that are numbered below {@code before}. */
  public static Optional<IndexedJoin> best(
      QueryPlan plan, List<Expr> conditions, int relation, int before) {
    return conditions.stream()
        .flatMap(condition -> of(plan, condition).stream())
        .filter(join -> join.reads(relation) && join.opposite(relation) < before)
        .min(Comparator.comparing(IndexedJoin::kind));
  }

  public static Optional<IndexedJoin> of(QueryPlan plan, Expr condition) {
    if (condition instanceof Expr.Call call
        && call.arguments().size() > 1
        && call.argument(0) instanceof Expr.Column a
        && call.argument(1) instanceof Expr.Column b
        && a.relation() != b.relation()) {
      Kind kind =
          switch (call.op()) {
            case WITHIN -> Kind.WITHIN;
            case CROSSES -> Kind.CROSSES;
            case EQUAL ->
                a.type() == b.type() && isKey(plan, a) && isKey(plan, b) ? Kind.EQUALITY : null;
            default -> null;
          };
      return Optional.ofNullable(kind).map(it -> new IndexedJoin(it, a, b, null));
    }
    return DistanceJoin.of(condition)
        .map(near -> new IndexedJoin(Kind.DISTANCE, near.first(), near.second(), near.bound()));
  }

  public boolean reads(int relation) {
    return one.relation() == relation || other.relation() == relation;
  }

  public Expr.Column on(int relation) {
    return one.relation() == relation ? one : other;
  }

  public int opposite(int relation) {
    return one.relation() == relation ? other.relation() : one.relation();
  }

  private static boolean isKey(QueryPlan plan, Expr.Column column) {
    return column.type().ordered()
        && column.type() != DplType.ANY
        && plan.field(column).origin() != PlanRelation.FieldOrigin.STALE;
  }
}
