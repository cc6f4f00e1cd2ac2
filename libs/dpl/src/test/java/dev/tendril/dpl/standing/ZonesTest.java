package dev.tendril.dpl.standing;

import static dev.tendril.dpl.standing.EngineFixture.north;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.dpl.plan.DplType;
import dev.tendril.model.Point;
import dev.tendril.model.Polygon;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import dev.tendril.model.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Joins by WITHIN. Cranes stand in for zones, which they hold as text. */
class ZonesTest {
  private static final String INSIDE =
      "SELECT w.id AS who, z.id FROM Worker w, Crane z WHERE WITHIN(w.location, z.zone)";
  private static final String ANN = "Worker/ann";
  private static final String PIT = "Crane/pit";

  /** A square around a point, with edges so many degrees from it. */
  static String square(double lat, double lon, double degrees) {
    return String.format(
        Locale.ROOT,
        "POLYGON((%1$.7f %2$.7f, %3$.7f %2$.7f, %3$.7f %4$.7f, %1$.7f %4$.7f, %1$.7f %2$.7f))",
        Math.IEEEremainder(lon - degrees, 360),
        lat - degrees,
        Math.IEEEremainder(lon + degrees, 360),
        lat + degrees);
  }

  /** Ann is in the middle of a pit whose edges are 111 m from her. */
  private static EngineFixture inPit(String query) {
    EngineFixture scene = new EngineFixture(0, 0).report(ANN, north(0));
    scene.report(PIT, Map.of("zone", square(0, 10, 0.001))).run(query).subscribe("ann");
    assertThat(scene.heard()).containsExactly("ann enter ann+pit @0");
    return scene;
  }

  @Test
  void aZoneThatIsEditedToHaveAnSridIsReadAndOneThatIsALineGivesUnknown() {
    EngineFixture scene = inPit(INSIDE).waitUntil(1);
    assertThat(scene.report(PIT, Map.of("zone", "SRID=4326;" + square(0, 10, 0.002))).heard())
        .isEmpty();
    scene.waitUntil(2).report(PIT, Map.of("zone", "LINESTRING(9 0, 11 0)"));
    assertThat(scene.crash().state("ann")).isEqualTo("unknown unreadable");
    assertThat(scene.waitUntil(3).report(PIT, Map.of("zone", square(0, 10, 0.002))).heard())
        .containsExactly("ann unknown ann+pit @2", "ann enter ann+pit @3");
  }

  @Test
  void aZoneThatWasNeverReadableMakesEveryVerdictUnknown() {
    for (String zone : List.of("POLYGON((9 0, 11", "POLYGON((190 0, 191 0, 191 1, 190 0))")) {
      EngineFixture scene = inPit(INSIDE.replace("Worker w", "Self w")).report(ANN, north(900));
      assertThat(scene.report("Crane/bad", Map.of("zone", zone)).state("ann"))
          .isEqualTo("unknown unreadable");
      assertThat(scene.purge("Crane/bad").state("ann")).isEqualTo("clear");
    }
  }

  @Test
  void soDoesAZoneWithNoPolygonHoweverLongAgoItWasStored() {
    EngineFixture scene = inPit(INSIDE.replace("Worker w", "Self w")).report(ANN, north(900));
    scene.report("Crane/bad", -86_400, Map.of("WKT", square(0, 10, 1)));
    assertThat(scene.state("ann")).isEqualTo("unknown unreadable");
    assertThat(scene.report("Crane/bad", Map.of("zone", square(5, 10, 1))).state("ann"))
        .isEqualTo("clear");
  }

  @Test
  void aPositionLeavesAZoneOnlyWithItsWholeAccuracyCircle() {
    EngineFixture scene = inPit(INSIDE).waitUntil(1).report(ANN, north(130, 20));
    assertThat(scene.waitUntil(2).report(ANN, north(132, 20)).heard())
        .containsExactly("ann unknown ann+pit @1", "ann exit/left ann+pit @2");
    assertThat(scene.state("ann")).isEqualTo("clear");
    assertThat(scene.report(ANN, north(900, 800)).state("ann")).isEqualTo("unknown vague");
    assertThat(scene.subscribe("late").state("late")).isEqualTo("unknown vague");
  }

  @Test
  void aDistanceToAZoneNeedsTheSameEvidenceAsBeingInsideIt() {
    EngineFixture scene =
        inPit(
            "SELECT w.id AS who, z.id FROM Self w, Crane z WHERE DIFF(w.location, z.zone) < 50 m");
    assertThat(scene.waitUntil(1).report(ANN, north(150)).heard()).isEmpty();
    scene.waitUntil(2).report(ANN, north(170, 20));
    assertThat(scene.waitUntil(3).report(ANN, north(185, 20)).heard())
        .containsExactly("ann unknown ann+pit @2", "ann exit/left ann+pit @3");
    assertThat(scene.report("Crane/bad", Map.of("zone", "POLYGON((9 0, 11")).state("ann"))
        .isEqualTo("unknown unreadable");
  }

  @Test
  void aZoneThatIsMovedNeedsNoSecondReading() {
    EngineFixture scene = inPit(INSIDE + " CLEAR AFTER 5 seconds").waitUntil(1);
    assertThat(scene.report(PIT, Map.of("zone", square(1, 10, 0.001))).waitUntil(9).heard())
        .containsExactly("ann exit/left ann+pit @6");
  }

  @Test
  void aFenceAcrossThe180thMeridianMatchesWhatIsInside() {
    String fence = square(-17, 180, 0.1);
    EngineFixture scene = new EngineFixture(0, 0).report(PIT, Map.of("zone", fence));
    Map.of("east", 179.95, "west", -179.95, "far", 20.0)
        .forEach(
            (id, lon) -> scene.report("Worker/" + id, Map.of("location", new Point(-17, lon))));
    assertThat(scene.run(INSIDE).subscribe("s").heard())
        .containsExactly("s enter east+pit @0", "s enter west+pit @0");
    scene.unsubscribe("s");
    scene.run("SELECT id FROM Worker WHERE WITHIN(location, '%s')".formatted(fence));
    assertThat(scene.subscribe("s").heard()).containsExactly("s enter east @0", "s enter west @0");
  }

  @Test
  void aVehicleIsOfferedOnlyTheZonesAroundItAndEachIsParsedOnce() {
    EngineFixture scene = new EngineFixture(0, 0).run(INSIDE);
    QueryEngineComponents parts =
        new QueryEngineComponents(
            scene.plan,
            scene.catalog,
            new EngineCheckpoint.Clock(0, 0),
            scene,
            StandingQueryLimits.JOINED_ROWS);
    scene.engine = new StandingQueryEngine(parts, false, scene);
    for (int i = 0; i < 10_000; i++) {
      int row = i / 100;
      scene.report("Crane/" + i, Map.of("zone", square(row * 0.01, 10 + i % 100 * 0.01, 0.002)));
    }
    List<WatchedSubject> offered = new ArrayList<>();
    scene.report(ANN, north(0));
    parts.joinIndex.collect(parts.subjects.find(SubjectId.parse(ANN)), 0, offered);
    assertThat(offered).extracting(zone -> zone.name).containsExactly("0");

    int slot = parts.layout.slotsTested[1][0];
    Object parsed = offered.get(0).read(slot, DplType.POLYGON);
    scene
        .subscribe("s")
        .report(ANN, north(1))
        .report("Crane/0", Map.of("zone", square(0, 10, 0.002)));
    assertThat(offered.get(0).read(slot, DplType.POLYGON)).isNotNull().isSameAs(parsed);
  }

  @Test
  void theIndexAgreesWithTryingEveryPairAsZonesComeMoveAndGo() {
    int rows = 0;
    for (int seed = 0; seed < 30; seed++) {
      Random random = new Random(seed * 7919L);
      double scale = List.of(0.0005, 0.3, 12.0).get(seed % 3);
      Point centre = seed % 2 == 0 ? new Point(-17, 180) : new Point(60, 25);
      EngineFixture scene = new EngineFixture(0, 0).run(INSIDE).subscribe("s");
      for (int step = 0; step < 150; step++) {
        double lat = centre.lat() + random.nextDouble(-scale, scale);
        double lon = Math.IEEEremainder(centre.lon() + random.nextDouble(-scale, scale), 360);
        String zone = "Crane/" + random.nextInt(6);
        switch (random.nextInt(12)) {
          case 0 -> scene.purge(zone);
          case 1, 2, 3 ->
              scene.report(
                  zone, Map.of("zone", square(lat, lon, scale * random.nextDouble(0.1, 1))));
          default ->
              scene.report("Worker/" + random.nextInt(6), Map.of("location", new Point(lat, lon)));
        }
        List<List<String>> expected = everyPairInside(scene);
        assertThat(scene.verdict("s").rows())
            .extracting(Verdict.Row::subjects)
            .containsExactlyInAnyOrderElementsOf(expected);
        rows += expected.size();
      }
    }
    assertThat(rows).isGreaterThan(10_000);
  }

  private static List<List<String>> everyPairInside(EngineFixture scene) {
    List<List<String>> pairs = new ArrayList<>();
    for (SubjectState zone : scene.states.values()) {
      if (zone.values().get("zone") instanceof String text) {
        Polygon polygon = Polygon.of(text);
        for (SubjectState worker : scene.states.values()) {
          if (worker.values().get("location") instanceof Point at && polygon.contains(at)) {
            pairs.add(List.of(worker.subject().toString(), zone.subject().toString()));
          }
        }
      }
    }
    return pairs;
  }
}
