package dev.tendril.history.segments;

import com.google.common.collect.Comparators;
import dev.tendril.history.storage.SegmentFile;
import dev.tendril.model.NameRules;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** Notes the bounds of the readings that go into a segment (a file), in the order of their ids. */
final class SegmentBounds {
  private final Set<String> sources = new TreeSet<>();
  private long readings;
  private String firstId = "";
  private String lastId = "";
  private Instant earliest = Instant.MAX;
  private Instant latest = Instant.MIN;
  private long firstArrival = Long.MAX_VALUE;
  private long lastArrival = Long.MIN_VALUE;

  /** Returns its argument. */
  LoggedReading include(LoggedReading reading) {
    String id = reading.subject().id();
    if (readings++ == 0) {
      firstId = id;
    } else if (!id.equals(lastId) && NameRules.compare(id, lastId) < 0) {
      throw new IllegalStateException("The readings of a segment are out of order");
    }
    lastId = id;
    earliest = Comparators.min(earliest, reading.time());
    latest = Comparators.max(latest, reading.time());
    firstArrival = Math.min(firstArrival, reading.arrival());
    lastArrival = Math.max(lastArrival, reading.arrival());
    sources.add(reading.source());
    return reading;
  }

  long readings() {
    return readings;
  }

  Segment segment(SegmentFile file, String type, SegmentLayout layout) {
    return new Segment(
        file,
        type,
        readings,
        firstId,
        lastId,
        earliest,
        latest,
        firstArrival,
        lastArrival,
        List.copyOf(sources),
        layout);
  }
}
