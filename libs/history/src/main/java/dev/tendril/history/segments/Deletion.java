package dev.tendril.history.segments;

import dev.tendril.model.EpochMicros;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;

/**
 * Readings that are deleted, and so hidden, but still in segments (files of readings) or in the
 * change log. They are either all of one subject's, or one source's oldest.
 *
 * @param id the purged subject, or null
 * @param earliest with {@code latest}, bounds the times of that subject's readings, in microseconds
 * @param source the source whose readings have expired, or null
 * @param throughTime with {@code throughArrival}, the last expired reading in time order
 */
public record Deletion(
    long key,
    String type,
    long arrivedBefore,
    @Nullable String id,
    long earliest,
    long latest,
    @Nullable String source,
    Instant throughTime,
    long throughArrival) {

  public static List<Deletion> all(JdbcClient db) {
    return db.sql("SELECT * FROM lifelog.deletions ORDER BY key")
        .query(
            (row, index) ->
                new Deletion(
                    row.getLong("key"),
                    row.getString("type"),
                    row.getLong("arrived_before"),
                    row.getString("id"),
                    row.getLong("earliest"),
                    row.getLong("latest"),
                    row.getString("source"),
                    EpochMicros.toInstant(row.getLong("through_time")),
                    row.getLong("through_arrival")))
        .list();
  }

  public static boolean anyHides(List<Deletion> deletions, LoggedReading reading) {
    return !deletions.isEmpty() && deletions.stream().anyMatch(each -> each.hides(reading));
  }

  public boolean hides(LoggedReading reading) {
    return type.equals(reading.subject().type())
        && reading.arrival() < arrivedBefore
        && (id != null
            ? id.equals(reading.subject().id())
            : reading.source().equals(source) && reaches(reading.time(), reading.arrival()));
  }

  /** Whether it may hide some of the segment's readings. */
  public boolean touches(Segment segment) {
    return type.equals(segment.type())
        && segment.firstArrival() < arrivedBefore
        && (id != null
            ? segment.spans(id)
                && earliest <= EpochMicros.of(segment.latest())
                && latest >= EpochMicros.of(segment.earliest())
            : segment.sources().contains(source)
                && reaches(segment.earliest(), segment.firstArrival()));
  }

  /** Whether it surely hides all of the segment's readings. */
  public boolean covers(Segment segment) {
    return type.equals(segment.type())
        && segment.lastArrival() < arrivedBefore
        && (id != null
            ? id.equals(segment.firstId()) && id.equals(segment.lastId())
            : segment.sources().stream().allMatch(name -> name.equals(source))
                && reaches(segment.latest(), segment.lastArrival()));
  }

  private boolean reaches(Instant time, long arrival) {
    return time.isBefore(throughTime) || (time.equals(throughTime) && arrival <= throughArrival);
  }
}
