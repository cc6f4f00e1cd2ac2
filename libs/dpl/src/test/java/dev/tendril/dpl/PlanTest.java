package dev.tendril.dpl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tendril.dpl.analysis.Context;
import dev.tendril.dpl.eval.Arguments;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.Plan;
import dev.tendril.dpl.plan.Proximity;
import dev.tendril.dpl.plan.Relation;
import dev.tendril.dpl.plan.Type;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlanTest {
  private static final Context SERVICE =
      Context.of(Site.CATALOG).declaring(Map.of("range", Type.DISTANCE, "period", Type.DURATION));

  @Test
  void theCraneWarningLeavesSelfAndParametersUnbound() {
    Plan plan =
        Dpl.standing(
            """
            SELECT arm.id, DIFF(me.location, arm.location) AS distance
            FROM Self me, Crane_Arm arm
            WHERE DIFF(me.location, arm.location) < :range
            EVERY :period CLEAR AFTER 10 seconds""",
            SERVICE);

    Object[] arguments = Arguments.bind(plan, Map.of("range", "100 feet", "period", "5s"));

    assertThat(plan.columns()).containsExactly("id", "distance");
    assertThat(plan.relations()).extracting(Relation::type).containsExactly(null, "Crane_Arm");
    assertThat(plan.relations().get(0).items()).containsExactly("location");
    assertThat(Arguments.fixed(Proximity.of(plan.where().get(0)).orElseThrow().bound(), arguments))
        .isEqualTo(30.48);
    assertThat(Arguments.duration(plan.timing().every(), arguments)).hasSeconds(5);
    assertThat(Arguments.duration(plan.timing().clearAfter(), arguments)).hasSeconds(10);
  }

  @Test
  void theShortFormMeansTheLongOne() {
    Plan brief =
        Dpl.standing(
            "SELECT CRANE_ARM_LOCATION FROM SCL WHERE DIFF(MY_LOCATION, CRANE_ARM_LOCATION) < 100 feet EVERY 5 SECONDS",
            SERVICE.withSelf("Worker"));

    assertThat(brief)
        .isEqualTo(
            Dpl.standing(
                """
                SELECT Crane_Arm.location AS CRANE_ARM_LOCATION FROM Self, Crane_Arm
                WHERE DIFF(Self.location, Crane_Arm.location) < 100 feet EVERY 5 s""",
                SERVICE.withSelf("Worker")));
  }

  @Test
  void theShortFormFindsAPropertyThatRepeatsItsType() {
    assertThat(Dpl.standing("SELECT crane_arm_load FROM scl", SERVICE).relations().get(0).items())
        .containsExactly("CRANE_ARM_LOAD");
  }

  @ParameterizedTest
  @CsvSource({
    "c.height + :range, true",
    "w.speed * 10, true",
    "c.height + w.speed, false",
    "HOUR(NOW()), false",
    "CAST(c.stale AS number), false",
    "MAX(c.height) OVER 1 h, false"
  })
  void anIndexServesABoundThatOneSideDecides(String bound, boolean indexed) {
    Plan plan =
        Dpl.standing(
            "SELECT c.id FROM Worker w, Crane c WHERE DIFF(w.location, c.location) < " + bound,
            SERVICE);

    assertThat(Proximity.of(plan.where().get(0)).isPresent()).isEqualTo(indexed);
  }

  @Test
  void aViewReadsKeysAndAggregates() {
    Plan plan =
        Dpl.view(
            "SELECT id, BUCKET(time, 1 hour) AS hour, AVG(Occupancy) AS mean FROM HISTORY(CarPark) GROUP BY id, hour",
            Site.CATALOG);

    assertThat(plan.outputs())
        .extracting(Plan.Output::value)
        .containsExactly(
            new Expr.Key(0, Type.TEXT),
            new Expr.Key(1, Type.TIME),
            new Expr.Aggregated(0, Type.NUMBER));
  }

  @Test
  void columnsKeepTheirSpellingAndNeverShareAName() {
    assertThat(
            Dpl.oneOff("SELECT a.id, b.id, a.SPEED, a.speed * 2 FROM worker a, Crane b", SERVICE)
                .columns())
        .containsExactly("a.id", "b.id", "SPEED", "a.speed * 2");
    assertThat(
            Dpl.oneOff("SELECT * EXCEPT (cuisine), speed * 2 AS speed FROM Worker", SERVICE)
                .columns())
        .containsExactly("id", "time", "location", "speed");
  }

  @Test
  void anUndeclaredParameterTakesTheTypeOfItsPlace() {
    Map<String, Object> params = Map.of("x", "5 m");
    Context context = Context.of(Site.CATALOG).given(params);

    assertThat(
            Arguments.bind(Dpl.oneOff("SELECT id FROM Worker WHERE cuisine = :x", context), params))
        .contains("5 m");
    assertThatThrownBy(
            () ->
                Arguments.bind(
                    Dpl.oneOff("SELECT id FROM Worker WHERE time > NOW() - :x", context), params))
        .hasMessageStartingWith("Parameter 'x': '5 m' is not a duration.");
  }
}
