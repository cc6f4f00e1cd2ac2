package dev.tendril.dpl.standing;

import dev.tendril.dpl.eval.EvalContext;
import dev.tendril.dpl.eval.UncertainCondition;
import dev.tendril.dpl.standing.RowUncertainty.StalenessTest;
import dev.tendril.model.Verdict.ReasonCode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a row certainly does not match, allowing for position accuracy, silence,
 * unreadable values and holds (an agent's promises about readings that it withholds). An exit
 * notice and an all-clear verdict both require this proof.
 */
final class RowNonMatchChecker {

  private static final StalenessTest TIMELESS = (subject, slot) -> false;

  private final SubjectValueLayout layout;
  private final OutageAwareClock hub;
  private final PlanEvaluator evaluator;
  private final WithheldDataRowFinder heldRows;
  private final UncertainCondition where;
  private final RelatedSubjectIndex related;
  private final AggregateRangeFinder ranges;

  RowNonMatchChecker(
      SubjectValueLayout layout,
      OutageAwareClock hub,
      PlanEvaluator evaluator,
      WithheldDataRowFinder heldRows,
      RelatedSubjectIndex related) {
    this.related = related;
    ranges = new AggregateRangeFinder(layout, evaluator, related);
    this.layout = layout;
    this.hub = hub;
    this.evaluator = evaluator;
    this.heldRows = heldRows;
    where = new UncertainCondition(layout.plan, layout.plan.where());
  }

  /**
   * Returns why the exit of a row that no longer matches is unproved; null if it is proved.
   *
   * @param now the row's current time
   * @param at the row time to judge at; earlier than {@code now} if a timer fired late
   */
  @Nullable ReasonCode doubtOfExit(BoundQuery binding, SubjectTuple tuple, long now, long at) {
    StalenessTest age =
        (subject, slot) ->
            Math.max(now, subject.clock(hub)) - (now - at) > subject.freshUntil(slot);
    if (ruledOutByHold(binding, tuple, age)) {
      return null;
    }
    EvalContext frame = evaluator.frame(tuple, binding, now);
    List<WatchedSubject> read = subjectsRead(tuple);
    boolean unreadable = any(read, layout::isUnreadable);
    if (evaluator.isNull(binding)) {
      // NULL from an empty window or group, such as its SUM, is a valid result.
      boolean ranEmpty =
          Arrays.asList(frame.windows).contains(null)
              || Arrays.asList(frame.aggregates).contains(null);
      if (!ranEmpty || unreadable) {
        return ReasonCode.UNREADABLE;
      }
      if (!layout.folds) {
        return null;
      }
    }
    if ((!unreadable && !any(read, RowNonMatchChecker::inexact))
        || disproves(outcomes(frame, tuple, age))) {
      return null;
    }
    if (disproves(outcomes(frame, tuple, TIMELESS))) {
      return ReasonCode.SILENT;
    }
    return layout.folds && unreadable
        ? ReasonCode.UNREADABLE
        : any(read, RowNonMatchChecker::vague) ? ReasonCode.VAGUE : ReasonCode.SILENT;
  }

  /**
   * Whether this kind of doubt prevents an all-clear. The silence of Self is reported separately.
   */
  boolean leavesDoubt(UncertaintyKind kind, BoundQuery binding, SubjectTuple tuple) {
    List<WatchedSubject> read = subjectsRead(tuple);
    if (kind.isJump()) {
      boolean stale = kind == UncertaintyKind.JUMP_FROM_STALE;
      // One test covers the jumps of all the subjects that are not the row's own.
      var folded = read.stream().skip(layout.sides).filter(it -> hasJump(it, stale)).limit(1);
      return any(
              read.subList(0, layout.sides),
              it -> hasJump(it, stale) && mayMatchBeforeJump(binding, tuple, it))
          || (layout.folds && folded.anyMatch(it -> mayMatchBeforeJump(binding, tuple, it)));
    }
    Predicate<WatchedSubject> silentOther =
        it -> it.status.silent && it != binding.self && binding.self != null;
    boolean silent = any(read, silentOther);
    boolean vague = any(read, RowNonMatchChecker::vague);
    boolean possible =
        switch (kind) {
          case VAGUE -> vague;
          case UNREADABLE -> any(read, it -> it.status.unreadable);
          default -> silent || any(read, WatchedSubject::isHeld);
        };
    if (!possible) {
      return false;
    }
    StalenessTest age =
        (subject, slot) -> silentOther.test(subject) && hub.now() > subject.trustedUntil(slot);
    if (ruledOutByHold(binding, tuple, age)) {
      return false;
    }
    EvalContext frame = evaluator.frame(tuple, binding, hub.newest(tuple).clock(hub));
    if (kind == UncertaintyKind.UNREADABLE && (evaluator.isNull(binding) || !layout.folds)) {
      return evaluator.isNull(binding);
    }
    int outcomes = outcomes(frame, tuple, kind == UncertaintyKind.SILENT ? age : TIMELESS);
    boolean mayMatch = (outcomes & UncertainCondition.TRUE) != 0;
    if (kind != UncertaintyKind.SILENT) {
      return mayMatch && outcomes != UncertainCondition.TRUE;
    }
    // A held-back position that also has an accuracy is reported as VAGUE rather than here.
    return mayMatch && (silent || (outcomes != UncertainCondition.TRUE && !vague));
  }

  /**
   * Returns the time of the values that ended a match, which a second reading must confirm for
   * {@code CLEAR AFTER}; {@link UnconfirmedExitTimes#NONE} if no second reading can be expected.
   */
  long brokenAt(WatchedSubject subject, int side, long cause) {
    int[] slots = layout.slotsTested[side];
    if (!subject.traits.reports() || layout.isZone(side)) {
      return UnconfirmedExitTimes.NONE;
    }
    if (slots.length == 0) {
      return layout.testsClock(side) ? subject.heard() : UnconfirmedExitTimes.NONE;
    }
    long newest = UnconfirmedExitTimes.NONE;
    for (int slot : slots) {
      if (subject.has(slot) && subject.timeOf(slot) == cause) {
        return cause;
      }
      newest = subject.has(slot) ? Math.max(newest, subject.timeOf(slot)) : newest;
    }
    return newest;
  }

  /** Whether each value read at {@code brokenAt} is static, or confirmed by a reading or hold. */
  boolean confirmed(WatchedSubject subject, int side, long brokenAt) {
    int[] slots = layout.slotsTested[side];
    if (slots.length == 0) {
      return subject.heard() != brokenAt;
    }
    // A hold counts as confirmation, since an agent starts one only after two failing readings.
    return Arrays.stream(slots)
        .filter(slot -> subject.has(slot) && subject.timeOf(slot) == brokenAt)
        .allMatch(slot -> subject.isHeld(slot) || subject.traits.staticSlots().get(slot));
  }

  /**
   * Whether the evaluator's loaded one-relation row matches, or may do so given its position's
   * errors.
   */
  boolean mayMatch(BoundQuery binding, WatchedSubject subject) {
    if (evaluator.holds(binding)) {
      return true;
    }
    SuspectPositionJump jump = layout.needsSecondReading ? subject.status.jump() : null;
    if (subject.accuracy == 0 && jump == null) {
      return false;
    }
    SubjectTuple tuple = new SubjectTuple(subject, subject);
    EvalContext frame = evaluator.frame(tuple, binding, subject.clock(hub));
    int outcomes = outcomes(frame, tuple, TIMELESS);
    if (jump != null) {
      for (int field : layout.fieldsTested[0]) {
        if (layout.slotOfField[0][field] == jump.slot()) {
          frame.rows[0][field] = jump.from();
        }
      }
      outcomes |=
          where.of(
              frame,
              column ->
                  layout.slotOf(column) == jump.slot() ? jump.largestError(subject.traits) : 0);
      evaluator.focus(tuple, subject.clock(hub));
    }
    return (outcomes & UncertainCondition.TRUE) != 0;
  }

  /** Whether the row could match if {@code jumped} is really still at its previous position. */
  private boolean mayMatchBeforeJump(
      BoundQuery binding, SubjectTuple tuple, WatchedSubject jumped) {
    StalenessTest age =
        (subject, slot) -> subject.status.silent && hub.now() > subject.trustedUntil(slot);
    if (ruledOutByHold(binding, tuple, age)) {
      return false;
    }
    EvalContext frame = evaluator.frame(tuple, binding, hub.newest(tuple).clock(hub));
    return (outcomes(frame, tuple, age, jumped) & UncertainCondition.TRUE) != 0;
  }

  /** The row's own subjects, and then those that its EXISTS and aggregates may read. */
  private List<WatchedSubject> subjectsRead(SubjectTuple tuple) {
    List<WatchedSubject> read = new ArrayList<>(layout.sides);
    for (int side = 0; side < layout.sides; side++) {
      read.add(tuple.on(side));
    }
    read.addAll(related.foldedInto(tuple));
    return read;
  }

  private boolean disproves(int outcomes) {
    return layout.folds
        ? (outcomes & UncertainCondition.TRUE) == 0
        : outcomes == UncertainCondition.FALSE;
  }

  private static boolean any(List<WatchedSubject> subjects, Predicate<WatchedSubject> test) {
    for (int i = 0; i < subjects.size(); i++) {
      if (test.test(subjects.get(i))) {
        return true;
      }
    }
    return false;
  }

  private static boolean hasJump(WatchedSubject subject, boolean stale) {
    SuspectPositionJump jump = subject.status.jump();
    return jump != null && jump.stale() == stale;
  }

  private static boolean inexact(WatchedSubject subject) {
    return vague(subject) || subject.isHeld() || subject.traits.fresh() != OutageAwareClock.NEVER;
  }

  private static boolean vague(WatchedSubject subject) {
    EngineCheckpoint.Fix start = subject.status.lineStart();
    return subject.accuracy > 0 || (start != null && start.accuracy() > 0);
  }

  private boolean ruledOutByHold(BoundQuery binding, SubjectTuple tuple, StalenessTest age) {
    for (int side = 0; side < layout.paired; side++) {
      WatchedSubject subject = tuple.on(side);
      if (subject.isHeld()
          && heldRows.failsFilter(binding, subject, side)
          && Arrays.stream(layout.slotsTested[side])
              .noneMatch(slot -> subject.isHeld(slot) && age.outdated(subject, slot))) {
        return true;
      }
    }
    return false;
  }

  private int outcomes(EvalContext frame, SubjectTuple tuple, StalenessTest age) {
    return outcomes(frame, tuple, age, null);
  }

  /**
   * Evaluates WHERE under all uncertainty, and returns the possible results as bits. Overwrites
   * each held-back position in the frame with the centre of its bounds.
   *
   * @param jumped a subject to evaluate at its position before the jump
   */
  private int outcomes(
      EvalContext frame, SubjectTuple tuple, StalenessTest age, @Nullable WatchedSubject jumped) {
    RowUncertainty doubts = new RowUncertainty(layout, frame, age);
    for (int side = 0; side < layout.sides; side++) {
      WatchedSubject subject = tuple.on(side);
      doubts.assume(side, subject, subject == jumped ? subject.status.jump() : null);
    }
    if (layout.folds) {
      ranges.find(frame, tuple, hub.newest(tuple).clock(hub), doubts, jumped != null);
    }
    return where.of(frame, doubts);
  }
}
