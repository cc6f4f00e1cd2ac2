package dev.tendril.dpl.standing;

import static dev.tendril.dpl.standing.OutageAwareClock.NEVER;

import dev.tendril.model.EpochMicros;
import dev.tendril.model.SubjectId;
import dev.tendril.model.Verdict.ReasonCode;
import dev.tendril.model.events.Matches.Kind;
import dev.tendril.model.events.Matches.Reason;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Drives the result rows of all subscriptions: applies tests, sets timers and emits notices. */
final class MatchedRowTracker {
  private final SubjectValueLayout layout;
  private final OutageAwareClock hub;
  private final PlanEvaluator evaluator;
  private final RowNonMatchChecker evidence;
  private final NoticeBuffer notices;
  private final RowStalenessChecker staleness;
  private final StandingQueryLimits limits;
  private final TimerQueue<SubjectMatchState> timers = new TimerQueue<>();
  private final RelatedSubjectIndex related;
  private final WatchedSubjectStore subjects;

  /**
   * Deadlines by the rows' own time. They serve imported history, in which any subject may be the
   * next to report.
   */
  private final TimerQueue<SubjectMatchState> replayTimers = new TimerQueue<>();

  /** By a subject outside their rows, the first subjects of rows that await its second reading. */
  private final Map<SubjectId, Set<WatchedSubject>> awaiting = new HashMap<>();

  private boolean firingTimers;
  private int count;

  MatchedRowTracker(
      SubjectValueLayout layout,
      OutageAwareClock hub,
      PlanEvaluator evaluator,
      RowNonMatchChecker evidence,
      NoticeBuffer notices,
      StandingQueryLimits limits,
      RelatedSubjectIndex related,
      WatchedSubjectStore subjects) {
    this.related = related;
    this.subjects = subjects;
    this.layout = layout;
    this.hub = hub;
    this.evaluator = evaluator;
    this.evidence = evidence;
    this.notices = notices;
    this.limits = limits;
    staleness = new RowStalenessChecker(layout, hub, evaluator, related, subjects);
  }

  /** The number of rows of all subscriptions. */
  int count() {
    return count;
  }

  SubjectMatchState obtain(BoundQuery binding, SubjectTuple tuple) {
    SubjectMatchState match = binding.matches.get(tuple);
    if (match == null) {
      match = new SubjectMatchState(binding, tuple, layout);
      match.attach();
    }
    return match;
  }

  void add(SubjectMatchState match, LiveSubscription watch, RowStateMachine row) {
    match.rows.put(watch, row);
    watch.rows++;
    count++;
    watch.count(row);
    watch.waiting += row.waiting() ? 1 : 0;
  }

  /**
   * Applies a test result to the row of every subscription that shares the match's binding.
   *
   * @param changed the subject whose new values triggered the test; null if time alone did
   */
  void tested(
      SubjectMatchState match,
      boolean holds,
      @Nullable WatchedSubject changed,
      long cause,
      long now) {
    tested(match, match.binding.watches, holds, changed, cause, now, now);
  }

  /** Applies a test result for some subscriptions. A new row has matched from {@code since}. */
  void tested(
      SubjectMatchState match,
      List<LiveSubscription> watches,
      boolean holds,
      @Nullable WatchedSubject changed,
      long cause,
      long since,
      long now) {
    boolean stale = staleness.assess(match, now) != NEVER;
    NoticeBuilder builder = new NoticeBuilder(match, now);
    for (int i = 0; i < watches.size(); i++) {
      LiveSubscription watch = watches.get(i);
      RowStateMachine row = match.rows.get(watch);
      if (row == null && holds && full(match, watch)) {
        limits.tooManyRows(watch);
      } else if (row == null && holds) {
        row = new RowStateMachine(match.binding.timing, since);
        add(match, watch, row);
      }
      if (row != null) {
        watch.waiting -= row.waiting() ? 1 : 0;
        if (match.doubtedSides == 0 && holds) {
          row.matched(stale, cause, now, horizon(match, now), builder.of(watch, row));
          row.restate(cause, builder);
        } else if (match.doubtedSides == 0) {
          missed(match, row, stale, changed, cause, now, builder.of(watch, row));
          row.restate(cause, builder);
        } else {
          row.await(hub.healthy(), hub.isPaused(match.tuple), now, builder.of(watch, row));
          watch.waiting++;
        }
        stepped(match, watch, row);
      }
    }
    schedule(match);
  }

  /**
   * Fires the timers of the subject's rows that are due by this time. If the hub had an outage, the
   * old values may have changed unseen, so the timers wait for the next reading instead.
   */
  void catchUp(WatchedSubject subject, long time) {
    for (SubjectMatchState match : subject.copyOfMatches()) {
      catchUp(match, time);
    }
  }

  /** Likewise for the rows of all subjects, in a query with EXISTS or groups. */
  void catchUpAll(long time) {
    replayTimers.takeDue(time).forEach(match -> catchUp(match, time));
  }

  /** The first subjects of the rows whose exits wait for a second reading from this one. */
  Set<WatchedSubject> takeAwaiting(SubjectId id) {
    return Objects.requireNonNullElse(awaiting.remove(id), Set.of());
  }

  private void catchUp(SubjectMatchState match, long time) {
    WatchedSubject newest = hub.newest(match.tuple);
    if (newest.outageBefore(time, hub)) {
      match.rows.values().forEach(row -> row.skipUpdatesBefore(time));
    } else if (time >= newest.time) {
      runTo(match, time, false);
    }
  }

  void fireTimers() {
    firingTimers = true;
    for (SubjectMatchState match : timers.takeDue(hub.healthy())) {
      runTo(match, hub.newest(match.tuple).clock(hub), true);
    }
    firingTimers = false;
  }

  /** Reports {@code unknown} now for the rows that wait for readings that an agent withholds. */
  void stopWaiting(LiveSubscription watch) {
    for (SubjectMatchState match : watch.binding.matches.values()) {
      RowStateMachine row = match.rows.get(watch);
      if (row != null && row.waiting()) {
        long now = hub.newest(match.tuple).clock(hub);
        row.emitUnknown(now, new NoticeBuilder(match, now).of(watch, row));
        stepped(match, watch, row);
      }
    }
  }

  /** Ends every row of a subject that is gone, or out of service. */
  void remove(WatchedSubject subject, Instant time) {
    for (SubjectMatchState match : subject.copyOfMatches()) {
      match.rows.forEach(
          (watch, row) -> {
            if (row.owedAnExit()) {
              notices.add(SubscriberNotice.exit(watch.id, Reason.REMOVED, time, match.subjects));
            }
            watch.rows--;
            count--;
            watch.uncount(row);
            watch.waiting -= row.waiting() ? 1 : 0;
            notices.rowChanged(watch, match.subjects, null);
          });
      drop(match);
    }
  }

  /** Flags the subscriptions with a row of this subject, whose reported status shows its values. */
  void restated(WatchedSubject subject) {
    for (SubjectMatchState match : subject.copyOfMatches()) {
      match.rows.keySet().forEach(notices::verdictChanged);
    }
  }

  /** Removes a subscription's rows without notices, and returns them. */
  List<EngineCheckpoint.Row> withdraw(LiveSubscription watch) {
    List<EngineCheckpoint.Row> rows = new ArrayList<>();
    for (SubjectMatchState match : List.copyOf(watch.binding.matches.values())) {
      RowStateMachine row = match.rows.remove(watch);
      if (row != null) {
        count--;
        SavedRowState state = row.state(layout.inFromOrder(match.staleSides | match.doubtedSides));
        rows.add(new EngineCheckpoint.Row(match.subjects, state));
        schedule(match);
      }
    }
    return rows;
  }

  /** Whether the subscriber was notified of a row that has not exited yet. */
  boolean anyStands(LiveSubscription watch) {
    return watch.binding.matches.values().stream()
        .map(match -> match.rows.get(watch))
        .anyMatch(row -> row != null && row.owedAnExit());
  }

  /**
   * The latest time up to which FOR and CLEAR AFTER may fire. After an outage one subject reports
   * first, and the other must get time to contradict it. A subject that has been silent for longer
   * than these clauses, such as a fixed place, is not waited for, unless its readings may be in a
   * backlog.
   */
  private long horizon(SubjectMatchState match, long now) {
    long span = Math.max(match.binding.timing.hold(), match.binding.timing.clear());
    long horizon = now;
    List<WatchedSubject> folded = span > 0 ? related.foldedInto(match.tuple) : List.of();
    for (int i = 0; span > 0 && i < layout.sides + folded.size(); i++) {
      WatchedSubject subject = i < layout.sides ? match.tuple.on(i) : folded.get(i - layout.sides);
      long silence = subject.clock(hub) - subject.time;
      if (hub.isPaused(subject)
          || (subject.outageBefore(now, hub) && silence <= span + OutageAwareClock.LONGEST_TICK)) {
        horizon = Math.min(horizon, subject.witnessed(hub));
      }
    }
    return horizon;
  }

  private void missed(
      SubjectMatchState match,
      RowStateMachine row,
      boolean stale,
      @Nullable WatchedSubject changed,
      long cause,
      long now,
      NoticeBuilder builder) {
    int side = changed == null ? SubjectValueLayout.NONE : sideOf(changed, match);
    SubjectId member = changed != null && side >= layout.sides ? changed.id : null;
    boolean delayed = match.binding.timing.clear() > 0;
    long brokenAt =
        changed != null && delayed
            ? evidence.brokenAt(changed, side, cause)
            : UnconfirmedExitTimes.NONE;
    confirm(match, row, cause);
    row.missed(
        stale,
        member == null ? side : UnconfirmedExitTimes.MEMBER,
        member,
        brokenAt,
        cause,
        now,
        builder);
    if (delayed) {
      // Checks again, since a static property is confirmed without a second reading.
      confirm(match, row, cause);
      row.runTo(now, horizon(match, now), NEVER, true, builder);
    }
  }

  /** The relation as which a subject counts for the match. */
  private int sideOf(WatchedSubject subject, SubjectMatchState match) {
    int side = 0;
    while (side < layout.sides && match.tuple.on(side) != subject) {
      side++;
    }
    return side < layout.sides ? side : foldedSideOf(subject);
  }

  private int foldedSideOf(WatchedSubject subject) {
    return subject.fits(layout.sides) ? layout.sides : layout.relations - 1;
  }

  private void confirm(SubjectMatchState match, RowStateMachine row, long time) {
    SubjectId awaited = row.awaited();
    if (awaited != null) {
      WatchedSubject member = subjects.find(awaited);
      if (member == null
          || !member.inService()
          || evidence.confirmed(
              member, foldedSideOf(member), row.brokenAt(UnconfirmedExitTimes.MEMBER))) {
        row.confirm(UnconfirmedExitTimes.MEMBER, time);
      }
    }
    for (int side = 0; side < layout.sides; side++) {
      long brokenAt = row.brokenAt(side);
      if (brokenAt != UnconfirmedExitTimes.NONE
          && evidence.confirmed(match.tuple.on(side), side, brokenAt)) {
        row.confirm(side, time);
      }
    }
  }

  private void runTo(SubjectMatchState match, long now, boolean settled) {
    long staleAt = staleness.assess(match, now);
    NoticeBuilder builder = new NoticeBuilder(match, now);
    for (LiveSubscription watch : match.binding.watches) {
      RowStateMachine row = match.rows.get(watch);
      if (row != null) {
        if (row.waiting()) {
          row.await(hub.healthy(), hub.isPaused(match.tuple), now, builder.of(watch, row));
        } else {
          row.runTo(now, horizon(match, now), staleAt, settled, builder.of(watch, row));
        }
        stepped(match, watch, row);
      }
    }
    schedule(match);
  }

  private boolean full(SubjectMatchState match, LiveSubscription watch) {
    return match.doubtedSides == 0
        ? watch.rows - watch.waiting >= limits.mostRows(match.binding)
        : watch.waiting >= limits.mostWaiting();
  }

  private void stepped(SubjectMatchState match, LiveSubscription watch, RowStateMachine row) {
    watch.uncount(row);
    if (row.over()) {
      match.rows.remove(watch);
      watch.rows--;
      count--;
      notices.rowChanged(watch, match.subjects, null);
    } else {
      watch.count(row);
      if (row.takeChangeOfDoubt()) {
        notices.verdictChanged(watch);
      }
      SavedRowState changed =
          row.takeChange(layout.inFromOrder(match.staleSides | match.doubtedSides));
      if (changed != null) {
        notices.rowChanged(watch, match.subjects, changed);
      }
    }
  }

  private void schedule(SubjectMatchState match) {
    if (match.rows.isEmpty()) {
      drop(match);
      return;
    }
    long deadline = NEVER;
    match.unusual = false;
    for (RowStateMachine row : match.rows.values()) {
      deadline = Math.min(deadline, row.deadline());
      match.unusual |= row.unusual();
      SubjectId awaited = row.awaited();
      if (awaited != null) {
        awaiting.computeIfAbsent(awaited, first -> new LinkedHashSet<>()).add(match.first);
      }
      timers.wakeBy(match.timer, row.waitDeadline());
    }
    timers.wakeBy(match.timer, hub.newest(match.tuple).due(deadline, hub));
    timers.wakeBy(match.timer, staleness.due(match));
    if (match.replayTimer != null) {
      replayTimers.wakeBy(match.replayTimer, deadline);
    }
  }

  private void drop(SubjectMatchState match) {
    match.detach();
    timers.cancel(match.timer);
    if (match.replayTimer != null) {
      replayTimers.cancel(match.replayTimer);
    }
  }

  /** Builds the notices for one update of a match, evaluating its columns at most once. */
  private final class NoticeBuilder implements RowStateMachine.RowContext {
    private final SubjectMatchState match;
    private final long now;
    private @Nullable LiveSubscription watch;
    private @Nullable RowStateMachine speaking;
    private @Nullable Map<String, @Nullable Object> row;

    NoticeBuilder(SubjectMatchState match, long now) {
      this.match = match;
      this.now = now;
    }

    NoticeBuilder of(LiveSubscription watch, RowStateMachine speaking) {
      this.watch = watch;
      this.speaking = speaking;
      return this;
    }

    @Override
    public @Nullable ReasonCode doubtAt(long time) {
      return evidence.doubtOfExit(match.binding, match.tuple, now, time);
    }

    @Override
    public void emit(Kind kind, long time) {
      if (watch == null || speaking == null) {
        return;
      }
      // Sends nothing if on-site agents notify of this row, unless a timer found their site silent.
      boolean mute = match.inTheField(watch) && !(firingTimers && kind == Kind.UNKNOWN);
      if (kind != Kind.UPDATE) {
        speaking.muted = mute;
      }
      if (mute) {
        return;
      }
      if (row == null) {
        evaluator.focus(match.tuple, now);
        row = evaluator.row(match.binding);
      }
      Reason reason = kind == Kind.EXIT ? Reason.LEFT : null;
      if (limits.admits(watch, row)) {
        Instant at = EpochMicros.toInstant(time);
        notices.add(new SubscriberNotice(watch.id, kind, reason, at, match.subjects, row, null));
      }
    }
  }
}
