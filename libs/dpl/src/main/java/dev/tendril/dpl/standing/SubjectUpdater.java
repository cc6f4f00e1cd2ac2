package dev.tendril.dpl.standing;

import dev.tendril.dpl.eval.PositionAccuracy;
import dev.tendril.model.EpochMicros;
import dev.tendril.model.ItemValues;
import dev.tendril.model.Point;
import dev.tendril.model.SubjectRelayState;
import dev.tendril.model.SubjectState;
import dev.tendril.model.events.LifelogChange;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Applies changes to subjects, and updates their clocks, windows and join index entries. */
final class SubjectUpdater {
  private final SubjectValueLayout layout;
  private final OutageAwareClock hub;
  private final WatchedSubjectStore subjects;
  private final PlanEvaluator evaluator;
  private final JoinIndex joinIndex;
  private final RelatedSubjectIndex related;
  private final WithheldDataRowFinder heldRows;
  private final VerdictCalculator verdicts;
  private final SubjectStateConverter converter;
  private final boolean windowed;
  private final TimerQueue<WatchedSubject> expiries = new TimerQueue<>();
  private long newestOpposite = -OutageAwareClock.NEVER;

  SubjectUpdater(
      SubjectValueLayout layout,
      OutageAwareClock hub,
      WatchedSubjectStore subjects,
      PlanEvaluator evaluator,
      JoinIndex joinIndex,
      RelatedSubjectIndex related,
      WithheldDataRowFinder heldRows,
      VerdictCalculator verdicts) {
    this.layout = layout;
    this.hub = hub;
    this.subjects = subjects;
    this.evaluator = evaluator;
    this.joinIndex = joinIndex;
    this.related = related;
    this.heldRows = heldRows;
    this.verdicts = verdicts;
    converter = new SubjectStateConverter(layout);
    windowed = !layout.plan.windows().isEmpty();
  }

  static long timeOf(LifelogChange.Added reading) {
    return EpochMicros.of(SubjectState.effective(reading.time(), reading.received()));
  }

  void add(WatchedSubject subject, LifelogChange.Added reading, long at) {
    long received = EpochMicros.of(reading.received());
    long listened =
        subject.present ? subject.witnessed(hub) + subject.heldUp : OutageAwareClock.NEVER;
    boolean first = !subject.present;
    boolean newest = subject.add(at, received, reading.values(), layout);
    hub.heardThrough(subject, reading.source(), first, newest);
    if (newest) {
      // A reading stuck in an outage blocked newer ones, so its delay must not count as silence.
      boolean hung =
          received > listened + OutageAwareClock.LONGEST_TICK
              && at > listened - OutageAwareClock.LONGEST_TICK;
      subject.heldUp = hung ? received - at : 0;
      hub.anchor(subject, hub.healthy(subject));
    }
    if (windowed) {
      windows(subject).add(reading, at, evaluator);
    }
    if (reading.custody() != null || subject.custody != null) {
      heldRows.mark(subject, reading.custody());
    }
    verdicts.reported(subject);
    changed(subject);
  }

  void mark(WatchedSubject subject, @Nullable SubjectRelayState custody) {
    heldRows.mark(subject, custody);
    index(subject);
    verdicts.changed(subject);
    subjects.changed(subject);
  }

  /** Makes or renews this plan's copy of a subject that several plans share. */
  WatchedSubject copy(WatchedSubject original) {
    WatchedSubject copy = subjects.find(original.id);
    copy = copy != null ? copy : Objects.requireNonNull(subjects.findOrAdd(original.id));
    copy.copyFrom(original, layout);
    if (!original.settled) {
      hub.anchor(copy, original.anchor);
    }
    if (original.custody != null || copy.custody != null) {
      heldRows.mark(copy, original.custody);
    }
    verdicts.changed(copy);
    return copy;
  }

  /** Adds to the windows a past reading that the subject's state already reflects. */
  void loadHistory(WatchedSubject subject, LifelogChange.Added reading) {
    windows(subject).add(reading, timeOf(reading), evaluator);
    changed(subject);
  }

  void loadEarlierPosition(WatchedSubject subject, LifelogChange.Added reading) {
    String item = layout.items[layout.trackSlot];
    if (reading.values().get(item) instanceof Point at && !PositionAccuracy.isZero(at)) {
      double accuracy = PositionAccuracy.accuracy(reading.values(), item);
      subject.offerLineStart(
          layout.trackSlot, new EngineCheckpoint.Fix(at, accuracy, timeOf(reading)));
      changed(subject);
    }
  }

  void revise(WatchedSubject subject, LifelogChange.Revised revision) {
    if (windowed) {
      windows(subject).revise(revision, hub.now(), evaluator);
    }
    EngineCheckpoint.Fix start = subject.status.lineStart();
    ItemValues before = revision.before();
    ItemValues after = revision.after();
    // An older reading may have the same position, as when retention deletes one of a parked van.
    if (start != null && before != null && EpochMicros.of(revision.time()) >= start.time()) {
      String item = layout.items[layout.trackSlot];
      if (start.point().equals(before.get(item))) {
        subject.status.setLineStart(
            after != null && after.get(item) instanceof Point at && !PositionAccuracy.isZero(at)
                ? new EngineCheckpoint.Fix(at, PositionAccuracy.accuracy(after, item), start.time())
                : null);
      }
    }
    changed(subject);
  }

  void set(WatchedSubject subject, SubjectState state) {
    long received = EpochMicros.of(state.received());
    if (!subject.present) {
      hub.regroup(subject, hub.groups.unknownOf(subject.id.type()));
    }
    if (!subject.present || subject.received != received) {
      hub.anchor(subject, hub.anchorOf(subject, received));
    }
    EngineCheckpoint.Fix last =
        layout.trackSlot == SubjectValueLayout.NONE ? null : subject.fix(layout.trackSlot);
    converter.load(state, subject);
    if (last != null) {
      // Undoing an erasure may bring back a newer position.
      subject.offerLineStart(layout.trackSlot, last);
    }
    EngineCheckpoint.Fix start = subject.status.lineStart();
    if (start != null && start.time() >= subject.timeOf(layout.trackSlot)) {
      subject.status.setLineStart(null);
    }
    verdicts.changed(subject);
    if (subject.custody != null) {
      heldRows.mark(subject, subject.custody);
    }
    changed(subject);
  }

  void reanchor(WatchedSubject subject, long anchor) {
    hub.anchor(subject, anchor);
    changed(subject);
  }

  void restore(WatchedSubject subject, EngineCheckpoint.Subject saved) {
    converter.load(saved.state(), subject);
    // The saved state has only the queried items, so these fields cannot be derived from it.
    subject.outOfService = saved.state().outOfServiceSince() != null;
    subject.setHeard(Objects.requireNonNullElse(saved.heard(), subject.time));
    subject.accuracy = 0;
    EngineCheckpoint.Accuracy accuracy = saved.accuracy();
    int slot = accuracy == null ? SubjectValueLayout.NONE : layout.positionSlot(accuracy.item());
    if (accuracy != null && slot != SubjectValueLayout.NONE) {
      subject.setAccuracy(slot, accuracy.metres());
    }
    restoreJump(subject, saved.jump());
    subject.status.setLineStart(saved.lineStart());
    verdicts.changed(subject);
    subject.heldUp = saved.heldUp();
    heldRows.mark(subject, saved.custody());
    Integer group = saved.sourceGroup();
    subject.sourceGroup =
        group == null ? hub.groups.unknownOf(subject.id.type()) : group.byteValue();
    hub.anchor(subject, saved.anchor());
    if (windowed) {
      windows(subject).restore(saved.windows());
    }
    index(subject);
    slide(subject, subject.clock(hub));
  }

  EngineCheckpoint.Subject saved(WatchedSubject subject) {
    return new EngineCheckpoint.Subject(
        converter.stateOf(subject),
        subject.anchor,
        subject.heldUp,
        subject.windows == null ? List.of() : subject.windows.saved(),
        subject.custody,
        savedAccuracy(subject),
        subject.traits.statics().isEmpty() ? null : subject.heard(),
        savedJump(subject),
        Byte.toUnsignedInt(subject.sourceGroup),
        subject.status.lineStart());
  }

  /** Copies position accuracy and any unconfirmed position from the previous engine's subject. */
  void inherit(WatchedSubject subject, WatchedSubject same, SubjectUpdater older) {
    for (int slot = 0; slot < layout.items.length; slot++) {
      int its = older.layout.positionSlot(layout.items[slot]);
      if (layout.isPosition(slot) && its != SubjectValueLayout.NONE) {
        if (!Objects.equals(subject.value(slot), same.value(its))) {
          return;
        }
        subject.setAccuracy(slot, same.accuracyOf(its));
      }
    }
    restoreJump(subject, older.savedJump(same));
    index(subject);
  }

  void remove(WatchedSubject subject) {
    if (subject.windows != null) {
      expiries.cancel(subject.windows.timer);
      subject.windows = null;
    }
    hub.regroup(subject, SourceGroupTable.ANY);
    subject.clear();
    subjects.measure(subject);
    verdicts.changed(subject);
    heldRows.mark(subject, null);
    joinIndex.moved(subject);
    related.moved(subject);
    subjects.changed(subject);
    subjects.release(subject);
  }

  /** Reindexes the subject after a change to its type or to the ranges that apply to it. */
  void reindex(WatchedSubject subject) {
    joinIndex.reindex(subject);
    related.moved(subject);
    verdicts.changed(subject);
  }

  /** Moves the end of the subject's windows to this time on the subject's own clock. */
  void slide(WatchedSubject subject, long ownTime) {
    SlidingWindowSet windows = subject.windows;
    if (windows != null) {
      windows.slide(ownTime);
      expiries.wakeBy(windows.timer, subject.due(windows.nextExpiry(), hub));
    }
  }

  long firstExpiry() {
    return expiries.firstDue();
  }

  /** Returns the subjects whose windows may have expired samples. */
  List<WatchedSubject> takeExpiring() {
    return expiries.takeDue(hub.healthy());
  }

  /** The newest reading time among the subjects joined with a subscriber's own subject. */
  long newestOpposite() {
    return newestOpposite;
  }

  private EngineCheckpoint.@Nullable Accuracy savedAccuracy(WatchedSubject subject) {
    return subject.accuracy > 0
        ? new EngineCheckpoint.Accuracy(layout.items[subject.status.accuracySlot], subject.accuracy)
        : null;
  }

  private EngineCheckpoint.@Nullable PreviousPosition savedJump(WatchedSubject subject) {
    return subject.status.jump() == null ? null : subject.status.jump().saved(layout);
  }

  private void restoreJump(
      WatchedSubject subject, EngineCheckpoint.@Nullable PreviousPosition jump) {
    if (jump != null && layout.needsSecondReading) {
      int slot = layout.positionSlot(jump.item());
      subject.status.setJump(
          slot == SubjectValueLayout.NONE ? null : SuspectPositionJump.restored(slot, jump));
    }
  }

  private void index(WatchedSubject subject) {
    joinIndex.moved(subject);
    related.moved(subject);
    if (layout.selfSide != SubjectValueLayout.NONE && subject.fits(1 - layout.selfSide)) {
      newestOpposite = Math.max(newestOpposite, subject.time);
    }
  }

  private void changed(WatchedSubject subject) {
    subjects.changed(subject);
    index(subject);
    if (windowed) {
      windows(subject);
      slide(subject, subject.clock(hub));
    }
  }

  private SlidingWindowSet windows(WatchedSubject subject) {
    if (subject.windows == null) {
      subject.windows = new SlidingWindowSet(subject, layout.plan.windows());
    }
    return subject.windows;
  }
}
