package dev.tendril.dpl.standing;

import static dev.tendril.dpl.standing.HubClock.NEVER;

/**
 * Decides which sides of a row are stale. Row time decides, with two corrections:
 *
 * <ul>
 *   <li>A subject's own silence counts too, or the other subject's delayed readings would bring a
 *       dead sensor back to life.
 *   <li>A row that is fresh turns stale only by silence that the hub has witnessed. After an outage
 *       or a backlog one subject is always heard first, and that says nothing of the other.
 * </ul>
 */
final class Staleness {
  private final Layout layout;
  private final HubClock hub;

  Staleness(Layout layout, HubClock hub) {
    this.layout = layout;
    this.hub = hub;
  }

  /** Notes in the match which sides are stale, and returns when the first went so, if any did. */
  long assess(Match match, long now) {
    long first = NEVER;
    match.staleSides = 0;
    for (int side = 0; side < layout.sides; side++) {
      Subject subject = match.pair.on(side);
      long until = subject.freshUntil(layout.slotsRead[side]);
      if (subject.clock(hub) > until
          || (now > until && (subject.witnessed(hub) > until || !wasFresh(match)))) {
        match.staleSides |= 1 << side;
        first = Math.min(first, until);
      }
    }
    return first;
  }

  /** The soonest that the hub's clock can show one more side to be stale, if nothing arrives. */
  long due(Match match) {
    long due = NEVER;
    for (int side = 0; side < layout.sides; side++) {
      if ((match.staleSides & 1 << side) == 0) {
        Subject subject = match.pair.on(side);
        long stale = subject.freshUntil(layout.slotsRead[side]) + 1;
        due = Math.min(due, Math.min(subject.due(stale), match.pair.newest().due(stale)));
      }
    }
    return due;
  }

  private static boolean wasFresh(Match match) {
    return match.rows.values().stream().anyMatch(row -> !row.stale());
  }
}
