package dev.tendril.dpl.standing;

import static dev.tendril.dpl.standing.OutageAwareClock.NEVER;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Tests rows against WHERE after a change. The join index returns every candidate that can match,
 * so a row that is no longer a candidate has stopped matching, and needs no test.
 */
final class JoinEvaluator {
  /** The {@code cause} of a test that no reading triggered; the row's own time is used. */
  static final long CLOCK = NEVER;

  private final SubjectValueLayout layout;
  private final OutageAwareClock hub;
  private final BoundQueryPool bindings;
  private final PlanEvaluator evaluator;
  private final CandidateRuleFinder ruleFinder;
  private final JoinIndex joinIndex;
  private final RelatedSubjectIndex related;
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
      CandidateRuleFinder ruleFinder,
      JoinIndex joinIndex,
      RelatedSubjectIndex related,
      WithheldDataRowFinder heldRows,
      MatchedRowTracker rows,
      StandingQueryLimits limits) {
    this.layout = layout;
    this.hub = hub;
    this.bindings = bindings;
    this.evaluator = evaluator;
    this.ruleFinder = ruleFinder;
    this.joinIndex = joinIndex;
    this.related = related;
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

  /** Retests a subject's rows after a change to another, which their EXISTS or aggregates read. */
  void retestFor(WatchedSubject subject, @Nullable WatchedSubject changed, long cause) {
    testOffered(subject, cause);
    endTheRest(subject, changed, cause);
  }

  private void testOffered(WatchedSubject subject, long cause) {
    round++;
    for (int side = 0; side < layout.paired; side++) {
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
    if (layout.sides == 3 && bindings.isOnSide(subject, 2)) {
      testAsThird(subject, cause);
    }
  }

  private void testAsThird(WatchedSubject third, long cause) {
    int side = related.sideOf(2);
    Set<WatchedSubject> joined = new LinkedHashSet<>();
    related.collectAffected(third, joined);
    for (WatchedSubject subject : joined) {
      offer(subject, side);
      for (WatchedSubject other : offered) {
        if (subject != third && other != third) {
          test(SubjectTuple.of(side, subject, other).with(third), third, cause);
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
  @Nullable Map<SubjectTuple, Integer> matching(
      LiveSubscription watch, WatchedSubjectStore subjects) {
    BoundQuery binding = watch.binding;
    long tests = 0;
    Map<SubjectTuple, Integer> tuples = new LinkedHashMap<>();
    int waiting = 0;
    int side = Math.max(layout.selfSide, 0);
    for (WatchedSubject subject : binding.self == null ? subjects.all() : List.of(binding.self)) {
      offer(subject, side);
      for (WatchedSubject other : offered) {
        for (SubjectTuple tuple : related.rowsOf(SubjectTuple.of(side, subject, other))) {
          evaluator.focus(tuple, hub.newest(tuple).clock(hub));
          int doubted = doubted(binding, tuple.first(), tuple.second());
          if ((!layout.bothSelf || other == subject)
              && (doubted != 0 || evaluator.holds(binding))) {
            tuples.put(tuple, doubted);
            waiting += doubted == 0 ? 0 : 1;
          }
          tests += cost(tuple);
        }
      }
      if (tuples.size() - waiting > limits.mostRows(binding) || waiting > limits.mostWaiting()) {
        limits.tooManyRows(watch);
        return null;
      }
      if (tests > StandingQueryLimits.TESTS_AT_START) {
        limits.tooManyTests(List.of(watch), StandingQueryLimits.TESTS_AT_START);
        return null;
      }
    }
    return tuples;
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
    SubjectTuple pair = new SubjectTuple(first, second);
    if (layout.sides == 3) {
      related.rowsOf(pair).forEach(tuple -> test(tuple, moved, cause));
    } else {
      test(pair, moved, cause);
    }
  }

  private void test(SubjectTuple tuple, WatchedSubject moved, long cause) {
    if (waitsForBacklog(tuple)) {
      return;
    }
    long now = now(tuple, cause);
    int cost = cost(tuple);
    List<BoundQuery> concerned = ruleFinder.candidates(tuple, now);
    for (int i = 0; i < concerned.size(); i++) {
      BoundQuery binding = concerned.get(i);
      int doubted = doubted(binding, tuple.first(), tuple.second());
      if (countTest(binding, cost) && (doubted != 0 || evaluator.holds(binding))) {
        SubjectMatchState known = SubjectMatchState.find(binding, tuple, moved);
        SubjectMatchState match = known != null ? known : rows.obtain(binding, tuple);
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
  private boolean waitsForBacklog(SubjectTuple tuple) {
    return hub.ticking && hub.isPaused(tuple);
  }

  private int doubted(BoundQuery binding, WatchedSubject first, WatchedSubject second) {
    return heldRows.any() ? heldRows.sides(binding, first, second) : 0;
  }

  /** How many tests one evaluation of the row takes. */
  private int cost(SubjectTuple tuple) {
    return 1 + related.foldedInto(tuple).size();
  }

  private boolean countTest(BoundQuery binding, int cost) {
    if (binding.round != round) {
      binding.round = round;
      binding.tests = 0;
    }
    if (!overLimit(binding)) {
      binding.tests += cost;
      if (overLimit(binding)) {
        limits.tooManyTests(binding.watches, StandingQueryLimits.TESTS_A_CHANGE);
      }
    }
    return !overLimit(binding);
  }

  private boolean overLimit(BoundQuery binding) {
    return binding.round == round && binding.tests > StandingQueryLimits.TESTS_A_CHANGE;
  }

  private void endTheRest(WatchedSubject subject, @Nullable WatchedSubject changed, long cause) {
    for (SubjectMatchState match : subject.copyOfMatches()) {
      // A row left untested because of the test limit must not be reported as an exit.
      if (match.round != round && !overLimit(match.binding) && !waitsForBacklog(match.tuple)) {
        match.round = round;
        long now = now(match.tuple, cause);
        match.doubtedSides = 0;
        rows.tested(match, false, changed, cause == CLOCK ? now : cause, now);
      }
    }
  }

  private long now(SubjectTuple tuple, long cause) {
    long now = hub.newest(tuple).clock(hub);
    return cause == CLOCK ? now : Math.max(now, cause);
  }
}
