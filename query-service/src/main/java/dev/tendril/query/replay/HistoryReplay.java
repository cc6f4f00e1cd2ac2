package dev.tendril.query.replay;

import com.google.common.collect.Comparators;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.history.LifelogSnapshot;
import dev.tendril.history.duckdb.QueryDeadline;
import dev.tendril.history.segments.LoggedReading;
import dev.tendril.history.segments.ReadingFilter;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import dev.tendril.model.TypeCatalog;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One pass over a period of stored readings, by time and then arrival, for one or more engines that
 * run the same subscriptions. Subjects of a type with {@code fresh: never} stand as they are now.
 */
public final class HistoryReplay {
  /** Engines are brought up to date whenever about this much of readings has been given to them. */
  private static final int BATCH_BYTES = 1 << 20;

  /** Where one engine's output goes, and which of the readings it gets. */
  public record Target(ReplayListener listener, Predicate<LoggedReading> takes) {}

  private final LifelogSnapshot snapshot;
  private final TypeCatalog catalog;
  private final List<ReplaySubscriber> subscribers;
  private final List<Target> targets;
  private final QueryDeadline deadline;
  private final List<ReplayEngine> engines = new ArrayList<>();
  private List<ReplayScope> scopes;
  private BooleanSupplier finished = () -> false;
  private BiConsumer<SubjectId, Instant> observer = (subject, time) -> {};
  private @Nullable Instant last;
  private Instant oldest = Instant.MAX;
  private long unflushedBytes;

  public HistoryReplay(
      LifelogSnapshot snapshot,
      List<ReplaySubscriber> subscribers,
      List<Target> targets,
      QueryDeadline deadline) {
    this.snapshot = snapshot;
    this.subscribers = subscribers;
    this.targets = targets;
    this.deadline = deadline;
    catalog = snapshot.catalog();
    scopes = ReplayScope.of(subscribers, catalog);
  }

  /** Leaves out all other subjects that report, unless the rows of these may depend on them. */
  public HistoryReplay about(Collection<SubjectId> subjects) {
    if (subscribers.stream().map(ReplaySubscriber::plan).distinct().allMatch(this::isPerSubject)) {
      scopes = scopes.stream().map(it -> reports(it.type()) ? it.only(subjects) : it).toList();
    }
    return this;
  }

  /**
   * Ends the replay early once this holds. It is asked between batches, when all engines have had
   * the same readings.
   */
  public HistoryReplay until(BooleanSupplier condition) {
    finished = condition;
    return this;
  }

  /**
   * Names each subject that is there at the start, and then that of each reading, with the time.
   */
  public HistoryReplay observedBy(BiConsumer<SubjectId, Instant> each) {
    observer = each;
    return this;
  }

  /**
   * Runs the replay, once. It throws if time or memory runs out.
   *
   * @param from when the subscriptions start; null for the time of the first reading
   * @param to exclusive, and not in the future; null to stop at the last reading before {@code now}
   */
  public void run(@Nullable Instant from, @Nullable Instant to, Instant now) {
    Instant end = Objects.requireNonNullElse(to, now);
    List<ReadingFilter> filters =
        scopes.stream()
            .filter(scope -> reports(scope.type()))
            .map(scope -> scope.filter().from(from).to(end))
            .toList();
    if (from != null) {
      start(from, true);
    }
    snapshot.readings().until(deadline).mergeByTime(filters, this::add);
    if (engines.isEmpty()) {
      start(end, false);
    }
    Instant stop = to == null ? last : to.minusNanos(1_000);
    if (stop != null) {
      engines.forEach(engine -> engine.finish(stop));
    }
  }

  private boolean add(LoggedReading reading) {
    if (engines.isEmpty()) {
      start(reading.time(), false);
    }
    last = reading.time();
    observer.accept(reading.subject(), last);
    for (int i = 0; i < engines.size(); i++) {
      if (targets.get(i).takes().test(reading)) {
        engines.get(i).add(reading);
      }
    }
    unflushedBytes += reading.footprint();
    if (unflushedBytes < BATCH_BYTES) {
      return true;
    }
    unflushedBytes = 0;
    engines.forEach(ReplayEngine::flush);
    return !finished.getAsBoolean();
  }

  private void start(Instant start, boolean hasPast) {
    for (Target target : targets) {
      engines.add(new ReplayEngine(subscribers, catalog, start, deadline, target.listener()));
    }
    oldest = start;
    var windows = new WindowHistoryLoader(subscribers.get(0).plan(), catalog);
    var previous = new PreviousPositionLoader(subscribers.get(0).plan(), catalog);
    var states = new PastStateReader(snapshot, deadline, start);
    for (ReplayScope scope : scopes) {
      if (hasPast && reports(scope.type())) {
        states.beforeStart(
            scope,
            state -> {
              load(state, start);
              windows.add(state);
              previous.add(state);
            });
      }
    }
    // A row has the time of its newest subject, which must not be a zone that was drawn afterwards.
    scopes.stream()
        .filter(it -> !reports(it.type()))
        .forEach(it -> states.asNow(it, oldest, state -> load(state, start)));
    windows.fill(
        snapshot.readings().until(deadline),
        start,
        reading -> engines.forEach(each -> each.engine.loadHistory(reading)));
    previous.fill(
        snapshot.readings().until(deadline),
        start,
        reading -> engines.forEach(each -> each.engine.loadEarlierPosition(reading)));
    engines.forEach(ReplayEngine::subscribe);
  }

  private void load(SubjectState state, Instant start) {
    observer.accept(state.subject(), start);
    oldest = Comparators.min(oldest, state.time());
    engines.forEach(each -> each.engine.load(state));
  }

  private boolean reports(String type) {
    return !catalog.neverStale(type);
  }

  /** Whether each row depends on just one subject that reports. */
  private boolean isPerSubject(QueryPlan plan) {
    long reporting =
        plan.relations().stream()
            .map(relation -> Objects.requireNonNull(relation.type()))
            .filter(type -> catalog.familyNames(type).stream().anyMatch(this::reports))
            .count();
    return reporting == 1
        && plan.grouping() == null
        && plan.from().stream()
            .map(join -> Objects.requireNonNull(plan.relations().get(join.relation()).type()))
            .anyMatch(this::reports);
  }
}
