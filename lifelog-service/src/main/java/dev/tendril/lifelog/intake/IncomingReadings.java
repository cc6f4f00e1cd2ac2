package dev.tendril.lifelog.intake;

import dev.tendril.model.ReadingSource.Shard;
import dev.tendril.model.columns.ReadingColumns;
import dev.tendril.model.events.Batch;
import dev.tendril.model.events.Batch.Part;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The parts (chunks of uploads) that share one commit, with their readings joined into one batch.
 * It does the work that needs no lock.
 */
final class IncomingReadings {
  private record Key(int subject, long time, long identity) {}

  private final Shard shard;
  private final @Nullable Duration retention;
  private final String type;
  private final List<Part> parts;
  private final ReadingColumns readings;
  private final int[] starts;
  private final int[] firstEqualRows;

  IncomingReadings(Shard shard, @Nullable Duration retention, String type, List<Part> parts) {
    this.shard = shard;
    this.retention = retention;
    this.type = type;
    this.parts = parts;
    readings = ReadingColumns.concat(parts.stream().map(Part::readings).toList());
    starts = new int[parts.size() + 1];
    for (int part = 0; part < parts.size(); part++) {
      starts[part + 1] = starts[part] + parts.get(part).readings().size();
    }
    firstEqualRows = new int[readings.size()];
    if (timesAscend()) {
      Arrays.setAll(firstEqualRows, row -> row);
    } else {
      Map<Key, Integer> first = new HashMap<>(2 * readings.size());
      Arrays.setAll(firstEqualRows, row -> first.computeIfAbsent(keyOf(row), key -> row));
    }
  }

  String source() {
    return shard.source();
  }

  /** A message for the same queue that has only this part. */
  Batch batchOf(Part part) {
    return new Batch(shard, type, List.of(part), null);
  }

  /** The cut-off time: readings before it are past their source's retention. */
  Instant oldestKept(Instant now) {
    return retention == null ? Instant.MIN : now.minus(retention);
  }

  boolean anyExpired(Instant now) {
    return !readings.isEmpty() && readings.earliest().isBefore(oldestKept(now));
  }

  String type() {
    return type;
  }

  List<Part> parts() {
    return parts;
  }

  ReadingColumns readings() {
    return readings;
  }

  /** The first row of the part at this place in {@link #parts}. */
  int start(int part) {
    return starts[part];
  }

  /** The row after the part's last. */
  int end(int part) {
    return starts[part + 1];
  }

  /** The first row with the same subject, time and identity, which may be the row itself. */
  int firstEqualTo(int row) {
    return firstEqualRows[row];
  }

  private Key keyOf(int row) {
    return new Key(readings.subjectIndex(row), readings.timeMicros(row), readings.identity(row));
  }

  /** Whether each subject's rows are in strict time order, so that no two can be equal. */
  private boolean timesAscend() {
    long[] latest = new long[readings.subjects().size()];
    Arrays.fill(latest, Long.MIN_VALUE);
    for (int row = 0; row < readings.size(); row++) {
      if (readings.timeMicros(row) <= latest[readings.subjectIndex(row)]) {
        return false;
      }
      latest[readings.subjectIndex(row)] = readings.timeMicros(row);
    }
    return true;
  }
}
