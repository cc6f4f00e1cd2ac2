package dev.tendril.query.watchdogs;

import dev.tendril.history.log.ChangeLogReader;
import dev.tendril.model.SubjectId;
import dev.tendril.model.TypeCatalog;
import dev.tendril.model.events.ChangeSet;
import dev.tendril.model.events.LifelogChange;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * Holds a standing-query engine and its position in the change log. It applies changes, and
 * replaces the engine without missing one.
 */
final class EngineDriver implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(EngineDriver.class);

  /** While catching up, commit whenever more than this many changes are buffered. */
  private static final int MOST_UNWRITTEN = 5_000;

  /** How long one step may apply changes before it yields its thread. */
  private static final Duration TIME_SLICE = Duration.ofMillis(250);

  /**
   * A snapshot of the engine's progress, for other threads to read.
   *
   * @param number the last change applied; {@code Long.MAX_VALUE} while no query runs
   * @param types the types that the engine reads
   * @param timed whether its timers need ticks (the change log's clock entries)
   * @param heardTick when it last received a tick, or last needed none
   * @param heldTick the time of the last tick at which none of its types had a backlog
   */
  record Progress(
      long number, List<String> types, boolean timed, Instant heardTick, Instant heldTick) {
    static final Progress IDLE =
        new Progress(Long.MAX_VALUE, List.of(), false, Instant.MAX, Instant.MAX);

    boolean readsAnyOf(Set<String> written, TypeCatalog catalog) {
      return types.stream()
          .anyMatch(read -> written.stream().anyMatch(type -> catalog.isA(type, read)));
    }
  }

  final Map<String, HostedWatchdog> watchdogs = new LinkedHashMap<>();

  private final String engineId;
  private final WatchdogDependencies deps;
  private final SubscriptionChangeBuffer buffer;
  private final WatchdogStateWriter writer;
  private @Nullable LoadedEngine loaded;
  private long number;
  private TypeCatalog catalog;
  private Instant heardTick;
  private Instant tickless = Instant.MIN;

  EngineDriver(
      String engineId,
      SubscriptionChangeBuffer buffer,
      WatchdogStateWriter writer,
      WatchdogDependencies deps) {
    this.engineId = engineId;
    this.buffer = buffer;
    this.writer = writer;
    this.deps = deps;
    catalog = deps.targets().readCatalog();
    heardTick = now();
  }

  /** Null while no query runs. */
  @Nullable LoadedEngine loaded() {
    return loaded;
  }

  long number() {
    return number;
  }

  TypeCatalog catalog() {
    return catalog;
  }

  /** Switches to this engine, or to none. No watchdog runs until its subscriptions start on it. */
  void use(@Nullable LoadedEngine next) {
    close();
    loaded = next;
    number = next == null ? number : next.number();
    watchdogs.values().forEach(watchdog -> watchdog.run = null);
  }

  /** Applies the changes that are waiting, for up to one time slice. */
  void advance() {
    List<ChangeSet> sets = loaded == null ? List.of() : waiting();
    // Read the types after the changes, so that no reading is newer than the catalog.
    updateCatalog(deps.targets().catalog());
    long deadline = System.nanoTime() + TIME_SLICE.toNanos();
    sets.stream().takeWhile(set -> System.nanoTime() - deadline < 0).forEachOrdered(this::apply);
  }

  /**
   * Runs up to the change at which another engine was loaded, and tells that engine how long each
   * subject has been silent.
   */
  void advanceTo(LoadedEngine next) {
    catchUp(next.number());
    if (loaded != null) {
      next.engine().inheritFrom(loaded.engine());
    }
  }

  /**
   * Runs up to a change, commits, and drops the engine. A transaction of the caller's is set aside
   * meanwhile, so that notifications are committed before they are sent.
   */
  void dropAt(long last) {
    var outside =
        new TransactionTemplate(
            Objects.requireNonNull(deps.stores().transaction().getTransactionManager()));
    outside.setPropagationBehavior(TransactionDefinition.PROPAGATION_NOT_SUPPORTED);
    outside.executeWithoutResult(none -> catchUp(last));
    use(null);
  }

  void updateCatalog(TypeCatalog latest) {
    if (!latest.equals(catalog)) {
      if (loaded != null && !catalog.sameStalenessRules(latest, loaded.types())) {
        loaded.engine().retype(latest, now());
      }
      catalog = latest;
      watchdogs.values().forEach(watchdog -> watchdog.reviewed = false);
    }
  }

  /** Drops the engine. The next review builds another, and reports matches that ended meanwhile. */
  void restartFromPresent(RuntimeException cause) {
    log.warn("Watchdog engine {} starts from the present: {}", engineId, cause.getMessage());
    use(null);
    watchdogs.values().forEach(watchdog -> watchdog.reviewed = false);
  }

  void commit() {
    writer.commit(context());
  }

  WatchdogStateWriter.CommitContext context() {
    return new WatchdogStateWriter.CommitContext(number, watchdogs, catalog);
  }

  Progress progress() {
    if (loaded == null) {
      return Progress.IDLE;
    }
    boolean wantsTicks = loaded.engine().wantsTicks();
    heardTick = wantsTicks ? heardTick : now();
    // While no timer needs ticks, keep this time current, so a new timer does not look overdue.
    tickless = wantsTicks ? tickless : now();
    Instant held = loaded.engine().lastTick();
    return new Progress(
        number, loaded.types(), wantsTicks, heardTick, held.isAfter(tickless) ? held : tickless);
  }

  @Override
  public void close() {
    if (loaded != null) {
      loaded.close();
    }
  }

  private void catchUp(long last) {
    try {
      if (loaded != null) {
        deps.feed().forEach(number, last, Duration.ZERO, this::apply);
      }
    } catch (ChangeLogReader.PrunedException e) {
      commit();
      restartFromPresent(e);
    }
    commit();
  }

  private void apply(ChangeSet set) {
    Objects.requireNonNull(loaded).engine().apply(set);
    number = set.number();
    Set<SubjectId> revised = new HashSet<>();
    for (LifelogChange change : set.entries()) {
      if (change instanceof LifelogChange.Purged purged) {
        writer.makeCheckpointDue();
        buffer.late.purged(purged.subject());
        revised.add(purged.subject());
      } else if (change instanceof LifelogChange.Revised revision) {
        revised.add(revision.subject());
        buffer.late.revised(revision.subject());
      } else if (change instanceof LifelogChange.Ticked) {
        heardTick = now();
      }
    }
    buffer.verdicts.revised(revised);
    if (buffer.unwritten() > MOST_UNWRITTEN) {
      commit();
    }
  }

  private List<ChangeSet> waiting() {
    try {
      return deps.feed().await(number, Duration.ZERO);
    } catch (ChangeLogReader.PrunedException e) {
      commit();
      restartFromPresent(e);
      return List.of();
    }
  }

  private Instant now() {
    return deps.clock().instant();
  }
}
