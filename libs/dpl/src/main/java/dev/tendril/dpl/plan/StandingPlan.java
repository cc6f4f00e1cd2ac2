package dev.tendril.dpl.plan;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * A standing query as the engine runs it. The first {@code sides} relations each give a row one
 * subject. Any others are folded: a row sees only aggregates over their subjects, its members. So
 * EXISTS becomes {@code COUNT(*) > 0}, and a group becomes a row of the subjects in GROUP BY.
 *
 * @param plan has no grouping or EXISTS; its {@link Expr.Aggregated} refer to {@code aggregates}
 * @param thirdInFrom the place in FROM of the third side, which is moved last
 * @param memberConditions by folded relation, what makes a subject a member of a row
 */
public record StandingPlan(
    QueryPlan plan,
    int sides,
    int thirdInFrom,
    Map<Integer, List<Expr>> memberConditions,
    List<FoldedAggregate> aggregates) {
  /** An aggregate over a row's members in one relation. */
  public record FoldedAggregate(int relation, AggregateCall call) {}

  /** Throws {@link BadInputException} if the query cannot be kept up to date. */
  public static StandingPlan of(QueryPlan given) {
    return new StandingPlanRewriter(given).rewrite();
  }

  /** The conditions that a subject of this relation has to meet. */
  public List<Expr> conditionsOn(int relation) {
    return memberConditions.getOrDefault(relation, plan.where());
  }

  /** Every expression on which it depends whether a row matches. */
  public List<Expr> tested() {
    List<Expr> all = new ArrayList<>(plan.where());
    memberConditions.values().forEach(all::addAll);
    aggregates.forEach(each -> all.add(each.call().argument()));
    return all;
  }
}
