package dev.tendril.lifelog.compaction;

import com.google.common.collect.Lists;
import dev.tendril.history.log.ChangeLogReader;
import dev.tendril.history.segments.Deletion;
import dev.tendril.history.segments.Segment;
import dev.tendril.history.segments.SegmentWriter;
import dev.tendril.history.storage.SegmentStore;
import dev.tendril.model.events.ChangeSet;
import dev.tendril.platform.JdbcColumnConverter;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/**
 * Turns the oldest part of the tail, the readings that are only in the change log so far, into a
 * segment (a Parquet file) for each type.
 */
@Component
final class TailCompactor {
  private static final int MAX_READINGS = 250_000;

  /** Measured as if decoded, which is more than the range's bytes take while it is held. */
  private static final int MAX_BYTES = 80 << 20;

  private static final int MAX_ROWS = 20_000;
  private static final Duration MAX_AGE = Duration.ofMinutes(1);

  /** The first rows of the tail, up to and including the one that reaches a limit. */
  private static final String RANGE =
      """
      SELECT min(number) - 1 AS after, max(number) AS through, min(committed) AS oldest,
        sum(readings) >= :readings OR sum(bytes) >= :bytes OR count(*) >= :rows AS is_full
      FROM (
        SELECT *, sum(readings) OVER upto - readings AS readings_before,
          sum(bytes) OVER upto - bytes AS bytes_before
        FROM (
          SELECT number, committed, readings, footprint AS bytes FROM changes
          WHERE number > (SELECT compacted FROM head) ORDER BY number LIMIT :rows
        ) tail WINDOW upto AS (ORDER BY number)
      ) summed WHERE readings_before < :readings AND bytes_before < :bytes HAVING count(*) > 0
      """;

  private record LogRange(long after, long through, Instant oldest, boolean full) {}

  private final JdbcClient db;
  private final ChangeLogReader log;
  private final SegmentStore store;
  private final SegmentWriter writer;
  private final ManifestCommitter manifest;
  private final Clock clock;

  TailCompactor(
      JdbcClient db,
      ChangeLogReader log,
      SegmentStore store,
      SegmentWriter writer,
      ManifestCommitter manifest,
      Clock clock) {
    this.db = db;
    this.log = log;
    this.store = store;
    this.writer = writer;
    this.manifest = manifest;
    this.clock = clock;
  }

  boolean isDue() {
    return nextRange().filter(this::isDue).isPresent();
  }

  /** Compacts one range if it is large or old enough, and returns whether it did. */
  boolean compactIfDue() {
    Optional<LogRange> range = nextRange().filter(this::isDue);
    range.ifPresent(this::compact);
    return range.isPresent();
  }

  /** Compacts one range unless the tail starts after this change, and returns whether it did. */
  boolean compactTowards(long number) {
    Optional<LogRange> range = nextRange().filter(next -> next.after() < number);
    range.ifPresent(this::compact);
    return range.isPresent();
  }

  private boolean isDue(LogRange range) {
    return range.full() || range.oldest().plus(MAX_AGE).isBefore(clock.instant());
  }

  private Optional<LogRange> nextRange() {
    return db.sql(RANGE)
        .param("readings", MAX_READINGS)
        .param("bytes", MAX_BYTES)
        .param("rows", MAX_ROWS)
        .query(
            (row, index) ->
                new LogRange(
                    row.getLong("after"),
                    row.getLong("through"),
                    JdbcColumnConverter.instant(row, "oldest"),
                    row.getBoolean("is_full")))
        .optional();
  }

  private void compact(LogRange range) {
    List<String> types =
        db.sql("SELECT DISTINCT unnest(types) FROM changes WHERE number > ? AND number <= ?")
            .params(range.after(), range.through())
            .query((row, index) -> row.getString(1))
            .list();
    List<Deletion> deletions = Deletion.all(db);
    List<Segment> written = new ArrayList<>();
    if (!types.isEmpty()) {
      store.failIfDown();
      List<ChangeSet> sets = Lists.newArrayList(log.between(range.after(), range.through(), types));
      types.forEach(type -> writer.fromLog(type, sets, deletions).ifPresent(written::add));
    }
    manifest.addFromLog(range.after(), range.through(), written, deletions);
  }
}
