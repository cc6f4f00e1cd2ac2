package dev.tendril.query.tasks;

import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.dpl.pushdown.PushdownPlanner;
import dev.tendril.dpl.pushdown.PushdownPlannerInput;
import dev.tendril.history.LifelogReader;
import dev.tendril.history.log.ChangeFeed;
import dev.tendril.model.ReadingSource;
import dev.tendril.model.SubjectState;
import dev.tendril.model.SubjectType;
import dev.tendril.model.TypeCatalog;
import dev.tendril.query.watchdogs.ActiveWatchdogReader;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the plan of which readings agents must send in step with the standing queries and the
 * change log. Discard it after a failure.
 */
final class TaskPlanUpdater {
  /**
   * How often to look for new subscriptions. Short, since their first results await the new plan.
   */
  private static final Duration BETWEEN_REVIEWS = Duration.ofMillis(200);

  /** Replans this often anyway, in case a standing query changed in a way that went undetected. */
  private static final Duration BETWEEN_PLANS = Duration.ofSeconds(30);

  private record Inputs(List<ReadingSource> sources, List<SubjectType> types, String watchdogs) {}

  final PushdownPlanner planner = new PushdownPlanner();
  private final IngestSourceCache sources;
  private final ActiveWatchdogReader demands;
  private final LifelogReader log;
  private final ChangeFeed feed;
  private @Nullable Inputs inputs;
  private Instant reviewed = Instant.EPOCH;
  private Instant planned = Instant.EPOCH;
  private long number;

  TaskPlanUpdater(
      IngestSourceCache sources, ActiveWatchdogReader demands, LifelogReader log, ChangeFeed feed) {
    this.sources = sources;
    this.demands = demands;
    this.log = log;
    this.feed = feed;
  }

  /** Loads the planner's tracked subjects from a snapshot, and returns its change number. */
  static long load(PushdownPlanner planner, LifelogReader log, Instant now) {
    return log.snapshot(
        snapshot -> {
          List<SubjectState> states = new ArrayList<>();
          planner.tracked().forEach(type -> snapshot.statesOf(type).forEach(states::add));
          planner.load(states, now);
          return snapshot.number();
        });
  }

  void catchUp(Instant now) {
    if (Duration.between(reviewed, now).abs().compareTo(BETWEEN_REVIEWS) >= 0) {
      review(now);
      reviewed = now;
    }
    long head = feed.head();
    if (!planner.tracked().isEmpty() && number < head) {
      feed.forEach(number, head, Duration.ZERO, planner::apply);
      number = head;
    }
  }

  private void review(Instant now) {
    List<ReadingSource> holdable = sources.holdable();
    TypeCatalog catalog = holdable.isEmpty() ? new TypeCatalog(List.of()) : log.catalog();
    Inputs latest =
        new Inputs(holdable, catalog.types(), holdable.isEmpty() ? "" : demands.fingerprint());
    if (!latest.equals(inputs) || now.isAfter(planned.plus(BETWEEN_PLANS))) {
      Set<String> tracked = planner.tracked();
      List<PushdownPlannerInput> watchdogs =
          holdable.isEmpty() ? List.of() : demands.all(plan -> reads(plan, holdable, catalog));
      planner.plan(watchdogs, catalog, holdable, now);
      if (!tracked.containsAll(planner.tracked())) {
        number = load(planner, log, now);
      }
      inputs = latest;
      planned = now;
    }
  }

  private static boolean reads(QueryPlan plan, List<ReadingSource> sources, TypeCatalog catalog) {
    return plan.types().stream()
        .anyMatch(type -> sources.stream().anyMatch(source -> catalog.isA(source.type(), type)));
  }
}
