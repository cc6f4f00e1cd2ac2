package dev.tendril.history.segments;

import com.google.common.collect.FluentIterable;
import dev.tendril.model.EpochMicros;
import dev.tendril.model.ItemValues;
import dev.tendril.model.SubjectId;
import dev.tendril.model.columns.ReadingColumns;
import dev.tendril.model.events.ChangeSet;
import dev.tendril.model.events.LifelogChange.AddedBatch;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** Points at one reading in a batch of the change log, which is far smaller than the reading. */
public record BatchRow(AddedBatch batch, int row, long arrival) {
  /**
   * The change set's matching readings, in the order of arrival, with at least the wanted items.
   */
  public static Iterable<LoggedReading> readings(ChangeSet set, ReadingFilter filter) {
    return FluentIterable.from(candidates(set, filter))
        .transform(row -> row.reading(filter.needsValues()))
        .filter(filter::matches);
  }

  /** The rows that have the filter's types, subjects and times. */
  static List<BatchRow> candidates(ChangeSet set, ReadingFilter filter) {
    List<BatchRow> rows = new ArrayList<>();
    int place = 0;
    for (AddedBatch batch : set.batches()) {
      ReadingColumns readings = batch.readings();
      if (filter.types.contains(batch.type())
          && EpochMicros.of(readings.latest()) >= filter.earliest()
          && EpochMicros.of(readings.earliest()) <= filter.latest()) {
        for (int row = 0; row < readings.size(); row++) {
          if (filter.admits(readings.subject(row), readings.timeMicros(row))) {
            rows.add(new BatchRow(batch, row, ChangeSet.arrival(set.number(), place + row)));
          }
        }
      }
      place += readings.size();
    }
    return rows;
  }

  String id() {
    return batch.readings().subject(row);
  }

  long timeMicros() {
    return batch.readings().timeMicros(row);
  }

  long identity() {
    return batch.readings().identity(row);
  }

  Instant received() {
    return batch.received(row);
  }

  int algorithm() {
    return batch.algorithm(row);
  }

  ItemValues values() {
    return batch.readings().values(row);
  }

  LoggedReading reading(boolean withValues) {
    return new LoggedReading(
        new SubjectId(batch.type(), id()),
        batch.readings().time(row),
        identity(),
        received(),
        arrival,
        batch.source(),
        algorithm(),
        withValues ? values() : ItemValues.NONE,
        false);
  }
}
