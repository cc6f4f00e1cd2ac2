package dev.tendril.query.watchdogs;

import com.google.common.collect.ImmutableListMultimap;
import dev.tendril.query.late.LateReadingTracker;
import dev.tendril.query.late.LateReadings;
import dev.tendril.query.watchdogs.WatchdogLeaseRepository.WatchdogLease;
import dev.tendril.query.watchdogs.WatchdogRepository.StoredWatchdog;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs one engine, with its one or many watchdogs (standing queries), until it stops or fails.
 * Memory is ahead of the database between commits, so a failed session is discarded and the next
 * starts from the stored state.
 */
final class WatchdogSession implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(WatchdogSession.class);

  /** How often to poll a saved query's version, in case a change of it was never announced. */
  private static final Duration BETWEEN_VERSION_CHECKS = Duration.ofSeconds(5);

  private static final int MOST_VERSION_CHECKS_A_STEP = 20;

  /** Each attempt loads subjects, and the engine's watchdogs wait for that. */
  private static final Duration BETWEEN_ISOLATION_ATTEMPTS = Duration.ofMinutes(10);

  private final String engineId;
  private final WatchdogDependencies deps;
  private final SubscriptionChangeBuffer buffer;
  private final WatchdogStateWriter writer;
  private final EngineDriver driver;
  private final WatchdogInstaller installer;
  private final Map<String, HostedWatchdog> watchdogs;
  private boolean requestsWaiting = true;

  /** Once {@code cancelled} is true, the engine throws a {@link CancellationException}. */
  WatchdogSession(WatchdogLease lease, WatchdogDependencies deps, BooleanSupplier cancelled) {
    this.deps = deps;
    engineId = lease.engine();
    LateReadings stored = deps.stores().checkpoints().lateReadings(engineId);
    var late = new LateReadingTracker(stored, deps.lateEvaluations(), deps.budget(), deps.clock());
    buffer = new SubscriptionChangeBuffer(new VerdictChangeTracker(deps.clock()), late);
    writer = new WatchdogStateWriter(lease, buffer, deps);
    driver = new EngineDriver(engineId, buffer, writer, deps);
    installer =
        new WatchdogInstaller(
            engineId,
            driver,
            buffer,
            writer,
            new WatchdogEngineLoader(deps, buffer, cancelled),
            deps);
    watchdogs = driver.watchdogs;
    adopt(deps.stores().watchdogs().ofEngine(engineId));
  }

  /** Restores the last checkpoint, unless every subscription is about to end. */
  void recover() {
    if (buffer.watches().stream().anyMatch(watch -> watch.ending == null)) {
      installer.recover();
    }
  }

  /** Stops every query, and notifies every subscriber of the reason. */
  void suspendAll(String why) {
    installer.suspend(watchdogs.values(), why);
  }

  /** Stops every query until there is more memory. One that can share subjects goes on to do so. */
  void suspendForMemory() {
    installer.suspendForMemory(watchdogs.values());
    watchdogs.values().forEach(watchdog -> watchdog.reviewed = false);
  }

  /** Sends the queued results, and returns whether all were sent. If not, skip {@link #step}. */
  boolean relay() {
    return writer.relay();
  }

  /**
   * Does one round of work. Returns false if the engine was unused and has been deleted.
   *
   * @param asked whether a request may have been made to one of the watchdogs
   */
  boolean step(boolean asked) {
    driver.advance();
    if (asked || requestsWaiting) {
      handleRequests();
    }
    installer.retryIfMemoryIsFree();
    review(
        watchdogs.values().stream()
            .filter(it -> it.target.service() != null && now().isAfter(it.versionCheckDue))
            .limit(MOST_VERSION_CHECKS_A_STEP)
            .toList());
    buffer.floods.takeFlooding(now()).forEach(this::isolate);
    installer.dropUnusedSubjects();
    buffer.verdicts.endPauses();
    LoadedEngine loaded = driver.loaded();
    if (loaded != null && buffer.collectLateNotices(driver.context())) {
      writer.checkpointNow(driver.context(), loaded.engine());
    } else if (loaded != null) {
      writer.checkpointIfDue(driver.context(), loaded.engine());
    }
    driver.commit();
    return !watchdogs.isEmpty() || !writer.deleteEngineIfUnused(driver.context());
  }

  EngineDriver.Progress progress() {
    return driver.progress();
  }

  @Override
  public void close() {
    driver.close();
    buffer.late.close();
  }

  private void adopt(List<StoredWatchdog> stored) {
    List<String> added = new ArrayList<>();
    for (StoredWatchdog each : stored) {
      if (watchdogs.putIfAbsent(each.id(), new HostedWatchdog(each.id(), each.target())) == null) {
        added.add(each.id());
      }
    }
    if (!added.isEmpty()) {
      deps.stores().watches().installed(added).forEach(buffer::adopt);
    }
  }

  /** Reviews the watchdogs that need it, and those of these whose saved query has a new version. */
  private void review(List<HostedWatchdog> toCheck) {
    for (HostedWatchdog watchdog : toCheck) {
      watchdog.versionCheckDue = now().plus(BETWEEN_VERSION_CHECKS);
      watchdog.reviewed &=
          Objects.equals(deps.targets().version(watchdog.target), watchdog.reviewedVersion);
    }
    List<HostedWatchdog> due = watchdogs.values().stream().filter(it -> !it.reviewed).toList();
    if (!due.isEmpty()) {
      installer.review(due);
    }
  }

  /** Handles the pending requests to end subscriptions, and then those to start one. */
  private void handleRequests() {
    List<StoredWatchdog> asked = deps.stores().watchdogs().asked(engineId);
    adopt(asked);
    List<WatchedSubscription> waiting =
        deps.stores().watches().waiting(asked.stream().map(StoredWatchdog::id).toList());
    List<WatchedSubscription> starting = waiting.stream().filter(it -> it.ending == null).toList();
    waiting.stream().filter(it -> it.ending != null).forEach(this::end);
    driver.commit();
    deleteUnused(asked, starting);
    // Read the types after the subscriptions, which may use a type that was just defined.
    driver.updateCatalog(deps.targets().readCatalog());
    review(asked.stream().map(it -> watchdogs.get(it.id())).filter(Objects::nonNull).toList());
    Set<String> postponed = start(starting);
    asked.stream()
        .filter(it -> watchdogs.containsKey(it.id()) && !postponed.contains(it.id()))
        .forEach(writer::answer);
    requestsWaiting = !postponed.isEmpty();
    driver.commit();
  }

  private void end(WatchedSubscription watch) {
    LoadedEngine loaded = driver.loaded();
    if (loaded != null) {
      loaded.engine().unsubscribe(watch.subscription);
    }
    buffer.end(watch, now());
  }

  private void deleteUnused(List<StoredWatchdog> asked, List<WatchedSubscription> starting) {
    Set<String> unused = new HashSet<>(watchdogs.keySet());
    Stream.concat(buffer.watches().stream(), starting.stream())
        .forEach(watch -> unused.remove(watch.watchdog));
    if (!unused.isEmpty()) {
      asked.stream().filter(it -> unused.contains(it.id())).forEach(writer::answer);
      writer.deleteUnused(driver.context(), unused).forEach(watchdogs::remove);
    }
  }

  /** Returns the watchdogs with a subscription that must wait for the engine to catch up. */
  private Set<String> start(List<WatchedSubscription> starting) {
    Set<String> postponed = new HashSet<>();
    List<WatchedSubscription> ready = new ArrayList<>();
    for (WatchedSubscription watch : starting) {
      HostedWatchdog watchdog = watchdogs.get(watch.watchdog);
      if (watchdog == null) {
        // It has moved to another engine, which starts the subscription.
        continue;
      }
      if (watchdog.compiled == null) {
        buffer.add(watch);
        buffer.suspend(watch, watchdog.whyIdle, List.of(), now());
      } else if (watchdog.run != null && watch.earliest <= driver.number()) {
        buffer.add(watch);
        ready.add(watch);
      } else {
        postponed.add(watchdog.id);
      }
    }
    buffer.installAll(ready, driver.context(), ImmutableListMultimap.of(), now());
    return postponed;
  }

  private void isolate(String flooding) {
    HostedWatchdog watchdog = watchdogs.get(flooding);
    if (watchdog != null
        && watchdogs.size() > 1
        && now().isAfter(watchdog.isolationDue)
        && !installer.isolate(watchdog)) {
      watchdog.isolationDue = now().plus(BETWEEN_ISOLATION_ATTEMPTS);
      log.warn(
          "Watchdog {} delays the others of its type, and there is no memory to run it apart.",
          flooding);
    }
  }

  private Instant now() {
    return deps.clock().instant();
  }
}
