package dev.tendril.lifelog.journal;

import dev.tendril.model.UnitConverter;
import dev.tendril.platform.JdbcColumnConverter;
import dev.tendril.platform.OutageException;
import java.time.Clock;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/**
 * Deletes the change log entries that nothing needs: their readings are in segments (Parquet
 * files), current state is saved past them, and every consumer has committed them. It also deletes
 * old batch counts.
 */
@Component
public final class ChangeLogPruner {
  private static final Logger log = LoggerFactory.getLogger(ChangeLogPruner.class);

  /** How long batch counts are kept. Readings redelivered later are reported as duplicates. */
  private static final Duration OUTCOME_TTL = Duration.ofDays(7);

  private static final int CHUNK_SIZE = 2_000;

  private final JdbcClient db;
  private final LifelogWriter lifelog;
  private final ChangeLogConsumerTracker followers;
  private final Clock clock;
  private final Duration kept;

  ChangeLogPruner(
      JdbcClient db,
      LifelogWriter lifelog,
      ChangeLogConsumerTracker followers,
      Clock clock,
      @Value("${tendril.change-log.keep:1min}") String kept) {
    this.db = db;
    this.lifelog = lifelog;
    this.followers = followers;
    this.clock = clock;
    this.kept = UnitConverter.duration(kept);
  }

  @Scheduled(fixedDelay = 5, timeUnit = TimeUnit.MINUTES)
  void pruneOutcomes() {
    db.sql("DELETE FROM outcomes WHERE committed < ?")
        .param(JdbcColumnConverter.timestamp(clock.instant().minus(OUTCOME_TTL)))
        .update();
  }

  @Scheduled(fixedDelay = 20, timeUnit = TimeUnit.SECONDS)
  void pruneExpired() {
    long expired =
        db.sql("SELECT coalesce(max(number), 0) FROM changes WHERE committed < ?")
            .param(JdbcColumnConverter.timestamp(clock.instant().minus(kept)))
            .query(Long.class)
            .single();
    if (expired > 0) {
      delete(Math.min(expired, followers.stored()));
    }
  }

  /** Deletes entries of any age, unless a consumer is down and cannot say what it has read. */
  public void pruneNow() {
    try {
      saveAndDelete(followers.stored());
    } catch (OutageException e) {
      OutageException.log(log, "Pruning the change log", e);
    }
  }

  /** Deletes the entries up to a number, whatever their age. Returns false if one is needed yet. */
  public boolean pruneThrough(long number) {
    return followers.stored() >= number && saveAndDelete(number) == number;
  }

  private long saveAndDelete(long through) {
    lifelog.write(
        tx -> {
          tx.saveState();
          return true;
        });
    return delete(through);
  }

  /** Returns the number reached, which is lower if later entries are not yet compacted or saved. */
  private long delete(long consumed) {
    long through =
        db.sql("SELECT least(?, compacted, saved) FROM head")
            .param(consumed)
            .query(Long.class)
            .single();
    String chunk =
        """
        DELETE FROM changes
        WHERE number <= least(?, (SELECT min(number) FROM changes) + ?)
        """;
    String anyLeft = "SELECT EXISTS (SELECT FROM changes WHERE number <= ?)";
    while (db.sql(anyLeft).param(through).query(Boolean.class).single()) {
      db.sql(chunk).params(through, CHUNK_SIZE).update();
    }
    return through;
  }
}
