package dev.tendril.dpl.standing;

import static dev.tendril.dpl.standing.EngineFixture.north;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.tendril.model.ItemValues;
import dev.tendril.model.Reading;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import dev.tendril.model.columns.ReadingColumns;
import dev.tendril.model.columns.ReadingColumnsBuilder;
import dev.tendril.model.events.LifelogChange;
import dev.tendril.model.events.LifelogChange.AddedBatch;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** The rules of docs/standing-queries.md, a scene or two for each. */
class RulesTest {
  static final String NEAR =
      """
      SELECT arm.id, DIFF(me.location, arm.location) AS distance FROM Self me, Crane arm
      WHERE DIFF(me.location, arm.location) < 100 feet
      """;
  private static final String ANN = "Worker/ann";
  private static final String ARM = "Crane_Arm/arm";

  /** Ann is subscribed and stands 100 m from the arm. */
  static EngineFixture site(String query, int craneFresh, int workerFresh) {
    return new EngineFixture(craneFresh, workerFresh)
        .report(ARM, north(0))
        .report(ANN, north(100))
        .run(query)
        .subscribe("ann");
  }

  @Test
  void warnsAt29MetresButNotAt32WhicheverOfTheTwoMoves() {
    EngineFixture scene = site(NEAR, 0, 0).waitUntil(1).report(ANN, north(32));
    assertThat(scene.heard()).isEmpty();

    scene.waitUntil(2).report(ANN, north(29));
    assertThat((Number) scene.notices.get(0).row().get("distance"))
        .extracting(Number::doubleValue)
        .satisfies(metres -> assertThat(metres).isCloseTo(29, within(1e-6)));
    scene.waitUntil(3).report(ARM, north(-10)).waitUntil(4).report(ARM, north(20));
    assertThat(scene.heard())
        .containsExactly(
            "ann enter ann+arm @2", "ann exit/left ann+arm @3", "ann enter ann+arm @4");
  }

  @Test
  void aLateReadingChangesOnlyTheItemsForWhichItIsTheNewest() {
    EngineFixture scene = site(NEAR + "AND me.x > 0", 0, 0).waitUntil(10).report(ANN, north(5));
    scene.report(ANN, 7, Map.of("x", 1L, "location", north(500).get("location")));
    assertThat(scene.heard()).containsExactly("ann enter ann+arm @7");
  }

  @Test
  void aPhoneWhoseClockIsFastNeitherFreezesNorMakesTheCraneStale() {
    EngineFixture scene = site(NEAR, 30, 0).waitUntil(1).report(ANN, 601, north(90));
    scene.waitUntil(2).report(ANN, north(10)).waitUntil(3).report(ANN, 603, north(90));
    assertThat(scene.heard()).containsExactly("ann enter ann+arm @2", "ann exit/left ann+arm @3");
  }

  @Test
  void aRowThatAlreadyMatchesEntersAtTheStart() {
    EngineFixture scene =
        new EngineFixture(0, 0).report(ARM, north(0)).waitUntil(5).report(ANN, north(1));
    scene.waitUntil(1000).run(NEAR + "EVERY 5 seconds FOR 10 seconds").subscribe("ann");
    assertThat(scene.heard()).containsExactly("ann enter ann+arm @15");
    assertThat(scene.waitUntil(1006).heard()).containsExactly("ann update ann+arm @1005");
  }

  @Test
  void erasingOrPurgingGivesRemovedAtOnceAndWithNoValues() {
    EngineFixture scene = site(NEAR + "CLEAR AFTER 1 hour", 0, 0).report(ANN, north(1));
    scene.report("Crane/tower", north(2)).heard();

    scene
        .waitUntil(4)
        .purge(ARM)
        .apply(new LifelogChange.StateReplaced(SubjectId.parse("Crane/tower"), null));
    assertThat(scene.notices).allSatisfy(notice -> assertThat(notice.row()).isNull());
    assertThat(scene.heard())
        .containsExactly("ann exit/removed ann+arm @4", "ann exit/removed ann+tower @4");
    assertThat(scene.storedRows("ann")).isEmpty();
  }

  @Test
  void aCorrectionIsTestedLikeAReading() {
    EngineFixture scene = site(NEAR, 0, 0).waitUntil(9);
    SubjectId ann = SubjectId.parse(ANN);
    scene.apply(
        new LifelogChange.StateReplaced(
            ann,
            SubjectState.of(
                ann, EngineFixture.START, EngineFixture.START, new ItemValues(north(3)))));
    assertThat(scene.heard()).containsExactly("ann enter ann+arm @0");
  }

  @Test
  void everyGivesAnUpdateEachPeriodWhileTheRowMatches() {
    EngineFixture scene =
        site(NEAR + "EVERY 5 seconds", 0, 0).waitUntil(0.25).report(ANN, north(1));
    scene.waitUntil(12).report(ANN, north(90)).waitUntil(30);
    assertThat(scene.heard())
        .containsExactly(
            "ann enter ann+arm @0.25",
            "ann update ann+arm @5.25",
            "ann update ann+arm @10.25",
            "ann exit/left ann+arm @12");
  }

  @Test
  void aGapOfYearsGivesOneUpdate() {
    EngineFixture scene = site(NEAR + "EVERY 1 second", 0, 0);
    scene.now = 2e8;
    assertThat(scene.report(ANN, 0, north(1)).report(ANN, 100_000_000.5, north(2)).heard())
        .containsExactly("ann enter ann+arm @0", "ann update ann+arm @100000000");
  }

  @Test
  void forHoldsTheEnterBackAndNeverFiresEarly() {
    EngineFixture scene = site(NEAR + "FOR 3 seconds", 0, 0).waitUntil(1).report(ANN, north(1));
    scene.waitUntil(3).report(ANN, north(90)).waitUntil(4.9).report(ANN, north(1));
    assertThat(scene.waitUntil(7).heard()).isEmpty();
    assertThat(scene.waitUntil(8).heard()).containsExactly("ann enter ann+arm @7.9");
  }

  @Test
  void jitterAcrossTheBoundaryGivesOneEnterAndOneExit() {
    EngineFixture scene = site(NEAR + "CLEAR AFTER 10 seconds", 0, 0);
    for (int second = 1; second <= 60; second++) {
      scene.waitUntil(second).report(ANN, north(second % 2 == 1 ? 29 : 32));
    }
    scene.waitUntil(61).report(ANN, north(32));
    assertThat(scene.waitUntil(100).heard())
        .containsExactly("ann enter ann+arm @1", "ann exit/left ann+arm @70");
  }

  @Test
  void neitherAnOutageNorABacklogFiresATimer() {
    EngineFixture scene = site(NEAR + "CLEAR AFTER 10 seconds", 20, 20).report(ANN, north(1));
    scene.waitUntil(1).report(ANN, north(90)).waitUntil(2).report(ANN, north(90)).heard();
    scene.now += 30;
    scene.tick(0, Set.of());
    for (int second = 0; second < 30; second++) {
      scene.now++;
      scene.tick(1, Set.of("Crane_Arm"));
    }
    assertThat(scene.waitUntil(70).heard()).isEmpty();
    scene.now++;
    assertThat(scene.tick(1, Set.of("Ship")).heard()).containsExactly("ann exit/left ann+arm @11");
  }

  @Test
  void devicesThatSentNothingDuringAnOutageRaiseNothingAfterIt() {
    EngineFixture scene = site(NEAR + "EVERY 5 seconds CLEAR AFTER 10 seconds", 10, 10);
    scene.report("Crane/other", north(-25)).report(ANN, north(1));
    scene.waitUntil(2).report(ANN, north(20)).heard();

    scene.now += 30;
    scene.report(ANN, north(1)).tick(0, Set.of()).waitUntil(33).crash().report(ARM, north(0));
    assertThat(scene.heard()).containsExactly("ann update ann+arm @32", "ann update ann+other @32");
    // The other crane really has died, and that shows once the hub has listened for long enough.
    assertThat(scene.waitUntil(41).heard()).endsWith("ann unknown ann+other @10");
  }

  @Test
  void callsThatHungThroughAnOutageRaiseNothingAfterIt() {
    EngineFixture scene = site(NEAR, 10, 10).report(ANN, north(1));
    scene.waitUntil(2).heard();

    scene.now += 30;
    scene.report(ANN, 2, north(1)).report(ARM, 2, north(0)).tick(0, Set.of()).waitUntil(33);
    assertThat(scene.report(ANN, north(1)).report(ARM, north(0)).heard()).isEmpty();
  }

  @Test
  void aSourceWhoseBacklogDrainsFirstDoesNotMakeTheOtherStale() {
    EngineFixture scene = site(NEAR, 10, 10).report(ANN, north(1));
    for (String subject : new String[] {ARM, ANN}) {
      for (scene.now = 1; scene.now <= 30; scene.now++) {
        scene.report(subject, north(1));
      }
    }
    assertThat(scene.heard()).containsExactly("ann enter ann+arm @0");
  }

  @Test
  void aRowThatIsNewAfterAnOutageIsNotTrustedOnAnOldPosition() {
    EngineFixture scene = site(NEAR, 10, 0);
    scene.now += 3600;
    assertThat(scene.report(ANN, north(1)).heard()).containsExactly("ann unknown ann+arm @3600");
  }

  @Test
  void aSilentCraneGivesUnknownThenEnterOrExitWhenItIsHeardAgain() {
    EngineFixture scene = site(NEAR + "EVERY 20 seconds", 30, 0).report(ANN, north(1));
    assertThat(scene.waitUntil(30).heard())
        .containsExactly("ann enter ann+arm @0", "ann update ann+arm @20");

    scene.waitUntil(100).report(ARM, north(0)).waitUntil(140).report(ARM, north(500));
    assertThat(scene.heard())
        .containsExactly(
            "ann unknown ann+arm @30",
            "ann enter ann+arm @100",
            "ann update ann+arm @120",
            "ann unknown ann+arm @130",
            "ann exit/left ann+arm @140");
  }

  @Test
  void aWorkerWhoWalksUpToASilentCraneGetsUnknownWithoutWaitingForFor() {
    EngineFixture scene = site(NEAR + "FOR 10 seconds", 30, 0).waitUntil(50).report(ANN, north(1));
    assertThat(scene.heard()).containsExactly("ann unknown ann+arm @50");
    assertThat(scene.storedRows("ann").values())
        .singleElement()
        .matches(row -> row.stale(1) && !row.stale(0));
    assertThat(scene.waitUntil(60).report(ANN, north(530)).heard()).isEmpty();
    assertThat(scene.waitUntil(70).report(ANN, north(531)).heard())
        .containsExactly("ann exit/left ann+arm @70");
  }

  @Test
  void herDelayedReadingsDoNotBringADeadCraneBackToLife() {
    EngineFixture scene = site(NEAR, 30, 0).report(ANN, north(1)).waitUntil(60);
    assertThat(scene.report(ANN, 5, north(2)).heard())
        .containsExactly("ann enter ann+arm @0", "ann unknown ann+arm @30");
  }

  @Test
  void anItemGoesStaleThoughItsSubjectSendsOthers() {
    EngineFixture scene = site(NEAR, 30, 0).report(ANN, north(1));
    scene.waitUntil(20).report(ARM, Map.of("x", 1L)).waitUntil(40);
    assertThat(scene.heard()).containsExactly("ann enter ann+arm @0", "ann unknown ann+arm @30");
  }

  @Test
  void aSubjectLastHeardLongBeforeTheStartIsStaleAtOnce() {
    EngineFixture scene = new EngineFixture(30, 0).report(ARM, north(0)).report(ANN, north(1));
    scene.now = 3600;
    assertThat(scene.run(NEAR).subscribe("ann").heard()).containsExactly("ann unknown ann+arm @0");
  }

  @Test
  void aStaleSelfGivesOneUnknownWithNoRowAndSaysWhenThatIsOver() {
    EngineFixture scene = site(NEAR, 0, 60).waitUntil(200).crash().waitUntil(300);
    assertThat(scene.notices).singleElement().matches(notice -> notice.row() == null);
    assertThat(scene.report(ANN, north(90)).heard())
        .containsExactly("ann unknown ann @60", "ann exit/fresh ann @300");
  }

  @Test
  void aSelfThatIsHeardAgainUnderACraneGetsNoAllClear() {
    EngineFixture scene = site(NEAR, 0, 60).waitUntil(100).report(ANN, north(1));
    assertThat(scene.heard()).containsExactly("ann unknown ann @60", "ann enter ann+arm @100");
    assertThat(scene.crash().report(ANN, north(90)).heard())
        .containsExactly("ann exit/left ann+arm @100");
  }

  @Test
  void aPhoneThatDrainsItsBufferIsNotFreshUntilItHasCaughtUp() {
    EngineFixture scene = site(NEAR, 0, 60).waitUntil(500).report(ARM, north(0));
    scene.report(ANN, 100, north(90)).report(ANN, 300, north(90)).report(ANN, 490, north(90));
    assertThat(scene.heard()).containsExactly("ann unknown ann @60", "ann exit/fresh ann @490");
  }

  @Test
  void aSelfThatGivesNoPositionIsSilentOnceItsFreshHasPassed() {
    EngineFixture scene = site(NEAR, 0, 40).subscribe("bob");
    scene.unsubscribe("ann");
    scene.waitUntil(2).report("Worker/bob", Map.of("x", 1L));
    assertThat(scene.waitUntil(60).report("Worker/bob", north(90)).heard())
        .containsExactly("bob unknown bob @41", "bob exit/fresh bob @60");
  }

  @Test
  void withNoFreshASelfMayTakeItsTimeToReport() {
    EngineFixture scene =
        site(NEAR, 0, 0).subscribe("bob").waitUntil(600).report("Worker/bob", north(1));
    assertThat(scene.heard()).containsExactly("bob enter bob+arm @600");
  }

  @Test
  void aCraneThatIsHeardFirstAfterAnOutageFiresNoTimerOfHers() {
    EngineFixture scene = site(NEAR + "CLEAR AFTER 10 seconds", 0, 0).report(ANN, north(1));
    scene.waitUntil(1).report(ANN, north(32)).waitUntil(2).report(ANN, north(32)).heard();

    scene.now += 30;
    scene.report(ARM, north(0)).tick(0, Set.of()).waitUntil(34).report(ARM, north(0));
    assertThat(scene.waitUntil(35).report(ANN, north(1)).heard()).isEmpty();
  }

  @Test
  void aTimerThatAnOutageHeldFiresOnceItsTimeIsMadeUpAndAFixedPlaceHoldsNone() {
    EngineFixture scene = site(NEAR + "FOR 10 seconds", 0, 0).waitUntil(100).report(ANN, north(1));
    scene.now += 30;
    scene.report(ARM, north(0)).tick(0, Set.of());
    assertThat(scene.waitUntil(139).heard()).isEmpty();
    assertThat(scene.waitUntil(140).heard()).containsExactly("ann enter ann+arm @110");

    scene.waitUntil(200).report(ANN, north(90)).now += 5;
    scene.tick(0, Set.of()).report(ANN, north(1)).waitUntil(215);
    assertThat(scene.heard())
        .containsExactly("ann exit/left ann+arm @200", "ann enter ann+arm @215");
  }

  @Test
  void aConditionOnTheClockIsTestedAsTimePasses() {
    EngineFixture scene = site("SELECT id FROM Crane WHERE stale OR NOW() - time > 1 hour", 30, 0);
    assertThat(scene.waitUntil(40).report(ARM, north(0)).heard())
        .containsExactly("ann enter arm @31", "ann exit/left arm @40");
  }

  @Test
  void aWindowSlidesAndItsAverageOutlivesASilence() {
    EngineFixture scene = new EngineFixture(0, 0).report(ANN, Map.of("x", 100L));
    scene
        .waitUntil(20)
        .run("SELECT id FROM Worker WHERE AVG(x) OVER 1 minute > 150")
        .subscribe("s");
    assertThat(scene.report(ANN, Map.of("x", 180L)).waitUntil(500).heard())
        .containsExactly("s enter ann @60");
    assertThat(scene.report(ANN, Map.of("x", 90L)).heard()).containsExactly("s exit/left ann @500");
  }

  @Test
  void aStaleSubjectsWindowDoesNotDrainIntoAnExit() {
    EngineFixture scene =
        new EngineFixture(0, 10).run("SELECT id FROM Worker WHERE SUM(x) OVER 1 minute > 5");
    assertThat(scene.subscribe("s").report(ANN, Map.of("x", 9L)).waitUntil(500).heard())
        .containsExactly("s enter ann @0", "s unknown ann @10");
  }

  @Test
  void anErasedReadingLeavesItsWindow() {
    EngineFixture scene =
        new EngineFixture(0, 0).run("SELECT id FROM Worker WHERE MAX(x) OVER 1 hour > 5");
    scene.subscribe("s").report(ANN, Map.of("x", 9L)).waitUntil(5).report(ANN, Map.of("x", 1L));
    scene.apply(
        new LifelogChange.Revised(
            SubjectId.parse(ANN), "s", EngineFixture.START, new ItemValues(Map.of("x", 9L)), null));
    assertThat(scene.heard()).containsExactly("s enter ann @0", "s exit/left ann @5");
  }

  @Test
  void everyReadingOfALongBatchIsAppliedInOrderAndOtherTypesAreSkipped() {
    EngineFixture scene = site("SELECT id FROM Worker WHERE x > 50", 0, 0).waitUntil(300);
    Set<Integer> fast = Set.of(127, 256, 299);
    ReadingColumnsBuilder readings = ReadingColumns.builder();
    for (int second = 0; second < 300; second++) {
      ItemValues x = new ItemValues(Map.of("x", fast.contains(second) ? 60L : 10L));
      readings.add(new Reading("bo", EngineFixture.time(second), second, x));
    }
    var runs = List.of(new AddedBatch.Run(300, EngineFixture.time(300), 0));

    scene.apply(
        new AddedBatch("Crane", "cranes", readings.build(), runs, Map.of()),
        new AddedBatch("Worker", "phones", readings.build(), runs, Map.of()));

    assertThat(scene.heard())
        .containsExactly(
            "ann enter bo @127",
            "ann exit/left bo @128",
            "ann enter bo @256",
            "ann exit/left bo @257",
            "ann enter bo @299");
  }
}
