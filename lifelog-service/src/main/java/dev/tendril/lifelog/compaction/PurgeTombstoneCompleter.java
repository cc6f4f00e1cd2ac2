package dev.tendril.lifelog.compaction;

import dev.tendril.history.segments.Deletion;
import dev.tendril.history.segments.ReadingFilter;
import dev.tendril.history.segments.Segment;
import dev.tendril.history.segments.SegmentScan;
import dev.tendril.history.segments.SupersededReadings;
import dev.tendril.history.storage.SegmentCache;
import dev.tendril.lifelog.journal.LifelogWriter;
import dev.tendril.lifelog.journal.PurgeTombstone;
import dev.tendril.model.SubjectId;
import dev.tendril.platform.JdbcColumnConverter;
import dev.tendril.platform.trust.HashFunctions;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.LongStream;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/**
 * A purged subject's tombstone lists its future-dated readings, so that they are not stored again.
 * This adds those of a segment (a Parquet file) that could not be read when the purge began.
 */
@Component
final class PurgeTombstoneCompleter {
  private static final SupersededReadings NONE = new SupersededReadings(List.of(), new long[0]);

  private final JdbcClient db;
  private final LifelogWriter lifelog;
  private final SegmentCache cache;

  PurgeTombstoneCompleter(JdbcClient db, LifelogWriter lifelog, SegmentCache cache) {
    this.db = db;
    this.lifelog = lifelog;
    this.cache = cache;
  }

  /** Whether the segment must be read before the deletion's readings are removed from it. */
  boolean needs(Segment segment, Deletion deletion) {
    return unread(segment, deletion).isPresent();
  }

  /** Throws what {@link SegmentCache#pin} does. */
  void complete(Segment segment, Deletion deletion) {
    Optional<ReadingFilter> unread = unread(segment, deletion);
    if (unread.isPresent()) {
      LongStream.Builder ahead = LongStream.builder();
      try (SegmentScan scan = new SegmentScan(cache, segment, unread.get(), NONE)) {
        scan.forEachRemaining(
            each -> ahead.add(PurgeTombstone.fingerprint(each.time(), each.identity())));
      }
      long[] fingerprints = ahead.build().toArray();
      lifelog.write(tx -> tx.tombstones().addFingerprints(subjectOf(deletion), fingerprints));
    }
  }

  private Optional<ReadingFilter> unread(Segment segment, Deletion deletion) {
    if (deletion.id() == null || !deletion.touches(segment)) {
      return Optional.empty();
    }
    SubjectId subject = subjectOf(deletion);
    return db.sql(
            "SELECT purged FROM tombstones WHERE subject_hash = ? AND unread_through IS NOT NULL")
        .param(HashFunctions.tombstone(subject))
        .query((row, index) -> JdbcColumnConverter.instant(row, "purged"))
        .optional()
        .map(
            purged ->
                PurgeTombstone.datedAhead(subject, purged).arrivedBefore(deletion.arrivedBefore()))
        .filter(segment::mayMatch);
  }

  private static SubjectId subjectOf(Deletion purge) {
    return new SubjectId(purge.type(), Objects.requireNonNull(purge.id()));
  }
}
