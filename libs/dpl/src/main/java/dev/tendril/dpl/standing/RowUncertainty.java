package dev.tendril.dpl.standing;

import dev.tendril.dpl.eval.EvalContext;
import dev.tendril.dpl.eval.UncertainCondition;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.model.GeoDisc;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Says how far each value in a row may be from the truth, for one evaluation of that row. */
final class RowUncertainty implements UncertainCondition.Uncertainty {
  /** Tests whether one value of a subject is too old to rely on. */
  interface StalenessTest {
    boolean outdated(WatchedSubject subject, int slot);
  }

  /** The possible values of each aggregate, by its index. One that is missing may have any. */
  final Map<Integer, List<@Nullable Object>> aggregates = new TreeMap<>();

  private final SubjectValueLayout layout;
  private final PositionBounds bounds;
  private final EvalContext frame;
  private final StalenessTest age;
  private final WatchedSubject[] subjects;
  private final @Nullable SuspectPositionJump[] jumps;

  RowUncertainty(SubjectValueLayout layout, EvalContext frame, StalenessTest age) {
    this.layout = layout;
    this.frame = frame;
    this.age = age;
    bounds = new PositionBounds(layout);
    subjects = new WatchedSubject[layout.relations];
    jumps = new SuspectPositionJump[layout.relations];
  }

  /**
   * Takes the subject that the frame has on this side. In the frame, it moves a position that an
   * agent holds back to the centre of its bounds, and one with a {@code jump} to where it was
   * before.
   */
  void assume(int side, WatchedSubject subject, @Nullable SuspectPositionJump jump) {
    subjects[side] = subject;
    jumps[side] = jump;
    for (int field : layout.fieldsTested[side]) {
      int slot = layout.slotOfField[side][field];
      GeoDisc leash = subject.isHeld(slot) ? bounds.disc(subject, slot) : null;
      if (leash != null) {
        frame.rows[side][field] = leash.centre();
      } else if (jump != null && slot == jump.slot()) {
        frame.rows[side][field] = jump.from();
      }
    }
  }

  @Override
  public double metres(Expr.Column column) {
    int slot = layout.slotOf(column);
    WatchedSubject subject = subjects[column.relation()];
    if (slot == SubjectValueLayout.NONE) {
      EngineCheckpoint.Fix start = subject.status.lineStart();
      return start != null && column.type() == DplType.POINT ? start.accuracy() : 0;
    }
    SuspectPositionJump jump = jumps[column.relation()];
    if (jump != null && slot == jump.slot()) {
      return jump.error(subject.traits);
    }
    return bounds.error(subject, slot) + (age.outdated(subject, slot) ? subject.traits.drift() : 0);
  }

  @Override
  public boolean outdated(Expr.Column column) {
    int slot = layout.slotOf(column);
    WatchedSubject subject = subjects[column.relation()];
    // A row waits for the held-back readings of its first two subjects, but of no others.
    return slot != SubjectValueLayout.NONE
        && (age.outdated(subject, slot)
            || (column.relation() >= layout.paired && subject.isHeld(slot)));
  }

  @Override
  public List<@Nullable Object> values(Expr.Aggregated aggregate) {
    return aggregates.getOrDefault(aggregate.index(), List.of());
  }
}
