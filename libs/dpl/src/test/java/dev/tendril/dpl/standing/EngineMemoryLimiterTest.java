package dev.tendril.dpl.standing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tendril.model.ItemValues;
import dev.tendril.model.SubjectId;
import dev.tendril.model.Verdict;
import dev.tendril.model.events.ChangeSet;
import dev.tendril.model.events.LifelogChange;
import dev.tendril.model.events.Matches;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A rule costs its own rows, and the one that would pass the budget is suspended alone. */
class EngineMemoryLimiterTest {
  private static final int CRANES = 5_000;

  private final SharedEngineFixture scene = new SharedEngineFixture(EngineFixture.catalog(0, 0));

  @BeforeEach
  void fillMostOfTheBudget() {
    reportAll(0);
    scene.subscribe("narrow", "SELECT id FROM Crane WHERE id = 'c7' AND x > 0");
    scene.memory = scene.reserved + 1_000_000;
  }

  @Test
  void manyRulesFitWhereASecondCopyOfTheSubjectsWouldNot() {
    for (int rule = 1; rule <= 100; rule++) {
      scene.subscribe("r" + rule, "SELECT id FROM Crane WHERE x > " + rule);
    }
    assertThat(scene.notices).isEmpty();
    assertThat(scene.verdict("r100").state()).isEqualTo(Verdict.State.CLEAR);
  }

  @Test
  void aRuleThatMatchesTooMuchAtItsStartIsSuspended() {
    scene.subscribe("wide", "SELECT id FROM Crane WHERE x < 1");
    reportAll(1);
    assertOnlyTheWideRuleIsSuspended();
  }

  @Test
  void aRuleThatComesToMatchTooMuchIsSuspended() {
    scene.subscribe("wide", "SELECT id FROM Crane WHERE x > 0");
    reportAll(1);
    assertOnlyTheWideRuleIsSuspended();
  }

  @Test
  void subjectsThatDoNotFitStopARestart() {
    scene.checkpoint();
    scene.memory = scene.reserved / 2;
    scene.reserved = 0;
    assertThatThrownBy(scene::crash).isInstanceOf(EngineMemoryException.class);
  }

  private void assertOnlyTheWideRuleIsSuspended() {
    assertThat(scene.notices)
        .filteredOn(it -> it.kind() == Matches.Kind.SUSPENDED)
        .singleElement()
        .matches(
            it -> it.subscription().equals("wide") && it.message().contains("not enough memory"));
    assertThat(scene.verdict("wide").state()).isEqualTo(Verdict.State.UNKNOWN);
    assertThat(scene.verdict("narrow").state()).isEqualTo(Verdict.State.WARNING);
  }

  private void reportAll(long x) {
    Instant now = EngineFixture.time((double) x);
    List<LifelogChange> readings = new ArrayList<>();
    for (int crane = 0; crane < CRANES; crane++) {
      readings.add(
          new LifelogChange.Added(
              new SubjectId("Crane", "c" + crane), "s", now, now, new ItemValues(Map.of("x", x))));
    }
    scene.apply(new ChangeSet(0, now, readings));
  }
}
