package dev.tendril.dpl.standing;

import dev.tendril.dpl.eval.EvalContext;
import java.util.ArrayList;
import java.util.List;

/** Finds the bindings (sets of parameter values) against which a row has to be tested. */
final class CandidateRuleFinder {
  private final SubjectValueLayout layout;
  private final OutageAwareClock hub;
  private final BoundQueryPool bindings;
  private final PlanEvaluator evaluator;

  private final List<BoundQuery> found = new ArrayList<>();

  CandidateRuleFinder(
      SubjectValueLayout layout,
      OutageAwareClock hub,
      BoundQueryPool bindings,
      PlanEvaluator evaluator) {
    this.layout = layout;
    this.hub = hub;
    this.bindings = bindings;
    this.evaluator = evaluator;
  }

  /** Loads the row into the evaluator, and returns a list that is valid until the next call. */
  List<BoundQuery> candidates(SubjectTuple tuple, long now) {
    EvalContext row = evaluator.focus(tuple, now);
    WatchedSubject first = tuple.first();
    RuleIndex index = bindings.index;
    if (index == null || first.hasHolds()) {
      return bindings.of(first, tuple.second());
    }
    found.clear();
    index.collect(first, row, found);
    return found;
  }

  /** The same for the row of a one-relation query, at the subject's own time. */
  List<BoundQuery> candidates(WatchedSubject subject) {
    return candidates(new SubjectTuple(subject, subject), subject.clock(hub));
  }

  /** The bindings for which a row of this subject may match or be in doubt. */
  List<BoundQuery> possiblyInDoubt(WatchedSubject subject) {
    return layout.isSingleWithoutSelf() && !layout.isUnreadable(subject)
        ? candidates(subject)
        : bindings.of(subject, subject);
  }
}
