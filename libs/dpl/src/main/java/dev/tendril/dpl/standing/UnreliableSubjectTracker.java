package dev.tendril.dpl.standing;

import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.IndexedJoin;
import dev.tendril.model.Verdict;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Tracks subjects that are silent, unreadable or without a position. Each of these can keep the
 * verdicts (overall states) of all subscriptions from being clear.
 */
final class UnreliableSubjectTracker {
  private final SubjectValueLayout layout;
  private final OutageAwareClock hub;
  private final BoundQueryPool bindings;

  final MissingPositionTracker missingPlaces;
  private final TimerQueue<WatchedSubject> silences = new TimerQueue<>();
  private final int[] placed;

  /** By side, the point of its join by distance, if it has one. */
  private final Map<Integer, Expr.Column> measured = new TreeMap<>();

  /** In a query with related subjects, those whose readings an agent still holds back. */
  private final Set<WatchedSubject> held = new LinkedHashSet<>();

  /** The silent subjects. Kept only if the query omits Self (the subscriber's own subject). */
  private final Set<WatchedSubject> silent = new LinkedHashSet<>();

  /** Subjects whose join key is unreadable, so that no index can find their rows. */
  private final Set<WatchedSubject> unreadableKeys = new LinkedHashSet<>();

  UnreliableSubjectTracker(
      SubjectValueLayout layout,
      OutageAwareClock hub,
      BoundQueryPool bindings,
      PlanEvaluator evaluator) {
    this.layout = layout;
    this.hub = hub;
    this.bindings = bindings;
    placed = new int[layout.relations];
    for (int side = 1; side < layout.relations; side++) {
      layout
          .joinOf(side)
          .filter(join -> join.kind() == IndexedJoin.Kind.DISTANCE)
          .ifPresent(
              join -> {
                measured.putIfAbsent(join.one().relation(), join.one());
                measured.putIfAbsent(join.other().relation(), join.other());
              });
    }

    missingPlaces = new MissingPositionTracker(layout, hub, bindings, evaluator);
  }

  /** The subjects that may have fallen silent since the last call. */
  List<WatchedSubject> takeOverdue() {
    return silences.firstDue() <= hub.now() ? silences.takeDue(hub.now()) : List.of();
  }

  void review(WatchedSubject subject) {
    SubjectStatus status = subject.status;
    boolean inService = subject.inService();
    long until = inService ? trustedUntil(subject) : OutageAwareClock.NEVER;
    status.silent = hub.now() > until;
    status.unreadable = inService && layout.isUnreadable(subject);

    if (inService && !status.silent) {
      silences.wakeBy(status, until + 1);
    } else {
      silences.cancel(status);
    }

    if (status.jump() != null) {
      SuspectPositionJump jump = status.jump().at(hub.now());
      status.setJump(jump);
      if (inService && !jump.stale()) {
        silences.wakeBy(status, jump.trustedUntil() + 1);
      }
    }

    long missedUntil = missingPlaces.review(subject);
    if (missedUntil != OutageAwareClock.NEVER) {
      silences.wakeBy(status, missedUntil + 1);
    }

    boolean other = false;
    boolean unreadableKey = false;
    int placedSides = 0;
    for (int side = 0; side < layout.relations; side++) {
      if (!layout.isSelf(side) && bindings.isOnSide(subject, side)) {
        other = true;
        unreadableKey |=
            status.unreadable && layout.isUnreadable(subject, layout.fieldsJoined[side], side);
        placedSides |= isPlaced(subject, side) ? 1 << side : 0;
      }
      placed[side] += (placedSides >> side & 1) - (status.placedSides >> side & 1);
    }
    status.placedSides = (byte) placedSides;
    boolean selfless = layout.selfSide == SubjectValueLayout.NONE;
    include(silent, subject, selfless && status.silent);
    include(unreadableKeys, subject, unreadableKey);
    // Whether others leave the rows of this subject in doubt is known only from testing those rows.
    boolean dependent = layout.relations > layout.paired;
    include(held, subject, dependent && inService && subject.isHeld());
    status.uncertain =
        inService
            && (dependent
                || layout.trackSlot != SubjectValueLayout.NONE
                || subject.accuracy > 0
                || subject.isHeld()
                || status.jump() != null
                || status.unreadable
                || (status.silent && other && !selfless));
    subject.ordinary = inService && !status.silent && !status.uncertain && hasEveryItem(subject);
  }

  /** Whether a non-Self relation has a subject in service, with a position if it needs one. */
  boolean hasSubjects(int side) {
    return placed[side] > 0;
  }

  /** Whether a value that WHERE needs is unreadable, or is a place that the subject lacks. */
  boolean lacksReadableValue(WatchedSubject subject) {
    return layout.isUnreadable(subject) || missingPlaces.lacked(subject) != null;
  }

  List<Verdict.Reason> commonReasons() {
    List<Verdict.Reason> reasons = new ArrayList<>();
    for (int side : measured.keySet()) {
      if (!layout.isSelf(side) && !hasSubjects(side)) {
        reasons.add(VerdictReasons.noneInService(layout.relation(side)));
      }
    }
    silent.stream().findFirst().ifPresent(it -> reasons.add(VerdictReasons.silent(it, false)));
    held.stream().findFirst().ifPresent(it -> reasons.add(VerdictReasons.heldBack(it.traits)));
    var unreadable = unreadableKeys.stream().findFirst();
    unreadable.ifPresent(it -> reasons.add(VerdictReasons.unreadable(it.traits)));
    if (!layout.isSingleWithoutSelf()) {
      missingPlaces.reason(this::hasSubjects).ifPresent(reasons::add);
    }
    return reasons;
  }

  /**
   * The wall-clock time until which verdicts trust the subject. It counts from the readings' own
   * times, because a reading that arrives late proves nothing about the present.
   */
  long trustedUntil(WatchedSubject subject) {
    long until = OutageAwareClock.NEVER;
    for (int side = 0; subject.traits.reports() && side < layout.relations; side++) {
      if (subject.fits(side)) {
        until = Math.min(until, trustedUntil(subject, side));
      }
    }
    return until;
  }

  private long trustedUntil(WatchedSubject subject, int side) {
    // If the type sets a staleness limit ("fresh"), every item can expire; otherwise only points.
    boolean declared = subject.traits.fresh() != OutageAwareClock.NEVER;
    int[] slots = declared ? layout.slotsRead[side] : layout.pointSlots[side];
    long until = OutageAwareClock.NEVER;
    for (int slot : slots) {
      until = Math.min(until, subject.trustedUntil(slot));
    }
    if (until != OutageAwareClock.NEVER || readsOnlyStatic(subject.traits, side)) {
      return until;
    }
    long grace = subject.isHeld() ? WithheldDataRowFinder.HEARTBEAT : 0;
    return subject.heard() + subject.traits.trust() + grace;
  }

  private boolean readsOnlyStatic(SubjectTypeSettings traits, int side) {
    int[] read = layout.slotsRead[side];
    return read.length > 0
        && !traits.staticSlots().isEmpty()
        && Arrays.stream(read).allMatch(traits.staticSlots()::get);
  }

  /**
   * Whether the subject has every item that the plan reads. If not, a reading may change status.
   */
  private boolean hasEveryItem(WatchedSubject subject) {
    for (int side = 0; side < layout.relations; side++) {
      for (int slot : layout.slotsRead[side]) {
        if (subject.fits(side) && !subject.has(slot)) {
          return false;
        }
      }
    }
    return true;
  }

  private boolean isPlaced(WatchedSubject subject, int side) {
    Expr.Column point = measured.get(side);
    return point == null || subject.isReadable(layout.slotOf(point), DplType.POINT);
  }

  private static void include(Set<WatchedSubject> set, WatchedSubject subject, boolean member) {
    if (member) {
      set.add(subject);
    } else {
      set.remove(subject);
    }
  }
}
