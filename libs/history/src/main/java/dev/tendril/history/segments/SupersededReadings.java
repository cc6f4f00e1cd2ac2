package dev.tendril.history.segments;

import com.google.common.primitives.Longs;
import java.util.Arrays;
import java.util.List;

/** The readings whose copies in segments and in the change log must be skipped. */
public final class SupersededReadings {
  final List<Deletion> deletions;
  private final long[] revised;

  /** {@code revised} has the sorted arrivals of the readings that were corrected or erased. */
  public SupersededReadings(List<Deletion> deletions, long[] revised) {
    this.deletions = deletions;
    this.revised = revised;
  }

  static SupersededReadings deletedBy(List<Deletion> deletions) {
    return new SupersededReadings(deletions, new long[0]);
  }

  public boolean contains(LoggedReading reading) {
    return Arrays.binarySearch(revised, reading.arrival()) >= 0
        || Deletion.anyHides(deletions, reading);
  }

  /** The arrivals of revised readings within the segment's bounds. */
  List<Long> revisedIn(Segment segment) {
    return Longs.asList(revised)
        .subList(countBelow(segment.firstArrival()), countBelow(segment.lastArrival() + 1));
  }

  private int countBelow(long arrival) {
    int found = Arrays.binarySearch(revised, arrival);
    return found >= 0 ? found : -found - 1;
  }
}
