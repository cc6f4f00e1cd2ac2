package dev.tendril.agent.watchdogs;

import dev.tendril.dpl.standing.EngineCheckpoint;
import dev.tendril.dpl.standing.SavedRowState;
import dev.tendril.dpl.watching.NotificationRedactor;
import dev.tendril.dpl.watching.RunningWatchdog;
import dev.tendril.model.EpochMicros;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.SubjectId;
import dev.tendril.model.Verdict;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One subscription that runs on this agent. */
final class RunningSubscription {
  final PlannedSubscription planned;
  final NotificationRedactor disclosure;

  /** The query's current result rows, including those whose alerts another node sends. */
  final Map<List<SubjectId>, SavedRowState> rows = new HashMap<>();

  /** When each row's last notification began to disagree with the query's current result. */
  final Map<List<SubjectId>, Instant> mismatchSince = new HashMap<>();

  /** Why the subscription was stopped for exceeding a limit; null while it runs. */
  @Nullable String suspended;

  private final RunningWatchdog watchdog;

  RunningSubscription(PlannedSubscription planned, RunningWatchdog watchdog) {
    this.planned = planned;
    this.watchdog = watchdog;
    String params = JsonMappers.TEXT.writeValueAsString(planned.params());
    disclosure = new NotificationRedactor(planned.id(), planned.request(), params);
  }

  /** Restarts the query from {@link #rows}, which sends an alert for each row that has changed. */
  void start() {
    stop();
    List<EngineCheckpoint.Row> known = new ArrayList<>();
    rows.forEach((row, state) -> known.add(new EngineCheckpoint.Row(row, state)));
    watchdog.subscribe(planned.id(), planned.self(), planned.params(), known);
  }

  void stop() {
    watchdog.engine().unsubscribe(planned.id());
  }

  /** Makes the next {@link #start} assume that the subscriber was last sent {@code told}. */
  void assumeTold(List<SubjectId> row, SavedRowState.LastNotified told, Instant now) {
    long micros = EpochMicros.of(now);
    SavedRowState old = rows.get(row);
    // A row that another node has already alerted on must not wait for the query's FOR delay again.
    if (old == null || old.told() == SavedRowState.LastNotified.NOTHING) {
      rows.put(row, new SavedRowState(told, SavedRowState.Phase.MATCHING, 0, 0, micros, 0));
    } else {
      long next = old.nextUpdate();
      rows.put(
          row,
          new SavedRowState(
              told, old.phase(), 0, old.leftAt(), next, old.staleSides(), false, old.breaks()));
    }
  }

  Verdict verdict(Function<SubjectId, String> shownAs) {
    return watchdog.engine().verdict(planned.id(), shownAs);
  }

  /** Whether the query is a join, and this agent has no subject of the kind it sends alerts for. */
  boolean idle() {
    return planned.plan().relations().size() > 1
        && !watchdog.engine().hasSubjects(planned.anchor());
  }

  SavedRowState.LastNotified told(List<SubjectId> row) {
    SavedRowState state = rows.get(row);
    return state == null ? SavedRowState.LastNotified.NOTHING : state.told();
  }
}
