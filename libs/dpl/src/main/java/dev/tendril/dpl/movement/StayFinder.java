package dev.tendril.dpl.movement;

import dev.tendril.api.ApiException;
import java.util.ArrayList;
import java.util.List;

/**
 * Says of each leg between two fixes whether it is at rest, which is when it is part of a stay. A
 * stay runs from any fix to the first one that is the rule's duration later, if all of those are
 * within the radius of the first. So unlike in a greedy search, the distant past changes nothing.
 */
final class StayFinder {
  /** Receives every leg, in order. */
  interface Listener {
    /**
     * Legs at rest, between these fixes.
     *
     * @param place where the subject was halfway through the stay that ends with them
     */
    void rested(List<TrackFix> fixes, TrackFix place);

    void moved(TrackFix from, TrackFix to);
  }

  private static final int MOST_FIXES = 125_000;

  private final StayRule rule;
  private final Listener listener;
  private final List<TrackFix> fixes = new ArrayList<>();

  /** The index of the fix up to which legs have been reported. */
  private int reported;

  /** No stay that starts before this index can add to what was reported. */
  private int untried;

  /** The fix that last broke a stay. It is tried first, since it often breaks the next too. */
  private int outlier;

  StayFinder(StayRule rule, Listener listener) {
    this.rule = rule;
    this.listener = listener;
  }

  void add(TrackFix fix) {
    if (!fixes.isEmpty()) {
      TrackFix previous = fixes.get(fixes.size() - 1);
      if (rule.restedBetween(previous, fix) && !rule.near(previous, fix)) {
        fixes.add(previous.at(fix.time()));
      }
    }
    fixes.add(fix);
    while (fix.time() - fixes.get(reported).time() >= rule.duration()) {
      report();
    }
    dropReported();
  }

  void finish() {
    while (reported < fixes.size() - 1) {
      report();
    }
  }

  /** Tries the latest start first, so that a long rest costs one distance for each fix. */
  private void report() {
    int from = reported;
    int earliest = untried;
    untried = from + 1;
    for (int start = from; start >= earliest; start--) {
      long time = fixes.get(start).time();
      int end = firstAtOrAfter(time + rule.duration(), start);
      if (end < fixes.size() && isStay(start, end)) {
        TrackFix place = fixes.get(firstAtOrAfter(time + rule.duration() / 2 + 1, start) - 1);
        listener.rested(fixes.subList(from, end + 1), place);
        if (end > from) {
          reported = end;
          return;
        }
        break;
      }
    }
    listener.moved(fixes.get(from), fixes.get(from + 1));
    reported = from + 1;
  }

  private boolean isStay(int start, int end) {
    TrackFix first = fixes.get(start);
    if (outlier > start && outlier < end && !rule.near(first, fixes.get(outlier))) {
      return false;
    }
    for (int index = end; index > start; index--) {
      if (!rule.near(first, fixes.get(index))) {
        outlier = index;
        return false;
      }
    }
    return true;
  }

  private int firstAtOrAfter(long time, int from) {
    int low = from;
    int high = fixes.size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (fixes.get(middle).time() < time) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  private void dropReported() {
    int done = Math.min(untried, reported);
    if (done > fixes.size() / 2) {
      fixes.subList(0, done).clear();
      reported -= done;
      untried -= done;
      outlier -= done;
    }
    if (fixes.size() - reported > MOST_FIXES) {
      throw new ApiException(
          422, "A subject has over 125,000 fixes within a stop's duration. Give a shorter one.");
    }
  }
}
