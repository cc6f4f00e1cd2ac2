package dev.tendril.agent.watchdogs;

import dev.tendril.agent.store.SqliteTransaction;
import dev.tendril.dpl.standing.SavedRowState;
import dev.tendril.dpl.standing.StandingQueryEngine;
import dev.tendril.dpl.standing.StandingQueryListener;
import dev.tendril.dpl.standing.SubscriberNotice;
import dev.tendril.dpl.watching.RunningWatchdog;
import dev.tendril.dpl.watching.WatchdogTarget;
import dev.tendril.model.SubjectId;
import dev.tendril.model.events.ChangeSet;
import dev.tendril.model.events.LifelogChange;
import dev.tendril.model.events.Matches.Kind;
import dev.tendril.model.events.Matches.Reason;
import java.time.Instant;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Holds the running subscriptions, and one query engine for each distinct query. */
final class WatchdogEngineRegistry implements StandingQueryListener {

  final ResultRowWriteBuffer rows = new ResultRowWriteBuffer("saved_rows");

  private final SubjectStateTracker subjects;
  private final LastAlertStore notified;
  private final AlertOwnershipFilter ownership;
  private final RecentReadingStore history;
  private final Map<WatchdogTarget, RunningWatchdog> watchdogs = new LinkedHashMap<>();
  private final Map<String, RunningSubscription> watches = new LinkedHashMap<>();

  private final Set<String> changedVerdicts = new HashSet<>();

  WatchdogEngineRegistry(
      SubjectStateTracker subjects,
      LastAlertStore notified,
      AlertOwnershipFilter ownership,
      RecentReadingStore history) {
    this.subjects = subjects;
    this.notified = notified;
    this.ownership = ownership;
    this.history = history;
  }

  @Override
  public void notice(SubscriberNotice notice) {
    RunningSubscription watch = Objects.requireNonNull(watches.get(notice.subscription()));
    if (notice.kind() == Kind.SUSPENDED) {
      watch.suspended = notice.message();
      watch.rows.keySet().forEach(row -> rows.note(notice.subscription(), row, null));
      watch.rows.clear();
    }
    ownership.onNotice(watch, notice);
  }

  @Override
  public void rowChanged(String subscription, List<SubjectId> row, @Nullable SavedRowState state) {
    Objects.requireNonNull(watches.get(subscription)).rows.compute(row, (same, old) -> state);
    rows.note(subscription, row, state);
  }

  @Override
  public void verdictChanged(String subscription) {
    changedVerdicts.add(subscription);
  }

  /** The subscriptions whose safety state may have changed since the last call. */
  Set<String> takeChangedVerdicts() {
    Set<String> taken = Set.copyOf(changedVerdicts);
    changedVerdicts.clear();
    return taken;
  }

  @Nullable RunningSubscription watch(String subscription) {
    return watches.get(subscription);
  }

  List<RunningSubscription> running() {
    return watches.values().stream().filter(watch -> watch.suspended == null).toList();
  }

  int watchdogs() {
    return watchdogs.size();
  }

  /** The total number of subjects held by all engines. */
  long load() {
    return watchdogs.values().stream().mapToLong(watchdog -> watchdog.engine().subjects()).sum();
  }

  /**
   * Runs only these queries. Ends the open alerts of one that became invalid, not a deleted one.
   */
  void run(SiteSubscriptionPlans plans, Instant now, SqliteTransaction sql) {
    Set<String> wanted =
        plans.fit().stream().map(PlannedSubscription::id).collect(Collectors.toSet());
    for (RunningSubscription watch : List.copyOf(watches.values())) {
      if (!wanted.contains(watch.planned.id())) {
        watch.stop();
        watches.remove(watch.planned.id());
        if (plans.unfit().contains(watch.planned.id())) {
          endRows(watch, now);
        }
      }
    }
    notified.dropAll((id, row) -> !wanted.contains(id) && !plans.unfit().contains(id));
    rows.retain(wanted, sql);
    Set<WatchdogTarget> renewed = new HashSet<>();
    for (PlannedSubscription planned : plans.fit()) {
      RunningWatchdog watchdog = watchdogs.get(planned.target());
      if (watchdog == null || !watchdog.canRun(planned.meaning())) {
        watchdog = newWatchdog(planned, now, sql);
        watchdogs.put(planned.target(), watchdog);
        renewed.add(planned.target());
      }
      RunningSubscription old = watches.get(planned.id());
      if (old == null
          || renewed.contains(planned.target())
          || !old.planned.target().equals(planned.target())) {
        start(new RunningSubscription(planned, watchdog), old, now, sql);
      }
    }
    var targets = plans.fit().stream().map(PlannedSubscription::target).collect(Collectors.toSet());
    watchdogs.keySet().retainAll(targets);
  }

  void apply(List<? extends LifelogChange> changes, Instant now) {
    if (!changes.isEmpty()) {
      ChangeSet set = new ChangeSet(0, now, List.copyOf(changes));
      watchdogs.values().forEach(watchdog -> watchdog.engine().apply(set));
    }
  }

  private RunningWatchdog newWatchdog(
      PlannedSubscription planned, Instant now, SqliteTransaction sql) {
    var engine = new StandingQueryEngine(planned.plan(), planned.catalog(), now, this);
    subjects.all().forEach(subject -> engine.load(subject.state));
    if (!planned.plan().windows().isEmpty()) {
      history.recall(engine, subjects.all(), now, sql);
    }
    return new RunningWatchdog(engine, planned.plan(), planned.meaning().definition());
  }

  /** Starts a subscription from its previous result rows: those in memory, or else those saved. */
  private void start(
      RunningSubscription watch,
      @Nullable RunningSubscription old,
      Instant now,
      SqliteTransaction sql) {
    String id = watch.planned.id();
    watches.put(id, watch);
    changedVerdicts.add(id);
    if (old == null) {
      watch.rows.putAll(ResultRowWriteBuffer.savedRows(id, sql));
      for (var row : notified.of(id).entrySet()) {
        var last = row.getValue();
        if (ownership.owesExit(last) && watch.told(row.getKey()) != last.told()) {
          watch.assumeTold(row.getKey(), last.told(), now);
        }
      }
    } else if (old.suspended == null) {
      old.stop();
      watch.rows.putAll(old.rows);
    } else {
      ownership.emit(
          watch, new SubscriberNotice(id, Kind.RESUMED, null, now, List.of(), null, null));
    }
    watch.start();
  }

  /** Sends an all-clear for each open alert. The hub tells the subscriber of the suspension. */
  private void endRows(RunningSubscription watch, Instant now) {
    String id = watch.planned.id();
    for (List<SubjectId> row : List.copyOf(notified.of(id).keySet())) {
      if (!row.isEmpty() && ownership.owesExit(notified.on(id, row))) {
        var exit = new SubscriberNotice(id, Kind.EXIT, Reason.SUSPENDED, now, row, null, null);
        ownership.emit(watch, exit);
      }
    }
  }
}
