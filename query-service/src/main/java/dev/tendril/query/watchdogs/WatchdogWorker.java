package dev.tendril.query.watchdogs;

import dev.tendril.dpl.standing.EngineMemoryException;
import dev.tendril.platform.OutageException;
import dev.tendril.platform.leases.Lease;
import dev.tendril.query.watchdogs.EngineDriver.Progress;
import dev.tendril.query.watchdogs.WatchdogLeaseRepository.TimerState;
import dev.tendril.query.watchdogs.WatchdogLeaseRepository.WatchdogLease;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the steps of one engine of watchdogs (standing queries) on a shared thread pool, one at a
 * time. A failure is retried after a delay, and does not affect other engines.
 */
final class WatchdogWorker {
  private static final Logger log = LoggerFactory.getLogger(WatchdogWorker.class);
  private static final Duration RETRY_DELAY = Duration.ofSeconds(1);
  private static final Duration STALL = Duration.ofSeconds(5);

  /** After this many failures in a row, not counting outages, the subscriptions are suspended. */
  private static final int MOST_FAULTS = 3;

  final WatchdogLease lease;
  private final WatchdogDependencies deps;
  private final Executor threads;
  private final AtomicBoolean busy = new AtomicBoolean();
  private volatile boolean wakeRequested;
  private volatile boolean stopped;
  private volatile boolean failing;
  private volatile boolean caughtUp;
  private final AtomicBoolean asked = new AtomicBoolean();
  private volatile boolean abandoned;
  private volatile Progress progress = Progress.IDLE;
  private volatile Instant retryAt = Instant.MIN;
  private @Nullable WatchdogSession session;
  private int faults;
  private boolean lacksMemory;

  /** A recent change log number. The watchdog is behind if reaching it takes longer than STALL. */
  private long awaited;

  private Instant awaitedSince = Instant.MAX;

  WatchdogWorker(WatchdogLease lease, WatchdogDependencies deps, Executor threads) {
    this.lease = lease;
    this.deps = deps;
    this.threads = threads;
    caughtUp = lease.backlogEnd() == 0;
  }

  /** Notes the requests to the engine's watchdogs, and schedules a step. */
  void update(WatchdogLeaseRepository.Status status) {
    abandoned = status.abandoned();
    asked.compareAndSet(false, status.asked());
    wake();
  }

  /** Schedules a step. If one is already running, another follows it. */
  void wake() {
    wakeRequested = true;
    if (!stopped && deps.clock().instant().isAfter(retryAt) && busy.compareAndSet(false, true)) {
      threads.execute(this::work);
    }
  }

  /** Stops for good. If a step is running, it frees the memory when it ends. */
  void stop() {
    stopped = true;
    if (busy.compareAndSet(false, true)) {
      discardSession();
    }
  }

  Progress progress() {
    return progress;
  }

  TimerState timerState() {
    Progress last = progress;
    Instant lately = deps.clock().instant().minus(STALL);
    if (last.number() >= awaited) {
      awaited = deps.feed().head();
      awaitedSince = deps.clock().instant();
    }
    if (failing || !caughtUp || awaitedSince.isBefore(lately)) {
      return TimerState.HELD;
    }
    if (!last.timed() || last.heldTick().isAfter(lately)) {
      return TimerState.RUNNING;
    }
    boolean behind = last.number() < deps.feed().head();
    return behind || last.heardTick().isAfter(lately) ? TimerState.HELD : TimerState.STOPPED;
  }

  private void work() {
    try {
      wakeRequested = false;
      step();
    } catch (Lease.LostException e) {
      stopped = true;
    } catch (CancellationException | EngineMemoryException e) {
      discardSession();
      lacksMemory = e instanceof EngineMemoryException;
      failing = true;
      wakeRequested = true;
    } catch (RuntimeException | StackOverflowError | OutOfMemoryError e) {
      discardSession();
      faults = OutageException.isOutage(e) ? faults : faults + 1;
      if (!stopped && (!failing || !OutageException.isOutage(e))) {
        OutageException.log(log, "Watchdog engine " + lease.engine(), e);
      }
      backOff();
    } finally {
      busy.set(false);
    }
    if (stopped) {
      stop();
    } else if (wakeRequested || progress.number() < deps.feed().head()) {
      wake();
    }
  }

  private void step() {
    if (session == null) {
      session = new WatchdogSession(lease, deps, () -> stopped || abandoned);
      if (lacksMemory) {
        session.suspendForMemory();
        lacksMemory = false;
      } else if (faults < MOST_FAULTS) {
        session.recover();
      } else {
        session.suspendAll(
            "Nothing is being watched, because the watchdog failed. An admin can see why in the log"
                + " of query-service.");
      }
    }
    if (!session.relay()) {
      backOff();
      return;
    }
    if (!session.step(asked.getAndSet(false))) {
      stopped = true;
    }
    progress = session.progress();
    caughtUp |= progress.number() >= lease.backlogEnd();
    failing = false;
    faults = 0;
  }

  private void discardSession() {
    if (session != null) {
      session.close();
      session = null;
    }
  }

  private void backOff() {
    failing = true;
    retryAt = deps.clock().instant().plus(RETRY_DELAY);
  }
}
