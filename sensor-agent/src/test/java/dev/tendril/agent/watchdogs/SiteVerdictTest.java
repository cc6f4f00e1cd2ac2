package dev.tendril.agent.watchdogs;

import static dev.tendril.model.Verdict.State.CLEAR;
import static dev.tendril.model.Verdict.State.UNKNOWN;
import static dev.tendril.model.Verdict.State.WARNING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.agent.watchdogs.SimulatedSite.Node;
import dev.tendril.model.ItemValues;
import dev.tendril.model.SiteSubjectFacts;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import dev.tendril.model.Verdict;
import dev.tendril.model.Verdict.ReasonCode;
import dev.tendril.model.events.SmileMessageCodec;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Alice reports to A, which serves her. Cranes report to B and C. */
class SiteVerdictTest {
  private static final String NEAR =
      "SELECT c.id, c.model FROM Self me, Crane c WHERE DIFF(me.location, c.location) < 30 m";
  private static final String ALICE = "Worker/alice";
  private static final String CRANE = "Crane/c1";
  private static final SubjectId C1 = SubjectId.parse(CRANE);

  private SimulatedSite field;
  private Node a;
  private Node b;
  private Node c;

  @BeforeEach
  void open(@TempDir Path folder) {
    field = new SimulatedSite(folder);
    a = field.node("a");
    b = field.node("b");
    c = field.node("c");
  }

  @AfterEach
  void close() {
    field.close();
  }

  @Test
  void agentsThatHearNoCraneAbstainUnlessNobodyHearsOne() {
    field.subscribe("s", NEAR);
    a.hears(ALICE, 100);
    assertUnknown(ReasonCode.UNHEARD);

    b.hears(CRANE, 0);
    assertThat(a.verdict("s")).isEqualTo(Verdict.CLEAR);
  }

  @Test
  void aChangeAtAPublisherReachesHerWithNoTimePassing() {
    clear(NEAR);
    c.hears("Crane/c2", 110);
    assertThat(a.verdict("s").rows()).map(row -> row.row().get("id")).containsExactly("c2");

    c.hears("Crane/c2", 300);
    assertThat(state()).isEqualTo(CLEAR);
  }

  @Test
  void aPublisherThatStopsAnsweringIsUnreachableAndItsWarningStands() {
    clear(NEAR);
    c.hears("Crane/c2", 300);
    c.down = true;
    field.pass(4);
    assertUnknown(ReasonCode.UNREACHABLE);

    c.restart();
    c.hears("Crane/c2", 110);
    field.pass(1);
    c.down = true;
    field.pass(4);
    assertThat(state()).isEqualTo(WARNING);
  }

  @Test
  void aCraneThatFallsSilentNearHerIsUnknown() {
    clear(NEAR);
    report(32, () -> a.hears(ALICE, 100));

    assertUnknown(ReasonCode.SILENT);
  }

  @Test
  void aHandOverNeverFlapsAndLeavesNoSilentCopyBehind() {
    clear(NEAR);
    c.hears(CRANE, 0);
    c.restart();
    field.pass(1);
    report(
        40,
        () -> {
          c.hears(CRANE, 0);
          assertThat(state()).isEqualTo(CLEAR);
          a.hears(ALICE, 100);
        });

    a.hears(ALICE, 10);
    for (Node next : List.of(b, a, c)) {
      report(
          2,
          () -> {
            next.hears(CRANE, 0);
            assertThat(a.verdict("s").rows()).hasSize(1);
          });
    }
  }

  @Test
  void aRestartGivesNoDoubtWhileSheAndTheCraneAreFreshAndNoClearAfterwards() {
    clear(NEAR);
    List.of(a, b).forEach(Node::restart);
    assertThat(state()).isEqualTo(CLEAR);

    b.down = true;
    report(35, () -> a.hears(ALICE, 100));
    b.restart();
    field.pass(1);
    assertUnknown(ReasonCode.SILENT);
  }

  @Test
  void aJumpThatNoSecondReadingBearsOutSurvivesARestartAndANewVersion() {
    String query = NEAR + " CLEAR AFTER 2 seconds";
    field.define(Map.of("near", query));
    clear("near");
    a.hears(ALICE, 10);
    field.pass(1);
    a.hears(ALICE, 210);

    b.restart();
    report(4, () -> b.hears(CRANE, 0));
    assertThat(state()).isEqualTo(WARNING);
    field.define(Map.of("near", query.replace("30 m", "35 m")));
    report(4, () -> b.hears(CRANE, 0));
    assertThat(state()).isEqualTo(WARNING);
    assertThat(field.heard()).containsExactly("b enter alice c1");

    report(3, () -> a.hears(ALICE, 210));
    assertThat(state()).isEqualTo(CLEAR);
  }

  @Test
  void aRestartDoesNotServeForAgain() {
    clear(NEAR + " FOR 6 seconds");
    report(4, () -> a.hears(ALICE, 10));
    b.restart();
    report(3, () -> a.hears(ALICE, 10));

    assertThat(field.heard()).containsExactly("b enter alice c1");
  }

  @Test
  void cranesThatReportToTheHubNeedItsWordUnlessTheyAreFarAway() {
    clear(NEAR);
    field.hubKnows(Map.of("Crane", 0.0));
    assertUnknown(ReasonCode.UNREACHABLE);

    field.hubVerdict = Optional.of(Verdict.CLEAR);
    assertThat(state()).isEqualTo(CLEAR);
    field.hubVerdict =
        Optional.of(
            Verdict.of(List.of(new Verdict.Row(List.of(ALICE, "Crane/far"), Map.of())), List.of()));
    assertThat(state()).isEqualTo(WARNING);

    field.hubVerdict = Optional.empty();
    field.hubKnows(Map.of("Crane", 1_000.0, "Worker", 0.0));
    assertThat(state()).isEqualTo(CLEAR);
  }

  @Test
  void aStaticPropertyFromTheHubDecidesAndItsAbsenceIsNoAllClear() {
    field.subscribe("s", NEAR + " AND c.model = 'tower'");
    b.hears(CRANE, 0);
    a.hears(ALICE, 10);
    assertUnknown(ReasonCode.UNREACHABLE);

    ItemValues tower = ItemValues.of(Map.of("model", "tower"));
    field.hubKnows(
        Map.of(),
        new SiteSubjectFacts.SubjectFacts(C1, tower, null, null),
        new SiteSubjectFacts.SubjectFacts(SubjectId.parse("Crane/c2"), tower, null, null));
    c.hears("Crane/c2", 20);

    assertThat(a.verdict("s").rows())
        .map(row -> row.row().get("model"))
        .containsExactly("tower", "tower");
    assertThat(field.heard()).containsExactly("b enter alice c1", "c enter alice c2");
  }

  @Test
  void aCraneThatIsOutOfServiceGivesNoDoubtUntilItReportsAgain() {
    clear(NEAR);
    Instant parked = field.now();
    field.hubKnows(Map.of(), new SiteSubjectFacts.SubjectFacts(C1, ItemValues.NONE, parked, null));
    b.restart();
    report(
        35,
        () -> {
          a.hears(ALICE, 10);
          c.hears("Crane/c2", 300);
        });
    assertThat(state()).isEqualTo(CLEAR);

    b.hears(CRANE, 0);
    assertThat(state()).isEqualTo(WARNING);
  }

  @Test
  void anErasedPositionLeavesTheAgentsStateAndProvesNothing() {
    clear(NEAR);
    c.hears("Crane/c2", 300);
    b.watchdogs.erase((subject, time) -> subject.equals(C1));
    byte[] kept =
        b.store
            .get(
                sql ->
                    sql.first(
                        "SELECT state FROM subjects WHERE name = 'crane/c1'",
                        row -> row.getBytes(1)))
            .orElseThrow();

    assertThat(SmileMessageCodec.SMILE.readValue(kept, SubjectState.class).values().map())
        .isEmpty();
    b.restart();
    field.pass(1);
    assertThat(state()).isEqualTo(UNKNOWN);
  }

  @Test
  void aCorrectionAtTheHubReplacesTheValueOfThatReadingOnly() {
    field.subscribe("s", NEAR);
    b.hears(CRANE, 0);
    SubjectState corrected =
        SubjectState.of(C1, field.now(), field.now(), ItemValues.of(SimulatedSite.at(95)));
    a.hears(ALICE, 100);

    field.hubKnows(
        Map.of(), new SiteSubjectFacts.SubjectFacts(C1, ItemValues.NONE, null, corrected));
    assertThat(state()).isEqualTo(WARNING);

    b.hears(CRANE, 0);
    b.restart();
    assertThat(state()).isEqualTo(CLEAR);
  }

  @Test
  void aPhoneThatTurnsToTheHubAndFollowsTheCraneGetsNoExit() {
    field.hubInReach(true);
    clear(NEAR);
    a.hears(ALICE, 10);
    field.pass(1);
    b.hears(CRANE, 60);
    field.pass(1);
    field.hubHearsAlice(65);
    field.pass(5);

    assertThat(field.heard()).isNotEmpty().allMatch("b enter alice c1"::equals);
  }

  @Test
  void anExitThatTheCraneCausesWaitsOnlyForHerNextReading() {
    field.hubInReach(true);
    clear(NEAR);
    a.hears(ALICE, 10);
    b.hears(CRANE, 60);
    a.hears(ALICE, 10);

    assertThat(field.heard()).containsExactly("b enter alice c1", "b exit left alice c1");
  }

  @Test
  void aPropertyThatWasSetAtTheHubDecidesAndIsNeverAssumedAbsent() {
    field.subscribe("s", NEAR + " AND c.pulse > 0");
    b.hears(CRANE, 0);
    a.hears(ALICE, 10);
    assertUnknown(ReasonCode.UNREACHABLE);

    hubAnswers(b, C1, Map.of());
    assertThat(state()).isEqualTo(CLEAR);
    assertThat(b.watchdogs.unsentItems(false)).isEmpty();

    b.hears(CRANE, Map.of("pulse", 0));
    b.hears(CRANE, 0);
    hubAnswers(b, C1, Map.of("pulse", 1));
    assertThat(state()).isEqualTo(WARNING);
    assertThat(field.heard()).containsExactly("b enter alice c1");
  }

  @Test
  void herOwnPropertyFromTheHubTravelsToTheCranesAgent() {
    field.subscribe("s", NEAR + " AND me.pulse > 0");
    b.hears(CRANE, 0);
    a.hears(ALICE, 10);
    assertUnknown(ReasonCode.UNREACHABLE);

    hubAnswers(a, SimulatedSite.ALICE, Map.of("pulse", 1));
    assertThat(state()).isEqualTo(WARNING);
  }

  @Test
  void aFullHeapKeepsASilentCraneUntilItIsOutOfService() {
    field.room = 4_000;
    b.restart();
    clear(NEAR);
    Instant last = field.now();
    IntStream.range(0, 10).forEach(i -> b.hears("Patient/p" + i, 0));
    assertUnknown(ReasonCode.STALLED);
    field.skip(Duration.ofHours(2));
    a.hears(ALICE, 100);
    b.watchdogs.cleanUp();
    field.pass(1);
    assertUnknown(ReasonCode.SILENT);

    IntStream.range(2, 10).forEach(i -> b.hears("Crane/c" + i, 5_000));
    b.watchdogs.cleanUp();
    assertThat(b.watchdogs.summary().full()).isTrue();
    field.hubKnows(Map.of(), new SiteSubjectFacts.SubjectFacts(C1, ItemValues.NONE, last, null));
    b.watchdogs.cleanUp();
    assertThat(b.watchdogs.summary().full()).isFalse();
  }

  @Test
  void aCraneThatTurnsToTheHubIsFollowedThereAndIsSilentOnlyWhenItStops() {
    field.hubInReach(true);
    clear(NEAR);
    report(
        70,
        () -> {
          a.hears(ALICE, 100);
          if (b.watchdogs.missed(false).containsKey(C1)) {
            b.watchdogs.yieldToHub(
                List.of(
                    SubjectState.of(
                        C1, field.now(), field.now(), ItemValues.of(SimulatedSite.at(0)))));
          }
          assertThat(state()).isEqualTo(CLEAR);
        });

    report(32, () -> a.hears(ALICE, 100));
    assertUnknown(ReasonCode.SILENT);
  }

  @Test
  void aZoneThatIsNeverStaleWarnsADayAndARestartLaterAndMayBeRedrawn() {
    field.subscribe("s", "SELECT z.id FROM Self me, Zone z WHERE WITHIN(me.location, z.area)");
    b.hears("Zone/pit", Map.of("area", "POLYGON((0.9 0, 1.1 0, 1.1 0.001, 0.9 0.001, 0.9 0))"));
    field.skip(Duration.ofDays(1));
    b.restart();
    a.hears(ALICE, 200);
    field.pass(1);
    assertThat(state()).isEqualTo(CLEAR);

    a.hears(ALICE, 50);
    assertThat(state()).isEqualTo(WARNING);
    b.hears("Zone/pit", Map.of("area", "POLYGON((2 0, 3 0, 3 1, 2 0))"));
    assertThat(state()).isEqualTo(CLEAR);
    assertThat(field.heard()).endsWith("b enter alice pit", "b exit left alice pit");
  }

  private void hubAnswers(Node node, SubjectId subject, Map<String, Object> newer) {
    var asked = node.watchdogs.unsentItems(true);
    assertThat(asked.get(subject)).containsOnlyKeys("pulse");
    node.watchdogs.complete(
        asked, List.of(SubjectState.of(subject, field.now(), field.now(), ItemValues.of(newer))));
    field.pass(1);
  }

  private void clear(String query) {
    field.subscribe("s", query);
    b.hears(CRANE, 0);
    a.hears(ALICE, 100);
    assertThat(state()).isEqualTo(CLEAR);
  }

  /** Once a second, with her page open. */
  private void report(int seconds, Runnable readings) {
    for (int second = 0; second < seconds; second++) {
      readings.run();
      field.pass(1);
      a.verdict("s");
    }
  }

  private Verdict.State state() {
    return a.verdict("s").state();
  }

  private void assertUnknown(ReasonCode code) {
    assertThat(state()).isEqualTo(UNKNOWN);
    assertThat(a.verdict("s").reasons()).map(Verdict.Reason::code).containsExactly(code);
  }
}
