package dev.tendril.dpl.standing;

import static dev.tendril.dpl.standing.OutageAwareClock.NEVER;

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
record RowStalenessChecker(SubjectValueLayout layout, OutageAwareClock hub) {

  /** Sets the match's {@code staleSides}, and returns when a subject first went stale, or NEVER. */
  long assess(SubjectMatchState match, long now) {
    long first = NEVER;
    match.staleSides = 0;
    for (int side = 0; side < layout.sides; side++) {
      WatchedSubject subject = match.pair.on(side);
      long until = subject.freshUntil(layout.slotsRead[side]);
      if (subject.clock(hub) > until
          || (now > until && (subject.witnessed(hub) > until || !wasFresh(match)))) {
        match.staleSides |= 1 << side;
        first = Math.min(first, until);
      }
    }
    return first;
  }

  /** The engine clock time at which a still fresh subject turns stale, if no reading arrives. */
  long due(SubjectMatchState match) {
    long due = NEVER;
    for (int side = 0; side < layout.sides; side++) {
      if ((match.staleSides & 1 << side) == 0) {
        WatchedSubject subject = match.pair.on(side);
        long stale = subject.freshUntil(layout.slotsRead[side]) + 1;
        due = Math.min(due, Math.min(subject.due(stale, hub), match.pair.newest().due(stale, hub)));
      }
    }
    return due;
  }

  private static boolean wasFresh(SubjectMatchState match) {
    return match.rows.values().stream().anyMatch(row -> !row.stale());
  }
}
