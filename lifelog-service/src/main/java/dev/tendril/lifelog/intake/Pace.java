package dev.tendril.lifelog.intake;

import dev.tendril.lifelog.journal.Followers;
import dev.tendril.platform.Outage;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;

/** Leaves one shard's backlog in its own queue, where it cannot delay another source's alerts. */
final class Pace {
  /** How many change sets it may be ahead of the slowest follower. */
  private static final int LEAD = 3;

  /** A stuck follower, or a slow write, slows a backlog but does not stop it. */
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(1);

  private final Followers followers;
  private final Deque<Long> ahead = new ArrayDeque<>();
  private long lastNumber;
  private long restUntil = System.nanoTime();

  Pace(Followers followers) {
    this.followers = followers;
  }

  /** Call before a large write. */
  void awaitTurn() {
    try {
      TimeUnit.NANOSECONDS.sleep(restUntil - System.nanoTime());
      while (ahead.size() >= LEAD) {
        followers.awaitHandled(ahead.remove(), LONGEST_PAUSE);
      }
    } catch (InterruptedException e) {
      throw Outage.stopping(e);
    }
  }

  /** If others have written since its last write, they get as much time as this one took. */
  void wrote(long number, long nanos, boolean large) {
    if (large) {
      boolean others = number > lastNumber + 1;
      restUntil = System.nanoTime() + (others ? Math.min(nanos, LONGEST_PAUSE.toNanos()) : 0);
      ahead.add(number);
    }
    lastNumber = number;
  }
}
