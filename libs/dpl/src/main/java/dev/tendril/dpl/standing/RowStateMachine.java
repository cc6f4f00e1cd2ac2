package dev.tendril.dpl.standing;

import static dev.tendril.dpl.standing.OutageAwareClock.NEVER;

import dev.tendril.dpl.standing.SavedRowState.LastNotified;
import dev.tendril.dpl.standing.SavedRowState.Phase;
import dev.tendril.model.SubjectId;
import dev.tendril.model.Verdict.ReasonCode;
import dev.tendril.model.events.Matches.Kind;
import org.jspecify.annotations.Nullable;

/** Turns one result row's WHERE tests and timers into enter, update, unknown and exit notices. */
final class RowStateMachine {
  /** With more updates due, only the last is sent, so that a long gap does not cause a flood. */
  private static final int MOST_UPDATES_AT_ONCE = 100;

  /** The value of {@code since} once a row has entered, so that {@code FOR} applies only once. */
  private static final long SERVED = -NEVER;

  /** Receives the row's notices, and checks the evidence for its exit. */
  interface RowContext {
    void emit(Kind kind, long time);

    /** Returns why the exit is unproved at this row time; null if it is proved. */
    @Nullable ReasonCode doubtAt(long time);
  }

  private final TimingClauses timing;
  private LastNotified told = LastNotified.NOTHING;
  private Phase phase = Phase.MATCHING;
  private long since;
  private long leftAt;
  private long nextUpdate = NEVER;
  private @Nullable SavedRowState saved;

  /** When the wait for readings that an agent withholds times out. A restart ends the wait. */
  private long overdue = -NEVER;

  /** Whether the last enter or unknown was not sent, because agents notify the subscriber. */
  boolean muted;

  /** Why the row was, or may be, reported {@code unknown}. */
  ReasonCode doubt = ReasonCode.SILENT;

  private ReasonCode reportedDoubt = doubt;

  /** Which of the subscription's counters currently include this row. */
  boolean countedAsStanding;

  boolean countedAsUndecided;
  private UnconfirmedExitTimes breaks = UnconfirmedExitTimes.CONFIRMED;

  /** Whether the next test is caused by a restart rather than by a reading. */
  private boolean justRestored;

  RowStateMachine(TimingClauses timing, long since) {
    this.timing = timing;
    this.since = since;
  }

  RowStateMachine(TimingClauses timing, SavedRowState state) {
    this(timing, state.since());
    told = state.told();
    phase = state.phase();
    leftAt = state.leftAt();
    nextUpdate = timing.every() == 0 ? NEVER : state.nextUpdate();
    muted = state.muted();
    justRestored = phase == Phase.UNSURE;
    if (state.breaks() != null) {
      breaks = state.breaks();
    } else if (phase == Phase.LEFT) {
      // The saved state lacks the reading that ended the match, so the exit must be proved again.
      phase = Phase.UNSURE;
    }
    saved = state;
  }

  /**
   * Handles a test in which the row matched.
   *
   * @param cause the time of the reading that triggered the test
   * @param horizon the latest deadline of FOR or CLEAR AFTER that may fire
   */
  void matched(boolean stale, long cause, long now, long horizon, RowContext context) {
    justRestored = false;
    if (!matching()) {
      since = since == SERVED ? SERVED : now;
      nextUpdate = Math.max(nextUpdate, now);
      breaks = UnconfirmedExitTimes.CONFIRMED;
    }
    phase = stale ? Phase.STALE : Phase.MATCHING;
    followStepBack(now);
    if (stale) {
      doubt = ReasonCode.SILENT;
      emitUnknown(cause, context);
    } else if (told != LastNotified.ENTER
        && since + timing.hold() <= (timing.hold() == 0 ? now : horizon)) {
      boolean byTimer = timing.hold() > 0 && told == LastNotified.NOTHING;
      enter(byTimer ? since + timing.hold() : cause, now, context);
    }
    runMatching(now, horizon, NEVER, true, context);
  }

  /**
   * Handles a test in which the row did not match.
   *
   * @param side the side whose subject changed, or {@link SubjectValueLayout#NONE}
   * @param member that subject, if it is one that EXISTS or an aggregate reads
   * @param brokenAt the time of the values to confirm on that side, if this test ends the match
   */
  void missed(
      boolean stale,
      int side,
      @Nullable SubjectId member,
      long brokenAt,
      long cause,
      long now,
      RowContext context) {
    ReasonCode why = told == LastNotified.NOTHING ? null : context.doubtAt(now);
    Phase next = why == null ? Phase.LEFT : Phase.UNSURE;
    boolean missedBefore = phase == Phase.LEFT || phase == Phase.UNSURE;
    // While the exit is unproved, any position could be wrong, so a later reading must confirm it.
    boolean suspect = phase == Phase.UNSURE && (next == Phase.LEFT || !justRestored);
    justRestored = false;
    if (side != SubjectValueLayout.NONE && timing.clear() > 0 && (!missedBefore || suspect)) {
      if (member == null || brokenAt != UnconfirmedExitTimes.NONE) {
        breaks = breaks.with(side, brokenAt, member);
      }
    }
    leftAt = missedBefore ? Math.min(leftAt, now) : now;
    phase = next;
    doubt = why == null ? doubt : why;
    if (told != LastNotified.NOTHING && timing.clear() == 0) {
      if (why == null) {
        tell(LastNotified.NOTHING, Kind.EXIT, cause, context);
      } else {
        emitUnknown(cause, context);
      }
    } else if (told != LastNotified.NOTHING && stale && (why != null || !breaks.confirmed())) {
      emitUnknown(cause, context);
    }
  }

  /** The time of this relation's unconfirmed reading, or {@link UnconfirmedExitTimes#NONE}. */
  long brokenAt(int side) {
    return breaks.on(side);
  }

  /** The subject outside the row whose second reading the exit waits for, if any. */
  @Nullable SubjectId awaited() {
    return breaks.member();
  }

  /** Records that a reading at this time confirmed the one that ended the match. */
  void confirm(int side, long time) {
    breaks = breaks.with(side, UnconfirmedExitTimes.NONE, null);
    if (phase == Phase.LEFT) {
      leftAt = Math.max(leftAt, time - timing.clear());
    }
  }

  /**
   * Waits for held-back readings, and emits {@code unknown} once they are overdue.
   *
   * @param healthy the engine's clock, which stops during outages
   * @param backlog whether those readings may have arrived, and be waiting in a queue
   */
  void await(long healthy, boolean backlog, long now, RowContext context) {
    if (!waiting()) {
      phase = Phase.WAITING;
      doubt = ReasonCode.SILENT;
      overdue = healthy + WithheldDataRowFinder.WAIT_TIMEOUT;
    } else if (healthy >= overdue && !backlog) {
      emitUnknown(now, context);
    }
  }

  /** Emits {@code unknown}, unless that was the last notice. */
  void emitUnknown(long now, RowContext context) {
    if (told != LastNotified.UNKNOWN) {
      tell(LastNotified.UNKNOWN, Kind.UNKNOWN, now, context);
    }
  }

  /** The engine clock time at which waiting for held-back readings times out. */
  long waitDeadline() {
    return waiting() && told != LastNotified.UNKNOWN ? overdue : NEVER;
  }

  /** Sends the last enter or unknown notice, if it was skipped while agents did the notifying. */
  void restate(long time, RowContext context) {
    if (muted && told != LastNotified.NOTHING && (matching() || phase == Phase.UNSURE)) {
      context.emit(told == LastNotified.ENTER ? Kind.ENTER : Kind.UNKNOWN, time);
    }
  }

  /**
   * Fires the timers that are due, in the order of their deadlines.
   *
   * @param staleAt when an item went stale, or NEVER
   * @param settled false if a reading at {@code now} is about to be applied and updates must wait
   */
  void runTo(long now, long horizon, long staleAt, boolean settled, RowContext context) {
    runMatching(now, horizon, staleAt, settled, context);
    if (phase == Phase.LEFT && told != LastNotified.NOTHING) {
      runLeft(now, horizon, staleAt, context);
    }
    if (phase == Phase.UNSURE) {
      long due = Math.min(staleAt, deadline() <= horizon ? deadline() : NEVER);
      if (due != NEVER) {
        emitUnknown(due, context);
      }
    }
  }

  /** The row time of the next EVERY, FOR or CLEAR AFTER deadline. */
  long deadline() {
    return switch (phase) {
      case LEFT -> breaks.confirmed() ? leftAt + timing.clear() : NEVER;
      case UNSURE -> told == LastNotified.UNKNOWN ? NEVER : leftAt + timing.clear();
      case MATCHING -> told == LastNotified.ENTER ? nextUpdate : since + timing.hold();
      case STALE, WAITING -> NEVER;
    };
  }

  void skipUpdatesBefore(long time) {
    nextUpdate = Math.max(nextUpdate, time);
  }

  boolean stale() {
    boolean silent = phase == Phase.UNSURE && doubt == ReasonCode.SILENT;
    return phase == Phase.STALE || waiting() || silent;
  }

  /** Whether the subscriber's last notice was {@code enter}. */
  boolean stands() {
    return told == LastNotified.ENTER;
  }

  /** Whether the row is neither entered nor ruled out. */
  boolean undecided() {
    return told == LastNotified.UNKNOWN || (told == LastNotified.NOTHING && waiting());
  }

  /** Whether the reason in {@link #doubt} still applies. */
  boolean inDoubt() {
    return phase != Phase.MATCHING && phase != Phase.LEFT;
  }

  boolean waiting() {
    return phase == Phase.WAITING;
  }

  /** Whether another matching test can change the row, even in a query without timers. */
  boolean unusual() {
    return muted || waiting() || phase == Phase.UNSURE;
  }

  boolean owedAnExit() {
    return told != LastNotified.NOTHING;
  }

  /** Whether the row has exited, and can be discarded. */
  boolean over() {
    return phase == Phase.LEFT && told == LastNotified.NOTHING;
  }

  SavedRowState state(int staleSides) {
    int stale = stale() ? staleSides : 0;
    UnconfirmedExitTimes exit = matching() ? null : breaks;
    return new SavedRowState(told, phase, since, leftAt, nextUpdate, stale, muted, exit);
  }

  /** Whether {@link #doubt}, which is not in the saved state, has changed since the last call. */
  boolean takeChangeOfDoubt() {
    boolean changed = doubt != reportedDoubt;
    reportedDoubt = doubt;
    return changed;
  }

  /** The row's state to save, or null if unchanged since the last call. */
  @Nullable SavedRowState takeChange(int staleSides) {
    SavedRowState state = state(staleSides);
    if (state.equals(saved)) {
      return null;
    }
    saved = state;
    return state;
  }

  private boolean matching() {
    return phase == Phase.MATCHING || phase == Phase.STALE;
  }

  private void runMatching(
      long now, long horizon, long staleAt, boolean settled, RowContext context) {
    if (phase != Phase.MATCHING) {
      return;
    }
    long served = since + timing.hold();
    if (told != LastNotified.ENTER && served <= Math.min(horizon, staleAt)) {
      enter(served, served, context);
    }
    if (told == LastNotified.ENTER) {
      update(Math.min(settled ? now : now - 1, staleAt), context);
    }
    if (staleAt != NEVER) {
      phase = Phase.STALE;
      doubt = ReasonCode.SILENT;
      emitUnknown(staleAt, context);
    }
  }

  private void runLeft(long now, long horizon, long staleAt, RowContext context) {
    long due = deadline();
    if (due > horizon && staleAt == NEVER) {
      return;
    }
    ReasonCode why = context.doubtAt(due <= horizon ? due : now);
    if (why != null) {
      phase = Phase.UNSURE;
      doubt = why;
      emitUnknown(Math.min(staleAt, due), context);
    } else if (due <= horizon) {
      tell(LastNotified.NOTHING, Kind.EXIT, due, context);
    } else if (!breaks.confirmed()) {
      doubt = ReasonCode.SILENT;
      emitUnknown(staleAt, context);
    }
  }

  /**
   * Moves deadlines back when a delayed reading sets the row's time back, since they would
   * otherwise fire late. A small step back leaves the update schedule alone.
   */
  private void followStepBack(long now) {
    since = Math.min(since, now);
    if (timing.every() > 0 && told == LastNotified.ENTER && nextUpdate > now + 2 * timing.every()) {
      nextUpdate = now + timing.every();
    }
  }

  private void enter(long time, long now, RowContext context) {
    tell(LastNotified.ENTER, Kind.ENTER, time, context);
    since = SERVED;
    nextUpdate = timing.every() == 0 ? NEVER : now + timing.every();
  }

  private void update(long until, RowContext context) {
    if (nextUpdate <= until) {
      long missed = (until - nextUpdate) / timing.every();
      if (missed >= MOST_UPDATES_AT_ONCE) {
        nextUpdate += missed * timing.every();
      }
      for (; nextUpdate <= until; nextUpdate += timing.every()) {
        context.emit(Kind.UPDATE, nextUpdate);
      }
    }
  }

  private void tell(LastNotified what, Kind kind, long time, RowContext context) {
    told = what;
    context.emit(kind, time);
  }
}
