package dev.tendril.dpl.standing;

import dev.tendril.dpl.standing.TimerQueue.Timer;
import dev.tendril.model.Verdict;
import java.util.BitSet;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The rarely used fields of a {@link WatchedSubject}, kept apart so that updates stay fast. To save
 * memory this is also the timer that fires when the subject's values get too old to trust.
 */
final class SubjectStatus extends Timer<WatchedSubject> {
  /** The fields that most subjects never need. Without them a status takes 48 bytes. */
  static final class RareFields {
    /** The time of the newest non-static value. Kept only if the type has static properties. */
    long heard = -OutageAwareClock.NEVER;

    /** Valid only while the subject is out of service. */
    long outOfServiceSince;

    /** The value indexes that an agent may be withholding; valid only while an agent relays. */
    @Nullable BitSet heldSlots;

    private EngineCheckpoint.@Nullable Fix lineStart;
    private int extraBytes;
    private @Nullable SuspectPositionJump jump;
    private Verdict.@Nullable Reason reasonAsSelf;
  }

  private @Nullable RareFields rare;

  /** The index, among the subject's values, of the position that its accuracy describes. */
  short accuracySlot = SubjectValueLayout.NONE;

  /** Whether the subject is queued for {@link VerdictCalculator#review} of the fields below. */
  boolean queued;

  boolean silent;
  boolean unreadable;

  /** Whether the subject's rows might match although its last known values do not. */
  boolean uncertain;

  /** A bit for each relation of a distance join in which the subject has a position. */
  byte placedSides;

  SubjectStatus(WatchedSubject subject) {
    super(subject);
  }

  /** Allocates the fields on first use, so call it only for a subject that needs one of them. */
  RareFields rare() {
    if (rare == null) {
      rare = new RareFields();
    }
    return rare;
  }

  /** The previous position, while a second reading has yet to confirm the newest; else null. */
  @Nullable SuspectPositionJump jump() {
    return rare == null ? null : rare.jump;
  }

  void setJump(@Nullable SuspectPositionJump jump) {
    if (jump != null || rare != null) {
      rare().jump = jump;
    }
  }

  /** The position before the newest, from which CROSSES draws its line; null if none is known. */
  EngineCheckpoint.@Nullable Fix lineStart() {
    return rare == null ? null : rare.lineStart;
  }

  void setLineStart(EngineCheckpoint.@Nullable Fix fix) {
    if (fix != null || rare != null) {
      rare().lineStart = fix;
    }
  }

  /** Records the size of the subject's long values and windows, and returns by how much it grew. */
  int setExtraBytes(int bytes) {
    int growth = bytes - (rare == null ? 0 : rare.extraBytes);
    if (growth != 0) {
      rare().extraBytes = bytes;
    }
    return growth;
  }

  /** Sets the warning shown to this subject's own subscriptions; returns whether it changed. */
  boolean setReasonAsSelf(Verdict.@Nullable Reason reason) {
    boolean changed = !Objects.equals(reason, rare == null ? null : rare.reasonAsSelf);
    if (changed) {
      rare().reasonAsSelf = reason;
    }
    return changed;
  }
}
