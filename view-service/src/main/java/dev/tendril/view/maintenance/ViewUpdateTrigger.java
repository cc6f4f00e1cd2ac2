package dev.tendril.view.maintenance;

import dev.tendril.history.log.ChangeFeed;
import dev.tendril.history.log.ChangeLogReader;
import dev.tendril.model.events.ChangeSet;
import dev.tendril.model.events.LifelogChange;
import dev.tendril.platform.leases.Lease;
import dev.tendril.view.maintenance.ViewMaintainer.Position;
import dev.tendril.view.maintenance.ViewMaintainer.SkippableRange;
import java.time.Duration;
import java.util.Optional;

/**
 * Watches the change log and decides when to update one view: at once after an idle period, four
 * times a second under load so readings share a write, and rarely while only other types change.
 */
final class ViewUpdateTrigger implements Runnable {
  private static final Duration BUSY_INTERVAL = Duration.ofMillis(250);

  /** How often an unaffected view stores its change number, which lets the log be pruned. */
  private static final Duration IDLE_INTERVAL = Duration.ofSeconds(10);

  /** Update the view after this many changes, while the change log's cache still holds them. */
  private static final int MOST_WAITING = 10_000;

  private final Lease lease;
  private final ViewMaintainer maintainer;
  private final ChangeFeed feed;
  private final Runnable moved;
  private volatile long seen = Long.MAX_VALUE;
  private volatile boolean redefined;

  ViewUpdateTrigger(Lease lease, ViewMaintainer maintainer, ChangeFeed feed, Runnable moved) {
    this.lease = lease;
    this.maintainer = maintainer;
    this.feed = feed;
    this.moved = moved;
  }

  /** The last change number seen; Long.MAX_VALUE once stopped, so it never seems behind. */
  long seen() {
    return seen;
  }

  /** Forces an update after the view or a type is redefined, which the change log does not show. */
  void redefined() {
    redefined = true;
  }

  @Override
  public void run() {
    try {
      Optional<Position> position = maintainer.advance(lease, null);
      while (position.isPresent()) {
        position = maintainer.advance(lease, awaitWork(position.get()));
      }
    } catch (Lease.LostException expected) {
      // Another instance now follows the view, and this follower is about to be cancelled.
    } finally {
      seen = Long.MAX_VALUE;
    }
  }

  /** Blocks until an update is due, and returns the range of changes that it can skip. */
  private SkippableRange awaitWork(Position stored) {
    long since = System.nanoTime();
    long quiet = stored.number();
    boolean concerned = false;
    int waiting = 0;
    markSeen(quiet);
    try {
      while (!redefined && waiting < MOST_WAITING) {
        Duration passed = Duration.ofNanos(System.nanoTime() - since);
        if (passed.compareTo(concerned ? BUSY_INTERVAL : IDLE_INTERVAL) >= 0
            && seen > stored.number()) {
          break;
        }
        for (ChangeSet set :
            feed.await(seen, concerned ? BUSY_INTERVAL.minus(passed) : BUSY_INTERVAL)) {
          concerned = concerned || set.entries().stream().anyMatch(each -> concerns(each, stored));
          if (concerned) {
            waiting += set.changes().size();
          } else {
            quiet = set.number();
          }
          markSeen(set.number());
        }
      }
    } catch (ChangeLogReader.PrunedException expected) {
      // The log no longer has those changes. The next update notices too, and rebuilds the view.
    }
    redefined = false;
    return new SkippableRange(stored, quiet);
  }

  private void markSeen(long number) {
    seen = number;
    moved.run();
  }

  /** Whether the change affects the view. A subject's deletion does, as it waits for all views. */
  private static boolean concerns(LifelogChange change, Position position) {
    return change instanceof LifelogChange.Purged
        || (change instanceof LifelogChange.AddedBatch batch
            && position.types().contains(batch.type()))
        || (change instanceof LifelogChange.OfSubject about
            && position.types().contains(about.subject().type()));
  }
}
