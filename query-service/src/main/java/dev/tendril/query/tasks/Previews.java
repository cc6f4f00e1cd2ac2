package dev.tendril.query.tasks;

import dev.tendril.dpl.explain.AgentWork;
import dev.tendril.dpl.plan.Plan;
import dev.tendril.dpl.pushdown.Demand;
import dev.tendril.dpl.pushdown.Planner;
import dev.tendril.dpl.pushdown.Role;
import dev.tendril.model.Catalog;
import dev.tendril.model.Source;
import dev.tendril.platform.Outage;
import dev.tendril.platform.changes.ChangeLog;
import java.time.Clock;
import java.util.List;
import org.springframework.stereotype.Component;

/** What agents would do for a query that nobody need have subscribed to. */
@Component
public final class Previews {
  private static final int MOST_AGENTS = 1_000;

  private final KnownSources sources;
  private final Register register;
  private final ChangeLog log;
  private final Clock clock;

  Previews(KnownSources sources, Register register, ChangeLog log, Clock clock) {
    this.sources = sources;
    this.register = register;
    this.log = log;
    this.clock = clock;
  }

  /** In words, one line for each relation. */
  public List<String> work(Plan plan, Catalog catalog) {
    return AgentWork.of(plan, Role.of(plan, catalog, holdable()));
  }

  /** The tasks of each connected agent that would get any. */
  public List<AgentTasks> tasks(Demand demand, Catalog catalog) {
    Planner planner = new Planner();
    planner.plan(List.of(demand), catalog, holdable(), clock.instant());
    if (!planner.tracked().isEmpty()) {
      Planning.load(planner, log, clock.instant());
    }
    return register.after("", MOST_AGENTS).stream()
        .map(entry -> AgentTasks.of(entry, planner.assign(entry::holds, entry.post())))
        .filter(agent -> !agent.tasks().isEmpty())
        .toList();
  }

  /** The rest of an explanation has no need of ingest-service. */
  private List<Source> holdable() {
    try {
      return sources.holdable();
    } catch (Outage e) {
      return List.of();
    }
  }
}
