package dev.tendril.lifelog.subjects;

import dev.tendril.history.segments.LoggedReading;
import dev.tendril.model.Point;
import java.util.ArrayList;
import java.util.List;

/** Collects readings up to a count, or about 4 MB of values: one reading can be a megabyte. */
final class ReadingChunk {
  private final List<LoggedReading> readings = new ArrayList<>();
  private final int limit;
  private long bytes;

  ReadingChunk(int limit) {
    this.limit = limit;
  }

  /** Adds the reading, and returns whether there is room for another. */
  boolean add(LoggedReading reading) {
    readings.add(reading);
    reading.values().map().forEach((item, value) -> bytes += item.length() + sizeOf(value));
    return !full();
  }

  boolean full() {
    return readings.size() >= limit || bytes >= SizeLimitedPage.BYTES;
  }

  List<LoggedReading> readings() {
    return readings;
  }

  private static int sizeOf(Object value) {
    return value instanceof Number || value instanceof Point ? 16 : value.toString().length();
  }
}
