package dev.tendril.dpl.pushdown;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tendril.dpl.DplCompiler;
import dev.tendril.dpl.analysis.AnalysisContext;
import dev.tendril.dpl.pushdown.ReadingHoldBackGate.PassedReading;
import dev.tendril.model.BadInputException;
import dev.tendril.model.GeoDisc;
import dev.tendril.model.ItemValues;
import dev.tendril.model.Point;
import dev.tendril.model.Reading;
import dev.tendril.model.ReadingSource;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import dev.tendril.model.SubjectType;
import dev.tendril.model.TypeCatalog;
import dev.tendril.model.ValueKind;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** From the planner, through SensorML, to what the gate lets pass. Times are in seconds. */
class ReadingHoldBackGateTest {
  private static final Instant START = Instant.parse("2026-05-01T08:00:00Z");
  private static final String HEAVY = "SELECT id FROM Crane WHERE load > :least";
  private static final String NEAR =
      "SELECT CRANE_LOCATION FROM SCL WHERE DIFF(MY_LOCATION, CRANE_LOCATION) < 30 m";
  private static final Map<String, ValueKind> ITEMS =
      Map.of("location", ValueKind.POINT, "load", ValueKind.NUMBER, "note", ValueKind.TEXT);
  private static final TypeCatalog CATALOG =
      new TypeCatalog(
          List.of(
              new SubjectType("Worker", null, null, ITEMS, Map.of()),
              new SubjectType("Crane", null, null, ITEMS, Map.of()),
              new SubjectType("Crane_Arm", "Crane", null, Map.of(), Map.of())));
  private static final List<ReadingSource> SOURCES =
      List.of(
          new ReadingSource(
              "arms", "Crane_Arm", null, 1, null, 0, ReadingSource.ArchiveMode.MATCHES),
          new ReadingSource(
              "filtered", "Crane", null, 1, null, 1, ReadingSource.ArchiveMode.MATCHES),
          new ReadingSource("archived", "Crane", null, 1, null, 0));
  private static final SubjectId ANN = new SubjectId("Worker", "ann");

  private final PushdownPlanner planner = new PushdownPlanner();
  private final ReadingHoldBackGate<String> gate = new ReadingHoldBackGate<>();

  @Test
  void ofAFilterTheReadingsThatMatchAndTheOneThatEndsTheMatchAreSent() {
    watch(HEAVY);

    assertThat(loads(0, 1, 2, 3, 9, 8, 4, 3, 2)).containsExactly("1 held", "9", "8", "4 held");
    assertThat(gate.heldBack()).isEqualTo(3);
  }

  @Test
  void anAgentEvaluatesSpeedsAndTrigonometry() {
    watch("SELECT id FROM Crane WHERE load * COS(0) > 18 km/h");

    assertThat(loads(0, 1, 2, 3, 9, 8, 4, 3, 2)).containsExactly("1 held", "9", "8", "4 held");
  }

  @Test
  void whileARowMatchesOneReadingInEachPeriodIsEnough() {
    watch(HEAVY + " EVERY 3 seconds");

    assertThat(loads(0, 6, 7, 8, 9, 10, 1, 2)).containsExactly("6 held", "9 held", "1 held");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT id FROM Crane WHERE load > 5 AND AVG(load) OVER 1 minute > 5",
        "SELECT id FROM Crane WHERE load > 5 OR stale",
        "SELECT id FROM Crane WHERE load > 5 AND note = 'given by another source'",
        "SELECT a.id FROM Crane a, Crane b WHERE DIFF(a.location, b.location) < 5 AND b.load > 5"
      })
  void whatAReadingCannotDecideAloneIsSent(String query) {
    watch(query);

    assertThat(loads(0, 1, 2, 3)).containsExactly("1", "2", "3");
  }

  @Test
  void onlySourcesThatArchiveMatchesAndHaveNoAlgorithmAreHeldBack() {
    assertThat(watch(HEAVY).sources())
        .extracting(TaskAssignment.HoldableSource::name)
        .containsExactly("arms");
    assertThat(planner.assign("archived"::equals, gate.coverage()).tasks()).isEmpty();
  }

  @Test
  void aHeartbeatCarriesTheNewestReading() {
    watch(HEAVY);
    loads(0, 1, 2, 3);
    gate.renewLease(at(59));

    assertThat(gate.tick(at(59))).isEmpty();
    assertThat(describe(gate.tick(at(60)))).containsExactly("3 held");
  }

  @Test
  void aSensorThatFallsSilentLosesItsHold() {
    watch(HEAVY);
    loads(0, 1);
    gate.renewLease(at(299));

    assertThat(gate.tick(at(299))).isEmpty();
    assertThat(describe(gate.tick(at(300)))).containsExactly("1");
    assertThat(gate.tick(at(301))).isEmpty();
  }

  @Test
  void aFixWhoseAccuracyCircleReachesARegionIsSentAndSoIsZero() {
    watch(NEAR);
    offer(0, fix(swung(0).get("location"), 3));
    annGoesTo(100);
    assertThat(describe(offer(1, fix(swung(0).get("location"), 3)))).containsExactly("3 held");
    assertThat(offer(2, fix(swung(0).get("location"), 9))).isEmpty();
    assertThat(describe(offer(3, fix(swung(0).get("location"), 60)))).containsExactly("60");
    assertThat(describe(offer(4, fix(new Point(0, 0), 0)))).containsExactly("0");
  }

  @Test
  void whenTheOutboxLosesWhatWasPassedTheNewestIsSentWithNoHold() {
    watch(HEAVY);
    loads(0, 1, 2);
    gate.resend();

    assertThat(describe(gate.tick(at(2)))).containsExactly("2");
    assertThat(loads(2, 3, 4)).containsExactly("3 held");
  }

  @Test
  void onceTheLeaseHasRunOutEverythingIsSent() {
    watch(HEAVY);
    loads(0, 1, 2);

    assertThat(gate.tick(at(11))).isEmpty();
    assertThat(describe(gate.tick(at(12)))).containsExactly("2");
    assertThat(loads(12, 3, 4)).containsExactly("3", "4");
  }

  @Test
  void aLateReadingOrOneWithOtherItemsComesAfterWhatWasHeld() {
    watch(HEAVY);
    loads(5, 1, 2);
    assertThat(loads(0, 3)).containsExactly("2", "3");

    loads(7, 4, 5);
    assertThat(describe(offer(9, Map.of("load", "none")))).containsExactly("5", "none");
  }

  @Test
  void regionsAreSentOnlyWhereTheyReachAndReleaseWhatTheyMoveOver() {
    watch(NEAR);
    assertThat(describe(offer(0, swung(0))))
        .as("no regions for this place yet")
        .containsExactly("0");
    assertThat(gate.needsNewRegions(new AgentSensorAreas(List.of()))).isTrue();

    assertThat(annGoesTo(500)).isEmpty();
    assertThat(assignment().tasks().get(0).regions()).isEmpty();
    assertThat(describe(offer(1, swung(10)))).containsExactly("10 held");
    assertThat(offer(2, swung(20))).isEmpty();

    assertThat(describe(annGoesTo(30))).containsExactly("20");
    assertThat(assignment().tasks().get(0).regions())
        .extracting(GeoDisc::radius)
        .containsExactly(90.0);
  }

  @Test
  void aTaskThatMeansSomethingElseHereIsReportedAndItsSourcesSendEverything() {
    watch("SELECT id FROM Crane WHERE load > 5 AND id <> 'a\u0001b'");

    assertThat(gate.taskErrors()).singleElement().asString().contains("in another way");
    assertThat(loads(0, 1, 2)).containsExactly("1", "2");
  }

  @Test
  void anAssignmentSurvivesSensorMlWhateverItsTextHolds() {
    TaskAssignment sent =
        watch("SELECT id -- a <comment>\r\nFROM Crane WHERE note = ']]> & \"é\"' EVERY 1.5 seconds")
            .with(
                List.of(
                    new UploadedTask(
                        "s", 2, Map.of("from", "<a>"), "SELECT\n1", Map.of(), Map.of("n", 1))));

    assertThat(SensorMlTaskWriter.write(sent)).doesNotContain("\n");
    assertThat(SensorMlTaskParser.read(SensorMlTaskWriter.write(sent))).isEqualTo(sent);
    assertThat(gate.taskErrors()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "<a/>", "<!DOCTYPE a [<!ENTITY e 'text'>]><a>&e;</a>"})
  void otherDocumentsAreRefused(String xml) {
    assertThatThrownBy(() -> SensorMlTaskParser.read(xml))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(xml.contains("ENTITY") ? "DOCTYPE" : "cannot be read");
  }

  private TaskAssignment watch(String query) {
    Map<String, Object> params = Map.of("least", 5);
    var plan =
        DplCompiler.standing(query, AnalysisContext.of(CATALOG).withSelf("Worker").given(params));
    var demand =
        new PushdownPlannerInput(
            "w", query, plan, List.of(new PushdownPlannerInput.Subscriber(ANN, params)));
    planner.plan(List.of(demand), CATALOG, SOURCES, START);
    assign();
    return assignment();
  }

  private List<PassedReading<String>> annGoesTo(double metres) {
    planner.load(List.of(SubjectState.of(ANN, START, START, new ItemValues(swung(metres)))), START);
    return assign();
  }

  private TaskAssignment assignment() {
    return planner.assign(source -> true, gate.coverage());
  }

  private List<PassedReading<String>> assign() {
    return gate.assign(
        SensorMlTaskParser.read(SensorMlTaskWriter.write(assignment())), gate.coverage(), START);
  }

  /** One reading a second. */
  private List<String> loads(int from, long... loads) {
    List<String> passed = new ArrayList<>();
    for (int i = 0; i < loads.length; i++) {
      passed.addAll(describe(offer(from + i, Map.of("load", loads[i]))));
    }
    return passed;
  }

  private List<PassedReading<String>> offer(int second, Map<String, Object> values) {
    return gate.offer(
        "arms", "key", new Reading("c", at(second), second, new ItemValues(values)), at(second));
  }

  /** So many metres north, with the same number as its load. */
  private static Map<String, Object> swung(double metres) {
    Point place = new Point(Math.toDegrees(metres / Point.EARTH_RADIUS), 10);
    return Map.of("location", place, "load", (long) metres);
  }

  /** Its accuracy is its load too. */
  private static Map<String, Object> fix(Object location, long accuracy) {
    return Map.of("location", location, "accuracy", accuracy, "load", accuracy);
  }

  private static List<String> describe(List<PassedReading<String>> passed) {
    return passed.stream()
        .map(PassedReading::reading)
        .map(it -> it.values().get("load") + (it.marksOrNone().hold() == null ? "" : " held"))
        .toList();
  }

  private static Instant at(int second) {
    return START.plusSeconds(second);
  }
}
