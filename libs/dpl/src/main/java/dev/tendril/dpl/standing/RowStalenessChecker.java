package dev.tendril.dpl.standing;

import static dev.tendril.dpl.standing.OutageAwareClock.NEVER;

import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Decides which subjects of a row are stale, by the row's time, with two corrections:
 *
 * <ul>
 *   <li>A subject's own silence counts too, or the other subject's delayed readings would make a
 *       dead sensor look fresh.
 *   <li>A fresh row turns stale only through silence while the hub was healthy. After an outage or
 *       a backlog one subject always reports first, which says nothing about the other.
 * </ul>
 */
record RowStalenessChecker(
    SubjectValueLayout layout,
    OutageAwareClock hub,
    PlanEvaluator evaluator,
    RelatedSubjectIndex related,
    WatchedSubjectStore subjects) {

  /** Sets the match's {@code staleSides}, and returns when a subject first went stale, or NEVER. */
  long assess(SubjectMatchState match, long now) {
    long first = NEVER;
    match.staleSides = 0;
    for (int side = 0; side < layout.sides; side++) {
      WatchedSubject subject = match.tuple.on(side);
      long until = subject.freshUntil(layout.slotsRead[side]);
      if (isStale(subject, until, match, now)) {
        match.staleSides |= 1 << side;
        first = Math.min(first, until);
      }
    }
    return layout.folds ? Math.min(first, assessFolded(match, now)) : first;
  }

  /** The engine clock time at which a still fresh subject turns stale, if no reading arrives. */
  long due(SubjectMatchState match) {
    long due = NEVER;
    for (int side = 0; side < layout.sides; side++) {
      if ((match.staleSides & 1 << side) == 0) {
        WatchedSubject subject = match.tuple.on(side);
        long stale = subject.freshUntil(layout.slotsRead[side]) + 1;
        due =
            Math.min(
                due, Math.min(subject.due(stale, hub), hub.newest(match.tuple).due(stale, hub)));
      }
    }
    if (layout.folds) {
      for (WatchedSubject subject :
          Stream.concat(related.foldedInto(match.tuple).stream(), awaited(match)).toList()) {
        long stale = subject.due(freshUntil(subject) + 1, hub);
        due = stale > hub.healthy() ? Math.min(due, stale) : due;
      }
    }
    return due;
  }

  /**
   * Subjects that EXISTS or an aggregate reads make a row stale if it would not match without the
   * stale ones, or if its exit waits for a second reading from one of those.
   */
  private long assessFolded(SubjectMatchState match, long now) {
    Predicate<WatchedSubject> stale = it -> isStale(it, freshUntil(it), match, now);
    List<WatchedSubject> members = related.foldedInto(match.tuple).stream().filter(stale).toList();
    List<WatchedSubject> awaited = awaited(match).filter(stale).toList();
    if (members.isEmpty() && awaited.isEmpty()) {
      return NEVER;
    }
    evaluator.focus(match.tuple, now);
    boolean holds = evaluator.holds(match.binding);
    if (holds ? evaluator.holdsAmong(match.binding, stale.negate()) : awaited.isEmpty()) {
      return NEVER;
    }
    match.staleSides |= 1 << layout.sides;
    return (holds ? members : awaited).stream().mapToLong(this::freshUntil).max().orElse(NEVER);
  }

  private Stream<WatchedSubject> awaited(SubjectMatchState match) {
    return match.rows.values().stream()
        .map(RowStateMachine::awaited)
        .filter(Objects::nonNull)
        .map(subjects::find)
        .filter(Objects::nonNull);
  }

  private long freshUntil(WatchedSubject folded) {
    return IntStream.range(layout.sides, layout.relations)
        .filter(folded::fits)
        .mapToLong(it -> folded.freshUntil(layout.slotsRead[it]))
        .min()
        .orElse(NEVER);
  }

  private boolean isStale(WatchedSubject subject, long until, SubjectMatchState match, long now) {
    return subject.clock(hub) > until
        || (now > until && (subject.witnessed(hub) > until || !wasFresh(match)));
  }

  private static boolean wasFresh(SubjectMatchState match) {
    return match.rows.values().stream().anyMatch(row -> !row.stale());
  }
}
