package dev.tendril.query.watchdogs;

import com.google.common.collect.ListMultimap;
import dev.tendril.dpl.standing.EngineCheckpoint;
import dev.tendril.dpl.standing.SavedRowState;
import dev.tendril.dpl.standing.StandingQueryListener;
import dev.tendril.dpl.standing.SubscriberNotice;
import dev.tendril.dpl.watching.CompiledWatchdogQuery;
import dev.tendril.dpl.watching.ResultRowKey;
import dev.tendril.dpl.watching.RunningWatchdog;
import dev.tendril.model.BadInputException;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubscriptionWatchStatus.State;
import dev.tendril.model.VerdictUpdate;
import dev.tendril.model.events.LifelogChange;
import dev.tendril.model.events.Matches.Kind;
import dev.tendril.model.events.Matches.Match;
import dev.tendril.platform.persistence.StatementBatch;
import dev.tendril.query.late.LateReadingTracker;
import dev.tendril.query.late.LateSubscriber;
import dev.tendril.query.replay.ReplaySubscriber;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Holds an engine's subscriptions (watches), and buffers their changes until the commit. */
final class SubscriptionChangeBuffer implements StandingQueryListener {
  private final Map<String, WatchedSubscription> watches = new LinkedHashMap<>();
  private final List<SubscriberNotice> notices = new ArrayList<>();
  private final List<SubscriberNotice> lateNotices = new ArrayList<>();
  private final Map<ResultRowKey, @Nullable SavedRowState> rows = new HashMap<>();
  private final Set<WatchedSubscription> changed = new HashSet<>();
  private final Set<String> suspended = new HashSet<>();
  private final Set<String> ended = new HashSet<>();

  final VerdictChangeTracker verdicts;
  final NoticeFloodDetector floods = new NoticeFloodDetector();
  final LateReadingTracker late;

  SubscriptionChangeBuffer(VerdictChangeTracker verdicts, LateReadingTracker late) {
    this.late = late;
    this.verdicts = verdicts;
  }

  @Override
  public void notice(SubscriberNotice notice) {
    notices.add(notice);
    floods.noticed(watch(notice.subscription()).watchdog);
    if (notice.kind() == Kind.UPDATE) {
      verdicts.updated(notice.subscription());
    } else {
      verdicts.changed(notice.subscription());
    }
    if (notice.kind() == Kind.ENTER) {
      late.entered(notice);
    } else if (notice.kind() == Kind.SUSPENDED) {
      WatchedSubscription watch = watch(notice.subscription());
      watch.state = State.SUSPENDED;
      watch.reason = notice.message();
      suspended.add(watch.subscription);
    }
  }

  @Override
  public void rowChanged(
      String subscription, List<SubjectId> subjects, @Nullable SavedRowState state) {
    rows.put(new ResultRowKey(subscription, subjects), state);
  }

  @Override
  public void verdictChanged(String subscription) {
    verdicts.changed(subscription);
  }

  @Override
  public void lateReading(LifelogChange.Added reading, Instant newest, long change) {
    late.add(reading, newest, change);
  }

  /** Buffers what late readings have shown, if anything, and returns whether they have. */
  boolean collectLateNotices(WatchdogStateWriter.CommitContext context) {
    late.step(() -> lateSubscribers(context), context.number()).stream()
        .filter(notice -> watches.containsKey(notice.subscription()))
        .forEach(lateNotices::add);
    return !lateNotices.isEmpty();
  }

  private List<LateSubscriber> lateSubscribers(WatchdogStateWriter.CommitContext context) {
    List<LateSubscriber> active = new ArrayList<>();
    for (WatchedSubscription watch : watches.values()) {
      RunningWatchdog run = context.run(watch);
      if (watch.isActive() && run != null) {
        var subscriber =
            new ReplaySubscriber(
                watch.subscription, run.plan(), watch.request.self(), watch.paramsInForce());
        active.add(new LateSubscriber(subscriber, Objects.requireNonNull(watch.start)));
      }
    }
    return active;
  }

  Collection<WatchedSubscription> watches() {
    return watches.values();
  }

  List<WatchedSubscription> watchesOf(String watchdog) {
    return watches.values().stream().filter(watch -> watch.watchdog.equals(watchdog)).toList();
  }

  /** Takes up a watch as it is stored. */
  void adopt(WatchedSubscription watch) {
    watches.put(watch.subscription, watch);
  }

  void add(WatchedSubscription watch) {
    adopt(watch);
    changed.add(watch);
  }

  /** Lets go of the watches of a watchdog (standing query) that has moved. Commit first. */
  void forget(String watchdog) {
    for (WatchedSubscription watch : watchesOf(watchdog)) {
      watches.remove(watch.subscription);
      verdicts.forget(watch.subscription);
    }
  }

  /** Resubscribes the active watches to the engine, with their stored parameters and rows. */
  void restoreAll(
      WatchdogStateWriter.CommitContext context,
      ListMultimap<String, EngineCheckpoint.Row> before) {
    List<WatchedSubscription> active =
        watches.values().stream()
            .filter(watch -> watch.isActive() && context.run(watch) != null)
            .toList();
    active.forEach(
        watch -> Objects.requireNonNull(context.run(watch)).expect(watch.paramsInForce()));
    active.forEach(watch -> restore(watch, context, before.get(watch.subscription)));
  }

  /** Starts watches under their watchdogs' plans, or suspends those whose parameters do not fit. */
  void installAll(
      List<WatchedSubscription> starting,
      WatchdogStateWriter.CommitContext context,
      ListMultimap<String, EngineCheckpoint.Row> before,
      Instant now) {
    List<WatchedSubscription> fitting = new ArrayList<>();
    for (WatchedSubscription watch : starting) {
      CompiledWatchdogQuery compiled = Objects.requireNonNull(context.watchdog(watch).compiled);
      try {
        watch.params =
            JsonMappers.TEXT.writeValueAsString(compiled.inheritedParams(watch.request.params()));
        Objects.requireNonNull(context.run(watch)).expect(watch.paramsInForce());
        fitting.add(watch);
      } catch (BadInputException e) {
        suspend(
            watch,
            "Nothing is being watched. " + e.getMessage(),
            before.get(watch.subscription),
            now);
      }
    }
    fitting.forEach(watch -> install(watch, context, before.get(watch.subscription), now));
  }

  private void restore(
      WatchedSubscription watch,
      WatchdogStateWriter.CommitContext context,
      List<EngineCheckpoint.Row> before) {
    verdicts.changed(watch.subscription);
    Objects.requireNonNull(context.run(watch))
        .subscribe(watch.subscription, watch.request.self(), watch.paramsInForce(), before);
  }

  private void install(
      WatchedSubscription watch,
      WatchdogStateWriter.CommitContext context,
      List<EngineCheckpoint.Row> before,
      Instant now) {
    boolean wasSuspended = watch.state == State.SUSPENDED;
    int mark = notices.size();
    watch.state = State.ACTIVE;
    watch.reason = null;
    watch.start = Objects.requireNonNullElse(watch.start, context.number());
    changed.add(watch);
    restore(watch, context, before);
    if (wasSuspended && watch.state == State.SUSPENDED) {
      notices.subList(mark, notices.size()).clear();
    } else if (wasSuspended) {
      notices.add(
          mark,
          new SubscriberNotice(watch.subscription, Kind.RESUMED, null, now, List.of(), null, null));
    }
  }

  /** Suspends a watch that is not subscribed to the query engine. */
  void suspend(
      WatchedSubscription watch, String why, List<EngineCheckpoint.Row> before, Instant now) {
    if (watch.state != State.SUSPENDED) {
      SubscriberNotice.suspension(watch.subscription, why, now, before).forEach(this::notice);
    }
  }

  void end(WatchedSubscription watch, Instant now) {
    WatchedSubscription known = watches.computeIfAbsent(watch.subscription, id -> watch);
    if (watch.ending != null && !watch.ending.isEmpty()) {
      suspend(known, watch.ending, List.of(), now);
    }
    ended.add(watch.subscription);
  }

  /** The number of buffered changes. */
  int unwritten() {
    return notices.size() + rows.size() + changed.size() + ended.size() + verdicts.due();
  }

  /** Numbers the notifications and stores the buffer after the batch. Returns what to send. */
  List<WatchdogOutbox.PendingMessage> write(
      StatementBatch batch,
      String engine,
      WatchdogStateWriter.CommitContext context,
      WatchdogRepositories stores) {
    List<Match> matches = new ArrayList<>(notices.size());
    notices.forEach(notice -> matches.add(number(notice, context)));
    lateNotices.forEach(notice -> matches.add(number(notice, context).asLate()));
    ended.forEach(verdicts::forget);
    List<VerdictUpdate> stated = verdicts.takeDue(watches, context);
    stated.forEach(verdict -> changed.add(watch(verdict.subscription())));
    stores.verdicts().put(batch, stated);
    stores.matchState().write(batch, rows);
    stores.matchState().clear(batch, suspended);
    stores.watches().update(batch, changed);
    stores.watches().delete(batch, ended);
    batch.run(stores.db());
    var messages = stores.outbox().add(engine, stated, matches);
    watches.keySet().removeAll(ended);
    notices.clear();
    lateNotices.clear();
    rows.clear();
    changed.clear();
    suspended.clear();
    ended.clear();
    return messages;
  }

  private Match number(SubscriberNotice notice, WatchdogStateWriter.CommitContext context) {
    WatchedSubscription watch = watch(notice.subscription());
    watch.sequence++;
    changed.add(watch);
    return watch
        .redactor()
        .match(notice, watch.sequence, context.version(watch), context.catalog());
  }

  private WatchedSubscription watch(String subscription) {
    return Objects.requireNonNull(watches.get(subscription));
  }
}
