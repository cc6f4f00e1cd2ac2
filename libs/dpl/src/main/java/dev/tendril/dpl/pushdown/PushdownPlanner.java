package dev.tendril.dpl.pushdown;

import dev.tendril.dpl.pushdown.QueryToTaskSplitter.PlannedTask;
import dev.tendril.dpl.pushdown.TaskAssignment.HoldableSource;
import dev.tendril.model.GeoDisc;
import dev.tendril.model.ReadingSource;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import dev.tendril.model.TypeCatalog;
import dev.tendril.model.events.ChangeSet;
import dev.tendril.model.events.LifelogChange;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Computes each agent's tasks: which readings the watchdogs (standing queries) need from it. A late
 * or wrong task can delay a warning but not falsify it, because watchdogs trust only what agents
 * report about withheld readings. Not thread-safe.
 */
public final class PushdownPlanner {
  private final Map<SubjectId, SubjectState> states = new HashMap<>();
  private TypeCatalog catalog = new TypeCatalog(List.of());
  private List<ReadingSource> sources = List.of();
  private List<PlannedTask> plannedTasks = List.of();
  private List<TaskRegionTracker> regions = List.of();
  private Set<String> tracked = Set.of();
  private List<GeoDisc> moved = new ArrayList<>();
  private boolean replanned;

  /** Replaces the watchdogs. Call {@link #load} afterwards if {@link #tracked} has changed. */
  public void plan(
      List<PushdownPlannerInput> demands,
      TypeCatalog catalog,
      List<ReadingSource> sources,
      Instant now) {
    Map<String, TaskRegionTracker> older = new HashMap<>();
    for (PlannedTask planned : plannedTasks) {
      if (planned.regions() != null) {
        older.put(planned.task().id(), planned.regions());
      }
    }
    this.catalog = catalog;
    this.sources = sources.stream().filter(ReadingSource::mayBeHeldBack).toList();
    plannedTasks =
        demands.stream()
            .flatMap(it -> QueryToTaskSplitter.of(it, catalog, sources).stream())
            .toList();
    regions = new ArrayList<>();
    tracked = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (PlannedTask planned : plannedTasks) {
      TaskRegionTracker own = planned.regions();
      if (own != null) {
        own.inherit(older.getOrDefault(planned.task().id(), own));
        regions.add(own);
        catalog.family(own.type()).forEach(type -> tracked.add(type.name()));
      }
    }
    states.keySet().removeIf(subject -> !tracked.contains(subject.type()));
    redraw(now);
  }

  /** The types whose subjects' positions decide where readings are needed, subtypes included. */
  public Set<String> tracked() {
    return tracked;
  }

  /** Replaces the stored state of all subjects of the tracked types. */
  public void load(Iterable<SubjectState> current, Instant now) {
    states.clear();
    for (SubjectState state : current) {
      if (tracked.contains(state.subject().type())) {
        states.put(state.subject(), state);
      }
    }
    redraw(now);
  }

  public void apply(ChangeSet set) {
    for (LifelogChange change : set.changes(tracked::contains)) {
      if (change instanceof LifelogChange.OfSubject own && tracked.contains(own.subject().type())) {
        SubjectState state = states.compute(own.subject(), (same, old) -> after(own, old));
        regions.forEach(each -> each.draw(own.subject(), state, set.committed(), moved::add));
      }
    }
  }

  /** Returns a test for whether an agent's tasks may have changed since the last call. */
  public Predicate<AgentSensorAreas> takeChanges() {
    List<GeoDisc> discs = moved;
    boolean all = replanned;
    moved = new ArrayList<>();
    replanned = false;
    return coverage -> all || discs.stream().anyMatch(coverage::meets);
  }

  /** Returns the tasks for an agent that may write to the sources that {@code writes} accepts. */
  public TaskAssignment assign(Predicate<String> writes, AgentSensorAreas coverage) {
    List<PushdownTask> tasks = new ArrayList<>();
    for (PlannedTask planned : plannedTasks) {
      List<String> own = planned.task().sources().stream().filter(writes).toList();
      if (!own.isEmpty()) {
        TaskRegionTracker around = planned.regions();
        tasks.add(planned.task().given(own, around == null ? List.of() : around.near(coverage)));
      }
    }
    List<HoldableSource> holdable =
        sources.stream()
            .filter(source -> writes.test(source.name()))
            .map(
                source ->
                    new HoldableSource(source.name(), catalog.fresh(source.type()).orElse(null)))
            .toList();
    return new TaskAssignment(holdable, tasks, List.of());
  }

  private void redraw(Instant now) {
    for (TaskRegionTracker each : regions) {
      each.keepOnly(states.keySet());
      states.forEach((id, state) -> each.draw(id, state, now, disc -> {}));
    }
    replanned = true;
  }

  private static @Nullable SubjectState after(
      LifelogChange.OfSubject change, @Nullable SubjectState old) {
    if (change instanceof LifelogChange.Added added) {
      return old == null
          ? SubjectState.of(added.subject(), added.time(), added.received(), added.values())
          : old.with(added.time(), added.received(), added.values());
    }
    if (change instanceof LifelogChange.StateReplaced restated) {
      return restated.state();
    }
    return change instanceof LifelogChange.Purged ? null : old;
  }
}
