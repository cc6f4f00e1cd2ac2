package dev.tendril.dpl.movement;

import java.util.function.Consumer;

/**
 * Leaves out wild fixes: up to three in a row that a track jumps to and back from, much faster than
 * it moves around them. Only a fix's four neighbours on each side decide that.
 */
final class WildFixFilter {
  private static final int LONGEST_RUN = 3;
  private static final int NEIGHBOURS = LONGEST_RUN + 1;
  private static final double SPEED_RATIO = 3;

  /** A longer way out and back may be a real journey, if the tracker seldom reports. */
  private static final double LONGEST_DETOUR_SECONDS = 900;

  /** In metres a second. A jump this fast needs no quick return to be wild. */
  private static final double FASTER_THAN_DRIVING = 70;

  private static final int RING = 8;

  private final StayRule rule;
  private final Consumer<TrackFix> kept;

  /** The latest fixes, with the length and speed of the leg that leads to each. */
  private final TrackFix[] fixes = new TrackFix[RING];

  private final double[] metres = new double[RING];
  private final double[] speeds = new double[RING];
  private long count;
  private long judged;
  private long nextKept;

  /** In a track whose start is cut off, the first fixes lack neighbours and are left out too. */
  WildFixFilter(StayRule rule, boolean cutOff, Consumer<TrackFix> kept) {
    this.rule = rule;
    this.kept = kept;
    nextKept = cutOff ? NEIGHBOURS : 0;
  }

  void add(TrackFix fix) {
    if (count > 0) {
      TrackFix previous = fix(count - 1);
      metres[slot(count)] = previous.metresTo(fix);
      speeds[slot(count)] = metres[slot(count)] / previous.secondsTo(fix);
    }
    fixes[slot(count++)] = fix;
    if (count - judged > NEIGHBOURS) {
      judge(judged++);
    }
  }

  void finish() {
    while (judged < count) {
      judge(judged++);
    }
  }

  private void judge(long index) {
    if (index == 0 || index == count - 1) {
      skipIfWildEnd(index);
    } else if (isJump(index)) {
      skipWildRuns(index);
    }
    if (index >= nextKept) {
      kept.accept(fix(index));
    }
  }

  /** A track's first or last fix has one jump, and one leg to compare that with. */
  private void skipIfWildEnd(long index) {
    long jump = index == 0 ? 1 : index;
    long beside = index == 0 ? 2 : index - 1;
    if (count > 2
        && isJump(jump)
        && speed(jump) > Math.max(FASTER_THAN_DRIVING, SPEED_RATIO * speed(beside))) {
      nextKept = Math.max(nextKept, index + 1);
    }
  }

  private void skipWildRuns(long first) {
    for (long after = first + 1; after <= first + LONGEST_RUN && after < count; after++) {
      if (isJump(after) && isWild(first, after)) {
        nextKept = Math.max(nextKept, after);
      }
      if (!rule.near(fix(first), fix(after))
          || fix(after).time() - fix(first).time() >= rule.duration()) {
        return;
      }
    }
  }

  private boolean isWild(long first, long after) {
    double jumps = Math.min(speed(first), speed(after));
    double around =
        first < 2 || after + 1 == count ? 0 : Math.min(speed(first - 1), speed(after + 1));
    TrackFix before = fix(first - 1);
    return jumps > SPEED_RATIO * around
        && jumps > SPEED_RATIO * before.speedTo(fix(after))
        && (jumps > FASTER_THAN_DRIVING || before.secondsTo(fix(after)) <= LONGEST_DETOUR_SECONDS);
  }

  private boolean isJump(long to) {
    return metres[slot(to)] > rule.radius();
  }

  private double speed(long to) {
    return speeds[slot(to)];
  }

  private TrackFix fix(long index) {
    return fixes[slot(index)];
  }

  private static int slot(long index) {
    return (int) (index & (RING - 1));
  }
}
