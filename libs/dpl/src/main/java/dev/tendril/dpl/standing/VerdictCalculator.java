package dev.tendril.dpl.standing;

import dev.tendril.model.SubjectId;
import dev.tendril.model.Verdict;
import dev.tendril.model.Verdict.Reason;
import dev.tendril.model.Verdict.ReasonCode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Computes each subscription's verdict (its overall state, such as clear or unknown), and reports
 * when it may have changed. Changed subjects are reviewed together at the end of an engine call, so
 * computing a verdict needs no search.
 */
final class VerdictCalculator {

  /** Undecided rows mostly share a reason, so this many are enough to explain the verdict. */
  private static final int MOST_ROWS_EXPLAINED = 100;

  private static final Comparator<SubjectMatchState> BY_IDS =
      Comparator.<SubjectMatchState, String>comparing(match -> match.first.name)
          .thenComparing(match -> match.second.name)
          .thenComparing(match -> match.third.name);

  private final SubjectValueLayout layout;
  private final OutageAwareClock hub;
  private final PlanEvaluator evaluator;

  private final UnreliableSubjectTracker statuses;
  private final WithheldJoinKeyCounter heldKeys;
  private final UncertainRowTracker possibleRows;
  private final UnplacedSubjectExamples unplaced;
  private final NoticeBuffer notices;
  private final JoinIndex joinIndex;
  private final RelatedSubjectIndex related;
  private List<WatchedSubject> changed = new ArrayList<>();
  private List<Reason> commonReasons;
  private boolean off;

  VerdictCalculator(
      SubjectValueLayout layout,
      OutageAwareClock hub,
      PlanEvaluator evaluator,
      UnreliableSubjectTracker statuses,
      WithheldJoinKeyCounter heldKeys,
      UncertainRowTracker possibleRows,
      UnplacedSubjectExamples unplaced,
      NoticeBuffer notices,
      JoinIndex joinIndex,
      RelatedSubjectIndex related) {
    this.joinIndex = joinIndex;
    this.related = related;
    this.layout = layout;
    this.hub = hub;
    this.evaluator = evaluator;

    this.statuses = statuses;
    this.heldKeys = heldKeys;
    this.possibleRows = possibleRows;
    this.unplaced = unplaced;
    this.notices = notices;
    commonReasons = statuses.commonReasons();
  }

  /** Stops tracking subjects, for a plan that will have no subscriptions. */
  void turnOff() {
    off = true;
  }

  /** Queues the subject for review after a reading, unless its status cannot have changed. */
  void reported(WatchedSubject subject) {
    if (!subject.ordinary
        || subject.accuracy > 0
        || subject.custody != null
        || possibleRows.active()
        || layout.isUnreadable(subject)) {
      changed(subject);
    }
  }

  void changed(WatchedSubject subject) {
    if (!off && !subject.status.queued) {
      subject.status.queued = true;
      changed.add(subject);
    }
  }

  /** Brings all verdicts up to date with the subjects and the clock. */
  void review(Collection<LiveSubscription> watches) {
    statuses.takeOverdue().forEach(this::changed);
    if (!changed.isEmpty()) {
      List<WatchedSubject> subjects = changed;
      changed = new ArrayList<>();
      boolean keysChanged = false;
      for (WatchedSubject subject : subjects) {
        reviewSubject(subject);
        keysChanged |= heldKeys.review(subject);
      }
      possibleRows.review(related.isEmpty() ? subjects : withAffected(subjects));
      unplaced.review(subjects);
      List<Reason> reasons = statuses.commonReasons();
      if (keysChanged || !reasons.equals(commonReasons)) {
        commonReasons = reasons;
        watches.forEach(notices::verdictChanged);
      }
    }
  }

  Verdict of(LiveSubscription watch, Function<SubjectId, String> shownAs) {
    List<Reason> reasons = new ArrayList<>();
    WatchedSubject self = watch.binding.self;
    Reason own = self == null ? null : reasonOfSelf(self);
    if (self != null && (own != null || watch.selfLost)) {
      reasons.add(own == null ? VerdictReasons.selfBehind(self.traits) : own);
    }
    reasons.addAll(commonReasons);
    unplaced.reason(watch.binding).ifPresent(reasons::add);
    SubjectTypeSettings held = heldKeys.example(watch.binding);
    if (held != null) {
      reasons.add(VerdictReasons.heldBack(held));
    }
    for (UncertaintyKind kind : UncertainRowTracker.KINDS) {
      WatchedSubject example = possibleRows.example(watch.binding, kind);
      // A sudden change of position is reported only if the verdict would otherwise be clear.
      boolean needed =
          !kind.isJump() || (reasons.isEmpty() && watch.standing == 0 && watch.undecided == 0);
      if (example != null && needed) {
        reasons.add(reasonOfExample(kind, example));
      }
    }

    List<SubjectMatchState> standing = new ArrayList<>();
    int toList = Math.min(watch.standing, Verdict.MOST_ROWS);
    int toExplain = Math.min(watch.undecided, MOST_ROWS_EXPLAINED);
    for (var matches = watch.binding.matches.values().iterator();
        matches.hasNext() && (standing.size() < toList || toExplain > 0); ) {
      SubjectMatchState match = matches.next();
      RowStateMachine row = match.rows.get(watch);
      if (row != null && row.stands() && standing.size() < toList) {
        standing.add(match);
      } else if (row != null && row.undecided() && toExplain-- > 0) {
        Reason reason = reasonOfRow(match, row);
        if (reasons.stream().noneMatch(each -> each.code() == reason.code())) {
          reasons.add(reason);
        }
      }
    }
    standing.sort(BY_IDS);
    List<Verdict.Row> rows = standing.stream().map(match -> row(match, shownAs)).toList();
    Verdict listed = Verdict.of(rows, reasons);
    return new Verdict(listed.state(), rows, listed.reasons(), watch.standing - rows.size());
  }

  private Set<WatchedSubject> withAffected(List<WatchedSubject> subjects) {
    Set<WatchedSubject> all = new LinkedHashSet<>(subjects);
    subjects.forEach(subject -> related.collectAffected(subject, all));
    return all;
  }

  private void reviewSubject(WatchedSubject subject) {
    subject.status.queued = false;
    statuses.review(subject);
    joinIndex.statusChanged(subject);
    related.moved(subject);
    Reason reason = subject.bindings == null ? null : reasonOfSelf(subject);
    if (subject.status.setReasonAsSelf(reason) && subject.bindings != null) {
      subject.bindings.forEach(binding -> binding.watches.forEach(notices::verdictChanged));
    }
  }

  private @Nullable Reason reasonOfSelf(WatchedSubject self) {
    if (self.outOfService) {
      return VerdictReasons.selfOutOfService(self.traits);
    }
    if (!layout.hasUsableValue(self)) {
      return VerdictReasons.selfUnheard(self.traits, layout.pointSlots[layout.selfSide].length > 0);
    }
    if (self.status.silent) {
      return VerdictReasons.selfSilent(self);
    }
    return self.status.unreadable
            && layout.isUnreadable(self, layout.fieldsJoined[layout.selfSide], layout.selfSide)
        ? VerdictReasons.selfUnreadable(self.traits)
        : null;
  }

  private Reason reasonOfExample(UncertaintyKind kind, WatchedSubject example) {
    return switch (kind) {
      case VAGUE -> VerdictReasons.VAGUE;
      case UNREADABLE -> VerdictReasons.UNREADABLE;
      case SILENT -> reasonOfSilence(example);
      case JUMP -> VerdictReasons.jumped(ReasonCode.VAGUE);
      case JUMP_FROM_STALE -> VerdictReasons.jumped(ReasonCode.SILENT);
    };
  }

  private Reason reasonOfSilence(WatchedSubject subject) {
    if (!related.isEmpty()) {
      return VerdictReasons.relatedSilent();
    }
    return subject.status.silent
        ? VerdictReasons.silent(
            subject, layout.selfSide != SubjectValueLayout.NONE && layout.isSpatial())
        : VerdictReasons.heldBack(subject.traits);
  }

  private Reason reasonOfRow(SubjectMatchState match, RowStateMachine row) {
    if (!row.inDoubt()) {
      return VerdictReasons.unconfirmed(row.doubt);
    }
    int sides = row.waiting() ? match.doubtedSides : match.staleSides;
    WatchedSubject subject = match.tuple.on((sides & 1) == 0 ? 1 : 0);
    if (row.waiting()) {
      return VerdictReasons.heldBack(subject.traits);
    }
    if (row.doubt != ReasonCode.SILENT) {
      return row.doubt == ReasonCode.VAGUE ? VerdictReasons.VAGUE : VerdictReasons.UNREADABLE;
    }
    if (!related.isEmpty()) {
      return VerdictReasons.relatedSilent();
    }
    return subject.traits.fresh() == OutageAwareClock.NEVER
        ? VerdictReasons.unconfirmed(ReasonCode.SILENT)
        : VerdictReasons.silent(subject, false);
  }

  private Verdict.Row row(SubjectMatchState match, Function<SubjectId, String> shownAs) {
    evaluator.focus(match.tuple, hub.newest(match.tuple).clock(hub));
    return new Verdict.Row(
        match.subjects.stream().map(shownAs).toList(), evaluator.row(match.binding));
  }
}
