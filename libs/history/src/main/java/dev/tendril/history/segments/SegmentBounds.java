package dev.tendril.history.segments;

import com.google.common.collect.Comparators;
import dev.tendril.history.duckdb.DuckDbSession;
import dev.tendril.history.storage.SegmentFile;
import dev.tendril.model.EpochMicros;
import dev.tendril.model.NameRules;
import dev.tendril.model.columns.ReadingColumns;
import dev.tendril.model.events.LifelogChange.AddedBatch;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** Notes the bounds of the readings that go into a segment (a file). */
final class SegmentBounds {
  private final Set<String> sources = new TreeSet<>();
  private long readings;
  private String firstId = "";
  private String lastId = "";
  private Instant earliest = Instant.MAX;
  private Instant latest = Instant.MIN;
  private long firstArrival = Long.MAX_VALUE;
  private long lastArrival = Long.MIN_VALUE;

  /** Returns its argument. Readings must come in the order of their ids. */
  LoggedReading include(LoggedReading reading) {
    String id = reading.subject().id();
    if (!id.equals(lastId) && NameRules.compare(id, lastId) < 0) {
      throw new IllegalStateException("The readings of a segment are out of order");
    }
    includeId(id);
    includeTimes(reading.time(), reading.time());
    includeArrivals(reading.arrival(), reading.arrival());
    sources.add(reading.source());
    readings++;
    return reading;
  }

  void include(AddedBatch batch, long arrival) {
    ReadingColumns rows = batch.readings();
    rows.subjects().forEach(this::includeId);
    includeTimes(rows.earliest(), rows.latest());
    includeArrivals(arrival, arrival + rows.size() - 1);
    sources.add(batch.source());
    readings += rows.size();
  }

  void include(Segment segment) {
    includeId(segment.firstId());
    includeId(segment.lastId());
    includeTimes(segment.earliest(), segment.latest());
    includeArrivals(segment.firstArrival(), segment.lastArrival());
    sources.addAll(segment.sources());
    readings += segment.readings();
  }

  /** Includes the rows of a SELECT that has a segment's columns. */
  void include(DuckDbSession session, String select) {
    session.query(
        """
        SELECT source, count(*), min(id), max(id), epoch_us(min(time)), epoch_us(max(time)), min(arrival), max(arrival)
        FROM (%s) GROUP BY source
        """
            .formatted(select),
        chunk -> {
          for (int row = 0; row < chunk.rowCount(); row++) {
            sources.add(chunk.vector(0).getString(row));
            readings += chunk.vector(1).getLong(row);
            includeId(chunk.vector(2).getString(row));
            includeId(chunk.vector(3).getString(row));
            includeTimes(
                EpochMicros.toInstant(chunk.vector(4).getLong(row)),
                EpochMicros.toInstant(chunk.vector(5).getLong(row)));
            includeArrivals(chunk.vector(6).getLong(row), chunk.vector(7).getLong(row));
          }
        });
  }

  private void includeId(String id) {
    if (firstId.isEmpty() || NameRules.compare(id, firstId) < 0) {
      firstId = id;
    }
    if (NameRules.compare(id, lastId) > 0) {
      lastId = id;
    }
  }

  private void includeTimes(Instant first, Instant last) {
    earliest = Comparators.min(earliest, first);
    latest = Comparators.max(latest, last);
  }

  private void includeArrivals(long first, long last) {
    firstArrival = Math.min(firstArrival, first);
    lastArrival = Math.max(lastArrival, last);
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
