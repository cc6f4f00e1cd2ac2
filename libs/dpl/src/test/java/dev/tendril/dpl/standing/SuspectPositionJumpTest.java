package dev.tendril.dpl.standing;

import static dev.tendril.dpl.standing.EngineFixture.north;
import static dev.tendril.dpl.standing.RulesTest.NEAR;
import static dev.tendril.dpl.standing.RulesTest.site;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** One fix that may be wild, while no warning stands. Ann starts 100 m from an arm. */
class SuspectPositionJumpTest {
  private static final String DELAYED = NEAR + "CLEAR AFTER 10 seconds";
  private static final String ANN = "Worker/ann";
  private static final String ARM = "Crane_Arm/arm";

  @Test
  void aReturnAtAnotherPlaceNeedsASecondReading() {
    EngineFixture scene = site(DELAYED, 0, 30).waitUntil(40).report(ANN, north(300, 2));
    assertThat(scene.heard()).containsExactly("ann unknown ann @30", "ann exit/fresh ann @40");
    assertThat(scene.report(ANN, north(300, 2)).state("ann")).isEqualTo("unknown silent");
    scene.checkpoint();
    assertThat(scene.crash().state("ann")).isEqualTo("unknown silent");
    assertThat(scene.outOfService(ANN, false).run(DELAYED).state("ann"))
        .isEqualTo("unknown silent");
    assertThat(scene.waitUntil(41).report(ANN, north(305, 2)).state("ann")).isEqualTo("clear");
  }

  @Test
  void aFirstFixAndAReturnAtAboutTheSamePlaceAreClearAtOnce() {
    EngineFixture scene = site(DELAYED, 0, 30);
    assertThat(scene.state("ann")).isEqualTo("clear");
    assertThat(scene.waitUntil(40).report(ANN, north(120, 5)).state("ann")).isEqualTo("clear");
  }

  @Test
  void withoutClearAfterOneFixIsEnough() {
    EngineFixture scene = site(NEAR, 0, 30).waitUntil(40);
    assertThat(scene.report(ANN, north(300)).state("ann")).isEqualTo("clear");
  }

  @Test
  void oneSharpFixEndsNoVagueness() {
    EngineFixture scene = site(DELAYED, 0, 30).report(ANN, north(100, 500)).waitUntil(1);
    assertThat(scene.report(ANN, north(100, 2)).state("ann")).isEqualTo("unknown vague");
    assertThat(scene.waitUntil(2).report(ANN, north(100, 2)).state("ann")).isEqualTo("clear");
  }

  @Test
  void norDoesAJumpOfTheOtherSubject() {
    EngineFixture scene = site(DELAYED, 0, 30).report(ANN, north(100, 90)).waitUntil(1);
    assertThat(scene.report(ARM, north(-300)).state("ann")).isEqualTo("unknown vague");
    assertThat(scene.waitUntil(2).report(ARM, north(-300)).state("ann")).isEqualTo("clear");
  }

  @Test
  void aJumpIsTrustedOnlyAsLongAsTheFixBeforeIt() {
    EngineFixture scene = site(DELAYED, 0, 30).waitUntil(20).report(ANN, north(300));
    assertThat(scene.waitUntil(30).state("ann")).isEqualTo("clear");
    assertThat(scene.waitUntil(31).state("ann")).isEqualTo("unknown silent");
    assertThat(scene.heard()).isEmpty();
  }

  @Test
  void aCraneThatFallsSilentAfterAWildFixStillMattersWhereItWasBefore() {
    EngineFixture scene = site(DELAYED, 30, 30).report(ANN, north(9_000)).waitUntil(1);
    scene.report(ARM, north(-3_000)).waitUntil(600).report(ANN, north(10));
    assertThat(scene.waitUntil(601).report(ANN, north(10)).state("ann"))
        .isEqualTo("unknown silent");
    assertThat(scene.crash().state("ann")).isEqualTo("unknown silent");
    scene.waitUntil(602).report(ANN, north(600)).waitUntil(603).report(ANN, north(600));
    assertThat(scene.state("ann")).isEqualTo("clear");
  }

  @Test
  void aTravellerWhoseEveryFixJumpsIsClearBeyondHerDrift() {
    EngineFixture scene = site(DELAYED, 0, 30).report(ANN, north(600));
    for (int fix = 1; fix < 5; fix++) {
      scene.waitUntil(fix * 25).report(ANN, north(600 + fix * 400)).waitUntil(fix * 25 + 24);
      assertThat(scene.state("ann")).isEqualTo("clear");
    }
  }
}
