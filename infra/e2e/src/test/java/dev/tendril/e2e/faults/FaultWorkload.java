package dev.tendril.e2e.faults;

import static dev.tendril.e2e.faults.WalkerAlertOracle.TYPE;
import static dev.tendril.testkit.Await.eventually;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertIterableEquals;

import dev.tendril.e2e.faults.RetryingSender.Receipt;
import dev.tendril.e2e.faults.WalkerAlertOracle.Step;
import dev.tendril.e2e.faults.WalkerAlertOracle.Walker;
import dev.tendril.e2e.faults.WalkerAlertOracle.Watch;
import dev.tendril.e2e.harness.ApiClient;
import dev.tendril.e2e.harness.CuttableProxy;
import dev.tendril.e2e.harness.HubProcess;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Four senders on three sources, two views, and two standing queries. Each query has a subscriber
 * who reads all along, and one who is away until the checks. An admin keeps asking for compactions.
 */
final class FaultWorkload implements AutoCloseable {
  private static final Map<String, String> VIEWS =
      Map.of(
          "fault-totals",
          "SELECT id, COUNT(*) AS steps, SUM(n) AS total, MAX(n) AS newest"
              + " FROM HISTORY(%s) GROUP BY id ORDER BY id".formatted(TYPE),
          "fault-places",
          "SELECT place, COUNT(*) AS walkers, MIN(n) AS oldest"
              + " FROM %s GROUP BY place ORDER BY place".formatted(TYPE));

  private final ApiClient admin;
  private final CuttableProxy link;
  private final RefusalCounter uploads = new RefusalCounter();
  private final RefusalCounter polls = new RefusalCounter();
  private final AtomicInteger compactions = new AtomicInteger();
  private final List<RetryingSender> senders;
  private final List<CheckingSubscriber> present;
  private final List<CheckingSubscriber> away;
  private final Set<Receipt> accountedFor = new HashSet<>();
  private final ScheduledExecutorService threads = Executors.newScheduledThreadPool(7);
  private final List<Future<?>> clients = new ArrayList<>();

  FaultWorkload(FaultTestbed testbed, Random random) {
    HubProcess hub = testbed.hub();
    admin = hub.admin();
    link = CuttableProxy.to(hub);
    admin.declare(
        TYPE, "fault-plain", Map.of("n", "number", "place", "number", "location", "point"));
    admin.put("/v1/sources/fault-sharded", Map.of("type", TYPE, "shards", 2)).ok();
    admin.put("/v1/sources/fault-filtered", Map.of("type", TYPE)).ok();
    var algorithm = Map.of("query", "SELECT * FROM READING WHERE n >= 0");
    admin.put("/v1/sources/fault-filtered/algorithm", algorithm).ok();
    VIEWS.forEach((name, query) -> admin.put("/v1/views/" + name, Map.of("query", query)).ok());

    ApiClient linked = new ApiClient(link.url(), admin.headers());
    present =
        Stream.of(Watch.values()).map(watch -> new CheckingSubscriber(linked, watch)).toList();
    away = Stream.of(Watch.values()).map(watch -> new CheckingSubscriber(linked, watch)).toList();
    senders =
        List.of(
            new RetryingSender(
                linked, "fault-plain", four(n -> new Walker(1, n)), random.nextLong()),
            new RetryingSender(
                linked, "fault-plain", four(n -> new Walker(2, n)), random.nextLong()),
            new RetryingSender(
                linked, "fault-filtered", four(n -> new Walker(3, n)), random.nextLong()),
            // Shards keep only the order of each subject, so these walk alone.
            new RetryingSender(
                linked, "fault-sharded", four(n -> new Walker(4 + n, 0)), random.nextLong()));
    // In the short form, more load would only slow the restarts.
    senders.forEach(sender -> repeat(testbed.isOwn() ? 100 : 250, () -> sender.send(uploads)));
    present.forEach(subscriber -> repeat(250, () -> subscriber.read(polls)));
    repeat(500, () -> compact(linked));
  }

  /** The proxy between the clients and the gateway. */
  CuttableProxy link() {
    return link;
  }

  int refusedUploads() {
    return uploads.refused.get();
  }

  int unansweredCalls() {
    return uploads.unanswered.get() + polls.unanswered.get();
  }

  /** Waits for a condition, but fails as soon as a client has. */
  void await(Callable<Boolean> condition) {
    eventually().until(() -> clients.stream().anyMatch(Future::isDone) || condition.call());
    clients.stream().filter(Future::isDone).forEach(ended -> assertDoesNotThrow(() -> ended.get()));
  }

  /** Lets the senders go on, and waits for five more requests of each, and one more compaction. */
  void flow() {
    int compacted = compactions.get();
    senders.forEach(sender -> sender.hold(false));
    List<Integer> before = senders.stream().map(sender -> sender.receipts().size()).toList();
    for (int i = 0; i < senders.size(); i++) {
      RetryingSender sender = senders.get(i);
      int enough = before.get(i) + 5;
      await(() -> sender.receipts().size() >= enough);
    }
    await(() -> compactions.get() > compacted);
  }

  /** The absent subscribers read their inboxes without acknowledging. */
  void peekAsAbsentSubscribers() {
    away.forEach(subscriber -> await(() -> !subscriber.look(polls).isEmpty()));
  }

  /** Holds the senders, and waits until the last request of each is stored. */
  void settle() {
    senders.forEach(sender -> sender.hold(true));
    await(() -> senders.stream().allMatch(RetryingSender::isSettled));
    for (RetryingSender sender : senders) {
      List<Receipt> receipts = sender.receipts();
      admin.done(receipts.get(receipts.size() - 1).answer());
    }
  }

  /** Every reading that has had a 202. */
  List<Step> acknowledged() {
    return receipts().flatMap(receipt -> receipt.steps().stream()).toList();
  }

  void assertStoredExactlyOnce() {
    receipts().filter(accountedFor::add).forEach(this::assertAccountedFor);
    acknowledged().stream()
        .collect(groupingBy(Step::walker))
        .forEach(
            (walker, steps) -> {
              String path = "/v1/subjects/%s/%s/readings".formatted(TYPE, walker.id());
              var stored = admin.all(path).stream().map(each -> step(walker, each)).toList();
              assertIterableEquals(steps, stored, "The lifelog of " + walker);
            });
  }

  void assertViewsEqualTheirQueries() {
    VIEWS.forEach(
        (name, query) -> {
          List<JsonNode> rows = admin.query(query);
          String path = "/v1/views/%s/rows".formatted(name);
          assertThat(rows).isNotEmpty();
          eventually().untilAsserted(() -> assertThat(admin.all(path)).isEqualTo(rows));
        });
  }

  /** Returns how many notifications all the subscribers have had. */
  int assertNotificationsEqualTheOracles() {
    List<Step> steps = acknowledged();
    return subscribers().mapToInt(subscriber -> subscriber.assertHeardTheOracle(steps)).sum();
  }

  /** Deletes the subscriptions and views, since later classes reuse the hub. */
  void removeFromHub() {
    threads.shutdown();
    eventually().until(threads::isTerminated);
    subscribers().forEach(CheckingSubscriber::close);
    VIEWS.keySet().forEach(name -> admin.delete("/v1/views/" + name).ok());
  }

  @Override
  public void close() {
    threads.shutdownNow();
    link.close();
  }

  private void compact(ApiClient client) {
    polls
        .attempt(200, () -> client.post("/v1/compactions", null))
        .ifPresent(answer -> compactions.incrementAndGet());
  }

  private void assertAccountedFor(Receipt receipt) {
    JsonNode reception = admin.done(receipt.answer());
    // An earlier try may have got through without its answer.
    int repeated = receipt.tries() > 1 ? reception.path("duplicates").asInt() : 0;
    assertThat(reception.path("stored").asInt() + repeated)
        .as("%s", reception)
        .isEqualTo(receipt.steps().size());
  }

  private Stream<Receipt> receipts() {
    return senders.stream().flatMap(sender -> sender.receipts().stream());
  }

  private Stream<CheckingSubscriber> subscribers() {
    return Stream.concat(present.stream(), away.stream());
  }

  private void repeat(int pauseMillis, Runnable call) {
    clients.add(threads.scheduleWithFixedDelay(call, 0, pauseMillis, MILLISECONDS));
  }

  private static List<Walker> four(IntFunction<Walker> walker) {
    return IntStream.range(0, 4).mapToObj(walker).toList();
  }

  private static Step step(Walker walker, JsonNode reading) {
    return new Step(walker, reading.at("/values/n").asInt(), reading.at("/values/place").asInt());
  }
}
