package dev.tendril.query.watchdogs;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.dpl.standing.EngineCheckpoint;
import dev.tendril.dpl.standing.EngineMemoryException;
import dev.tendril.dpl.standing.SharedSubjectItems;
import dev.tendril.dpl.watching.CompiledWatchdogQuery;
import dev.tendril.dpl.watching.RunningWatchdog;
import dev.tendril.dpl.watching.WatchdogDefinition;
import dev.tendril.history.log.ChangeLogReader;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.BadInputException;
import dev.tendril.platform.memory.MemoryBudget;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Puts the current version of each watchdog (standing query) to work, or suspends it. */
final class WatchdogInstaller {
  /** After a lack of memory, another load is tried once this part of the budget has come free. */
  private static final int RETRY_DIVISOR = 50;

  private final String engineId;
  private final EngineDriver driver;
  private final SubscriptionChangeBuffer buffer;
  private final WatchdogStateWriter writer;
  private final WatchdogEngineLoader loader;
  private final WatchdogDependencies deps;

  /** The free memory that a load must have; 0 unless the last one failed for lack of it. */
  private long leastFree;

  WatchdogInstaller(
      String engineId,
      EngineDriver driver,
      SubscriptionChangeBuffer buffer,
      WatchdogStateWriter writer,
      WatchdogEngineLoader loader,
      WatchdogDependencies deps) {
    this.engineId = engineId;
    this.driver = driver;
    this.buffer = buffer;
    this.writer = writer;
    this.loader = loader;
    this.deps = deps;
  }

  /** Restores the engine and its subscriptions from the last checkpoint, if there is one. */
  void recover() {
    var position = deps.stores().checkpoints().position(engineId).orElse(null);
    if (position == null) {
      return;
    }
    try {
      Map<HostedWatchdog, WatchdogDefinition> definitions = new LinkedHashMap<>();
      for (HostedWatchdog watchdog : driver.watchdogs.values()) {
        deps.stores()
            .watchdogs()
            .definition(watchdog.id)
            .ifPresent(it -> definitions.put(watchdog, it));
      }
      var plans =
          Maps.toMap(
              definitions.keySet(),
              it -> Objects.requireNonNull(definitions.get(it)).compile(it.target));
      if (!plans.isEmpty()) {
        LoadedEngine loaded =
            loader.fromCheckpoint(
                engineId, position, plans.values().iterator().next(), driver.catalog());
        driver.use(loaded);
        plans.forEach(
            (watchdog, plan) ->
                watchdog.run =
                    new RunningWatchdog(
                        loaded.engine(), plan, Objects.requireNonNull(definitions.get(watchdog))));
        buffer.restoreAll(driver.context(), storedRows(plans.keySet()));
      }
    } catch (ChangeLogReader.PrunedException | BadInputException e) {
      driver.restartFromPresent(e);
    }
  }

  /** Recompiles the queries, and switches to new plans if they or the types have changed. */
  void review(List<HostedWatchdog> due) {
    driver.commit();
    List<HostedWatchdog> changed = new ArrayList<>();
    for (HostedWatchdog watchdog : due) {
      CompiledWatchdogQuery wanted = resolve(watchdog);
      if (wanted != null && !sendElsewhere(watchdog, wanted.plan())) {
        watchdog.compiled = wanted;
        watchdog.reviewedVersion = wanted.definition().version();
        watchdog.reviewed = true;
        if (watchdog.run == null || !watchdog.run.canRun(wanted)) {
          changed.add(watchdog);
        }
      }
    }
    LoadedEngine loaded = driver.loaded();
    if (loaded != null
        && changed.stream().allMatch(it -> loaded.canAdd(wanted(it).plan(), driver.catalog()))) {
      changed.forEach(this::stop);
      install(changed, loaded);
      driver.commit();
    } else if (!changed.isEmpty()) {
      reload(changed);
    }
  }

  /** Stops the queries, and notifies every subscriber of the reason. */
  void suspend(Collection<HostedWatchdog> watchdogs, String why) {
    ListMultimap<String, EngineCheckpoint.Row> rows = storedRows(watchdogs);
    for (HostedWatchdog watchdog : watchdogs) {
      stop(watchdog);
      buffer
          .watchesOf(watchdog.id)
          .forEach(watch -> buffer.suspend(watch, why, rows.get(watch.subscription), now()));
      writer.redefine(watchdog.id, null);
      watchdog.compiled = null;
      watchdog.whyIdle = why;
      watchdog.reviewed = true;
      watchdog.reviewedVersion = deps.targets().version(watchdog.target);
    }
    if (runsNothing()) {
      dropSubjects();
    }
    driver.commit();
  }

  /** Frees the subjects if only suspended watchdogs are left, which may be waiting for the room. */
  void dropUnusedSubjects() {
    if (driver.loaded() != null && runsNothing()) {
      dropSubjects();
    }
  }

  /** Suspends these watchdogs until more memory is free than now. */
  void suspendForMemory(Collection<HostedWatchdog> watchdogs) {
    String why =
        ("%s A copy of its subjects does not fit. %s It resumes by itself once there is room: end"
                + " other subscriptions, or give the hub a larger heap.")
            .formatted(
                EngineMemoryException.MESSAGE,
                deps.budget().describe(MemoryBudget.Use.SUBSCRIPTIONS));
    suspend(watchdogs, why);
    leastFree = Math.max(leastFree, free() + deps.budget().total() / RETRY_DIVISOR);
  }

  void retryIfMemoryIsFree() {
    if (leastFree > 0 && free() >= leastFree) {
      leastFree = 0;
      driver.watchdogs.values().forEach(watchdog -> watchdog.reviewed &= watchdog.run != null);
    }
  }

  /**
   * Moves a watchdog to an engine of its own. That gets a checkpoint as of the change that the
   * watchdog's rows reflect, so it starts as after a crash, and misses nothing.
   *
   * @return false if there is no memory for another engine
   */
  boolean isolate(HostedWatchdog watchdog) {
    RunningWatchdog run = watchdog.run;
    LoadedEngine own;
    try {
      own = run == null ? null : loader.fromLifelog(run.plan(), null, driver.catalog(), at -> {});
    } catch (EngineMemoryException e) {
      return false;
    }
    // A lack of memory from here on is the running engine's, which must then be discarded.
    try (own) {
      if (own != null) {
        driver.advanceTo(own);
      }
      handOver(watchdog, WatchdogPlacement.ownEngine(watchdog.id, driver.number()), own);
    }
    return true;
  }

  private boolean runsNothing() {
    return driver.watchdogs.values().stream().allMatch(watchdog -> watchdog.run == null);
  }

  private void dropSubjects() {
    writer.replaceSubjects(driver.context(), null);
    driver.use(null);
  }

  private @Nullable CompiledWatchdogQuery resolve(HostedWatchdog watchdog) {
    try {
      return deps.targets().resolve(watchdog.target, driver.catalog(), ApiCaller.service("query"));
    } catch (BadInputException e) {
      suspend(List.of(watchdog), "Nothing is being watched. " + e.getMessage());
      return null;
    }
  }

  /**
   * Returns whether the plan belongs on another engine. Only an idle watchdog joins a shared one.
   */
  private boolean sendElsewhere(HostedWatchdog watchdog, QueryPlan plan) {
    String shared = WatchdogPlacement.sharedEngine(plan).orElse(null);
    if (engineId.equals(shared)) {
      return false;
    }
    boolean idle =
        watchdog.run == null
            && buffer.watchesOf(watchdog.id).stream().noneMatch(WatchedSubscription::isActive);
    if (shared != null && idle) {
      handOver(watchdog, shared, null);
      return true;
    }
    if (!WatchdogPlacement.isShared(engineId)) {
      return false;
    }
    if (!isolate(watchdog)) {
      suspendForMemory(List.of(watchdog));
    }
    return true;
  }

  private void handOver(HostedWatchdog watchdog, String engine, @Nullable LoadedEngine subjects) {
    if (watchdog.run == null) {
      writer.redefine(watchdog.id, null);
    }
    driver.commit();
    writer.handOver(driver.context(), watchdog.id, engine, subjects);
    stop(watchdog);
    buffer.forget(watchdog.id);
    driver.watchdogs.remove(watchdog.id);
  }

  /**
   * Switches to a new engine, loaded from the lifelog because a plan reads other items or types.
   * The old engine first runs up to the same change, and then each subscription's rows carry over.
   */
  private void reload(List<HostedWatchdog> changed) {
    List<HostedWatchdog> all =
        driver.watchdogs.values().stream().filter(it -> it.compiled != null).toList();
    LoadedEngine next = loadIfItFits(all);
    if (next == null && driver.loaded() != null && changed.containsAll(all)) {
      // The old subjects make room, but only once every change before the new ones is applied.
      next = load(all, driver::dropAt);
    }
    if (next == null) {
      suspendForMemory(changed);
      return;
    }
    try {
      driver.advanceTo(next);
    } finally {
      // Even after a failure, so that closing the session frees this engine's memory.
      driver.use(next);
    }
    install(all, next);
    writer.replaceSubjects(driver.context(), next);
  }

  private @Nullable LoadedEngine loadIfItFits(List<HostedWatchdog> watchdogs) {
    try {
      return free() < leastFree ? null : load(watchdogs, at -> {});
    } catch (EngineMemoryException e) {
      return null;
    }
  }

  private LoadedEngine load(List<HostedWatchdog> watchdogs, LongConsumer beforeLoading) {
    List<QueryPlan> plans = watchdogs.stream().map(it -> wanted(it).plan()).toList();
    QueryPlan first = plans.get(0);
    var shared =
        WatchdogPlacement.isShared(engineId)
            ? SharedSubjectItems.of(first.types().get(0), plans, driver.catalog())
            : null;
    return loader.fromLifelog(first, shared, driver.catalog(), beforeLoading);
  }

  private void install(List<HostedWatchdog> watchdogs, LoadedEngine into) {
    List<WatchedSubscription> watches = new ArrayList<>();
    for (HostedWatchdog watchdog : watchdogs) {
      CompiledWatchdogQuery wanted = wanted(watchdog);
      watchdog.run = new RunningWatchdog(into.engine(), wanted.plan(), wanted.definition());
      writer.redefine(watchdog.id, wanted.definition());
      watches.addAll(buffer.watchesOf(watchdog.id));
    }
    if (!watches.isEmpty()) {
      buffer.installAll(watches, driver.context(), storedRows(watchdogs), now());
    }
  }

  /** Takes the watchdog's subscriptions off the engine. Their stored rows stay. */
  private void stop(HostedWatchdog watchdog) {
    RunningWatchdog run = watchdog.run;
    if (run != null) {
      buffer.watchesOf(watchdog.id).forEach(watch -> run.engine().unsubscribe(watch.subscription));
      watchdog.run = null;
    }
  }

  private ListMultimap<String, EngineCheckpoint.Row> storedRows(
      Collection<HostedWatchdog> watchdogs) {
    return deps.stores().matchState().ofWatchdogs(watchdogs.stream().map(it -> it.id).toList());
  }

  private static CompiledWatchdogQuery wanted(HostedWatchdog watchdog) {
    return Objects.requireNonNull(watchdog.compiled);
  }

  private long free() {
    return deps.budget().free(MemoryBudget.Use.SUBSCRIPTIONS);
  }

  private Instant now() {
    return deps.clock().instant();
  }
}
