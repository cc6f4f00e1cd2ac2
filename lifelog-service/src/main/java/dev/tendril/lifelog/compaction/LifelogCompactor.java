package dev.tendril.lifelog.compaction;

import dev.tendril.history.LifelogReader;
import dev.tendril.history.segments.Deletion;
import dev.tendril.model.SubjectId;
import dev.tendril.model.events.ChangeSet;
import dev.tendril.platform.OutageException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/**
 * Decides when the tail (the readings that are only in the change log) is turned into segments
 * (Parquet files), and when segments are rewritten. All work is done in steps of one commit each,
 * so a kill loses one step at most, and no caller holds up the others for long.
 */
@Component
public final class LifelogCompactor {
  private static final Duration REWRITE_PERIOD = Duration.ofMinutes(1);

  /** Retention hides a few readings all the time, and removing any rewrites a whole segment. */
  private static final Duration DELETION_PERIOD = Duration.ofMinutes(15);

  private final CompactionLock lock;
  private final TailCompactor tail;
  private final SegmentRewriter segments;
  private final RetiredFileCollector retired;
  private final LifelogReader lifelog;
  private final JdbcClient db;
  private final Clock clock;
  private Instant nextRewrite;
  private Instant nextDeletion;

  LifelogCompactor(
      CompactionLock lock,
      TailCompactor tail,
      SegmentRewriter segments,
      RetiredFileCollector retired,
      LifelogReader lifelog,
      JdbcClient db,
      Clock clock) {
    this.lock = lock;
    this.tail = tail;
    this.segments = segments;
    this.retired = retired;
    this.lifelog = lifelog;
    this.db = db;
    this.clock = clock;
    nextRewrite = clock.instant().plus(REWRITE_PERIOD);
    nextDeletion = nextRewrite;
  }

  @Scheduled(fixedDelay = 2, timeUnit = TimeUnit.SECONDS)
  void compactWhatIsDue() {
    if (tail.isDue() || clock.instant().isAfter(nextRewrite)) {
      nextRewrite = clock.instant().plus(REWRITE_PERIOD);
      // The tail goes first, since every query reads all of it.
      while (lock.call(
          () ->
              tail.compactIfDue()
                  || applyDeletionsIfDue()
                  || segments.merge(false)
                  || segments.moveToObjectStore())) {
        retired.deleteUnneeded();
      }
      retired.deleteUnneeded();
    }
  }

  /** Compacts all readings stored so far. A damaged segment fails it, once the rest is done. */
  void compactAll() {
    long number = lifelog.head();
    segments.retryFailed();
    repeat(() -> tail.compactTowards(number));
    repeat(() -> segments.applyDeletions(madeBy(number)));
    repeat(() -> segments.merge(true) || segments.moveToObjectStore());
    retired.deleteUnneeded();
    segments.throwRecentFailure();
  }

  /**
   * Rewrites the segments that may hold a subject which this change purged. The change log is then
   * no longer needed for any reading up to it.
   */
  public void removePurged(SubjectId subject, long number) {
    Predicate<Deletion> purges =
        madeBy(number)
            .and(each -> each.type().equals(subject.type()) && subject.id().equals(each.id()));
    repeat(() -> tail.compactTowards(number));
    repeat(() -> segments.applyDeletions(purges));
    if (Deletion.all(db).stream().anyMatch(purges)) {
      segments.throwRecentFailure();
      throw new OutageException("A segment could not be rewritten yet.");
    }
  }

  /** Deletes the files of all replaced segments, even those that a backup of the database names. */
  public void deleteRetiredFiles() {
    retired.deleteAll();
  }

  private boolean applyDeletionsIfDue() {
    if (clock.instant().isBefore(nextDeletion)) {
      return false;
    }
    boolean rewritten = segments.applyDeletions(deletion -> true);
    if (!rewritten) {
      nextDeletion = clock.instant().plus(DELETION_PERIOD);
    }
    return rewritten;
  }

  private static Predicate<Deletion> madeBy(long number) {
    return deletion -> deletion.arrivedBefore() <= ChangeSet.arrival(number + 1, 0);
  }

  private void repeat(BooleanSupplier step) {
    boolean more;
    do {
      more = lock.call(step);
    } while (more);
  }
}
