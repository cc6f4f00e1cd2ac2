package dev.tendril.view.maintenance;

import dev.tendril.history.LifelogReader;
import dev.tendril.history.LifelogSnapshot;
import dev.tendril.history.log.ChangeFeed;
import dev.tendril.history.log.ChangeLogReader;
import dev.tendril.model.BadInputException;
import dev.tendril.platform.OutageException;
import dev.tendril.platform.leases.Lease;
import dev.tendril.platform.leases.WorkLeaseCoordinator;
import dev.tendril.view.aggregation.CompiledViewQuery;
import dev.tendril.view.pushes.ViewWebhookOutbox;
import dev.tendril.web.webhooks.WebhookSender;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.context.annotation.Import;
import org.springframework.dao.CannotAcquireLockException;
import org.springframework.dao.ConcurrencyFailureException;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/**
 * Applies new change log entries to a view. Its aggregates, webhook rows and log position commit
 * together under the view's lock, so any instance may do this at any time, or retry after a crash.
 */
@Component
@Import(WebhookSender.class)
public final class ViewMaintainer {
  /** A view's change number, the signature of its compiled query, and the types that it reads. */
  record Position(long number, @Nullable String basis, Set<String> types) {}

  /** A range of the change log that does not affect a view, and so need not be read. */
  record SkippableRange(Position since, long until) {
    long skipFrom(long number, String basis) {
      return basis.equals(since.basis()) && number >= since.number()
          ? Math.max(number, until)
          : number;
    }
  }

  private record LockedView(
      String query,
      boolean keep,
      long number,
      @Nullable String basis,
      @Nullable String valueTypes) {}

  private static final int AT_ONCE = 8;
  private static final Duration RETRY = Duration.ofMillis(50);

  /** How long to wait for a committed change's broadcast before reading it from the database. */
  private static final Duration BROADCAST = Duration.ofMillis(20);

  private final JdbcClient db;
  private final LifelogReader log;
  private final ChangeFeed feed;
  private final ViewWebhookOutbox outbox;
  private final WebhookSender sender;
  private final WorkLeaseCoordinator leases;
  private final Semaphore connections = new Semaphore(AT_ONCE, true);

  ViewMaintainer(
      JdbcClient db,
      LifelogReader log,
      ChangeFeed feed,
      ViewWebhookOutbox outbox,
      WebhookSender sender,
      WorkLeaseCoordinator leases) {
    this.db = db;
    this.log = log;
    this.feed = feed;
    this.outbox = outbox;
    this.sender = sender;
    this.leases = leases;
  }

  /** Returns once the view reflects every change before this call, or no longer exists. */
  public void catchUp(long view) {
    inSnapshot(snapshot -> lock(view).map(row -> update(view, row, null, snapshot)));
  }

  /** Deletes a view's computed data. The caller must hold the view's lock. */
  public void discard(long view) {
    ViewGroupRepository groups = new ViewGroupRepository(db, outbox, view);
    groups.clear();
    groups.expired().clear();
  }

  /** Whether the view counts readings that retention has deleted, so that no rebuild can. */
  public boolean holdsExpired(long view) {
    return !new ViewGroupRepository(db, outbox, view).expired().isEmpty();
  }

  /** Updates the leased view and returns its new position; empty if the view has been deleted. */
  Optional<Position> advance(Lease lease, @Nullable SkippableRange quiet) {
    return inSnapshot(
        snapshot -> {
          leases.fence(lease);
          long view = Long.parseLong(lease.unit());
          return lock(view).map(row -> update(view, row, quiet, snapshot));
        });
  }

  private Optional<Position> inSnapshot(Function<LifelogSnapshot, Optional<Position>> work) {
    try {
      while (true) {
        connections.acquire();
        try {
          Optional<Position> reached = log.snapshot(work);
          sender.sendSoon();
          return reached;
        } catch (ConcurrencyFailureException expected) {
          // Another transaction holds the view, or has changed it since this snapshot began.
        } finally {
          connections.release();
        }
        Thread.sleep(RETRY.toMillis());
      }
    } catch (InterruptedException e) {
      throw OutageException.stopping(e);
    }
  }

  private Optional<LockedView> lock(long view) {
    // Do not wait for the lock: that could tie up a connection for the length of a rebuild.
    List<LockedView> rows =
        db.sql(
                """
                SELECT query, keep, number, basis, value_types FROM views
                WHERE key = ? FOR NO KEY UPDATE SKIP LOCKED
                """)
            .param(view)
            .query(LockedView.class)
            .list();
    String exists = "SELECT EXISTS (SELECT FROM views WHERE key = ?)";
    if (rows.isEmpty() && db.sql(exists).param(view).query(Boolean.class).single()) {
      throw new CannotAcquireLockException("Another transaction holds the view");
    }
    return rows.stream().findFirst();
  }

  private Position update(
      long view, LockedView row, @Nullable SkippableRange quiet, LifelogSnapshot snapshot) {
    ViewGroupRepository groups = new ViewGroupRepository(db, outbox, view);
    CompiledViewQuery aggregation;
    try {
      aggregation = compile(view, row, snapshot);
    } catch (BadInputException invalid) {
      // A type change made the query invalid. Delete the rows rather than serve wrong ones.
      groups.clear();
      if (row.keep()) {
        keepExpired(new ExpiredTotalsUpdater(groups.expired(), null), row.number(), snapshot);
      }
      return store(view, new Position(snapshot.number(), null, Set.of()), invalid.getMessage());
    }
    var scanner = new ViewInputRowReader(snapshot, aggregation);
    Supplier<ViewGroupUpdater> steps =
        () -> new ViewGroupUpdater(db, view, row.keep(), aggregation, groups, scanner);
    String basis = aggregation.basis();
    long from = quiet == null ? row.number() : quiet.skipFrom(row.number(), basis);
    if (row.keep()) {
      keepExpired(new ExpiredTotalsUpdater(groups.expired(), aggregation), from, snapshot);
    }
    if (!basis.equals(row.basis()) || !replay(steps.get(), from, snapshot.number())) {
      steps.get().fill();
    }
    return store(
        view, new Position(snapshot.number(), basis, Set.copyOf(aggregation.types())), null);
  }

  private CompiledViewQuery compile(long view, LockedView row, LifelogSnapshot snapshot) {
    CompiledViewQuery query = new CompiledViewQuery(row.query(), snapshot.catalog());
    String valueTypes = query.valueTypes();
    if (!valueTypes.equals(row.valueTypes())) {
      if (holdsExpired(view)) {
        throw new BadInputException(
            "A property has changed its kind, so new readings cannot be added to the totals of"
                + " expired ones. Declare it with its former kind, or delete the view.");
      }
      db.sql("UPDATE views SET value_types = ? WHERE key = ?").params(valueTypes, view).update();
    }
    return query;
  }

  private void keepExpired(ExpiredTotalsUpdater totals, long from, LifelogSnapshot snapshot) {
    try {
      feed.forEach(from, snapshot.number(), BROADCAST, totals::apply);
    } catch (ChangeLogReader.PrunedException expected) {
      // The view is then rebuilt, from the stored readings and the totals so far.
    }
    totals.flush();
  }

  private boolean replay(ViewGroupUpdater step, long from, long to) {
    try {
      feed.forEach(from, to, BROADCAST, step::apply);
      return step.finish();
    } catch (ChangeLogReader.PrunedException e) {
      return false;
    }
  }

  private Position store(long view, Position position, @Nullable String problem) {
    db.sql("UPDATE views SET number = ?, basis = ?, types = ?, problem = ? WHERE key = ?")
        .param(position.number())
        .param(position.basis())
        .param(position.types().toArray(String[]::new))
        .param(problem)
        .param(view)
        .update();
    return position;
  }
}
