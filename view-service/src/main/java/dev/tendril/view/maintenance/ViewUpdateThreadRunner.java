package dev.tendril.view.maintenance;

import dev.tendril.history.LifelogReader;
import dev.tendril.history.log.ChangeFeed;
import dev.tendril.model.SubjectType;
import dev.tendril.platform.PeriodicTaskScheduler;
import dev.tendril.platform.PeriodicTaskScheduler.PeriodicTask;
import dev.tendril.platform.leases.Lease;
import dev.tendril.platform.leases.WorkLeaseCoordinator;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.core.RowCallbackHandler;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Runs a thread that keeps a view up to date, for each view that is leased to this instance. */
@Component
@Import(WorkLeaseCoordinator.class)
public final class ViewUpdateThreadRunner {
  private record Running(ViewUpdateTrigger follower, PeriodicTask thread) {}

  private static final Duration REVIEW = Duration.ofMillis(500);

  private final JdbcClient db;
  private final LifelogReader log;
  private final ChangeFeed feed;
  private final ViewMaintainer maintainer;
  private final WorkLeaseCoordinator leases;
  private final PeriodicTaskScheduler scheduler;
  private final PeriodicTask reviewing;
  private final Map<Lease, Running> running = new ConcurrentHashMap<>();
  private Map<String, String> queries = Map.of();
  private List<SubjectType> types = List.of();

  ViewUpdateThreadRunner(
      JdbcClient db,
      LifelogReader log,
      ChangeFeed feed,
      ViewMaintainer maintainer,
      WorkLeaseCoordinator leases,
      PeriodicTaskScheduler scheduler) {
    this.db = db;
    this.log = log;
    this.feed = feed;
    this.maintainer = maintainer;
    this.leases = leases;
    this.scheduler = scheduler;
    reviewing = scheduler.every(REVIEW, "views", this::review);
  }

  /** Call after a view is defined or deleted. Other instances notice within half a second. */
  public void viewsChanged() {
    reviewing.wakeUp();
  }

  /** The last change that every view reflects; with no views, the latest change in the log. */
  public long lowest() {
    String sql = "SELECT coalesce(min(number), ?) FROM views";
    return db.sql(sql).param(log.head()).query(Long.class).single();
  }

  private void review() {
    Map<String, String> queriesNow = new HashMap<>();
    db.sql("SELECT key, md5(query) FROM views")
        .query((RowCallbackHandler) row -> queriesNow.put(row.getString(1), row.getString(2)));
    Map<String, Lease> own = leases.claim(queriesNow.keySet());
    if (own.isEmpty() && running.isEmpty()) {
      return;
    }
    List<SubjectType> typesNow = log.catalog().types();
    running.forEach(
        (lease, each) -> {
          String view = lease.unit();
          if (!lease.equals(own.get(view))) {
            each.thread().cancel();
            running.remove(lease);
          } else if (!Objects.equals(queriesNow.get(view), queries.get(view))
              || !typesNow.equals(types)) {
            each.follower().redefined();
          }
        });
    own.values().forEach(lease -> running.computeIfAbsent(lease, same -> start(lease)));
    queries = queriesNow;
    types = typesNow;
    report();
  }

  private Running start(Lease lease) {
    var follower = new ViewUpdateTrigger(lease, maintainer, feed, this::report);
    return new Running(
        follower, scheduler.every(Duration.ofSeconds(1), "follow-" + lease.unit(), follower));
  }

  private void report() {
    long slowest = Long.MAX_VALUE;
    for (Running each : running.values()) {
      slowest = Math.min(slowest, each.follower().seen());
    }
    feed.progress(slowest, Set.of());
  }
}
