package dev.tendril.query.watchdogs;

import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.dpl.standing.StandingQueryEngine;
import dev.tendril.dpl.standing.StandingQueryListener;
import dev.tendril.history.LifelogReader;
import dev.tendril.history.log.ChangeFeed;
import dev.tendril.history.state.StoredSubject;
import dev.tendril.model.TypeCatalog;
import dev.tendril.model.events.LifelogChange.CustodyChanged;
import dev.tendril.query.watchdogs.WatchdogCheckpointRepository.Position;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.springframework.stereotype.Component;

/** Creates a standing query's engine, with subjects from the lifelog or from a checkpoint. */
@Component
final class WatchdogEngineLoader {
  /** An engine, and the number of the last change that it reflects. */
  record LoadedEngine(StandingQueryEngine engine, long number) {}

  private final LifelogReader log;
  private final WatchdogRepositories stores;
  private final Clock clock;
  private final ChangeFeed feed;

  WatchdogEngineLoader(
      LifelogReader log, WatchdogRepositories stores, Clock clock, ChangeFeed feed) {
    this.log = log;
    this.stores = stores;
    this.clock = clock;
    this.feed = feed;
  }

  LoadedEngine fromLifelog(QueryPlan plan, TypeCatalog catalog, StandingQueryListener listener) {
    return log.snapshot(
        snapshot -> {
          var engine = new StandingQueryEngine(plan, catalog, clock.instant(), listener);
          var windows = new WindowHistoryLoader(plan, catalog);
          List<CustodyChanged> relayed = new ArrayList<>();
          for (String type : plan.types()) {
            for (StoredSubject subject :
                snapshot.states().subjects(snapshot.catalog().familyNames(type))) {
              if (subject.state() != null) {
                engine.load(subject.state());
                windows.add(subject.state());
                if (subject.custody() != null) {
                  relayed.add(new CustodyChanged(subject.id(), subject.custody()));
                }
              }
            }
          }
          relayed.forEach(engine::load);
          windows.fill(engine, snapshot);
          return new LoadedEngine(engine, snapshot.number());
        });
  }

  /**
   * Restores the subjects, then replays the log up to the change that the stored matches reflect.
   * The engine has no subscriptions yet, so the replay sends no notifications.
   */
  StandingQueryEngine fromCheckpoint(
      String watchdog,
      Position position,
      QueryPlan plan,
      TypeCatalog catalog,
      StandingQueryListener listener) {
    StandingQueryEngine engine = new StandingQueryEngine(plan, catalog, position.clock(), listener);
    stores.transaction().executeWithoutResult(tx -> stores.checkpoints().restore(watchdog, engine));
    feed.forEach(position.checkpoint(), position.number(), Duration.ZERO, engine::apply);
    return engine;
  }
}
