package dev.tendril.dpl.standing;

import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.model.TypeCatalog;

/** Creates the components of one standing query engine and wires them together. */
final class QueryEngineComponents {
  final SubjectValueLayout layout;
  final OutageAwareClock hub;
  final WatchedSubjectStore subjects;
  final BoundQueryPool bindings;
  final PlanEvaluator evaluator;
  final JoinIndex joinIndex;
  final WithheldDataRowFinder heldRows;
  final NoticeBuffer notices;
  final MatchedRowTracker rows;
  final JoinEvaluator join;
  final SelfSilenceMonitor selfAlarms;
  final SubjectUpdater updater;
  final StandingQueryLimits limits;
  final UnreliableSubjectTracker statuses;
  final UncertainRowTracker possibleRows;
  final VerdictCalculator verdicts;

  QueryEngineComponents(
      QueryPlan plan,
      TypeCatalog catalog,
      EngineCheckpoint.Clock clock,
      StandingQueryListener listener,
      int mostJoinedRows) {
    layout = new SubjectValueLayout(plan);
    limits = new StandingQueryLimits(layout, mostJoinedRows);
    hub = new OutageAwareClock(clock);
    subjects = new WatchedSubjectStore(layout, catalog);
    bindings = new BoundQueryPool(layout);
    evaluator = new PlanEvaluator(layout, hub);
    joinIndex = JoinIndex.of(layout, bindings, evaluator);
    heldRows = new WithheldDataRowFinder(layout, subjects, bindings, evaluator, joinIndex);
    notices = new NoticeBuffer(listener);
    RowNonMatchChecker evidence = new RowNonMatchChecker(layout, hub, evaluator, heldRows);
    statuses = new UnreliableSubjectTracker(layout, hub, bindings, evaluator, evidence);
    possibleRows =
        new UncertainRowTracker(layout, subjects, bindings, joinIndex, heldRows, evidence, notices);
    WithheldJoinKeyCounter heldKeys = new WithheldJoinKeyCounter(layout, bindings, heldRows);
    verdicts =
        new VerdictCalculator(
            layout, hub, evaluator, evidence, statuses, heldKeys, possibleRows, notices);
    rows = new MatchedRowTracker(layout, hub, evaluator, evidence, notices, limits);
    join = new JoinEvaluator(layout, hub, bindings, evaluator, joinIndex, heldRows, rows, limits);
    updater = new SubjectUpdater(layout, hub, subjects, evaluator, joinIndex, heldRows, verdicts);
    selfAlarms = new SelfSilenceMonitor(layout, hub, notices, rows, updater);
  }
}
