package dev.tendril.query.watchdogs;

import static dev.tendril.model.HubComponent.FILTER;
import static dev.tendril.model.HubComponent.INGEST;
import static dev.tendril.model.HubComponent.LIFELOG;

import dev.tendril.api.ApiException;
import dev.tendril.dpl.standing.EngineCheckpoint;
import dev.tendril.history.LifelogReader;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubscriptionWatchStatus;
import dev.tendril.model.TypeCatalog;
import dev.tendril.model.VerdictUpdate;
import dev.tendril.model.WatchdogVerdictReport;
import dev.tendril.platform.peers.ServiceInstanceRegistry;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Reads the status of watchdogs (standing queries) from tables, so any instance can answer. */
@Component
final class WatchdogStatusReader {
  /**
   * Each watchdog {@code d}, with its engine {@code e} and the lease {@code l} of the instance that
   * runs it, if any.
   */
  static final String OWNED =
      "watchdogs d JOIN watchdog_engines e ON e.id = d.engine"
          + " LEFT JOIN live_leases l ON l.unit = e.id AND l.epoch = e.epoch";

  private static final String HELD =
      "SELECT subscription FROM "
          + OWNED
          + " JOIN watches ON watchdog = d.id WHERE state = 'active' AND (pace = 'held' OR l.owner IS NULL)";

  private final JdbcClient db;
  private final ServiceInstanceRegistry registry;
  private final MatchStateRepository matchState;
  private final VerdictOutbox verdicts;
  private final LifelogReader lifelog;

  WatchdogStatusReader(
      JdbcClient db,
      WatchdogRepositories stores,
      LifelogReader lifelog,
      ServiceInstanceRegistry registry) {
    this.registry = registry;
    this.db = db;
    this.matchState = stores.matchState();
    this.verdicts = stores.verdicts();
    this.lifelog = lifelog;
  }

  SubscriptionWatchStatus status(WatchedSubscription watch) {
    TypeCatalog catalog = lifelog.catalog();
    List<SubjectId> reallyStale = List.copyOf(stale(watch));
    List<String> stale =
        reallyStale.stream().map(subject -> watch.redactor().name(subject, catalog)).toList();
    Instant heard = heard(watch.request.self(), catalog);
    VerdictUpdate verdict = verdicts.find(watch.subscription).orElse(null);
    boolean pending = watch.state == SubscriptionWatchStatus.State.PENDING;
    return db.sql(
            "SELECT (definition ->> 'version')::integer, l.owner IS NULL OR pace <> 'running' FROM "
                + OWNED
                + " WHERE d.id = ?")
        .param(watch.watchdog)
        .query(
            (row, index) ->
                new SubscriptionWatchStatus(
                    watch.state,
                    pending ? "Its watchdog is starting, moving or catching up." : watch.reason,
                    watch.start,
                    row.getObject(1, Integer.class),
                    watch.paramsInForce(),
                    stale,
                    !pending && (row.getBoolean(2) || !readingsFlow()),
                    heard,
                    reallyStale,
                    verdict))
        .optional()
        .orElseThrow(() -> ApiException.missing("watch", watch.subscription));
  }

  WatchdogVerdictReport report() {
    String anyStopped = "SELECT EXISTS (SELECT FROM watchdog_engines WHERE pace = 'stopped')";
    boolean stopped = db.sql(anyStopped).query(Boolean.class).single() || !readingsFlow();
    Set<String> held =
        stopped ? Set.of() : db.sql(HELD).query((row, index) -> row.getString(1)).set();
    // Read unsent results last, so none is missed for a watchdog found up to date above.
    VerdictOutbox.Batch batch = verdicts.oldest();
    return new WatchdogVerdictReport(
        stopped || batch.overdue(), held, batch.verdicts(), batch.more());
  }

  /** Whether the services that carry readings are up. Only a query with timers sees an outage. */
  private boolean readingsFlow() {
    return Stream.of(INGEST, FILTER, LIFELOG).allMatch(registry::ready);
  }

  private Set<SubjectId> stale(WatchedSubscription watch) {
    Set<SubjectId> stale = new LinkedHashSet<>();
    SubjectId self = watch.request.self();
    for (EngineCheckpoint.Row row : matchState.stale(watch.subscription)) {
      if (row.subjects().isEmpty() && self != null) {
        stale.add(self);
      }
      for (int side = 0; side < row.subjects().size(); side++) {
        if (row.state().stale(side)) {
          stale.add(row.subjects().get(side));
        }
      }
    }
    return stale;
  }

  private @Nullable Instant heard(@Nullable SubjectId self, TypeCatalog catalog) {
    if (self == null) {
      return null;
    }
    return lifelog
        .states()
        .of(self)
        .map(state -> state.heard(catalog.staticProperties(self.type())))
        .orElse(null);
  }
}
