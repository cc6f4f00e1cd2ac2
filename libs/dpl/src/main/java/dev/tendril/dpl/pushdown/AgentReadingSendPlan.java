package dev.tendril.dpl.pushdown;

import dev.tendril.dpl.plan.DistanceJoin;
import dev.tendril.dpl.plan.PlanRelation;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.model.ReadingSource;
import dev.tendril.model.TypeCatalog;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Which readings agents send for one relation of a standing query.
 *
 * @param sources the sources of the relation's type whose readings may be held back
 * @param everything whether agents must send every reading, regardless of the filter
 * @param near the distance condition for which agents are given regions, if any
 */
public record AgentReadingSendPlan(
    AgentSidePlan sidePlan, List<String> sources, boolean everything, @Nullable DistanceJoin near) {
  /**
   * Returns one plan for each relation. In a distance join, one relation is filtered by regions
   * (discs) around the other's positions, so the other's readings must all be sent.
   */
  public static List<AgentReadingSendPlan> of(
      QueryPlan plan, TypeCatalog catalog, List<ReadingSource> sources) {
    List<AgentReadingSendPlan> roles = new ArrayList<>();
    int placed = -1;
    for (int side = 0; side < plan.relations().size(); side++) {
      AgentSidePlan agentPlan = new AgentSidePlan(plan, side);
      List<String> own =
          sources.stream()
              .filter(
                  source ->
                      source.mayBeHeldBack()
                          && covers(agentPlan.relation(), source.type(), catalog))
              .map(ReadingSource::name)
              .toList();
      roles.add(new AgentReadingSendPlan(agentPlan, own, agentPlan.needsEverything(), null));
      if (agentPlan.proximity().isPresent()
          && (placed < 0 || !own.isEmpty() || roles.get(placed).sources.isEmpty())) {
        placed = side;
      }
    }
    if (placed >= 0) {
      AgentReadingSendPlan one = roles.get(placed);
      AgentReadingSendPlan other = roles.get(1 - placed);
      DistanceJoin near = one.sidePlan.proximity().orElseThrow();
      roles.set(placed, new AgentReadingSendPlan(one.sidePlan, one.sources, false, near));
      roles.set(1 - placed, new AgentReadingSendPlan(other.sidePlan, other.sources, true, null));
    }
    return roles;
  }

  static boolean covers(PlanRelation relation, String type, TypeCatalog catalog) {
    return relation.type() != null && catalog.isA(type, relation.type());
  }
}
