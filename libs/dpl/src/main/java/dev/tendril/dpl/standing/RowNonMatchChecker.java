package dev.tendril.dpl.standing;

import dev.tendril.dpl.eval.EvalContext;
import dev.tendril.dpl.eval.UncertainCondition;
import dev.tendril.dpl.eval.UncertainCondition.Uncertainty;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.model.GeoDisc;
import dev.tendril.model.Verdict.ReasonCode;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a row certainly does not match, allowing for position accuracy, silence,
 * unreadable values and holds (an agent's promises about readings that it withholds). An exit
 * notice and an all-clear verdict both require this proof.
 */
final class RowNonMatchChecker {

  /** Tests whether one value of a subject is too old to rely on. */
  private interface StalenessTest {
    boolean outdated(WatchedSubject subject, int slot);
  }

  private static final StalenessTest TIMELESS = (subject, slot) -> false;

  private final SubjectValueLayout layout;
  private final OutageAwareClock hub;
  private final PlanEvaluator evaluator;
  private final WithheldDataRowFinder heldRows;
  private final UncertainCondition where;

  RowNonMatchChecker(
      SubjectValueLayout layout,
      OutageAwareClock hub,
      PlanEvaluator evaluator,
      WithheldDataRowFinder heldRows) {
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
  @Nullable ReasonCode doubtOfExit(BoundQuery binding, SubjectPair pair, long now, long at) {
    StalenessTest age =
        (subject, slot) ->
            Math.max(now, subject.clock(hub)) - (now - at) > subject.freshUntil(slot);
    if (ruledOutByHold(binding, pair, age)) {
      return null;
    }
    EvalContext frame = evaluator.frame(pair, binding, now);
    if (evaluator.isNull(binding)) {
      // NULL from an empty window, such as its SUM, is a valid result and not an unreadable value.
      boolean ranEmpty = Arrays.asList(frame.windows).contains(null) && !unreadable(pair);
      return ranEmpty ? null : ReasonCode.UNREADABLE;
    }
    if ((exact(pair.first()) && exact(pair.second()))
        || outcomes(frame, pair, age) == UncertainCondition.FALSE) {
      return null;
    }
    boolean vague = vague(pair) && outcomes(frame, pair, TIMELESS) != UncertainCondition.FALSE;
    return vague ? ReasonCode.VAGUE : ReasonCode.SILENT;
  }

  /**
   * Whether this kind of doubt prevents an all-clear for the row.
   *
   * @param other the subject whose silence counts; the subscriber's own is reported separately
   */
  boolean leavesDoubt(
      UncertaintyKind kind, BoundQuery binding, SubjectPair pair, WatchedSubject other) {
    if (kind.isJump()) {
      boolean stale = kind == UncertaintyKind.JUMP_FROM_STALE;
      return mayMatchBeforeJump(binding, pair, pair.first(), stale)
          || (layout.sides == 2 && mayMatchBeforeJump(binding, pair, pair.second(), stale));
    }
    boolean silent = other.status.silent && other != binding.self && binding.self != null;
    boolean possible =
        switch (kind) {
          case VAGUE -> vague(pair);
          case UNREADABLE -> pair.first().status.unreadable || pair.second().status.unreadable;
          default -> silent || pair.first().isHeld() || pair.second().isHeld();
        };
    if (!possible) {
      return false;
    }
    StalenessTest age =
        (subject, slot) -> silent && subject == other && hub.now() > subject.trustedUntil(slot);
    if (ruledOutByHold(binding, pair, age)) {
      return false;
    }
    EvalContext frame = evaluator.frame(pair, binding, pair.newest().clock(hub));
    if (kind == UncertaintyKind.UNREADABLE) {
      return evaluator.isNull(binding);
    }
    int outcomes = outcomes(frame, pair, kind == UncertaintyKind.VAGUE ? TIMELESS : age);
    boolean mayMatch = (outcomes & UncertainCondition.TRUE) != 0;
    if (kind == UncertaintyKind.VAGUE) {
      return mayMatch && outcomes != UncertainCondition.TRUE;
    }
    // A held-back position that also has an accuracy is reported as VAGUE rather than here.
    return mayMatch && (silent || (outcomes != UncertainCondition.TRUE && !vague(pair)));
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
    SubjectPair pair = new SubjectPair(subject, subject);
    EvalContext frame = evaluator.frame(pair, binding, subject.clock(hub));
    int outcomes = outcomes(frame, pair, TIMELESS);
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
      evaluator.focus(subject, subject, subject.clock(hub));
    }
    return (outcomes & UncertainCondition.TRUE) != 0;
  }

  /** Whether a value that the condition reads is there, but not of the kind that it needs. */
  boolean unreadable(WatchedSubject subject) {
    for (int side = 0; side < layout.sides; side++) {
      if (subject.fits(side) && unreadable(subject, layout.fieldsTested[side], side)) {
        return true;
      }
    }
    return false;
  }

  boolean unreadable(WatchedSubject subject, int[] fields, int side) {
    for (int field : fields) {
      int slot = layout.slotOfField[side][field];
      if (subject.has(slot) && !subject.isReadable(slot, layout.typeOf(side, field))) {
        return true;
      }
    }
    return false;
  }

  /** Whether the row could match if {@code jumped} is really still at its previous position. */
  private boolean mayMatchBeforeJump(
      BoundQuery binding, SubjectPair pair, WatchedSubject jumped, boolean stale) {
    SuspectPositionJump jump = jumped.status.jump();
    if (jump == null || jump.stale() != stale) {
      return false;
    }
    StalenessTest age =
        (subject, slot) -> subject.status.silent && hub.now() > subject.trustedUntil(slot);
    if (ruledOutByHold(binding, pair, age)) {
      return false;
    }
    EvalContext frame = evaluator.frame(pair, binding, pair.newest().clock(hub));
    return (outcomes(frame, pair, age, jumped) & UncertainCondition.TRUE) != 0;
  }

  private boolean unreadable(SubjectPair pair) {
    return unreadable(pair.first()) || unreadable(pair.second());
  }

  private static boolean exact(WatchedSubject subject) {
    return subject.accuracy == 0
        && !subject.isHeld()
        && subject.traits.fresh() == OutageAwareClock.NEVER;
  }

  private static boolean vague(SubjectPair pair) {
    return pair.first().accuracy > 0 || pair.second().accuracy > 0;
  }

  private boolean ruledOutByHold(BoundQuery binding, SubjectPair pair, StalenessTest age) {
    for (int side = 0; side < layout.sides; side++) {
      WatchedSubject subject = pair.on(side);
      if (subject.isHeld()
          && heldRows.failsFilter(binding, subject, side)
          && Arrays.stream(layout.slotsTested[side])
              .noneMatch(slot -> subject.isHeld(slot) && age.outdated(subject, slot))) {
        return true;
      }
    }
    return false;
  }

  private int outcomes(EvalContext frame, SubjectPair pair, StalenessTest age) {
    return outcomes(frame, pair, age, null);
  }

  /**
   * Evaluates WHERE under all uncertainty, and returns the possible results as bits. Overwrites
   * each held-back position in the frame with the centre of its bounds.
   *
   * @param jumped a subject to evaluate at its position before the jump
   */
  private int outcomes(
      EvalContext frame, SubjectPair pair, StalenessTest age, @Nullable WatchedSubject jumped) {
    SuspectPositionJump jump = jumped == null ? null : jumped.status.jump();
    for (int side = 0; side < layout.sides; side++) {
      for (int field : layout.fieldsTested[side]) {
        int slot = layout.slotOfField[side][field];
        GeoDisc leash =
            pair.on(side).isHeld(slot) ? heldRows.positionBounds(pair.on(side), slot) : null;
        if (leash != null) {
          frame.rows[side][field] = leash.centre();
        } else if (jump != null && pair.on(side) == jumped && slot == jump.slot()) {
          frame.rows[side][field] = jump.from();
        }
      }
    }
    return where.of(
        frame,
        new Uncertainty() {
          @Override
          public double metres(Expr.Column column) {
            int slot = layout.slotOf(column);
            if (slot == SubjectValueLayout.NONE) {
              return 0;
            }
            WatchedSubject subject = pair.on(column.relation());
            if (jump != null && subject == jumped && slot == jump.slot()) {
              return jump.error(subject.traits);
            }
            return heldRows.error(subject, slot) + (outdated(column) ? subject.traits.drift() : 0);
          }

          @Override
          public boolean outdated(Expr.Column column) {
            int slot = layout.slotOf(column);
            return slot != SubjectValueLayout.NONE
                && age.outdated(pair.on(column.relation()), slot);
          }
        });
  }
}
