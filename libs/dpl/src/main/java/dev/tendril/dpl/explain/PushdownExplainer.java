package dev.tendril.dpl.explain;

import dev.tendril.dpl.plan.DistanceJoin;
import dev.tendril.dpl.plan.PlanRelation;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.dpl.pushdown.AgentReadingSendPlan;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Describes which readings agents would send to the hub for a standing query's relations. */
public final class PushdownExplainer {
  private PushdownExplainer() {}

  public static List<String> of(QueryPlan plan, List<AgentReadingSendPlan> roles) {
    Optional<String> atHub =
        plan.whyOnlyAtHub().map(why -> "Only the hub evaluates this query: " + why);
    return Stream.concat(roles.stream().map(role -> line(plan, role)), atHub.stream()).toList();
  }

  private static String line(QueryPlan plan, AgentReadingSendPlan role) {
    PlanRelation relation = role.sidePlan().relation();
    String name = (relation.self() ? "Self" : relation.type()) + " as " + relation.alias() + ": ";
    List<String> limits = role.everything() ? List.of() : limits(plan, role);
    if (limits.isEmpty()) {
      return name + "agents send every reading";
    }
    return name
        + "under archive: matches, agents send readings "
        + String.join(", and ", limits)
        + (role.sources().isEmpty() ? " (no source of this type can be held back now)" : "");
  }

  private static List<String> limits(QueryPlan plan, AgentReadingSendPlan role) {
    ExprPrinter text = new ExprPrinter(plan, plan.grouping());
    List<String> limits = new ArrayList<>();
    if (!role.sidePlan().filter().isEmpty()) {
      limits.add("where " + text.list(role.sidePlan().filter(), " AND "));
    }
    DistanceJoin near = role.near();
    if (near != null) {
      int side = plan.relations().indexOf(role.sidePlan().relation());
      String own = text.of(near.on(side));
      String other = text.of(near.on(1 - side));
      limits.add(
          "with %s within %s and a margin of some %s".formatted(own, text.of(near.bound()), other));
    }
    if (role.sidePlan().allowsSampling() && plan.timing().every() != null) {
      String period = text.of(plan.timing().every());
      limits.add("one every " + period + " while the row matches, unless the type declares fresh");
    }
    return limits;
  }
}
