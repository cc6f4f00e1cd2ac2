package dev.tendril.query.watchdogs;

import com.google.common.collect.ListMultimap;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.dpl.standing.EngineCheckpoint;
import dev.tendril.dpl.standing.StandingQueryEngine;
import dev.tendril.dpl.watching.CompiledWatchdogQuery;
import dev.tendril.dpl.watching.RunningWatchdog;
import dev.tendril.history.log.ChangeLogReader;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.BadInputException;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubscriptionWatchStatus.State;
import dev.tendril.model.TypeCatalog;
import dev.tendril.model.events.ChangeSet;
import dev.tendril.model.events.LifelogChange;
import dev.tendril.query.watchdogs.WatchdogCheckpointRepository.Position;
import dev.tendril.query.watchdogs.WatchdogEngineLoader.LoadedEngine;
import dev.tendril.query.watchdogs.WatchdogLeaseRepository.WatchdogLease;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs one watchdog (a standing query) until it stops or fails. Memory is ahead of the database
 * between commits, so a failed session is discarded and the next starts from the stored state.
 */
final class WatchdogSession {
  private static final Logger log = LoggerFactory.getLogger(WatchdogSession.class);

  /** While catching up, commit whenever more than this many changes are buffered. */
  private static final int MOST_UNWRITTEN = 5_000;

  /** How often to poll the saved query's version, in case a change of it was never announced. */
  private static final Duration BETWEEN_VERSION_CHECKS = Duration.ofSeconds(5);

  /** How long one step may apply changes before it yields its thread. */
  private static final Duration TIME_SLICE = Duration.ofMillis(250);

  /**
   * A snapshot of the session's progress, for other threads to read.
   *
   * @param number the last change applied; {@code Long.MAX_VALUE} while no query runs
   * @param timedTypes the query's types, if its timers need ticks (the change log's clock entries)
   * @param heardTick when the session last received a tick, or last needed none
   * @param heldTick the time of the last tick at which none of the query's types had a backlog
   */
  record Progress(long number, List<String> timedTypes, Instant heardTick, Instant heldTick) {
    static final Progress IDLE = new Progress(Long.MAX_VALUE, List.of(), Instant.MAX, Instant.MAX);
  }

  private final WatchdogLease lease;
  private final WatchdogDependencies deps;
  private final VerdictChangeTracker verdicts;
  private final SubscriptionChangeBuffer buffer;
  private final WatchdogStateWriter writer;
  private @Nullable RunningWatchdog run;
  private long number;
  private TypeCatalog catalog;
  private Instant heardTick;
  private Instant tickless = Instant.MIN;

  /** The resolved query; null if it cannot run, and then {@code whyIdle} has the reason. */
  private @Nullable CompiledWatchdogQuery compiled;

  private String whyIdle = "";
  private boolean reviewed;
  private @Nullable Integer reviewedVersion;
  private Instant versionCheckDue = Instant.MIN;

  WatchdogSession(WatchdogLease lease, WatchdogDependencies deps) {
    this.lease = lease;
    this.deps = deps;
    catalog = deps.targets().readCatalog();
    heardTick = now();
    verdicts = new VerdictChangeTracker(deps.clock());
    buffer =
        new SubscriptionChangeBuffer(deps.stores().watches().installed(lease.watchdog()), verdicts);
    writer = new WatchdogStateWriter(lease, buffer, deps);
  }

  /** Restores the engine and its subscriptions from the last checkpoint, if there is one. */
  void recover() {
    Position position = deps.stores().checkpoints().position(lease.watchdog()).orElse(null);
    if (position == null) {
      return;
    }
    try {
      QueryPlan plan = position.definition().compile(lease.target());
      StandingQueryEngine engine =
          deps.loader().fromCheckpoint(lease.watchdog(), position, plan, catalog, buffer);
      RunningWatchdog restored = new RunningWatchdog(engine, plan, position.definition());
      ListMultimap<String, EngineCheckpoint.Row> rows = storedRows();
      for (WatchedSubscription watch : buffer.watches()) {
        if (watch.state == State.ACTIVE) {
          buffer.restore(watch, restored, rows.get(watch.subscription));
        }
      }
      run = restored;
      number = position.number();
    } catch (ChangeLogReader.PrunedException | BadInputException e) {
      restartFromPresent(e);
    }
  }

  /** Sends the queued results, and returns whether all were sent. If not, skip {@link #step}. */
  boolean relay() {
    return writer.relay();
  }

  /**
   * Does one round of work. Returns false if the watchdog was unused and has been deleted.
   *
   * @param asked the number of the latest request made to the watchdog
   */
  boolean step(long asked) {
    List<ChangeSet> sets = run == null ? List.of() : next(Duration.ZERO);
    // Read the types after the changes, so that no reading is newer than the catalog.
    updateCatalog(deps.targets().catalog());
    follow(sets, Long.MAX_VALUE);
    if (asked > writer.answered()) {
      handleRequests(asked);
    } else if (!reviewed || (now().isAfter(versionCheckDue) && versionChanged())) {
      review();
    }
    verdicts.endPauses();
    if (run != null) {
      writer.checkpointIfDue(commitContext(), run.engine());
    }
    writer.commit(commitContext());
    return !buffer.watches().isEmpty() || !writer.deleteIfUnused(commitContext());
  }

  /** Stops the query, and notifies every subscriber of the reason. */
  void suspendAll(String why) {
    ListMultimap<String, EngineCheckpoint.Row> rows = storedRows();
    for (WatchedSubscription watch : buffer.watches()) {
      buffer.suspend(watch, why, rows.get(watch.subscription), now());
    }
    writer.clearDefinition(commitContext());
    run = null;
    compiled = null;
    whyIdle = why;
    reviewed = true;
    reviewedVersion = deps.targets().version(lease.target());
  }

  Progress progress() {
    if (run == null) {
      return Progress.IDLE;
    }
    boolean wantsTicks = run.engine().wantsTicks();
    heardTick = wantsTicks ? heardTick : now();
    // While no timer needs ticks, keep this time current, so a new timer does not look overdue.
    tickless = wantsTicks ? tickless : now();
    Instant held = run.engine().lastTick();
    List<String> timedTypes = wantsTicks ? run.plan().types() : List.of();
    return new Progress(number, timedTypes, heardTick, held.isAfter(tickless) ? held : tickless);
  }

  private void updateCatalog(TypeCatalog latest) {
    if (!latest.equals(catalog)) {
      if (run != null && !catalog.sameStalenessRules(latest, run.plan().types())) {
        run.engine().retype(latest, now());
      }
      catalog = latest;
      reviewed = false;
    }
  }

  private void follow(List<ChangeSet> sets, long last) {
    long deadline = System.nanoTime() + TIME_SLICE.toNanos();
    for (ChangeSet set : sets) {
      if (run != null && set.number() <= last && System.nanoTime() - deadline < 0) {
        run.engine().apply(set);
        number = set.number();
        Set<SubjectId> revised = new HashSet<>();
        for (LifelogChange change : set.entries()) {
          if (change instanceof LifelogChange.Purged purged) {
            writer.makeCheckpointDue();
            revised.add(purged.subject());
          } else if (change instanceof LifelogChange.Revised revision) {
            revised.add(revision.subject());
          } else if (change instanceof LifelogChange.Ticked) {
            heardTick = now();
          }
        }
        verdicts.revised(revised);
        if (buffer.unwritten() > MOST_UNWRITTEN) {
          writer.commit(commitContext());
        }
      }
    }
  }

  private boolean versionChanged() {
    versionCheckDue = now().plus(BETWEEN_VERSION_CHECKS);
    return !Objects.equals(deps.targets().version(lease.target()), reviewedVersion);
  }

  /** Recompiles the query, and switches to the new plan if the query or the types changed. */
  private void review() {
    writer.commit(commitContext());
    CompiledWatchdogQuery wanted;
    try {
      wanted = deps.targets().resolve(lease.target(), catalog, ApiCaller.service("query"));
    } catch (BadInputException e) {
      suspendAll("Nothing is being watched. " + e.getMessage());
      return;
    }
    reviewedVersion = wanted.definition().version();
    if (run == null || !run.canRun(wanted)) {
      moveTo(wanted);
    }
    compiled = wanted;
    reviewed = true;
  }

  /**
   * Switches to a new engine, loaded from the lifelog because its plan may read other items. The
   * old engine first runs up to the same change, and then each subscription's rows carry over.
   */
  private void moveTo(CompiledWatchdogQuery wanted) {
    LoadedEngine loaded = deps.loader().fromLifelog(wanted.plan(), catalog, buffer);
    while (run != null && number < loaded.number()) {
      follow(next(Duration.ofSeconds(1)), loaded.number());
    }
    writer.commit(commitContext());
    if (run != null) {
      loaded.engine().inheritFrom(run.engine());
    }
    run = new RunningWatchdog(loaded.engine(), wanted.plan(), wanted.definition());
    number = loaded.number();
    ListMultimap<String, EngineCheckpoint.Row> rows = storedRows();
    for (WatchedSubscription watch : buffer.watches()) {
      buffer.install(watch, wanted, run, number, rows.get(watch.subscription), now());
    }
    writer.redefine(commitContext(), wanted.definition(), loaded.engine());
  }

  /** Handles the pending requests to start and end subscriptions. */
  private void handleRequests(long asked) {
    List<WatchedSubscription> waiting = deps.stores().watches().waiting(lease.watchdog());
    // Read the types after the subscriptions, which may use a type that was just defined.
    updateCatalog(deps.targets().readCatalog());
    if (!reviewed || versionChanged()) {
      review();
    }
    boolean all = true;
    for (WatchedSubscription watch : waiting) {
      if (watch.ending != null) {
        if (run != null) {
          run.engine().unsubscribe(watch.subscription);
        }
        buffer.end(watch, now());
      } else if (run == null || compiled == null) {
        buffer.add(watch);
        buffer.suspend(watch, whyIdle, List.of(), now());
      } else if (watch.earliest <= number) {
        buffer.add(watch);
        buffer.install(watch, compiled, run, number, List.of(), now());
      } else {
        all = false;
      }
    }
    writer.answer(commitContext(), all ? asked : writer.answered());
  }

  private List<ChangeSet> next(Duration wait) {
    try {
      return deps.feed().await(number, wait);
    } catch (ChangeLogReader.PrunedException e) {
      writer.commit(commitContext());
      restartFromPresent(e);
      return List.of();
    }
  }

  /** Drops the engine. {@link #review} builds another, and reports matches that ended meanwhile. */
  private void restartFromPresent(RuntimeException cause) {
    log.warn("Watchdog {} starts from the present: {}", lease.watchdog(), cause.getMessage());
    run = null;
    reviewed = false;
  }

  private ListMultimap<String, EngineCheckpoint.Row> storedRows() {
    return deps.stores().matchState().ofWatchdog(lease.watchdog());
  }

  private WatchdogStateWriter.CommitContext commitContext() {
    return new WatchdogStateWriter.CommitContext(number, run, catalog);
  }

  private Instant now() {
    return deps.clock().instant();
  }
}
