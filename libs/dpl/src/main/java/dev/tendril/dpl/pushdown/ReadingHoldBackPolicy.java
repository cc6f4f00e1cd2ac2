package dev.tendril.dpl.pushdown;

import dev.tendril.dpl.eval.PositionAccuracy;
import dev.tendril.dpl.pushdown.AgentSidePlan.FilterResult;
import dev.tendril.dpl.pushdown.TaskAssignment.HoldableSource;
import dev.tendril.model.BadInputException;
import dev.tendril.model.GeoDisc;
import dev.tendril.model.Point;
import dev.tendril.model.Reading;
import dev.tendril.model.UnsentReadingBounds;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether an agent may withhold readings, given its tasks (the hub's requests for them). If
 * so, it builds a hold: a promise to the hub about what the withheld readings will contain.
 */
final class ReadingHoldBackPolicy {
  /** The policy that holds nothing back. */
  static final ReadingHoldBackPolicy NONE = new ReadingHoldBackPolicy();

  /** The least radius, in metres, of a leash: the disc that held-back positions must stay in. */
  private static final double SHORTEST_LEASH = 2;

  /**
   * A hold, and the longest time between two readings sent under it.
   *
   * @param rulesOut the tasks that this hold alone proves the subject cannot match
   */
  record HoldTerms(UnsentReadingBounds hold, Duration beat, Set<String> rulesOut) {}

  private final Map<String, HoldableSource> sources = new HashMap<>();
  private final Map<String, CompiledPushdownTask> compiledTasks = new HashMap<>();
  private final Set<GeoDisc> areas = new HashSet<>();
  private final List<String> taskErrors = new ArrayList<>();

  private ReadingHoldBackPolicy() {}

  /** Compiles a new assignment. The sources of a task that does not compile send everything. */
  ReadingHoldBackPolicy next(TaskAssignment assignment, AgentSensorAreas coverage) {
    ReadingHoldBackPolicy next = new ReadingHoldBackPolicy();
    next.areas.addAll(coverage.areas());
    assignment.sources().forEach(source -> next.sources.put(source.name(), source));
    for (PushdownTask task : assignment.tasks()) {
      CompiledPushdownTask known = compiledTasks.get(task.id());
      try {
        next.compiledTasks.put(
            task.id(), known == null ? CompiledPushdownTask.of(task) : known.next(task));
      } catch (BadInputException e) {
        next.taskErrors.add("%s: %s".formatted(task.id(), e.getMessage()));
        task.sources().forEach(next.sources::remove);
      }
    }
    return next;
  }

  boolean covers(String source) {
    return sources.containsKey(source);
  }

  @Nullable Duration fresh(String source) {
    HoldableSource holdable = sources.get(source);
    return holdable == null ? null : holdable.fresh();
  }

  int tasks() {
    return compiledTasks.size();
  }

  List<String> taskErrors() {
    return taskErrors;
  }

  /** Whether some task filters by position, and the hub has not yet answered for some area. */
  boolean lacksRegionsFor(AgentSensorAreas coverage) {
    return !areas.containsAll(coverage.areas())
        && compiledTasks.values().stream().anyMatch(compiled -> compiled.task().item() != null);
  }

  /** Returns the hold for a series, the current one if possible; null if a task needs readings. */
  @Nullable HoldTerms terms(ReadingSeries<?> series) {
    Reading reading = series.newest;
    if (!covers(series.source) || series.points().stream().anyMatch(PositionAccuracy::isZero)) {
      return null;
    }
    Set<String> decided = new TreeSet<>();
    List<GeoDisc> regions = new ArrayList<>();
    Set<String> rulesOut = new HashSet<>();
    boolean placed = false;
    boolean wanted = false;
    Duration beat = ReadingHoldBackGate.HEARTBEAT;
    series.left.keySet().retainAll(compiledTasks.keySet());
    for (CompiledPushdownTask compiled : compiledTasks.values()) {
      PushdownTask task = compiled.task();
      if (!task.sources().contains(series.source)) {
        continue;
      }
      FilterResult result = compiled.testFilter(reading);
      PushdownTask.Filter filter = task.filter();
      Duration period =
          compiled.sidePlan().allowsSampling() && fresh(series.source) == null
              ? task.period()
              : null;
      boolean candidate = true;
      if (filter != null && result == FilterResult.FAILS) {
        decided.add(filter.key());
        rulesOut.add(task.id());
        candidate = false;
      } else if (filter != null && result == FilterResult.PASSES && period != null) {
        decided.add(AgentSidePlan.passing(filter.key()));
        beat = Collections.min(List.of(beat, period));
      } else if (task.item() != null && reading.values().get(task.item()) instanceof Point point) {
        placed = true;
        regions.addAll(task.regions());
        rulesOut.add(task.id());
        candidate =
            task.regions().stream().anyMatch(region -> region.gapTo(point) <= series.accuracy());
        wanted |= candidate;
      } else {
        // Any reading changes a row's time, so it is needed unless another hold rules the task out.
        candidate = !series.siblingRulesOut(task.id());
        wanted |= candidate;
      }
      wanted |= lingers(series, task, candidate);
    }
    if (wanted || (placed && !areas.contains(series.home))) {
      return null;
    }
    GeoDisc leash = leash(series, regions);
    return placed && leash == null
        ? null
        : new HoldTerms(new UnsentReadingBounds(leash, List.copyOf(decided)), beat, rulesOut);
  }

  /** Whether readings are still needed, so that a {@code CLEAR AFTER} exit has current values. */
  private static boolean lingers(ReadingSeries<?> series, PushdownTask task, boolean candidate) {
    if (task.linger().isZero()) {
      return false;
    }
    if (candidate) {
      series.left.put(task.id(), Instant.MAX);
      return false;
    }
    Instant now = series.newest.time();
    Instant left = series.left.computeIfPresent(task.id(), (id, at) -> at.isAfter(now) ? now : at);
    return left != null && now.isBefore(left.plus(task.linger()));
  }

  /** Finds a leash inside the subject's usual area that overlaps no task's region; else null. */
  private static @Nullable GeoDisc leash(ReadingSeries<?> series, List<GeoDisc> regions) {
    GeoDisc home = series.home;
    if (home == null) {
      return null;
    }
    List<Point> points = series.points();
    GeoDisc old = series.hold == null ? null : series.hold.leash();
    if (old != null
        && (old.equals(home) || home.gapTo(old.centre()) + old.radius() <= 0)
        && fits(old, series, regions)) {
      return old;
    }
    if (fits(home, series, regions)) {
      return home;
    }
    Point centre = DiscGeometry.rounded(points.get(0));
    double room = -home.gapTo(centre);
    for (GeoDisc region : regions) {
      room = Math.min(room, region.gapTo(centre));
    }
    double radius = Math.floor(room - 2 * DiscGeometry.CLEARANCE);
    GeoDisc leash = new GeoDisc(centre, Math.max(0, radius));
    return radius >= SHORTEST_LEASH && fits(leash, series, regions) ? leash : null;
  }

  private static boolean fits(GeoDisc leash, ReadingSeries<?> series, List<GeoDisc> regions) {
    return series.points().stream().allMatch(point -> leash.gapTo(point) + series.accuracy() <= 0)
        && regions.stream().noneMatch(region -> DiscGeometry.overlap(leash, region));
  }
}
