package dev.tendril.dpl.standing;

import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.model.TypeCatalog;
import java.util.List;

/** Creates the components of one standing query engine and wires them together. */
final class QueryEngineComponents {
  final SubjectValueLayout layout;
  final OutageAwareClock hub;
  final WatchedSubjectStore subjects;
  final BoundQueryPool bindings;
  final PlanEvaluator evaluator;
  final JoinIndex joinIndex;
  final RelatedSubjectIndex related;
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
  final RowNonMatchChecker evidence;
  final CandidateRuleFinder ruleFinder;
  final UnplacedSubjectExamples unplaced;
  final EngineMemoryLimiter memory;

  QueryEngineComponents(
      QueryPlan plan,
      TypeCatalog catalog,
      EngineCheckpoint.Clock clock,
      StandingQueryListener listener,
      int mostJoinedRows) {
    this(
        new SubjectValueLayout(plan, List.of()),
        catalog,
        new OutageAwareClock(clock),
        new EngineMemoryLimiter(listener),
        listener,
        mostJoinedRows);
  }

  private QueryEngineComponents(
      SubjectValueLayout layout,
      TypeCatalog catalog,
      OutageAwareClock hub,
      EngineMemoryLimiter memory,
      StandingQueryListener listener,
      int mostJoinedRows) {
    this.layout = layout;
    this.hub = hub;
    this.memory = memory;
    limits = new StandingQueryLimits(layout, mostJoinedRows);
    subjects = new WatchedSubjectStore(layout, catalog);
    bindings = new BoundQueryPool(layout);
    related = new RelatedSubjectIndex(layout, hub, subjects, bindings);
    evaluator = new PlanEvaluator(layout, hub, related);
    joinIndex = JoinIndex.of(layout, hub, bindings, evaluator);
    heldRows = new WithheldDataRowFinder(layout, subjects, bindings, evaluator, joinIndex);
    notices = new NoticeBuffer(listener);
    evidence = new RowNonMatchChecker(layout, hub, evaluator, heldRows, related);
    ruleFinder = new CandidateRuleFinder(layout, hub, bindings, evaluator);
    statuses = new UnreliableSubjectTracker(layout, hub, bindings, evaluator);
    possibleRows =
        new UncertainRowTracker(
            layout, subjects, bindings, ruleFinder, joinIndex, related, evidence, notices);
    unplaced = new UnplacedSubjectExamples(statuses.missingPlaces, bindings, notices);
    WithheldJoinKeyCounter heldKeys = new WithheldJoinKeyCounter(layout, bindings, heldRows);
    verdicts =
        new VerdictCalculator(
            layout,
            hub,
            evaluator,
            statuses,
            heldKeys,
            possibleRows,
            unplaced,
            notices,
            joinIndex,
            related);
    rows =
        new MatchedRowTracker(layout, hub, evaluator, evidence, notices, limits, related, subjects);
    join =
        new JoinEvaluator(
            layout,
            hub,
            bindings,
            evaluator,
            ruleFinder,
            joinIndex,
            related,
            heldRows,
            rows,
            limits);
    updater =
        new SubjectUpdater(
            layout, hub, subjects, evaluator, joinIndex, related, heldRows, verdicts);
    selfAlarms = new SelfSilenceMonitor(layout, hub, notices, rows, updater);
  }

  /** The components for another plan, which has this one's item slots, clock and memory. */
  QueryEngineComponents sharing(QueryPlan plan, StandingQueryListener listener) {
    SubjectValueLayout same = new SubjectValueLayout(plan, List.of(layout.items));
    if (same.items.length > layout.items.length) {
      throw new IllegalArgumentException("The plan reads an item that the shared subjects lack");
    }
    return new QueryEngineComponents(
        same, subjects.catalog(), hub, memory, listener, StandingQueryLimits.JOINED_ROWS);
  }

  /** Estimates the size in memory, in bytes. */
  long footprint() {
    return subjects.footprint()
        + (long) rows.count() * EngineMemoryLimiter.ROW_BYTES
        + (long) possibleRows.count() * EngineMemoryLimiter.DOUBT_BYTES;
  }
}
