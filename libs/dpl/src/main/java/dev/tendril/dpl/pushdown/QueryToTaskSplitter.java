package dev.tendril.dpl.pushdown;

import static dev.tendril.dpl.eval.ParameterBinder.bind;
import static dev.tendril.dpl.eval.ParameterBinder.duration;

import dev.tendril.dpl.plan.DistanceJoin;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.PlanRelation;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.dpl.pushdown.PushdownPlannerInput.Subscriber;
import dev.tendril.dpl.pushdown.PushdownTask.Filter;
import dev.tendril.model.ReadingSource;
import dev.tendril.model.SubjectType;
import dev.tendril.model.TypeCatalog;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Splits a standing query into agent tasks: one for each relation and set of filter arguments. */
record QueryToTaskSplitter(PushdownPlannerInput demand, QueryPlan plan, TypeCatalog catalog) {
  /** With more distinct filter arguments than this, one unfiltered task replaces the many. */
  private static final int MOST_CHOICES = 16;

  /** A task not yet tailored to an agent; {@code regions} is null without a position filter. */
  record PlannedTask(PushdownTask task, @Nullable TaskRegionTracker regions) {}

  static List<PlannedTask> of(
      PushdownPlannerInput demand, TypeCatalog catalog, List<ReadingSource> sources) {
    QueryToTaskSplitter splitter = new QueryToTaskSplitter(demand, demand.plan(), catalog);
    List<AgentReadingSendPlan> roles = AgentReadingSendPlan.of(demand.plan(), catalog, sources);
    List<PlannedTask> all = new ArrayList<>();
    for (int side = 0; side < roles.size(); side++) {
      all.addAll(splitter.of(side, roles.get(side)));
    }
    return all;
  }

  private List<PlannedTask> of(int side, AgentReadingSendPlan role) {
    if (role.sources().isEmpty() || demand.subscribers().isEmpty()) {
      return List.of();
    }
    Map<String, List<Subscriber>> byKey = new TreeMap<>();
    Map<Map<String, Object>, String> keys = new HashMap<>();
    for (Subscriber subscriber : demand.subscribers()) {
      String key =
          keys.computeIfAbsent(
              subscriber.params(), params -> role.sidePlan().key(bind(plan, params)));
      byKey.computeIfAbsent(key, first -> new ArrayList<>()).add(subscriber);
    }
    if (role.everything() || byKey.size() > MOST_CHOICES) {
      return List.of(task(side, role, null, demand.subscribers()));
    }
    List<PlannedTask> tasks = new ArrayList<>();
    byKey.forEach((key, some) -> tasks.add(task(side, role, filter(role, key, some), some)));
    return tasks;
  }

  private PlannedTask task(
      int side, AgentReadingSendPlan role, @Nullable Filter filter, List<Subscriber> some) {
    String id =
        "task-%s-%d%s".formatted(demand.id(), side, filter == null ? "" : "-" + filter.key());
    DistanceJoin near = role.near();
    String item = near == null ? null : role.sidePlan().item(near);
    Duration period = spans(plan.timing().every(), some).min(Duration::compareTo).orElse(null);
    Duration linger =
        spans(plan.timing().clearAfter(), some).max(Duration::compareTo).orElse(Duration.ZERO);
    return new PlannedTask(
        new PushdownTask(id, role.sources(), query(side), filter, item, List.of(), period, linger),
        near == null ? null : new TaskRegionTracker(plan, 1 - side, near, catalog, some));
  }

  private Stream<Duration> spans(@Nullable Expr clause, List<Subscriber> of) {
    var choices = of.stream().map(Subscriber::params).distinct();
    return choices.map(params -> duration(clause, bind(plan, params))).filter(Objects::nonNull);
  }

  /** Builds the filter with only the parameters it reads, so that agents see no others. */
  private static Filter filter(AgentReadingSendPlan role, String key, List<Subscriber> some) {
    Map<String, Object> params = new TreeMap<>(some.get(0).params());
    List<String> read = role.sidePlan().parameters().stream().map(Expr.Parameter::name).toList();
    params.keySet().removeIf(name -> read.stream().noneMatch(name::equalsIgnoreCase));
    return new Filter(key, params);
  }

  private PushdownTask.Query query(int side) {
    List<SubjectType> types = plan.types().stream().map(catalog::flattened).toList();
    Map<String, DplType> parameters = new TreeMap<>();
    plan.parameters().forEach(it -> parameters.put(it.name(), it.type()));
    var own = plan.relations().stream().filter(PlanRelation::self).findFirst();
    String self = own.map(PlanRelation::type).orElse(null);
    String type = plan.relations().get(side).type();
    var scope = new PushdownTask.Scope(side, type, self, parameters, types);
    return new PushdownTask.Query(demand.query(), scope);
  }
}
