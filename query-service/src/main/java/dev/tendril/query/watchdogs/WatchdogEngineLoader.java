package dev.tendril.query.watchdogs;

import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.dpl.standing.EngineCheckpoint;
import dev.tendril.dpl.standing.SharedSubjectItems;
import dev.tendril.dpl.standing.StandingQueryEngine;
import dev.tendril.dpl.standing.StandingQueryListener;
import dev.tendril.history.LifelogSnapshot;
import dev.tendril.history.state.StoredSubject;
import dev.tendril.model.EpochMicros;
import dev.tendril.model.TypeCatalog;
import dev.tendril.model.events.LifelogChange;
import dev.tendril.query.replay.PreviousPositionLoader;
import dev.tendril.query.replay.WindowHistoryLoader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.LongConsumer;
import java.util.function.ToLongBiFunction;
import org.jspecify.annotations.Nullable;

/** Creates a session's engines, with subjects from the lifelog or from a checkpoint. */
final class WatchdogEngineLoader {
  /** No subject takes less. */
  private static final int SUBJECT_BYTES = 320;

  private final WatchdogDependencies deps;
  private final StandingQueryListener buffer;
  private final BooleanSupplier cancelled;

  WatchdogEngineLoader(
      WatchdogDependencies deps, StandingQueryListener buffer, BooleanSupplier cancelled) {
    this.deps = deps;
    this.buffer = buffer;
    this.cancelled = cancelled;
  }

  /**
   * Loads the items that many queries share or, if those are null, the ones that this plan reads.
   *
   * @param beforeLoading is given the change as of which they will be loaded
   */
  LoadedEngine fromLifelog(
      QueryPlan plan,
      @Nullable SharedSubjectItems shared,
      TypeCatalog catalog,
      LongConsumer beforeLoading) {
    var clock = new EngineCheckpoint.Clock(0, EpochMicros.of(deps.clock().instant()));
    return load(
        plan,
        shared,
        catalog,
        clock,
        (engine, memory) ->
            deps.lifelog()
                .snapshot(
                    snapshot -> {
                      beforeLoading.accept(snapshot.number());
                      return fill(engine, plan, catalog, snapshot);
                    }));
  }

  /**
   * Restores the subjects, then replays the log up to the change that the stored matches reflect.
   * The engine has no subscriptions yet, so the replay sends no notifications.
   */
  LoadedEngine fromCheckpoint(
      String id,
      WatchdogCheckpointRepository.Position position,
      QueryPlan plan,
      TypeCatalog catalog) {
    WatchdogRepositories stores = deps.stores();
    return load(
        plan,
        position.shared(),
        catalog,
        position.clock(),
        (engine, memory) -> {
          memory.expect((long) position.subjects() * SUBJECT_BYTES);
          stores.transaction().executeWithoutResult(tx -> stores.checkpoints().restore(id, engine));
          deps.feed()
              .forEach(position.checkpoint(), position.number(), Duration.ZERO, engine::apply);
          return position.number();
        });
  }

  private LoadedEngine load(
      QueryPlan plan,
      @Nullable SharedSubjectItems shared,
      TypeCatalog catalog,
      EngineCheckpoint.Clock clock,
      ToLongBiFunction<StandingQueryEngine, BudgetedEngineListener> fill) {
    var listener = new BudgetedEngineListener(buffer, deps.budget(), cancelled);
    try {
      StandingQueryEngine engine =
          shared == null
              ? new StandingQueryEngine(plan, catalog, clock, listener)
              : StandingQueryEngine.shared(shared, catalog, clock, listener);
      long number = fill.applyAsLong(engine, listener);
      listener.loaded();
      return new LoadedEngine(engine, number, plan.types(), shared, listener);
    } catch (RuntimeException | Error e) {
      listener.close();
      throw e;
    }
  }

  private static long fill(
      StandingQueryEngine engine, QueryPlan plan, TypeCatalog catalog, LifelogSnapshot snapshot) {
    var windows = new WindowHistoryLoader(plan, catalog);
    var previous = new PreviousPositionLoader(plan, catalog);
    List<LifelogChange.CustodyChanged> relayed = new ArrayList<>();
    for (String type : plan.types()) {
      for (StoredSubject subject :
          snapshot.states().subjects(snapshot.catalog().familyNames(type))) {
        if (subject.state() != null) {
          engine.load(subject.state());
          windows.add(subject.state());
          previous.add(subject.state());
          if (subject.custody() != null) {
            relayed.add(new LifelogChange.CustodyChanged(subject.id(), subject.custody()));
          }
        }
      }
    }
    relayed.forEach(engine::load);
    windows.fill(snapshot.readings(), null, engine::loadHistory);
    previous.fill(snapshot.readings(), null, engine::loadEarlierPosition);
    return snapshot.number();
  }
}
