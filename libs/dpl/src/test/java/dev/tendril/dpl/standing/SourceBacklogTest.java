package dev.tendril.dpl.standing;

import static dev.tendril.dpl.standing.EngineFixture.north;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.model.JsonMappers;
import dev.tendril.model.events.LifelogChange;
import dev.tendril.model.events.SmileMessageCodec;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Time passes for each source: a backlog pauses only the subjects that may have readings in it. */
class SourceBacklogTest {
  private static final String CRANES = "SELECT id FROM Crane WHERE x > 0";
  private static final String NEAR =
      "SELECT c.id FROM Self w, Crane c WHERE DIFF(w.location, c.location) < 30 ";
  private static final Map<String, Object> ON = Map.of("x", 1L);
  private static final Map<String, String> IMPORT = Map.of("Import", "Crane");

  private final EngineFixture scene = new EngineFixture(10, 0);

  @Test
  void onlyTheSubjectsOfTheSourceThatIsBehindArePausedAcrossRestartsToo() {
    scene.run(CRANES).subscribe("w").through("live").report("Crane/live", ON);
    scene.report("Crane/both", ON).through("import").report("Crane/both", -100, ON);
    scene.report("Crane/queued", ON).waitUntil(2).heard();
    scene.backlogs = IMPORT;
    scene.waitUntil(5).checkpoint();
    scene.waitUntil(8).crash();
    assertThat(scene.waitUntil(20).heard()).containsExactly("w unknown live @10");
    assertThat(scene.engine.lastTick()).isEqualTo(EngineFixture.time(2));
    scene.checkpoint();
    assertThat(scene.crash().engine.lastTick()).isEqualTo(EngineFixture.time(2));
    assertThat(scene.run(CRANES).waitUntil(40).heard()).isEmpty();

    scene.backlogs = Map.of();
    assertThat(scene.waitUntil(48).heard()).isEmpty();
    assertThat(scene.waitUntil(49).heard())
        .containsExactlyInAnyOrder("w unknown both @10", "w unknown queued @10");
    assertThat(scene.engine.lastTick()).isEqualTo(EngineFixture.time(49));
  }

  @Test
  void aSubjectOfUnknownSourcesIsPausedUntilOneReadingGivesAllItsValuesWithNoBacklog() {
    Map<String, Object> whole = Map.of("x", 1L, "y", 1L);
    Set.of("silent", "part", "whole", "late").forEach(id -> scene.report("Crane/" + id, whole));
    scene.run(CRANES + " AND y > 0").subscribe("w").waitUntil(1);
    scene.report("Crane/part", ON).report("Crane/whole", whole);
    scene.backlogs = IMPORT;
    scene.waitUntil(2).report("Crane/late", whole).heard();
    assertThat(scene.waitUntil(60).heard()).containsExactly("w unknown whole @11");
  }

  @Test
  void aSubjectOfUnknownSourcesIsNotPausedByABacklogOfAnotherType() {
    scene.report("Crane/c", north(0)).run(NEAR).subscribe("w").report("Worker/w", north(1)).heard();
    scene.backlogs = Map.of("import", "Worker");
    assertThat(scene.waitUntil(11).heard()).containsExactly("w unknown w+c @10");
  }

  @Test
  void aPastBacklogDoesNotChangeWhichOfTwoReadingsArrivedLast() {
    EngineFixture site = new EngineFixture(0, 0).run(NEAR + "FOR 5 seconds").subscribe("w");
    site.through("import").report("Crane/c", north(90));
    site.backlogs = IMPORT;
    site.waitUntil(20).backlogs = Map.of();
    site.waitUntil(30).through("phones").report("Worker/w", north(1));
    site.waitUntil(33).through("import").report("Crane/c", 30, north(0));
    assertThat(site.waitUntil(37).heard()).isEmpty();
    assertThat(site.waitUntil(39).heard()).containsExactly("w enter w+c @35");
  }

  @Test
  void anExitIsHeldWhileTheOtherSubjectHasABacklogHoweverLongItWasSilent() {
    EngineFixture site = new EngineFixture(0, 0).run(NEAR + "CLEAR AFTER 2 seconds").subscribe("w");
    site.through("import").report("Crane/c", north(0)).waitUntil(20);
    site.through("phones").report("Worker/w", north(1)).heard();
    site.waitUntil(21).report("Worker/w", north(90)).waitUntil(22).report("Worker/w", north(90));
    site.backlogs = IMPORT;
    assertThat(site.waitUntil(40).report("Worker/w", north(90)).waitUntil(50).heard()).isEmpty();
    assertThat(site.state("w")).startsWith("warning");
    site.backlogs = Map.of();
    assertThat(site.waitUntil(51).heard()).containsExactly("w exit/left w+c @23");
  }

  @Test
  void theClockOfALiveSubjectDoesNotMakeAQueuedOneStaleInWhere() {
    scene.run("SELECT c.id FROM Self w, Crane c WHERE c.stale").subscribe("w");
    scene.through("import").report("Crane/c", ON).waitUntil(1).through("s").report("Worker/w", ON);
    scene.backlogs = IMPORT;
    assertThat(scene.waitUntil(60).heard()).isEmpty();
  }

  @Test
  void aWindowThatMovedDuringTheOtherSubjectsBacklogIsTestedAtItsEnd() {
    EngineFixture site = new EngineFixture(0, 0);
    site.run("SELECT c.id FROM Self w, Crane c WHERE COUNT(w.x) OVER 5 seconds >= c.x");
    site.subscribe("w").report("Worker/w", ON).through("import").report("Crane/c", ON).heard();
    site.backlogs = IMPORT;
    assertThat(site.waitUntil(20).heard()).isEmpty();
    site.backlogs = Map.of();
    assertThat(site.waitUntil(21).heard()).singleElement().asString().startsWith("w exit/left");
  }

  @Test
  void aStaleSubjectStaysStaleThroughARestartDuringItsBacklog() {
    scene.run(CRANES).subscribe("w").backlogs = IMPORT;
    scene.waitUntil(5).report("Crane/c", ON).waitUntil(20).heard();
    scene.backlogs = Map.of("import", "Crane", "s", "Crane");
    scene.waitUntil(21).checkpoint();
    assertThat(scene.crash().waitUntil(22).run(CRANES).heard()).isEmpty();
  }

  @Test
  void aSelfWhoseFirstReadingMayBeQueuedIsNotSilent() {
    EngineFixture site = new EngineFixture(0, 10).run(NEAR).subscribe("w");
    site.backlogs = Map.of("phones", "Worker");
    assertThat(site.waitUntil(60).heard()).isEmpty();
    site.backlogs = Map.of();
    assertThat(site.waitUntil(61).heard()).containsExactly("w unknown w @61");
  }

  @Test
  void subjectsBeyondTheLastGroupOfSourcesArePausedByEveryBacklog() {
    scene.run(CRANES).subscribe("w");
    for (int i = 0; i < 300; i++) {
      scene.through("s" + i).report("Crane/c" + i, ON);
    }
    scene.checkpoint();
    scene.crash().heard();
    scene.backlogs = Map.of("s200", "Crane");
    assertThat(scene.waitUntil(60).heard())
        .hasSize(254)
        .doesNotContain("w unknown c200 @10", "w unknown c299 @10");
  }

  @Test
  void ticksAndClocksOfTheFirstReleaseAreRead() {
    record OldTick(Instant at, Duration elapsed, Set<String> stalled) {}
    var old = new OldTick(EngineFixture.START, Duration.ofSeconds(1), Set.of("Crane"));
    byte[] stored = SmileMessageCodec.SMILE.writeValueAsBytes(Map.of("ticked", old));
    assertThat(SmileMessageCodec.SMILE.readValue(stored, LifelogChange.class))
        .isEqualTo(new LifelogChange.Ticked(old.at(), old.elapsed(), old.stalled(), Map.of()));
    assertThat(
            JsonMappers.TEXT.readValue("{\"healthy\":1,\"wall\":2}", EngineCheckpoint.Clock.class))
        .isEqualTo(new EngineCheckpoint.Clock(1, 2));
  }
}
