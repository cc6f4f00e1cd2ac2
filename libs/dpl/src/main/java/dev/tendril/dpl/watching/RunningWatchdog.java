package dev.tendril.dpl.watching;

import dev.tendril.dpl.eval.ParameterBinder;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.dpl.standing.EngineCheckpoint.Row;
import dev.tendril.dpl.standing.StandingQueryEngine;
import dev.tendril.model.SubjectId;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A running standing query: its engine, plan and definition, at the hub or at an agent. */
public record RunningWatchdog(
    StandingQueryEngine engine, QueryPlan plan, WatchdogDefinition definition) {
  /** Whether this engine can be kept for a recompiled query, because nothing relevant changed. */
  public boolean canRun(CompiledWatchdogQuery wanted) {
    WatchdogDefinition next = wanted.definition();
    return plan.equals(wanted.plan())
        && Objects.equals(definition.version(), next.version())
        && next.catalog().sameStalenessRules(definition.catalog(), plan.types());
  }

  /**
   * Announces a subscription that is about to start, so that the engine can prepare many at once.
   */
  public void expect(Map<String, Object> params) {
    engine.expect(plan, ParameterBinder.bind(plan, params));
  }

  /** Starts a subscription from its saved result rows. The engine notifies of any difference. */
  public void subscribe(
      String id, @Nullable SubjectId self, Map<String, Object> params, List<Row> before) {
    engine.subscribe(id, plan, self, ParameterBinder.bind(plan, params), before);
  }
}
