package dev.tendril.query.tasks;

import dev.tendril.dpl.explain.PushdownExplainer;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.dpl.pushdown.AgentReadingSendPlan;
import dev.tendril.dpl.pushdown.PushdownPlanner;
import dev.tendril.dpl.pushdown.PushdownPlannerInput;
import dev.tendril.history.LifelogReader;
import dev.tendril.model.ReadingSource;
import dev.tendril.model.TypeCatalog;
import dev.tendril.platform.OutageException;
import java.time.Clock;
import java.util.List;
import org.springframework.stereotype.Component;

/** Previews the tasks (rules on which readings to send) that a query would give to agents. */
@Component
public final class AgentTaskPreviewer {
  private static final int MOST_AGENTS = 1_000;

  private final IngestSourceCache sources;
  private final ConnectedAgentRegistry registry;
  private final LifelogReader log;
  private final Clock clock;

  AgentTaskPreviewer(
      IngestSourceCache sources, ConnectedAgentRegistry registry, LifelogReader log, Clock clock) {
    this.sources = sources;
    this.registry = registry;
    this.log = log;
    this.clock = clock;
  }

  /** Describes the agents' work in words, one line for each entry of the query's FROM clause. */
  public List<String> describe(QueryPlan plan, TypeCatalog catalog) {
    return PushdownExplainer.of(plan, AgentReadingSendPlan.of(plan, catalog, holdable()));
  }

  /** Returns the tasks of each connected agent, omitting agents that would get none. */
  public List<AgentTasks> tasks(PushdownPlannerInput watchdog, TypeCatalog catalog) {
    PushdownPlanner planner = new PushdownPlanner();
    planner.plan(List.of(watchdog), catalog, holdable(), clock.instant());
    if (!planner.tracked().isEmpty()) {
      TaskPlanUpdater.load(planner, log, clock.instant());
    }
    return registry.after("", MOST_AGENTS).stream()
        .map(entry -> AgentTasks.of(entry, planner.assign(entry::holds, entry.post())))
        .filter(agent -> !agent.tasks().isEmpty())
        .toList();
  }

  /** The data sources whose readings agents may withhold; empty while ingest-service is down. */
  private List<ReadingSource> holdable() {
    try {
      return sources.holdable();
    } catch (OutageException e) {
      return List.of();
    }
  }
}
