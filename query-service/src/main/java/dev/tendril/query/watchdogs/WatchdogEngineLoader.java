package dev.tendril.query.watchdogs;

import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.dpl.standing.StandingQueryEngine;
import dev.tendril.dpl.standing.StandingQueryListener;
import dev.tendril.history.LifelogReader;
import dev.tendril.history.log.ChangeFeed;
import dev.tendril.history.log.LifelogRowMappers;
import dev.tendril.history.state.StoredSubject;
import dev.tendril.model.SubjectType;
import dev.tendril.model.TypeCatalog;
import dev.tendril.model.events.LifelogChange.CustodyChanged;
import dev.tendril.query.watchdogs.WatchdogCheckpointRepository.Position;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.springframework.jdbc.core.RowCallbackHandler;
import org.springframework.jdbc.core.simple.JdbcClient;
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
  private final JdbcClient db;

  WatchdogEngineLoader(
      LifelogReader log, WatchdogRepositories stores, Clock clock, ChangeFeed feed, JdbcClient db) {
    this.log = log;
    this.stores = stores;
    this.clock = clock;
    this.feed = feed;
    this.db = db;
  }

  LoadedEngine fromLifelog(QueryPlan plan, TypeCatalog catalog, StandingQueryListener listener) {
    return log.snapshot(
        snapshot -> {
          var engine = new StandingQueryEngine(plan, catalog, clock.instant(), listener);
          List<CustodyChanged> relayed = new ArrayList<>();
          for (String type : plan.types()) {
            for (StoredSubject subject :
                snapshot.states().subjects(snapshot.catalog().familyNames(type))) {
              if (subject.state() != null) {
                engine.load(subject.state());
                if (subject.custody() != null) {
                  relayed.add(new CustodyChanged(subject.id(), subject.custody()));
                }
              }
            }
          }
          relayed.forEach(engine::load);
          plan.windows().stream()
              .map(QueryPlan.Window::length)
              .max(Comparator.naturalOrder())
              .ifPresent(longest -> fillWindows(engine, plan, catalog, longest));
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

  /**
   * Loads the readings in the query's time windows, which end at each subject's latest reading. A
   * window always keeps each item's newest value, so older readings with such a value load too.
   */
  private void fillWindows(
      StandingQueryEngine engine, QueryPlan plan, TypeCatalog catalog, Duration longest) {
    String[] types =
        plan.windows().stream()
            .map(window -> plan.relations().get(window.relation()).type())
            .filter(Objects::nonNull)
            .flatMap(type -> catalog.family(type).stream())
            .map(SubjectType::name)
            .toArray(String[]::new);
    db.sql(
            """
            SELECT r.* FROM published.subjects s,
              LATERAL (SELECT s.time - ? * interval '1 microsecond') AS span (start),
              LATERAL (
                SELECT * FROM published.readings WHERE type = s.type AND id = s.id AND time > start
                UNION ALL
                SELECT * FROM published.readings WHERE type = s.type AND id = s.id AND time <= start
                  AND time = ANY (ARRAY(SELECT value::timestamptz FROM jsonb_each_text(s.older)))
                OFFSET 0
              ) r
            WHERE s.type = ANY (?)
            """)
        .params(TimeUnit.MICROSECONDS.convert(longest), types)
        .withFetchSize(100) // A row may hold a megabyte.
        .query((RowCallbackHandler) row -> engine.loadHistory(LifelogRowMappers.reading(row)));
  }
}
