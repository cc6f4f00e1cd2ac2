package dev.tendril.lifelog.intake;

import dev.tendril.lifelog.journal.ChangeLogConsumerTracker;
import dev.tendril.platform.OutageException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;

/** Slows the bulk writes of one shard (input queue), so its backlog cannot delay others' alerts. */
final class BacklogThrottle {
  /** How many bulk writes the shard may be ahead of the slowest change log consumer. */
  private static final int MAX_AHEAD = 2;

  /** Caps each wait, so that a stuck consumer or a slow write cannot stop the shard. */
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(1);

  private final ChangeLogConsumerTracker followers;
  private final Deque<Long> ahead = new ArrayDeque<>();
  private long lastNumber;
  private long pauseUntil = System.nanoTime();

  BacklogThrottle(ChangeLogConsumerTracker followers) {
    this.followers = followers;
  }

  /** Blocks until this shard may make its next bulk write. */
  void awaitTurn() {
    try {
      TimeUnit.NANOSECONDS.sleep(pauseUntil - System.nanoTime());
      while (ahead.size() >= MAX_AHEAD) {
        followers.awaitHandled(ahead.remove(), LONGEST_PAUSE);
      }
    } catch (InterruptedException e) {
      throw OutageException.stopping(e);
    }
  }

  /** After a bulk write, schedules an equally long pause if other shards are writing too. */
  void wrote(long number, long nanos, boolean large) {
    if (large) {
      boolean others = number > lastNumber + 1;
      pauseUntil = System.nanoTime() + (others ? Math.min(nanos, LONGEST_PAUSE.toNanos()) : 0);
      ahead.add(number);
    }
    lastNumber = number;
  }
}
