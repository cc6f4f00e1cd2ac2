package dev.tendril.dpl.plan;

import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An analysed query. Parameters and Self are left unbound, so one plan serves every caller.
 *
 * @param relations the relations of FROM and of every subquery; without those, in FROM's order
 * @param where the conditions that must all be true, including those of inner joins
 * @param outputs in a grouped query, these and ORDER BY read keys and aggregates, never columns
 */
public record QueryPlan(
    List<PlanRelation> relations,
    List<Join> from,
    List<Expr> where,
    List<Window> windows,
    @Nullable Grouping grouping,
    List<Output> outputs,
    OrderAndLimit arrangement,
    Timing timing,
    List<Expr.Parameter> parameters) {

  /** One relation in FROM. Only a left join ({@code optional}) keeps its own ON conditions. */
  public record Join(int relation, boolean optional, List<Expr> on) {}

  /** An aggregate over the recent readings of one relation's subject, as in AVG(x) OVER 5 min. */
  public record Window(int relation, AggregateCall aggregate, Duration length) {}

  /** GROUP BY and HAVING. With no keys there is exactly one group, even if there are no rows. */
  public record Grouping(List<Expr> keys, List<AggregateCall> aggregates, List<Expr> having) {}

  /** A column of the result. Names are unique, ignoring letter case. */
  public record Output(String name, Expr value) {}

  /** One term of ORDER BY. */
  public record Order(Expr value, boolean descending, boolean nullsFirst) {
    public Order map(UnaryOperator<Expr> change) {
      return new Order(change.apply(value), descending, nullsFirst);
    }
  }

  /** DISTINCT, ORDER BY, LIMIT and OFFSET. The last two are constants or parameters. */
  public record OrderAndLimit(
      boolean distinct, List<Order> order, @Nullable Expr limit, @Nullable Expr offset) {}

  /** EVERY, FOR and CLEAR AFTER: each a duration, as a constant or a parameter. */
  public record Timing(@Nullable Expr every, @Nullable Expr hold, @Nullable Expr clearAfter) {
    public static final Timing NONE = new Timing(null, null, null);
  }

  public List<String> columns() {
    return outputs.stream().map(Output::name).toList();
  }

  /** The outermost SELECT. */
  public SelectPlan select() {
    return new SelectPlan(from, where, grouping, outputs, arrangement);
  }

  /** The outermost SELECT, and each branch of each subquery at any depth. */
  public Stream<SelectPlan> selects() {
    Stream<SelectPlan> inner =
        relations.stream()
            .map(PlanRelation::subquery)
            .filter(Objects::nonNull)
            .flatMap(rows -> rows.branches().stream());
    return Stream.concat(Stream.of(select()), inner);
  }

  /** The whole expressions, of any SELECT and clause, that are evaluated for rows or groups. */
  public Stream<Expr> expressions() {
    return Stream.concat(
        windows.stream().map(window -> window.aggregate().argument()),
        selects().flatMap(SelectPlan::expressions));
  }

  /** Why agents cannot evaluate this standing query; empty if they can. */
  public Optional<String> whyOnlyAtHub() {
    if (grouping != null || relations.size() > from.size()) {
      return Optional.of("EXISTS and GROUP BY need all subjects, and an agent hears only some");
    }
    if (from.size() > 2) {
      return Optional.of("three subjects of a row may report to three agents");
    }
    return expressions().anyMatch(expr -> expr.uses(DplOp.CROSSES))
        ? Optional.of("CROSSES needs each position, and agents keep only the newest")
        : Optional.empty();
  }

  public boolean usesSelf() {
    return relations.stream().anyMatch(PlanRelation::self);
  }

  /** The subject types that the query reads, including Self's if known. Subtypes are implied. */
  public List<String> types() {
    return relations.stream().flatMap(PlanRelation::types).distinct().toList();
  }

  public PlanRelation.Field field(Expr.Column column) {
    return relations.get(column.relation()).fields().get(column.slot());
  }
}
