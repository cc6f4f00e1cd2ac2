package dev.tendril.dpl.standing;

import static dev.tendril.dpl.standing.HubClock.NEVER;

/** The subjects of a row, and the row's time. With one relation, the two are the same. */
record Pair(Subject first, Subject second) {
  Subject on(int side) {
    return side == 0 ? first : second;
  }

  /** The subject that gives the row its time; on a tie, the one heard last. */
  static Subject newest(Subject first, Subject second) {
    if (first.time != second.time) {
      return first.time > second.time ? first : second;
    }
    return first.anchor >= second.anchor ? first : second;
  }

  Subject newest() {
    return newest(first, second);
  }

  /**
   * When the first of its items went stale, or {@link HubClock#NEVER} if none has. A subject's own
   * silence counts as well as the row's time, or the other subject's delayed readings would bring a
   * dead sensor back to life.
   */
  long staleAt(long now, Layout layout, HubClock hub) {
    return Math.min(staleAt(0, now, layout, hub), staleAt(layout.sides - 1, now, layout, hub));
  }

  private long staleAt(int side, long now, Layout layout, HubClock hub) {
    long until = on(side).freshUntil(layout.slotsRead[side]);
    return Math.max(now, on(side).clock(hub)) > until ? until : NEVER;
  }

  /** A bit for each side that is stale. */
  int staleSides(long now, Layout layout, HubClock hub) {
    int stale = 0;
    for (int side = 0; side < layout.sides; side++) {
      stale |= staleAt(side, now, layout, hub) == NEVER ? 0 : 1 << side;
    }
    return stale;
  }

  /** What the hub's clock will show when one more side goes stale, if nothing arrives. */
  long staleDue(int staleSides, Layout layout) {
    long due = NEVER;
    for (int side = 0; side < layout.sides; side++) {
      if ((staleSides & 1 << side) == 0) {
        long stale = on(side).freshUntil(layout.slotsRead[side]) + 1;
        due = Math.min(due, Math.min(on(side).due(stale), newest().due(stale)));
      }
    }
    return due;
  }
}
