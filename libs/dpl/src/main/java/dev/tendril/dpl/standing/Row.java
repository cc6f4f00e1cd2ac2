package dev.tendril.dpl.standing;

import static dev.tendril.dpl.standing.HubClock.NEVER;

import dev.tendril.dpl.standing.RowState.Phase;
import dev.tendril.dpl.standing.RowState.Told;
import dev.tendril.model.events.Matches.Kind;
import org.jspecify.annotations.Nullable;

/** Turns a row's tests, and the passing of its time, into enter, update, unknown and exit. */
final class Row {
  /** A gap of years between two readings must not give years of updates. */
  private static final int MOST_UPDATES_AT_ONCE = 100;

  /** The {@code since} of a row that has entered, and so need not serve {@code FOR} again. */
  private static final long SERVED = -NEVER;

  /** Hears what a row has to say. */
  interface Voice {
    void say(Kind kind, long time);
  }

  private final Timing timing;
  private Told told = Told.NOTHING;
  private Phase phase = Phase.MATCHING;
  private long since;
  private long leftAt;
  private long nextUpdate = NEVER;
  private @Nullable RowState saved;

  /** Not saved: a restart must not prolong its silence. */
  private long overdue = -NEVER;

  /** Whether its last enter or unknown was left to the field. */
  boolean muted;

  Row(Timing timing, long since) {
    this.timing = timing;
    this.since = since;
  }

  Row(Timing timing, RowState state) {
    this(timing, state.since());
    told = state.told();
    phase = state.phase();
    leftAt = state.leftAt();
    nextUpdate = timing.every() == 0 ? NEVER : state.nextUpdate();
    muted = state.muted();
    saved = state;
  }

  /**
   * Takes the result of a test.
   *
   * @param cause the time of the reading that led to it
   * @param horizon the latest deadline of FOR or CLEAR AFTER that may fire
   */
  void tested(boolean matches, boolean stale, long cause, long now, long horizon, Voice voice) {
    if (!matches) {
      leftAt = phase == Phase.LEFT ? Math.min(leftAt, now) : now;
      phase = Phase.LEFT;
      if (told != Told.NOTHING && timing.clear() == 0) {
        tell(Told.NOTHING, Kind.EXIT, cause, voice);
      }
    } else {
      if (phase == Phase.LEFT || phase == Phase.WAITING) {
        since = since == SERVED ? SERVED : now;
        nextUpdate = Math.max(nextUpdate, now);
      }
      phase = stale ? Phase.STALE : Phase.MATCHING;
      followStepBack(now);
      if (stale && told != Told.UNKNOWN) {
        tell(Told.UNKNOWN, Kind.UNKNOWN, cause, voice);
      } else if (!stale
          && told != Told.ENTER
          && since + timing.hold() <= (timing.hold() == 0 ? now : horizon)) {
        boolean byTimer = timing.hold() > 0 && told == Told.NOTHING;
        enter(byTimer ? since + timing.hold() : cause, now, voice);
      }
    }
    runTo(now, horizon, NEVER, true, voice);
  }

  /**
   * Stands still for want of readings, and gives {@code unknown} once they are overdue.
   *
   * @param healthy the hub's clock
   */
  void await(long healthy, long now, Voice voice) {
    if (!waiting()) {
      phase = Phase.WAITING;
      overdue = healthy + Doubts.PATIENCE;
    } else if (healthy >= overdue) {
      giveUp(now, voice);
    }
  }

  /** Stops expecting the readings that it waits for. */
  void giveUp(long now, Voice voice) {
    if (told != Told.UNKNOWN) {
      tell(Told.UNKNOWN, Kind.UNKNOWN, now, voice);
    }
  }

  /** What the hub's clock will show when it gives up. */
  long patience() {
    return waiting() && told != Told.UNKNOWN ? overdue : NEVER;
  }

  /** Says once more that it stands, if so far only the field has. */
  void restate(long time, Voice voice) {
    if (muted && told != Told.NOTHING && (phase == Phase.MATCHING || phase == Phase.STALE)) {
      voice.say(told == Told.ENTER ? Kind.ENTER : Kind.UNKNOWN, time);
    }
  }

  /**
   * Fires the timers that are due, in the order of their deadlines.
   *
   * @param staleAt when an item went stale, if one has
   * @param settled false if a reading of time {@code now} is about to be applied; an update due at
   *     that very time then waits for its values
   */
  void runTo(long now, long horizon, long staleAt, boolean settled, Voice voice) {
    if (phase == Phase.LEFT) {
      if (told != Told.NOTHING && leftAt + timing.clear() <= horizon) {
        tell(Told.NOTHING, Kind.EXIT, leftAt + timing.clear(), voice);
      }
    } else if (phase == Phase.MATCHING) {
      long served = since + timing.hold();
      if (told != Told.ENTER && served <= Math.min(horizon, staleAt)) {
        enter(served, served, voice);
      }
      if (told == Told.ENTER) {
        update(Math.min(settled ? now : now - 1, staleAt), voice);
      }
      if (staleAt != NEVER) {
        phase = Phase.STALE;
        if (told != Told.UNKNOWN) {
          tell(Told.UNKNOWN, Kind.UNKNOWN, staleAt, voice);
        }
      }
    }
  }

  /** The row time of its next timer, staleness apart. */
  long deadline() {
    return switch (phase) {
      case LEFT -> leftAt + timing.clear();
      case MATCHING -> told == Told.ENTER ? nextUpdate : since + timing.hold();
      case STALE, WAITING -> NEVER;
    };
  }

  void skipUpdatesBefore(long time) {
    nextUpdate = Math.max(nextUpdate, time);
  }

  boolean stale() {
    return phase == Phase.STALE || waiting();
  }

  boolean waiting() {
    return phase == Phase.WAITING;
  }

  /** Whether a test that finds it matching once more may still change it. */
  boolean unusual() {
    return muted || waiting();
  }

  boolean owedAnExit() {
    return told != Told.NOTHING;
  }

  /** Whether nothing is left to remember. */
  boolean over() {
    return phase == Phase.LEFT && told == Told.NOTHING;
  }

  RowState state(int staleSides) {
    return new RowState(told, phase, since, leftAt, nextUpdate, stale() ? staleSides : 0, muted);
  }

  /** The state, if it has changed since the last call. */
  @Nullable RowState takeChange(int staleSides) {
    RowState state = state(staleSides);
    if (state.equals(saved)) {
      return null;
    }
    saved = state;
    return state;
  }

  /**
   * Row time that has run on by ticks steps back when an older reading comes. Deadlines follow it,
   * or they would be late by the whole step. A small step leaves the updates on their beat.
   */
  private void followStepBack(long now) {
    since = Math.min(since, now);
    if (timing.every() > 0 && told == Told.ENTER && nextUpdate > now + 2 * timing.every()) {
      nextUpdate = now + timing.every();
    }
  }

  private void enter(long time, long now, Voice voice) {
    tell(Told.ENTER, Kind.ENTER, time, voice);
    since = SERVED;
    nextUpdate = timing.every() == 0 ? NEVER : now + timing.every();
  }

  private void update(long until, Voice voice) {
    if (nextUpdate <= until) {
      long missed = (until - nextUpdate) / timing.every();
      if (missed >= MOST_UPDATES_AT_ONCE) {
        nextUpdate += missed * timing.every();
      }
      for (; nextUpdate <= until; nextUpdate += timing.every()) {
        voice.say(Kind.UPDATE, nextUpdate);
      }
    }
  }

  private void tell(Told what, Kind kind, long time, Voice voice) {
    told = what;
    voice.say(kind, time);
  }
}
