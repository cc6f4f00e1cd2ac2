package dev.tendril.lifelog.compaction;

import static java.util.Comparator.comparing;

import dev.tendril.history.segments.Segment;
import java.util.List;

/**
 * Chooses small segments (Parquet files of readings) to merge into one. It takes only neighbours in
 * time, so that each segment spans a period, and a query of another period can skip it.
 */
final class MergePlanner {
  private static final long TARGET_READINGS = 2_000_000;
  private static final long TARGET_BYTES = 96 << 20;

  /** A smaller segment counts as this share of the target, since rewriting it costs as much. */
  private static final double LEAST_SIZE = 0.005;

  private static final int USUAL_INPUTS = 8;
  private static final int MOST_INPUTS = 12;

  private MergePlanner() {}

  /**
   * Returns the next segments to merge, or none.
   *
   * @param eager merge any two small neighbours; otherwise wait for enough of a similar size, so
   *     that a reading is rewritten only a few times
   */
  static List<Segment> next(List<Segment> segments, boolean eager) {
    List<Segment> ordered =
        segments.stream().sorted(comparing(Segment::type).thenComparing(Segment::latest)).toList();
    for (int first = 0; first < ordered.size(); first++) {
      int chosenEnd = first;
      double total = 0;
      double largest = 0;
      for (int last = first; last < ordered.size() && total < 1; last++) {
        int count = last - first + 1;
        double size = size(ordered.get(last));
        if (count > MOST_INPUTS
            || size >= 0.5
            || !ordered.get(last).type().equals(ordered.get(first).type())) {
          break;
        }
        total += size;
        largest = Math.max(largest, size);
        if (eager ? count > 1 : total >= 1 || (count >= USUAL_INPUTS && largest * 3 <= total)) {
          chosenEnd = last + 1;
        }
      }
      if (chosenEnd > first) {
        return ordered.subList(first, chosenEnd);
      }
    }
    return List.of();
  }

  /** As a share of the target. */
  private static double size(Segment segment) {
    double readings = (double) segment.readings() / TARGET_READINGS;
    double bytes = (double) segment.file().bytes() / TARGET_BYTES;
    return Math.max(LEAST_SIZE, Math.max(readings, bytes));
  }
}
