package dev.tendril.history.log;

import dev.tendril.model.events.ChangeLogProgress;
import dev.tendril.model.events.ChangeSet;
import dev.tendril.model.events.LifelogChange;
import dev.tendril.platform.OutageException;
import dev.tendril.platform.PeriodicTaskScheduler;
import dev.tendril.platform.PeriodicTaskScheduler.PeriodicTask;
import dev.tendril.platform.broker.BrokerClient;
import dev.tendril.platform.broker.BrokerDestinations;
import dev.tendril.platform.peers.ServiceInstanceRegistry;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;
import org.springframework.stereotype.Component;

/**
 * Delivers change sets (the lifelog's commits) to any number of readers, each at its own position.
 * Recent sets are cached from the broker's broadcast. Missed ones, as when a writer dies before
 * publishing, are read from the database, so each reader sees every set once and in order.
 */
@Lazy
@Component
public final class ChangeFeed {
  /** About how many bytes of changes are at most returned at once. */
  private static final int MOST_BYTES = 8 << 20;

  private final ChangeLogReader log;
  private final BrokerClient broker;
  private final String self;
  private final PeriodicTask reporting;
  private final ChangeSetCache recent;
  private long head;
  private volatile long lastBulk;
  private volatile Set<String> lastBulkTypes = Set.of();
  private volatile @Nullable ChangeLogProgress progress;

  ChangeFeed(
      ChangeLogReader log,
      ChangeSetCache recent,
      BrokerClient broker,
      ServiceInstanceRegistry registry,
      PeriodicTaskScheduler scheduler,
      MeterRegistry meters) {
    this.log = log;
    this.recent = recent;
    this.broker = broker;
    this.self = registry.self();
    scheduler.every(Duration.ofMillis(500), "log-head", () -> reached(log.head().number()));
    reporting = scheduler.every(Duration.ofSeconds(1), "progress", this::report);
    Gauge.builder("tendril.changes.lag", this::lag).register(meters);
  }

  @Bean
  Consumer<ChangeSet> changes() {
    return this::onBroadcast;
  }

  /**
   * Waits for the change sets after a sequence number. Returns an empty list on timeout.
   *
   * @throws ChangeLogReader.PrunedException if they have been deleted from the log
   */
  public List<ChangeSet> await(long after, Duration wait) {
    synchronized (this) {
      long deadline = System.nanoTime() + wait.toNanos();
      while (head <= after) {
        long left = deadline - System.nanoTime();
        if (left <= 0) {
          return List.of();
        }
        try {
          TimeUnit.NANOSECONDS.timedWait(this, left);
        } catch (InterruptedException e) {
          throw OutageException.stopping(e);
        }
      }
    }
    List<ChangeSet> sets = recent.after(after, Long.MAX_VALUE, MOST_BYTES);
    return sets.isEmpty() ? log.after(after) : sets;
  }

  /**
   * Passes on the committed change sets after one number and up to another, in order.
   *
   * @param wait how long to wait for a set's broadcast before reading it from the database
   * @throws ChangeLogReader.PrunedException if one has been deleted from the log
   */
  public void forEach(long after, long last, Duration wait, Consumer<ChangeSet> each) {
    for (long number = after; number < last; ) {
      List<ChangeSet> sets = await(number, wait);
      for (ChangeSet set : sets.isEmpty() ? log.after(number) : sets) {
        if (set.number() <= last) {
          each.accept(set);
          number = set.number();
        }
      }
    }
  }

  /** The subject types of the latest bulk write. */
  public Set<String> lastBulkTypes() {
    return lastBulkTypes;
  }

  /** The highest change-set number that this instance knows of. */
  public synchronized long head() {
    return head;
  }

  /**
   * Tells lifelog-service the position of this instance's slowest reader, and the subject types
   * whose queries have timers to advance. It is cheap, so call it after every step. An instance
   * with no readers passes {@link Long#MAX_VALUE}.
   */
  public void progress(long handled, Set<String> timedTypes) {
    ChangeLogProgress before = progress;
    ChangeLogProgress now = new ChangeLogProgress(self, handled, timedTypes);
    progress = now;
    // lifelog-service waits for readers only after a bulk write, so only then report at once.
    if (before == null
        || !before.timedTypes().equals(timedTypes)
        || (before.handled() < lastBulk && before.handled() != handled)) {
      reporting.wakeUp();
    }
  }

  private long lag() {
    ChangeLogProgress now = progress;
    return now == null ? 0 : Math.max(0, head() - now.handled());
  }

  private void report() {
    ChangeLogProgress now = progress;
    if (now != null) {
      broker.broadcast(BrokerDestinations.PROGRESS, now);
    }
  }

  private synchronized void onBroadcast(ChangeSet set) {
    recent.add(set);
    if (set.changes().size() >= ChangeSet.BULK) {
      lastBulk = set.number();
      lastBulkTypes =
          set.batches().stream().map(LifelogChange.AddedBatch::type).collect(Collectors.toSet());
    }
    reached(set.number());
  }

  private synchronized void reached(long number) {
    if (number > head) {
      head = number;
      notifyAll();
    }
  }
}
