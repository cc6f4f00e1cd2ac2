package dev.tendril.query.watchdogs;

import dev.tendril.model.TypeCatalog;
import dev.tendril.platform.ConditionPoller;
import dev.tendril.platform.FailureTolerantLoop;
import dev.tendril.platform.PeriodicTaskScheduler;
import dev.tendril.platform.PeriodicTaskScheduler.PeriodicTask;
import dev.tendril.platform.broker.BroadcastTopic;
import dev.tendril.platform.broker.BrokerClient;
import dev.tendril.platform.leases.Lease;
import dev.tendril.platform.leases.WorkLeaseCoordinator;
import dev.tendril.platform.peers.ServiceInstanceRegistry;
import dev.tendril.query.services.DplServiceChangedEvent;
import dev.tendril.query.watchdogs.WatchdogLeaseRepository.Status;
import dev.tendril.query.watchdogs.WatchdogLeaseRepository.TimerState;
import jakarta.annotation.PreDestroy;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.Consumer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.event.EventListener;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.stereotype.Component;

/**
 * Runs this instance's share of the engines of watchdogs (standing queries), waking them on new
 * changes.
 */
@Component
@Import(WorkLeaseCoordinator.class)
final class WatchdogScheduler {
  /** Announces a new request to a watchdog. The message is the sending instance's id. */
  private static final BroadcastTopic<String> ASKED = new BroadcastTopic<>("watchdogs");

  /** Far more threads than cores, so that slow watchdogs do not make the others queue. */
  private static final int THREADS = 32;

  private final WatchdogDependencies deps;
  private final WatchdogLeaseRepository engines;
  private final WatchdogRepository watchdogs;
  private final WorkLeaseCoordinator leases;
  private final BrokerClient broker;
  private final String host;
  private final Map<Lease, WatchdogWorker> running = new ConcurrentHashMap<>();
  private final ThreadPoolTaskExecutor threads = new ThreadPoolTaskExecutor();
  private final PeriodicTask round;
  private long announced = -1;

  WatchdogScheduler(
      WatchdogDependencies deps,
      WorkLeaseCoordinator leases,
      BrokerClient broker,
      ServiceInstanceRegistry registry,
      PeriodicTaskScheduler scheduler) {
    this.deps = deps;
    this.broker = broker;
    this.leases = leases;
    engines = deps.stores().leases();
    watchdogs = deps.stores().watchdogs();
    threads.setThreadNamePrefix("query-watchdog-");
    threads.setDaemon(true);
    threads.setCorePoolSize(THREADS);
    threads.setAllowCoreThreadTimeOut(true);
    threads.setRejectedExecutionHandler(new ThreadPoolExecutor.DiscardPolicy());
    threads.initialize();
    host = registry.self();
    round = scheduler.every(Duration.ofMillis(500), "watchdog-round", this::runRound);
    scheduler.every(Duration.ZERO, "watchdog-feed", this::announceChanges);
  }

  @Bean
  Consumer<String> watchdogRequests() {
    return asker -> {
      if (!asker.equals(host)) {
        round.wakeUp();
      }
    };
  }

  /** Makes every instance check its watchdogs for requests now, rather than at its next round. */
  void wakeAll() {
    round.wakeUp();
    broker.broadcast(ASKED, host);
  }

  /**
   * Blocks the PUT or DELETE of a saved query until its watchdogs have applied the change. The wait
   * is bounded: a watchdog that is far behind applies the change when it catches up.
   */
  @EventListener
  void moveSubscribers(DplServiceChangedEvent changed) {
    Map<String, Long> asked = watchdogs.requestReview(changed.name());
    if (!asked.isEmpty()) {
      wakeAll();
      ConditionPoller.await(Duration.ofSeconds(8), () -> watchdogs.answered(asked));
    }
  }

  /** Stops the watchdogs without saving: their next instance recovers them as after a crash. */
  @PreDestroy
  void close() {
    running.values().forEach(WatchdogWorker::stop);
    threads.shutdown();
  }

  private void runRound() {
    List<Status> statuses = engines.statuses();
    Map<String, Lease> own = leases.claim(statuses.stream().map(Status::id).toList());
    running.forEach(
        (lease, worker) -> {
          if (!lease.equals(own.get(lease.unit()))) {
            worker.stop();
            running.remove(lease);
          }
        });
    FailureTolerantLoop.forEach(
        statuses,
        status -> Optional.ofNullable(own.get(status.id())).ifPresent(lease -> run(lease, status)));
  }

  private void run(Lease lease, Status status) {
    WatchdogWorker worker = running.get(lease);
    if (worker == null) {
      engines
          .start(lease)
          .map(
              started ->
                  running.computeIfAbsent(
                      lease, same -> new WatchdogWorker(started, deps, threads)))
          .ifPresent(added -> added.update(status));
      return;
    }
    worker.update(status);
    TimerState pace = worker.timerState();
    if (pace != status.pace()) {
      engines.saveTimerState(worker.lease, pace);
    }
  }

  private void announceChanges() {
    if (deps.feed().head() == announced) {
      deps.feed().await(announced, Duration.ofMillis(50));
    }
    long head = deps.feed().head();
    long slowest = running.isEmpty() ? Long.MAX_VALUE : head;
    Set<String> imported = deps.feed().lastBulkTypes();
    TypeCatalog catalog = deps.targets().lastCatalog();
    Set<String> timedTypes = new HashSet<>();
    for (WatchdogWorker watchdog : running.values()) {
      EngineDriver.Progress progress = watchdog.progress();
      if (head > announced && progress.number() < head) {
        watchdog.wake();
      }
      // An import waits for the slowest engine, so count only those that read what is imported.
      if (progress.readsAnyOf(imported, catalog)) {
        slowest = Math.min(slowest, progress.number());
      }
      if (progress.timed()) {
        timedTypes.addAll(progress.types());
      }
    }
    announced = head;
    deps.feed().progress(slowest, timedTypes);
  }
}
