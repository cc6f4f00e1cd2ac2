package dev.tendril.dpl.standing;

import static dev.tendril.dpl.standing.OutageAwareClock.NEVER;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Tests rows against WHERE after a change. The join index returns every candidate that can match,
 * so a row that is no longer a candidate has stopped matching, and needs no test.
 */
final class JoinEvaluator {
  /** The {@code cause} of a test that no reading triggered; the row's own time is used. */
  private static final long CLOCK = NEVER;

  private final SubjectValueLayout layout;
  private final OutageAwareClock hub;
  private final BoundQueryPool bindings;
  private final PlanEvaluator evaluator;
  private final RuleFinder ruleFinder;
  private final JoinIndex joinIndex;
  private final WithheldDataRowFinder heldRows;
  private final MatchedRowTracker rows;
  private final StandingQueryLimits limits;
  private final List<WatchedSubject> offered = new ArrayList<>();
  private long round;

  /** Whether rows have timers or can go stale. */
  boolean timed;

  JoinEvaluator(
      SubjectValueLayout layout,
      OutageAwareClock hub,
      BoundQueryPool bindings,
      PlanEvaluator evaluator,
      RuleFinder ruleFinder,
      JoinIndex joinIndex,
      WithheldDataRowFinder heldRows,
      MatchedRowTracker rows,
      StandingQueryLimits limits) {
    this.layout = layout;
    this.hub = hub;
    this.bindings = bindings;
    this.evaluator = evaluator;
    this.ruleFinder = ruleFinder;
    this.joinIndex = joinIndex;
    this.heldRows = heldRows;
    this.rows = rows;
    this.limits = limits;
  }

  /** Retests a subject's rows after a change at time {@code cause}; no notice is dated earlier. */
  void retest(WatchedSubject subject, long cause) {
    testOffered(subject, cause);
    endTheRest(subject, subject, cause);
  }

  /** Like {@link #retest}, when only window aggregates changed, so that no reading is the cause. */
  void retestWindows(WatchedSubject subject, long cause) {
    testOffered(subject, cause);
    endTheRest(subject, null, cause);
  }

  private void testOffered(WatchedSubject subject, long cause) {
    round++;
    for (int side = 0; side < layout.sides; side++) {
      offer(subject, side);
      for (int i = 0; i < offered.size(); i++) {
        WatchedSubject other = offered.get(i);
        if (side == 0) {
          test(subject, other, subject, cause);
        } else if (other != subject) {
          test(other, subject, subject, cause);
        }
      }
    }
  }

  /** Tests every possible row, each as of that row's own time. */
  void retestAll(Collection<WatchedSubject> subjects) {
    round++;
    for (WatchedSubject subject : subjects) {
      if (layout.selfSide != SubjectValueLayout.NONE
          || !bindings.of(subject, subject).stream().allMatch(this::overLimit)) {
        offer(subject, 0);
        offered.forEach(other -> test(subject, other, subject, CLOCK));
      }
    }
    subjects.forEach(subject -> endTheRest(subject, null, CLOCK));
  }

  /**
   * Returns the rows that match or may match for a new subscription, each with a bit mask of the
   * relations whose readings an agent withholds; null if a limit is exceeded.
   */
  @Nullable Map<SubjectPair, Integer> matching(
      LiveSubscription watch, WatchedSubjectStore subjects) {
    BoundQuery binding = watch.binding;
    long tests = 0;
    Map<SubjectPair, Integer> pairs = new LinkedHashMap<>();
    int waiting = 0;
    int side = Math.max(layout.selfSide, 0);
    for (WatchedSubject subject : binding.self == null ? subjects.all() : List.of(binding.self)) {
      offer(subject, side);
      for (WatchedSubject other : offered) {
        SubjectPair pair = SubjectPair.of(side, subject, other);
        evaluator.focus(pair.first(), pair.second(), pair.newest().clock(hub));
        int doubted = doubted(binding, pair.first(), pair.second());
        if ((!layout.bothSelf || other == subject) && (doubted != 0 || evaluator.holds(binding))) {
          pairs.put(pair, doubted);
          waiting += doubted == 0 ? 0 : 1;
        }
      }
      tests += offered.size();
      if (pairs.size() - waiting > limits.mostRows(binding) || waiting > limits.mostWaiting()) {
        limits.tooManyRows(watch);
        return null;
      }
      if (tests > StandingQueryLimits.TESTS_AT_START) {
        limits.tooManyTests(List.of(watch), StandingQueryLimits.TESTS_AT_START);
        return null;
      }
    }
    return pairs;
  }

  private void offer(WatchedSubject subject, int side) {
    offered.clear();
    if (bindings.isOnSide(subject, side)) {
      if (layout.sides == 1) {
        offered.add(subject);
      } else {
        joinIndex.collect(subject, side, offered);
        if (heldRows.any()) {
          heldRows.widen(subject, side, offered);
        }
      }
    }
  }

  private void test(WatchedSubject first, WatchedSubject second, WatchedSubject moved, long cause) {
    if (waitsForBacklog(first, second)) {
      return;
    }
    long now = now(first, second, cause);
    List<BoundQuery> concerned = ruleFinder.candidates(first, second, now);
    for (int i = 0; i < concerned.size(); i++) {
      BoundQuery binding = concerned.get(i);
      int doubted = doubted(binding, first, second);
      if (countTest(binding) && (doubted != 0 || evaluator.holds(binding))) {
        SubjectMatchState known = SubjectMatchState.find(binding, first, second, moved);
        SubjectMatchState match =
            known != null ? known : rows.obtain(binding, new SubjectPair(first, second));
        match.round = round;
        // Fast path: without timers, a row that still matches needs no notice or state change.
        if (known == null || timed || cause == CLOCK || doubted != 0 || match.unusual) {
          match.doubtedSides = (byte) doubted;
          rows.tested(match, true, null, cause == CLOCK ? now : cause, now);
        }
      }
    }
  }

  /** Time alone must not start or end a match on values that a queued reading may replace. */
  private boolean waitsForBacklog(WatchedSubject first, WatchedSubject second) {
    return hub.ticking && hub.isPaused(first, second);
  }

  private int doubted(BoundQuery binding, WatchedSubject first, WatchedSubject second) {
    return heldRows.any() ? heldRows.sides(binding, first, second) : 0;
  }

  private boolean countTest(BoundQuery binding) {
    if (binding.round != round) {
      binding.round = round;
      binding.tests = 0;
    }
    if (!overLimit(binding) && ++binding.tests > StandingQueryLimits.TESTS_A_CHANGE) {
      limits.tooManyTests(binding.watches, StandingQueryLimits.TESTS_A_CHANGE);
    }
    return !overLimit(binding);
  }

  private boolean overLimit(BoundQuery binding) {
    return binding.round == round && binding.tests > StandingQueryLimits.TESTS_A_CHANGE;
  }

  private void endTheRest(WatchedSubject subject, @Nullable WatchedSubject changed, long cause) {
    for (SubjectMatchState match : subject.copyOfMatches()) {
      // A row left untested because of the test limit must not be reported as an exit.
      if (match.round != round
          && !overLimit(match.binding)
          && !waitsForBacklog(match.first, match.second)) {
        match.round = round;
        long now = now(match.pair.first(), match.pair.second(), cause);
        match.doubtedSides = 0;
        rows.tested(match, false, changed, cause == CLOCK ? now : cause, now);
      }
    }
  }

  private long now(WatchedSubject first, WatchedSubject second, long cause) {
    long now = SubjectPair.newest(first, second).clock(hub);
    return cause == CLOCK ? now : Math.max(now, cause);
  }
}
