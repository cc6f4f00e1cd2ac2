package dev.tendril.dpl.plan;

import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An analysed query. Parameters and Self are left unbound, so one plan serves every caller.
 *
 * @param relations those of FROM and of every EXISTS. Without EXISTS, they are FROM in its order.
 * @param where the conditions that must all be true, those of inner joins included
 * @param outputs with a grouping, these and {@code order} read keys and aggregates, never columns
 */
public record Plan(
    List<Relation> relations,
    List<Join> from,
    List<Expr> where,
    List<Window> windows,
    @Nullable Grouping grouping,
    List<Output> outputs,
    Arrangement arrangement,
    Timing timing,
    List<Expr.Parameter> parameters) {

  /** One step of FROM. Only a left join, which is {@code optional}, keeps conditions of its own. */
  public record Join(int relation, boolean optional, List<Expr> on) {}

  /** An aggregate over the recent readings of one relation's subject, which it alone reads. */
  public record Window(int relation, Aggregate aggregate, Duration length) {}

  /** With no keys there is exactly one group, even of no rows. */
  public record Grouping(List<Expr> keys, List<Aggregate> aggregates, List<Expr> having) {}

  /** A column of the result. Names are unique, in any letter case. */
  public record Output(String name, Expr value) {}

  /** One term of ORDER BY. */
  public record Order(Expr value, boolean descending, boolean nullsFirst) {}

  /** DISTINCT, ORDER BY, LIMIT and OFFSET. The last two are constants or parameters. */
  public record Arrangement(
      boolean distinct, List<Order> order, @Nullable Expr limit, @Nullable Expr offset) {}

  /** EVERY, FOR and CLEAR AFTER: each a duration, as a constant or a parameter. */
  public record Timing(@Nullable Expr every, @Nullable Expr hold, @Nullable Expr clearAfter) {
    public static final Timing NONE = new Timing(null, null, null);
  }

  public List<String> columns() {
    return outputs.stream().map(Output::name).toList();
  }

  public boolean usesSelf() {
    return relations.stream().anyMatch(Relation::self);
  }

  /** The types that it names, Self's among them if that is known. Each includes its subtypes. */
  public List<String> types() {
    return relations.stream().map(Relation::type).filter(Objects::nonNull).distinct().toList();
  }

  public Relation.Field field(Expr.Column column) {
    return relations.get(column.relation()).fields().get(column.slot());
  }
}
