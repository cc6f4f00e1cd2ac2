package dev.tendril.lifelog.journal;

import dev.tendril.model.UnitConverter;
import dev.tendril.platform.JdbcColumnConverter;
import java.time.Clock;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Deletes old change log entries that every consumer has committed, and old batch counts. */
@Component
final class ChangeLogPruner {
  /** How long batch counts are kept. Readings redelivered later are reported as duplicates. */
  private static final Duration OUTCOME_TTL = Duration.ofDays(7);

  private static final int CHUNK_SIZE = 2_000;

  private final JdbcClient db;
  private final ChangeLogConsumerTracker followers;
  private final Clock clock;
  private final Duration kept;

  ChangeLogPruner(
      JdbcClient db,
      ChangeLogConsumerTracker followers,
      Clock clock,
      @Value("${tendril.change-log.keep:24h}") String kept) {
    this.db = db;
    this.followers = followers;
    this.clock = clock;
    this.kept = UnitConverter.duration(kept);
  }

  @Scheduled(fixedDelay = 5, timeUnit = TimeUnit.MINUTES)
  void prune() {
    db.sql("DELETE FROM outcomes WHERE committed < ?")
        .param(JdbcColumnConverter.timestamp(clock.instant().minus(OUTCOME_TTL)))
        .update();
    for (long through = expiredChunkEnd(); through > 0; through = expiredChunkEnd()) {
      long stored = followers.stored();
      db.sql("DELETE FROM changes WHERE number <= ?").param(Math.min(through, stored)).update();
      if (stored < through) {
        return;
      }
    }
  }

  /** The highest expired number in the log's oldest chunk, or 0 if none has expired. */
  private long expiredChunkEnd() {
    return db.sql(
            """
            SELECT coalesce(max(number), 0) FROM (SELECT number, committed FROM changes ORDER BY number LIMIT ?) first
            WHERE committed < ?
            """)
        .params(CHUNK_SIZE, JdbcColumnConverter.timestamp(clock.instant().minus(kept)))
        .query(Long.class)
        .single();
  }
}
