package dev.tendril.dpl.standing;

import static dev.tendril.dpl.standing.EngineFixture.north;
import static dev.tendril.dpl.standing.RulesTest.NEAR;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.model.EpochMicros;
import dev.tendril.model.ItemValues;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.Point;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import dev.tendril.model.events.SmileMessageCodec;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What it takes to end a row. Ann starts 11 m from an arm, and has been warned. */
class ExitEvidenceTest {
  private static final String DELAYED = NEAR + "CLEAR AFTER 10 seconds";
  private static final String ANN = "Worker/ann";
  private static final String ARM = "Crane_Arm/arm";
  private static final Map<String, Object> ZERO =
      Map.of("location", new Point(0, 0), "accuracy", 0L);

  private static EngineFixture warned(String query, int craneFresh, int workerFresh) {
    EngineFixture scene =
        new EngineFixture(craneFresh, workerFresh).report(ARM, north(0)).report(ANN, north(11, 5));
    assertThat(scene.run(query).subscribe("ann").heard()).containsExactly("ann enter ann+arm @0");
    return scene;
  }

  @Test
  void aFixOfZeroIsNoPositionSoSheGoesStaleWhereSheWas() {
    EngineFixture scene = warned(NEAR, 0, 30);
    for (int second = 2; second <= 40; second += 2) {
      scene.waitUntil(second).report(ANN, ZERO);
    }
    assertThat(scene.heard()).containsExactly("ann unknown ann @30", "ann unknown ann+arm @30");
    assertThat(scene.state("ann")).isEqualTo("unknown silent");
  }

  @Test
  void aFixOfZeroInCurrentStateIsNoPositionEither() {
    EngineFixture scene = warned(NEAR, 0, 0).waitUntil(1).report(ANN, ZERO).run(NEAR);
    assertThat(scene.heard()).containsExactly("ann unknown ann+arm @1");
    assertThat(scene.crash().state("ann")).isEqualTo("unknown unheard unreadable");
    assertThat(scene.waitUntil(2).report(ANN, north(11)).heard())
        .containsExactly("ann enter ann+arm @2");
  }

  @Test
  void oneWildFixClearsNothingThoughTheCraneGoesOnReporting() {
    EngineFixture scene = warned(DELAYED, 30, 30).waitUntil(1).report(ANN, north(200, 1.7));
    for (int second = 2; second <= 15; second++) {
      scene.waitUntil(second).report(ARM, north(0)).report(ANN, Map.of("x", 1L)).crash();
    }
    assertThat(scene.state("ann")).isEqualTo("warning");
    assertThat(scene.waitUntil(16).report(ANN, north(11, 5)).waitUntil(30).heard()).isEmpty();
  }

  @Test
  void aSecondReadingThatComesAfterTheDelayGivesTheExit() {
    EngineFixture scene = warned(DELAYED, 0, 30).waitUntil(1).report(ANN, north(200)).waitUntil(16);
    assertThat(scene.report(ANN, north(200)).heard()).containsExactly("ann exit/left ann+arm @16");
  }

  @Test
  void oneFarFixAndThenSilenceStaysUnknown() {
    EngineFixture scene =
        warned(DELAYED, 0, 30).waitUntil(1).report(ANN, north(5_000)).waitUntil(900);
    assertThat(scene.heard()).containsExactly("ann unknown ann @31", "ann unknown ann+arm @31");
    assertThat(scene.crash().state("ann")).isEqualTo("unknown silent");
  }

  @Test
  void theSameStateGivenAgainIsNoSecondReading() {
    EngineFixture scene = warned(DELAYED, 0, 0).waitUntil(1).report(ANN, north(200)).waitUntil(2);
    assertThat(scene.outOfService(ANN, false).waitUntil(60).heard()).isEmpty();
  }

  @Test
  void aRowStoredWithoutItsBreaksWaitsForASecondReading() {
    EngineFixture scene = warned(DELAYED, 0, 0).waitUntil(1).report(ANN, north(200));
    String stored =
        """
        {"told": "ENTER", "phase": "LEFT", "since": -2305843009213693951, "leftAt": %d,
         "nextUpdate": 2305843009213693951, "staleSides": 0, "muted": false}"""
            .formatted(EpochMicros.of(EngineFixture.time(1)));
    scene
        .storedRows("ann")
        .replaceAll((row, state) -> JsonMappers.TEXT.readValue(stored, SavedRowState.class));
    assertThat(scene.crash().waitUntil(20).heard()).isEmpty();
    assertThat(scene.report(ANN, north(200)).heard()).containsExactly("ann exit/left ann+arm @20");
  }

  @Test
  void aSubjectStoredWithoutAccuracyOrTimeLastHeardLoads() {
    SubjectId arm = SubjectId.parse(ARM);
    SubjectState state =
        SubjectState.of(arm, EngineFixture.START, EngineFixture.START, new ItemValues(north(0)));
    byte[] stored =
        SmileMessageCodec.SMILE.writeValueAsBytes(
            Map.of("state", state, "anchor", 0, "heldUp", 0, "windows", List.of()));
    EngineFixture scene = new EngineFixture(30, 0).run(NEAR);
    scene.engine.restore(SmileMessageCodec.SMILE.readValue(stored, EngineCheckpoint.Subject.class));
    assertThat(scene.subscribe("ann").report(ANN, north(11)).state("ann")).isEqualTo("warning");
  }

  @Test
  void fixesWhoseAccuracyCircleCoversTheArmGiveUnknown() {
    EngineFixture scene = warned(DELAYED, 0, 30);
    for (int second = 2; second <= 14; second += 2) {
      scene.waitUntil(second).report(ANN, north(445, 2_200));
    }
    assertThat(scene.heard()).containsExactly("ann unknown ann+arm @12");
    scene.checkpoint();
    assertThat(scene.crash().run(DELAYED).state("ann")).isEqualTo("unknown vague");
    assertThat(scene.waitUntil(15).report(ANN, north(445, 5)).heard()).isEmpty();
    assertThat(scene.state("ann")).isEqualTo("unknown vague");
    assertThat(scene.waitUntil(16).report(ANN, north(445, 5)).heard())
        .containsExactly("ann exit/left ann+arm @16");
    assertThat(scene.state("ann")).isEqualTo("clear");
  }

  @Test
  void aWildFixOfTheCraneWhileSheIsVagueMustBeBorneOutToo() {
    EngineFixture scene = warned(DELAYED, 0, 0).waitUntil(1).report(ANN, north(445, 2_200));
    scene.waitUntil(2).report(ARM, north(300)).waitUntil(3).report(ANN, north(11, 5));
    scene.waitUntil(4).report(ANN, north(11, 5));
    assertThat(scene.waitUntil(20).report(ARM, north(0)).heard()).isEmpty();
  }

  @Test
  void bothAccuracyCirclesMustBeWhollyOutside() {
    EngineFixture scene =
        warned(NEAR, 0, 0).waitUntil(1).report(ARM, north(0, 4)).report(ANN, north(44, 10));
    assertThat(scene.waitUntil(2).report(ANN, north(45, 10)).heard())
        .containsExactly("ann unknown ann+arm @1", "ann exit/left ann+arm @2");
  }

  @Test
  void aRowThatMatchesBeyondARangeLeavesOnlyWhenTheCircleIsWhollyWithinIt() {
    EngineFixture scene = warned(NEAR.replace("< 100 feet", "NOT BETWEEN 100 m AND 200 m"), 0, 0);
    scene.waitUntil(1).report(ANN, north(150, 80)).waitUntil(2).report(ANN, north(150, 40));
    assertThat(scene.heard()).containsExactly("ann unknown ann+arm @1", "ann exit/left ann+arm @2");
  }

  @Test
  void anAccuracyBelongsToThePositionThatItCameWith() {
    EngineFixture scene =
        warned(NEAR, 0, 0).waitUntil(1).report(ANN, north(445, 2_200)).waitUntil(2);
    scene.report(ANN, Map.of("accuracy", 3L));
    assertThat(scene.heard()).containsExactly("ann unknown ann+arm @1");
    scene.waitUntil(3).report(ANN, north(445, 2_200)).waitUntil(4).report(ANN, north(445));
    assertThat(scene.heard()).containsExactly("ann exit/left ann+arm @4");
    assertThat(scene.run(NEAR).state("ann")).isEqualTo("clear");
  }

  @Test
  void aConditionThatTurnsNullHasNotTurnedFalse() {
    EngineFixture scene =
        new EngineFixture(0, 0).run("SELECT id FROM Crane WHERE x > 5").subscribe("s");
    scene.report(ARM, Map.of("x", 9L)).waitUntil(1).report(ARM, Map.of("x", "error"));
    assertThat(scene.state("s")).isEqualTo("unknown unreadable");
    assertThat(scene.waitUntil(2).report(ARM, Map.of("x", 1L)).heard())
        .containsExactly("s enter arm @0", "s unknown arm @1", "s exit/left arm @2");
  }

  @Test
  void aQueryCanChooseToReadNullAsFalse() {
    EngineFixture scene =
        new EngineFixture(0, 0).run("SELECT id FROM Crane WHERE COALESCE(x > 5, FALSE)");
    scene
        .subscribe("s")
        .report(ARM, Map.of("x", 9L))
        .waitUntil(1)
        .report(ARM, Map.of("x", "error"));
    assertThat(scene.heard()).containsExactly("s enter arm @0", "s exit/left arm @1");
  }

  @Test
  void aFreshValueThatRulesTheRowOutEndsItBesideASilentCrane() {
    EngineFixture scene = warned(NEAR + "AND me.x IS NULL", 30, 0).waitUntil(40);
    assertThat(scene.report(ANN, Map.of("x", 1L)).heard())
        .containsExactly("ann unknown ann+arm @30", "ann exit/left ann+arm @40");
  }
}
