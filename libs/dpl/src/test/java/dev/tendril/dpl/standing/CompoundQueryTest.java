package dev.tendril.dpl.standing;

import static dev.tendril.dpl.standing.EngineFixture.north;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.dpl.DplCompiler;
import dev.tendril.dpl.analysis.AnalysisContext;
import dev.tendril.dpl.explain.PushdownExplainer;
import dev.tendril.dpl.pushdown.AgentReadingSendPlan;
import dev.tendril.dpl.sql.SqlStatement;
import dev.tendril.dpl.sql.TableLifelog;
import dev.tendril.model.ItemValues;
import dev.tendril.model.Point;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import dev.tendril.model.SubjectType;
import dev.tendril.model.TypeCatalog;
import dev.tendril.model.ValueKind;
import dev.tendril.model.events.LifelogChange;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * Doubts, timers and cost of EXISTS, groups, third relations and CROSSES. Cranes have the areas.
 */
class CompoundQueryTest {
  private static final String OUTSIDE =
      "SELECT w.id FROM Worker w WHERE NOT EXISTS (SELECT * FROM Crane z WHERE WITHIN(w.location, z.area))";
  private static final String CROWD =
      "SELECT z.id, COUNT(*) AS n FROM Worker w, Crane z WHERE WITHIN(w.location, z.area) GROUP BY z.id HAVING COUNT(*) > 1";
  private static final String CROSSING =
      "SELECT w.id FROM Worker w, Crane z WHERE CROSSES(w.location, z.area)";

  private final EngineFixture scene =
      new EngineFixture(catalog(30)).report("Crane/z", zone(100, 300));

  static TypeCatalog catalog(int workerFresh) {
    Map<String, ValueKind> items = new HashMap<>(EngineFixture.ITEMS);
    items.put("area", ValueKind.TEXT);
    return new TypeCatalog(
        List.of(
            new SubjectType(
                "Worker",
                null,
                workerFresh == 0 ? null : Duration.ofSeconds(workerFresh),
                items,
                items),
            new SubjectType("Crane", null, null, items, items),
            new SubjectType("Crane_Arm", "Crane", null, Map.of(), items)));
  }

  static String box(Point a, Point b) {
    return String.format(
        Locale.ROOT,
        "POLYGON((%1$.9f %2$.9f, %3$.9f %2$.9f, %3$.9f %4$.9f, %1$.9f %4$.9f, %1$.9f %2$.9f))",
        Math.min(a.lon(), b.lon()),
        Math.min(a.lat(), b.lat()),
        Math.max(a.lon(), b.lon()),
        Math.max(a.lat(), b.lat()));
  }

  @Test
  void aVagueFixDoesNotBringAnybodyBackInside() {
    scene.report("Worker/a", north(50)).run(OUTSIDE + " FOR 2 s").subscribe("s").waitUntil(3);
    assertThat(scene.heard()).containsExactly("s enter a @2");
    assertThat(scene.report("Worker/a", north(110, 20)).state("s")).isEqualTo("unknown vague");
    assertThat(scene.report("Worker/a", north(200, 20)).state("s")).isEqualTo("clear");
    scene.purge("Crane/z").waitUntil(6);
    assertThat(scene.heard()).containsExactly("s unknown a @3", "s exit/left a @3", "s enter a @5");
  }

  @Test
  void aGroupIsNotClearWhileAVagueOrUnplacedSubjectCouldFillIt() {
    scene
        .report("Worker/a", north(200))
        .report("Worker/b", north(90, 20))
        .run(CROWD)
        .subscribe("s");
    assertThat(scene.state("s")).isEqualTo("unknown vague");
    assertThat(scene.report("Worker/b", north(50, 20)).state("s")).isEqualTo("clear");
    assertThat(scene.report("Worker/c", Map.of("x", 1L)).state("s"))
        .isEqualTo("unknown unreadable");
  }

  @Test
  void aGroupTurnsUnknownOnlyWhenItNeedsItsStaleMembers() {
    List.of("a", "b", "c").forEach(id -> scene.report("Worker/" + id, north(200)));
    scene.run(CROWD).subscribe("s").waitUntil(10).report("Worker/a", north(200));
    scene.waitUntil(20).report("Worker/b", north(200)).waitUntil(45);
    assertThat(scene.heard()).containsExactly("s enter z @0", "s unknown z @40");
  }

  @Test
  void theMemberThatEndsAWarningMustConfirmItEvenAfterARestart() {
    scene.report("Worker/a", north(200)).report("Worker/b", north(200));
    scene
        .run(CROWD + " CLEAR AFTER 5 s")
        .subscribe("s")
        .waitUntil(1)
        .report("Worker/b", north(5000));
    scene.waitUntil(9).report("Worker/a", north(200)).crash().waitUntil(10);
    assertThat(scene.heard()).containsExactly("s enter z @0");
    scene.report("Worker/b", north(5000));
    assertThat(scene.heard()).containsExactly("s exit/left z @10");
  }

  @Test
  void aSilentSubjectLeavesDoubtOnlyWithinItsDrift() {
    String near =
        "SELECT me.id FROM Self me WHERE EXISTS (SELECT * FROM Worker w WHERE w.id <> me.id AND DIFF(me.location, w.location) < 50 m)";
    scene.report("Worker/b", north(400)).report("Worker/a", north(10)).run(near).subscribe("a");
    assertThat(scene.waitUntil(20).report("Worker/a", north(10)).state("a")).isEqualTo("clear");
    assertThat(scene.waitUntil(35).state("a")).isEqualTo("unknown silent");
    assertThat(scene.report("Worker/a", north(2000)).state("a")).isEqualTo("clear");
  }

  @Test
  void aThirdSubjectThatIsVagueLeavesDoubt() {
    String shared =
        "SELECT w.id FROM Self me, Crane z, Worker w WHERE WITHIN(me.location, z.area) AND WITHIN(w.location, z.area) AND w.id <> me.id";
    scene.report("Worker/a", north(200)).report("Worker/b", north(50)).run(shared).subscribe("a");
    assertThat(scene.state("a")).isEqualTo("clear");
    assertThat(scene.report("Worker/b", north(90, 20)).state("a")).isEqualTo("unknown vague");
    scene.report("Worker/b", north(150)).crash().purge("Worker/b");
    assertThat(scene.heard()).containsExactly("a enter a+z+b @0", "a exit/removed a+z+b @0");
  }

  @Test
  void aPassBetweenTwoFixesIsHeardAndIsInHistory() {
    scene.run(CROSSING).subscribe("s").report("Worker/a", north(10)).checkpoint();
    scene.waitUntil(5).report("Worker/a", north(400)).checkpoint();
    scene.crash().waitUntil(9).report("Worker/a", north(500));
    assertThat(scene.heard()).containsExactly("s enter a+z @5", "s exit/left a+z @9");

    var plan =
        DplCompiler.oneOff(
            "SELECT w.time FROM HISTORY(Worker, 6 s) w, Crane z WHERE CROSSES(w.location, z.area)",
            AnalysisContext.of(scene.catalog));
    var now = EngineFixture.time(9);
    var tables = new TableLifelog(scene.catalog, now, scene.states.values(), scene.readings());
    assertThat(
            TableLifelog.rows(
                new SqlStatement(tables, plan, scene.catalog, new Object[0], null, now)))
        .hasSize(1);
  }

  @Test
  void erasingAnOlderFixAtTheSamePlaceKeepsTheLine() {
    scene.report("Worker/a", north(10)).waitUntil(1).report("Worker/a", north(10));
    scene.waitUntil(2).report("Worker/a", north(400)).run(CROSSING).subscribe("s");
    scene.apply(
        new LifelogChange.Revised(
            SubjectId.parse("Worker/a"),
            "s",
            EngineFixture.time(0),
            new ItemValues(north(10)),
            null));
    assertThat(scene.heard()).containsExactly("s enter a+z @2");
  }

  @Test
  void undoingTheErasureOfAFixBringsItsLineBack() {
    SubjectId id = SubjectId.parse("Worker/a");
    scene.run(CROSSING).subscribe("s").report("Worker/a", north(10));
    SubjectState without = scene.states.get(id);
    SubjectState with = scene.waitUntil(2).report("Worker/a", north(400)).states.get(id);
    assertThat(scene.apply(new LifelogChange.StateReplaced(id, without)).state("s"))
        .isEqualTo("clear");
    assertThat(scene.apply(new LifelogChange.StateReplaced(id, with)).state("s"))
        .isEqualTo("warning");
  }

  @Test
  void aMemberWhoseReadingsAreErasedIsNoLongerCountedOrUpdated() {
    List.of("a", "b", "c").forEach(id -> scene.report("Worker/" + id, north(200)));
    scene.run(CROWD + " EVERY 2 s").subscribe("s").waitUntil(3);
    scene.apply(new LifelogChange.StateReplaced(SubjectId.parse("Worker/c"), null)).waitUntil(5);
    scene.apply(new LifelogChange.StateReplaced(SubjectId.parse("Worker/b"), null)).waitUntil(9);
    assertThat(scene.notices.subList(0, 3))
        .extracting(it -> ((Number) it.row().get("n")).intValue())
        .containsExactly(3, 3, 2);
    assertThat(scene.heard())
        .containsExactly("s enter z @0", "s update z @2", "s update z @4", "s exit/left z @5");
  }

  @Test
  void agentsSendEverythingAndExplainSaysWhy() {
    for (String query : List.of(OUTSIDE, CROWD, CROSSING)) {
      var roles = AgentReadingSendPlan.of(scene.run(query).plan, scene.catalog, List.of());
      assertThat(roles).allMatch(AgentReadingSendPlan::everything);
      assertThat(PushdownExplainer.of(scene.plan, roles))
          .last()
          .asString()
          .startsWith("Only the hub");
    }
  }

  @Test
  void aVehicleIsTestedOnlyAgainstTheZonesNearIt() {
    IntStream.range(1, 2_000)
        .forEach(i -> scene.report("Crane/z" + i, zone(i * 1000, i * 1000 + 200)));
    scene.report("Worker/a", north(50_100)).run(OUTSIDE).subscribe("s");
    WatchedSubject vehicle = scene.parts.subjects.find(SubjectId.parse("Worker/a"));
    assertThat(scene.parts.related.foldedInto(new SubjectTuple(vehicle, vehicle)))
        .hasSizeBetween(1, 3);
  }

  private static Map<String, Object> zone(double south, double north) {
    return Map.of(
        "area",
        box(
            new Point(Math.toDegrees(south / Point.EARTH_RADIUS), 9.999),
            new Point(Math.toDegrees(north / Point.EARTH_RADIUS), 10.001)));
  }
}
