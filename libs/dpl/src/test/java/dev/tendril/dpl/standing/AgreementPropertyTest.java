package dev.tendril.dpl.standing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.dpl.eval.ParameterBinder;
import dev.tendril.dpl.sql.SqlStatement;
import dev.tendril.dpl.sql.TableLifelog;
import dev.tendril.dpl.standing.BruteForceOracle.Asker;
import dev.tendril.dpl.standing.BruteForceOracle.Form;
import dev.tendril.model.Point;
import dev.tendril.model.SubjectId;
import dev.tendril.model.events.Matches.Kind;
import dev.tendril.model.events.Matches.Reason;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** For random queries and streams, the engine, SQL and brute force find the same rows. */
class AgreementPropertyTest {
  private static final int CHANGES = 120;
  private static final String[] TYPES = {"Worker", "Crane", "Crane_Arm"};
  private static final double[] SCALES = {1, 30, 2_000, 500_000, 6_000_000};
  private static final Point[] PLACES = {
    new Point(90, 0),
    new Point(-90, 77),
    new Point(0, 180),
    new Point(-63, -180),
    new Point(0, 1e-9),
    new Point(60.2, 24.9)
  };

  private final Map<String, Asker> askers = new TreeMap<>();
  private final Map<String, Set<String>> entered = new HashMap<>();
  private final Set<String> unknown = new TreeSet<>();
  private Form form = Form.JOIN;

  static IntStream seeds() {
    return IntStream.range(0, 150);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void agree(int seed) {
    compare(
        seed, PLACES[seed % PLACES.length], SCALES[seed % SCALES.length], new EngineFixture(0, 0));
  }

  static IntStream fewerSeeds() {
    return IntStream.range(0, 64);
  }

  @ParameterizedTest
  @MethodSource("fewerSeeds")
  void agreeOnExistsGroupsThirdRelationsAndCrossings(int seed) {
    form = List.of(Form.EXISTS, Form.GROUP, Form.THIRD, Form.CROSSES).get(seed % 4);
    compare(
        seed,
        new Point(60.2, 24.9),
        SCALES[1 + seed % 3],
        new EngineFixture(CompoundQueryTest.catalog(0)));
  }

  private void compare(int seed, Point place, double scale, EngineFixture scene) {
    Random random = new Random(seed * 7919L);
    BruteForceOracle oracle = new BruteForceOracle(random, scale, form);
    scene.run(oracle.query());
    for (int change = 1; change <= CHANGES; change++) {
      scene.now += form == Form.CROSSES ? 1 : random.nextInt(2);
      int type = random.nextInt(3);
      String subject = TYPES[type] + "/" + "wca".charAt(type) + random.nextInt(4);
      switch (change < 4 ? 0 : random.nextInt(40)) {
        case 0, 1 -> subscribe(scene, random, scale, change);
        case 2 -> askers.keySet().stream().findFirst().ifPresent(id -> unsubscribe(scene, id));
        case 3 -> scene.checkpoint();
        case 4 -> scene.crash();
        case 5 -> scene.run(oracle.query());
        case 6 -> {
          scene.purge(subject);
          oracle.purge(subject);
        }
        default -> {
          double time = scene.now + (random.nextInt(4) == 0 ? random.nextInt(30) - 20 : 0);
          Map<String, Object> items = items(random, place, scale);
          if (form != Form.JOIN && random.nextInt(3) == 0) {
            items.put(
                "area",
                CompoundQueryTest.box(
                    around(random, place, 3 * scale), around(random, place, 3 * scale)));
          }
          scene.report(subject, time, items);
          oracle.add(subject, time, scene.now, items);
        }
      }
      checkEngine(scene, oracle, change);
      if (change == CHANGES || (change == 60 && form == Form.JOIN)) {
        checkSql(scene, oracle);
      }
    }
  }

  private void subscribe(EngineFixture scene, Random random, double scale, int serial) {
    // Few choices, so that some subscriptions are equal.
    double range = scale * List.of(0.25, 1.0, 1.0, 9.0).get(random.nextInt(4));
    Asker asker = new Asker("w" + random.nextInt(3), range, 1 + random.nextInt(2));
    String id = asker.self() + "#" + serial;
    askers.put(id, asker);
    entered.put(id, new TreeSet<>());
    scene.subscribe(id, params(asker));
  }

  private void unsubscribe(EngineFixture scene, String id) {
    scene.unsubscribe(id);
    askers.remove(id);
  }

  /** Each row may change at most once a step, so nothing flaps unseen. */
  private void checkEngine(EngineFixture scene, BruteForceOracle oracle, int change) {
    Set<String> changed = new TreeSet<>();
    // News of a purged Self is about no row.
    scene.notices.removeIf(
        it -> (it.kind() == Kind.UNKNOWN && it.row() == null) || it.reason() == Reason.FRESH);
    List<BruteForceOracle.Thing> things = oracle.things();
    for (SubscriberNotice notice : scene.notices) {
      List<SubjectId> ids = notice.subjects();
      String row =
          ids.stream().map(SubjectId::id).collect(Collectors.joining("+"))
              + (ids.size() == 1 ? "+" + ids.get(0).id() : "");
      assertThat(changed.add(notice.subscription() + row)).isTrue();
      Set<String> rows = entered.get(notice.subscription());
      boolean wasUnknown = unknown.remove(notice.subscription() + row);
      assertThat(notice.kind() == Kind.ENTER ? rows.add(row) : rows.remove(row) || wasUnknown)
          .isTrue();
      if (notice.kind() == Kind.UNKNOWN) {
        unknown.add(notice.subscription() + row);
      }
      if ((form == Form.JOIN || form == Form.CROSSES)
          && (notice.kind() == Kind.UNKNOWN || notice.reason() == Reason.LEFT)) {
        assertThat(oracle.falseRows(things, askers.get(notice.subscription())).contains(row))
            .as("whether %s is FALSE, and not NULL, in %s", notice, oracle.query())
            .isEqualTo(notice.kind() == Kind.EXIT);
      }
    }
    entered.forEach(
        (id, rows) ->
            assertThat(scene.verdict(id).rows()).hasSize(askers.containsKey(id) ? rows.size() : 0));
    askers.forEach(
        (id, asker) ->
            assertThat(entered.get(id))
                .as(() -> "%s for %s after change %d".formatted(oracle.query(), asker, change))
                .isEqualTo(oracle.rows(things, asker)));
    scene.notices.clear();
  }

  private void checkSql(EngineFixture scene, BruteForceOracle oracle) {
    Instant now = EngineFixture.time(scene.now);
    for (var asker : askers.entrySet()) {
      Object[] arguments = ParameterBinder.bind(scene.plan, params(asker.getValue()));
      SubjectId self = new SubjectId("Worker", asker.getValue().self());
      TableLifelog tables =
          new TableLifelog(scene.catalog, now, scene.states.values(), scene.readings());
      SqlStatement sql = new SqlStatement(tables, scene.plan, scene.catalog, arguments, self, now);
      assertThat(
              TableLifelog.rows(sql).stream()
                  .map(row -> row.stream().map(String::valueOf).collect(Collectors.joining("+"))))
          .as(oracle.query())
          .containsExactlyInAnyOrderElementsOf(entered.get(asker.getKey()));
    }
  }

  private static Map<String, Object> params(Asker asker) {
    return Map.of("range", asker.range(), "least", asker.least());
  }

  /** Any item may be missing, and a number item may hold text, which reads as NULL. */
  private static Map<String, Object> items(Random random, Point place, double scale) {
    Map<String, Object> items = new HashMap<>();
    if (random.nextInt(5) > 0) {
      items.put("location", random.nextInt(12) == 0 ? place : around(random, place, 3 * scale));
    }
    for (String number : List.of("x", "y")) {
      if (random.nextBoolean()) {
        items.put(number, random.nextInt(6) == 0 ? "odd" : (Object) (long) random.nextInt(4));
      }
    }
    if (items.containsKey("x")) {
      items.put("obd", Map.of("speeds", List.of(items.get("x"))));
    }
    if (random.nextInt(3) == 0) {
      items.put("zone", "z" + random.nextInt(2));
    }
    return items;
  }

  /** Near a pole every longitude is close by; past the 180th meridian they start again. */
  private static Point around(Random random, Point place, double metres) {
    double degrees = Math.toDegrees(metres / Point.EARTH_RADIUS);
    double lat = place.lat() + (random.nextDouble() * 2 - 1) * degrees / 2;
    double spread = Math.min(180, degrees / 2 / Math.cos(Math.toRadians(place.lat())));
    double lon = place.lon() + (random.nextDouble() * 2 - 1) * spread;
    return new Point(
        Math.abs(lat) > 90 ? Math.copySign(180, lat) - lat : lat, Math.IEEEremainder(lon, 360));
  }
}
