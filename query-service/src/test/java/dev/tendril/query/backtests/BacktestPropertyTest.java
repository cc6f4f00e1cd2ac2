package dev.tendril.query.backtests;

import static dev.tendril.query.RunningQueryService.bean;
import static dev.tendril.query.StoredReadings.reading;
import static dev.tendril.servicetest.TestCallers.ADMIN;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import dev.tendril.dpl.standing.StandingQueryEngine;
import dev.tendril.dpl.watching.CompiledWatchdogQuery;
import dev.tendril.dpl.watching.SubscriptionValidator;
import dev.tendril.history.LifelogReader;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.Point;
import dev.tendril.model.Reading;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import dev.tendril.model.TypeCatalog;
import dev.tendril.model.WatchRequest;
import dev.tendril.model.events.Backtest;
import dev.tendril.model.events.ChangeSet;
import dev.tendril.model.events.LifelogChange;
import dev.tendril.platform.memory.MemoryBudget;
import dev.tendril.query.StoredReadings;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A backtest gives what a subscriber hears live, in whatever order the readings were stored. */
class BacktestPropertyTest {
  private static final Instant START = Instant.parse("2020-06-30T00:00:00Z");
  private static final Duration TICK = Duration.ofMillis(500);
  private static final Instant MIDDLE = START.plusSeconds(300);

  /** Each reads the vans as %1$s, and the zones as %2$s. */
  private static final List<String> QUERIES =
      List.of(
          "SELECT a.id AS a, b.id AS b FROM %1$s a, %1$s b WHERE a.id < b.id AND DIFF(a.location, b.location) < 200 m",
          "SELECT id, speed FROM %1$s WHERE speed > 50 FOR 7 seconds CLEAR AFTER 5 seconds",
          "SELECT id, door FROM %1$s WHERE door = 'open' EVERY 4 seconds",
          "SELECT id FROM %1$s WHERE AVG(speed) OVER 20 seconds > 55",
          "SELECT v.id, z.id AS zone FROM %1$s v, %2$s z WHERE WITHIN(v.location, z.area) FOR 3 seconds",
          "SELECT o.id FROM Self me, %1$s o WHERE o.id <> me.id AND DIFF(me.location, o.location) < 300 m",
          "SELECT id FROM %1$s WHERE NOW() - time > 25 seconds");

  private record Heard(String kind, String subjects, Instant time, String row) {}

  private final StoredReadings lifelog = new StoredReadings();
  private final List<Reading> zones = List.of(zone("west", 10), zone("east", 10.004));
  private final List<Reading> inTimeOrder = new ArrayList<>();
  private String vans;
  private String areas;

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 4})
  void aBacktestGivesWhatASubscriberHears(int seed) {
    store("Replayed" + seed, new Random(seed), seed % 2 == 0 ? Duration.ofSeconds(20) : null);
    Set<String> kinds = new HashSet<>();
    for (String query : QUERIES) {
      List<Heard> whole = backtest(query, null);
      assertThat(whole).as(query).isNotEmpty().isEqualTo(live(query, START));
      assertThat(backtest(query, MIDDLE)).as(query).isEqualTo(live(query, MIDDLE));
      whole.forEach(heard -> kinds.add(heard.kind()));
    }
    assertThat(kinds).contains("enter", "update", "exit");
    assertThat(kinds.contains("unknown")).isEqualTo(seed % 2 == 0);

    // A file has no ticks, so a row's last timers wait for a reading that never comes.
    for (String query : QUERIES.subList(0, 2)) {
      var byRow = backtest(query, null).stream().collect(groupingBy(Heard::subjects));
      sentAsAFile(query).stream()
          .collect(groupingBy(Heard::subjects))
          .forEach(
              (row, heard) -> assertThat(byRow.get(row)).startsWith(heard.toArray(Heard[]::new)));
    }
  }

  @Test
  void aBacktestPastALimitHasNoResultAndHoldsNoMemory() {
    store("Limited", new Random(5), null);
    var budget = new MemoryBudget(100 << 20);
    String loud = "SELECT id, '" + "x".repeat(2_000) + "' AS text FROM %s EVERY 100 ms";

    assertThatThrownBy(() -> run(loud, null, budget, "1 minute"))
        .hasMessageContainingAll("has no result", "limit of 12 MB");
    assertThatThrownBy(() -> run(QUERIES.get(0), null, budget, "1 ms"))
        .hasMessageContainingAll("has no result", "ran past its limit");
    assertThatThrownBy(() -> run(QUERIES.get(0), null, new MemoryBudget(1_000), "1 minute"))
        .hasMessageContainingAll("has no result", "not enough memory");
    assertThat(budget.held(MemoryBudget.Use.QUERIES)).isZero();
  }

  @Test
  void aTypeThatHadNoSubjectIsNamed() {
    store("Unzoned", new Random(6), null);
    var budget = new MemoryBudget(100 << 20);
    String inZone = QUERIES.get(4);
    assertThat(run(inZone, null, budget, "1 minute")).doesNotContain("warnings");
    assertThat(run(inZone, MIDDLE, budget, "1 minute")).doesNotContain("warnings");
    assertThat(run(QUERIES.get(5), null, budget, "1 minute")).doesNotContain("warnings");

    areas = "UnzonedSite";
    lifelog.define(areas, null);
    assertThat(run(inZone, MIDDLE, budget, "1 minute"))
        .contains("\"warnings\":[\"UnzonedSite had no subject in this period.", "fresh: never");
    lifelog.log(areas, zones);
    assertThat(run(inZone, MIDDLE, budget, "1 minute"))
        .contains("UnzonedSite had no subject before " + zones.get(0).time(), "fresh: never")
        .doesNotContain("Unzoned had");
  }

  /** Stores shuffled readings in three overlapping segments and the tail, and then draws zones. */
  private void store(String type, Random random, Duration fresh) {
    vans = type;
    areas = type + "Zone";
    for (int van = 0; van < 5; van++) {
      long millis = van * 700L;
      while (millis < 600_000) {
        Map<String, Object> values = new HashMap<>();
        values.put("location", new Point(50, 10 + random.nextInt(80) / 10_000.0));
        values.put("speed", random.nextInt(100));
        if (random.nextInt(3) == 0) {
          values.put("door", random.nextBoolean() ? "open" : "shut");
        }
        inTimeOrder.add(reading("v" + van, START.plusMillis(millis), values));
        millis += 100L * (1 + random.nextInt(random.nextInt(10) == 0 ? 600 : 80));
      }
    }
    Collections.shuffle(inTimeOrder, random);
    lifelog.define(vans, fresh);
    for (List<Reading> part : Lists.partition(inTimeOrder, inTimeOrder.size() / 4 + 1)) {
      lifelog.compact();
      lifelog.log(vans, part);
    }
    inTimeOrder.sort(Comparator.comparing(Reading::time));
    lifelog.defineNeverStale(areas);
    lifelog.log(areas, zones);
  }

  private static Reading zone(String id, double west) {
    String area =
        "POLYGON((%1$s 49.999,%2$s 49.999,%2$s 50.001,%1$s 50.001,%1$s 49.999))"
            .formatted(west - 0.00005, west + 0.00295);
    return reading(id, START.plus(Duration.ofDays(900)), Map.of("area", area));
  }

  private List<Heard> backtest(String query, Instant from) {
    String json = run(query, from, new MemoryBudget(100 << 20), "1 minute");
    return JsonMappers.TEXT
        .readTree(json)
        .path("notifications")
        .valueStream()
        .map(
            it ->
                new Heard(
                    it.path("kind").asString(),
                    it.path("subjects").toString(),
                    Instant.parse(it.path("time").asString()),
                    it.path("row").toString()))
        .toList();
  }

  private String run(String query, Instant from, MemoryBudget budget, String limit) {
    return new BacktestRunner(bean(LifelogReader.class), budget, limit)
        .run(
            new Backtest("id", request(query), from, null, Instant.now()), it -> compile(query, it))
        .json();
  }

  /** Each reading arrives at its time. The hub ticks twice a second, and just before a reading. */
  private List<Heard> live(String query, Instant subscribed) {
    List<Heard> heard = new ArrayList<>();
    StandingQueryEngine engine = engine(query, START, heard);
    Instant last = inTimeOrder.get(inTimeOrder.size() - 1).time();
    var ticks = new TreeSet<>(List.of(last));
    Stream.iterate(START, last::isAfter, time -> time.plus(TICK)).forEach(ticks::add);
    if (!query.contains("NOW()")) {
      inTimeOrder.stream()
          .map(it -> it.time().minusNanos(1_000))
          .filter(START::isBefore)
          .forEach(ticks::add);
    }
    var byTime = inTimeOrder.stream().collect(groupingBy(Reading::time));
    Instant clock = START;
    for (Instant time : new TreeSet<>(Sets.union(ticks, byTime.keySet()))) {
      if (time.equals(subscribed)) {
        apply(engine, new LifelogChange.Ticked(time, Duration.between(clock, time), Set.of()));
        clock = time;
        engine.subscribe("id", request(query).self(), new Object[0], List.of());
      }
      byTime.getOrDefault(time, List.of()).forEach(it -> apply(engine, added(it, time)));
      if (ticks.contains(time)) {
        apply(engine, new LifelogChange.Ticked(time, Duration.between(clock, time), Set.of()));
        clock = time;
      }
    }
    return heard;
  }

  private List<Heard> sentAsAFile(String query) {
    List<Heard> heard = new ArrayList<>();
    Instant now = Instant.now();
    StandingQueryEngine engine = engine(query, now, heard);
    engine.subscribe("id", null, new Object[0], List.of());
    inTimeOrder.forEach(reading -> apply(engine, added(reading, now)));
    assertThat(heard).isNotEmpty();
    return heard;
  }

  private StandingQueryEngine engine(String query, Instant now, List<Heard> heard) {
    TypeCatalog catalog = bean(LifelogReader.class).catalog();
    var engine =
        new StandingQueryEngine(
            compile(query, catalog).plan(),
            catalog,
            now,
            it ->
                heard.add(
                    new Heard(
                        it.kind().toString(),
                        JsonMappers.TEXT.writeValueAsString(it.subjects()),
                        it.time(),
                        JsonMappers.TEXT.writeValueAsString(it.row()))));
    for (Reading zone : zones) {
      engine.load(
          SubjectState.of(new SubjectId(areas, zone.subject()), START, START, zone.values()));
    }
    return engine;
  }

  private LifelogChange added(Reading reading, Instant received) {
    var subject = new SubjectId(vans, reading.subject());
    return new LifelogChange.Added(subject, "test", reading.time(), received, reading.values());
  }

  private static void apply(StandingQueryEngine engine, LifelogChange change) {
    engine.apply(new ChangeSet(1, START, List.of(change)));
  }

  private WatchRequest request(String query) {
    var self = new SubjectId(vans, "v1");
    return new WatchRequest(
        query.formatted(vans, areas), null, Map.of(), self, ADMIN, ADMIN, "salt");
  }

  private CompiledWatchdogQuery compile(String query, TypeCatalog catalog) {
    var target = SubscriptionValidator.admit(request(query), catalog, name -> Optional.empty());
    return CompiledWatchdogQuery.of(target, catalog, name -> Optional.empty(), ADMIN);
  }
}
