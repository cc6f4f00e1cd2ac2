package dev.tendril.query.watchdogs;

import static dev.tendril.query.RunningQueryService.BROKER;
import static dev.tendril.query.RunningQueryService.SERVICE;
import static dev.tendril.query.RunningQueryService.bean;
import static dev.tendril.servicetest.TestCallers.ADMIN;
import static dev.tendril.testkit.Await.eventually;

import dev.tendril.dpl.watching.WatchdogTarget;
import dev.tendril.history.LifelogReader;
import dev.tendril.history.log.ChangeFeed;
import dev.tendril.history.log.ChangeSetCache;
import dev.tendril.model.ItemValues;
import dev.tendril.model.SubjectId;
import dev.tendril.model.WatchRequest;
import dev.tendril.model.events.ChangeSet;
import dev.tendril.model.events.LifelogChange;
import dev.tendril.model.events.Matches;
import dev.tendril.platform.leases.Lease;
import dev.tendril.platform.memory.MemoryBudget;
import dev.tendril.query.late.LateEvaluationExecutor;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Runs watchdogs on the real database and broker, a round at a time, with a small budget. */
final class SteppedWatchdogs implements AutoCloseable {
  final MemoryBudget budget = new MemoryBudget(8 << 20);
  final Map<String, WatchdogWorker> workers = new HashMap<>();
  final SubscriptionQueryResolver resolver = bean(SubscriptionQueryResolver.class);

  private final WatchdogRepositories stores = bean(WatchdogRepositories.class);
  private final LifelogReader lifelog = bean(LifelogReader.class);
  private final JdbcClient db = stores.db();
  private final MemoryBudget.Reservation taken = budget.open(MemoryBudget.Use.SUBSCRIPTIONS);
  private final List<String> subscriptions = new ArrayList<>();
  private Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);

  /** Stores subjects v0, v1 and so on, which stand still. */
  void define(String type, int subjects) {
    db.sql("INSERT INTO lifelog.types (name, seen) VALUES (?, '{\"speed\": \"number\"}')")
        .param(type)
        .update();
    db.sql(
            """
            INSERT INTO lifelog.subjects (type, id, time, received, items, older)
            SELECT ?, 'v' || n, at, at, '{"speed": 0}', '{}'
            FROM generate_series(0, ? - 1) n, LATERAL (SELECT ?::timestamptz) t (at)
            """)
        .params(type, subjects, now.toString())
        .update();
  }

  void alter(String type, String assignment) {
    db.sql("UPDATE lifelog.types SET " + assignment + " WHERE name = ?").param(type).update();
    resolver.readCatalog();
  }

  String subscribe(String query) {
    return subscribe(query, null);
  }

  String subscribe(String query, SubjectId self) {
    String id = UUID.randomUUID().toString();
    var request = new WatchRequest(query, null, Map.of(), self, ADMIN, ADMIN, "salt");
    WatchdogTarget target = resolver.admit(request);
    stores.watches().requestStart(id, target, resolver.engineFor(target, ADMIN), request);
    subscriptions.add(id);
    return id;
  }

  void unsubscribe(String subscription) {
    stores.watches().requestEnd(subscription, "");
  }

  /** Commits a speed for the first subjects, which running engines have not yet heard of. */
  ChangeSet store(String type, int subjects, double speed) {
    now = now.plusMillis(1);
    List<LifelogChange> readings =
        IntStream.range(0, subjects)
            .mapToObj(n -> new SubjectId(type, "v" + n))
            .<LifelogChange>map(
                id ->
                    new LifelogChange.Added(
                        id, type, now, now, ItemValues.of(Map.of("speed", speed))))
            .toList();
    ChangeSet set = new ChangeSet(lifelog.head() + 1, now, readings);
    bean(ChangeSetCache.class).add(set);
    db.sql(
            """
            WITH head AS (UPDATE lifelog.head SET number = :number, saved = :number)
            UPDATE lifelog.subjects SET time = :at::timestamptz, received = :at::timestamptz,
              items = jsonb_build_object('speed', :speed)
            WHERE type = :type AND substr(id, 2)::integer < :subjects
            """)
        .params(Map.of("number", set.number(), "at", now.toString(), "speed", speed))
        .params(Map.of("type", type, "subjects", subjects))
        .update();
    return set;
  }

  @SuppressWarnings("unchecked")
  void announce(ChangeSet set) {
    SERVICE.context().getBean("changes", Consumer.class).accept(set);
  }

  void report(String type, int subjects, double speed) {
    announce(store(type, subjects, speed));
    run();
  }

  void pass(Duration time) {
    now = now.plus(time);
  }

  /** Takes all of the budget but so many bytes, as other work would. */
  void leaveFree(long bytes) {
    taken.close();
    taken.resize(budget.free(MemoryBudget.Use.SUBSCRIPTIONS) - bytes);
  }

  void freeAll() {
    taken.close();
  }

  /** The bytes that the engines hold. */
  long held() {
    return budget.held(MemoryBudget.Use.SUBSCRIPTIONS);
  }

  /** Runs enough rounds for a watchdog to move to another engine and start there. */
  void run() {
    for (int round = 0; round < 3; round++) {
      updateWorkers();
    }
  }

  /** Does what a round of the scheduler does, with each step on the calling thread. */
  private void updateWorkers() {
    var statuses = stores.leases().statuses();
    workers.keySet().retainAll(statuses.stream().map(WatchdogLeaseRepository.Status::id).toList());
    statuses.forEach(status -> workers.computeIfAbsent(status.id(), this::start).update(status));
  }

  void crash() {
    workers.values().forEach(WatchdogWorker::stop);
    workers.clear();
  }

  String state(String subscription) {
    return stores.watches().find(subscription).map(it -> it.state.toString()).orElse("gone");
  }

  String reason(String subscription) {
    return stores.watches().find(subscription).orElseThrow().reason;
  }

  String engineOf(String subscription) {
    return db.sql(
            "SELECT engine FROM watchdogs JOIN watches ON watchdog = id WHERE subscription = ?")
        .param(subscription)
        .query(String.class)
        .single();
  }

  /** The kinds of all the subscription's notifications, as they came from the broker. */
  List<String> heard(String subscription) {
    long sent = stores.watches().find(subscription).orElseThrow().sequence;
    return eventually().until(() -> received(subscription), kinds -> kinds.size() >= sent);
  }

  @Override
  public void close() {
    subscriptions.forEach(this::unsubscribe);
    run();
  }

  static List<String> received(String subscription) {
    return BROKER.received("matches", Matches.class).stream()
        .flatMap(message -> message.matches().stream())
        .filter(match -> match.subscription().equals(subscription))
        .map(match -> match.kind().toString())
        .toList();
  }

  private WatchdogWorker start(String engine) {
    long epoch =
        db.sql(
                """
                INSERT INTO leases (unit, owner) VALUES (?, 'test')
                ON CONFLICT (unit) DO UPDATE SET epoch = DEFAULT RETURNING epoch
                """)
            .param(engine)
            .query(Long.class)
            .single();
    InstantSource time = () -> now;
    Clock clock = time.withZone(ZoneOffset.UTC);
    var deps =
        new WatchdogDependencies(
            stores,
            resolver,
            lifelog,
            budget,
            bean(ChangeFeed.class),
            bean(LateEvaluationExecutor.class),
            clock);
    Executor sameThread = Runnable::run;
    return new WatchdogWorker(
        stores.leases().start(new Lease(engine, epoch)).orElseThrow(), deps, sameThread);
  }
}
