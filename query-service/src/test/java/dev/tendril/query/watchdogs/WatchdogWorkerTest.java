package dev.tendril.query.watchdogs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.model.SubjectId;
import dev.tendril.model.events.ChangeSet;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What subscribers are told when memory runs short, a rule floods, or a rule is deleted. */
class WatchdogWorkerTest {
  /** A copy of so many subjects takes about 1.2 MB, of the 6 MB that subscriptions may have. */
  private static final int SUBJECTS = 3_000;

  private static final long TOO_LITTLE_FOR_A_COPY = 600_000;

  @AutoClose private final SteppedWatchdogs hub = new SteppedWatchdogs();

  @Test
  void aRuleThatDoesNotFitIsSuspendedUntilMemoryIsFree() {
    hub.define("Tight", SUBJECTS);
    hub.leaveFree(TOO_LITTLE_FOR_A_COPY);
    String rule = hub.subscribe("SELECT id FROM Tight WHERE speed > 100");
    hub.report("Tight", 1, 120);
    assertThat(hub.heard(rule)).containsExactly("suspended");
    assertThat(hub.reason(rule))
        .contains("may take 6 MB", "In use: subscriptions 5 MB", "resumes by itself")
        .doesNotContain("subscribe again");

    hub.freeAll();
    hub.run();
    assertThat(hub.heard(rule)).containsExactly("suspended", "resumed", "enter");
  }

  @Test
  void aRestartWithTooLittleMemorySuspendsAndThenResumes() {
    hub.define("Restarted", SUBJECTS);
    String rule = hub.subscribe("SELECT id FROM Restarted WHERE speed > 100");
    hub.report("Restarted", 1, 120);

    hub.crash();
    hub.leaveFree(TOO_LITTLE_FOR_A_COPY);
    hub.run();
    assertThat(hub.heard(rule)).containsExactly("enter", "suspended", "exit");

    hub.freeAll();
    hub.run();
    assertThat(hub.heard(rule)).containsExactly("enter", "suspended", "exit", "resumed", "enter");
  }

  @Test
  void ofFourteenRulesWithCopiesOfTheirOwnThoseThatFitGoOn() {
    hub.define("Copied", SUBJECTS);
    String query = "SELECT c.id FROM Copied c, Self s WHERE c.id = s.id AND c.speed > ";
    List<String> rules =
        IntStream.range(100, 114)
            .mapToObj(limit -> hub.subscribe(query + limit, new SubjectId("Copied", "v0")))
            .toList();
    hub.run();
    List<String> active = rules.stream().filter(it -> hub.state(it).equals("active")).toList();
    assertThat(active).hasSizeBetween(2, 5);

    hub.crash();
    hub.report("Copied", 1, 120);
    assertThat(rules)
        .allSatisfy(
            rule ->
                assertThat(hub.heard(rule))
                    .endsWith(hub.state(rule).equals("active") ? "enter" : "suspended"))
        .filteredOn(rule -> hub.state(rule).equals("active"))
        .hasSameSizeAs(active);
  }

  @Test
  void aNewFreshWithNoRoomForTwoCopiesMissesNoBriefMatch() {
    hub.define("Retyped", SUBJECTS);
    String rule = hub.subscribe("SELECT id FROM Retyped WHERE speed > 100");
    hub.run();
    hub.leaveFree(TOO_LITTLE_FOR_A_COPY);

    hub.store("Retyped", 1, 120);
    ChangeSet last = hub.store("Retyped", 1, 0);
    hub.alter("Retyped", "fresh_micros = 3600000000");
    hub.run();
    hub.announce(last);
    hub.report("Retyped", 1, 130);

    assertThat(hub.heard(rule)).containsExactly("enter", "exit", "enter");
  }

  @Test
  void aSuspendedRuleGetsTheRoomOfTheLastRunningOne() {
    hub.define("Widened", SUBJECTS);
    String first = hub.subscribe("SELECT id FROM Widened WHERE speed > 100");
    hub.run();
    hub.leaveFree(TOO_LITTLE_FOR_A_COPY);
    hub.alter("Widened", "seen = '{\"speed\": \"number\", \"load\": \"number\"}'");
    String second = hub.subscribe("SELECT id FROM Widened WHERE load > 1");
    hub.run();
    assertThat(List.of(hub.state(first), hub.state(second))).containsExactly("active", "suspended");

    hub.unsubscribe(first);
    hub.run();
    assertThat(hub.heard(second)).containsExactly("suspended", "resumed");
  }

  @Test
  void aFloodingRuleMovesOutOnceItHasCompanyAndLosesNothing() {
    hub.define("Flooded", 1_300);
    String flooding = hub.subscribe("SELECT id FROM Flooded WHERE speed > 10");
    hub.run();
    flood("Flooded");
    flood("Flooded");
    String quiet = hub.subscribe("SELECT id FROM Flooded WHERE speed > 100");
    hub.run();
    assertThat(hub.engineOf(flooding)).isEqualTo(hub.engineOf(quiet));

    flood("Flooded");
    assertThat(hub.engineOf(flooding)).isNotEqualTo(hub.engineOf(quiet));

    hub.report("Flooded", 1, 120);
    hub.report("Flooded", 1, 0);
    List<String> expected = new ArrayList<>();
    for (int turn = 0; turn < 12; turn++) {
      expected.addAll(Collections.nCopies(1_300, turn % 2 == 0 ? "enter" : "exit"));
    }
    expected.addAll(List.of("enter", "exit"));
    assertThat(hub.heard(flooding)).isEqualTo(expected);
    assertThat(hub.heard(quiet)).containsExactly("enter", "exit");
  }

  @Test
  void aDeletedRuleStopsBeforeItsWaitingReadings() {
    hub.define("Deleted", SUBJECTS);
    String rule = hub.subscribe("SELECT id FROM Deleted WHERE speed > 100");
    hub.run();
    hub.announce(hub.store("Deleted", 100, 120));
    hub.unsubscribe(rule);
    hub.run();
    assertThat(hub.state(rule)).isEqualTo("gone");
    assertThat(hub.held()).isZero();

    // The queue keeps its order, so any notification of the deleted rule comes before these.
    String next = hub.subscribe("SELECT id FROM Deleted WHERE speed > 100");
    hub.run();
    assertThat(hub.heard(next)).hasSize(100);
    assertThat(SteppedWatchdogs.received(rule)).isEmpty();
  }

  @Test
  void anImportWaitsOnlyForRunningEnginesOfItsType() {
    hub.define("Imported", 1);
    hub.define("Unrelated", 1);
    hub.define("ImportedKind", 0);
    hub.alter("ImportedKind", "parent = 'Imported'");
    String rule = hub.subscribe("SELECT id FROM Imported WHERE speed > 100");
    hub.run();
    EngineDriver.Progress progress = hub.workers.get(hub.engineOf(rule)).progress();

    assertThat(List.of("Imported", "ImportedKind", "Unrelated"))
        .filteredOn(type -> progress.readsAnyOf(Set.of(type), hub.resolver.lastCatalog()))
        .containsExactly("Imported", "ImportedKind");
  }

  /** One period of the flood detector, with 5,200 notifications. */
  private void flood(String type) {
    for (double speed : new double[] {50, 0, 50, 0}) {
      hub.report(type, 1_300, speed);
    }
    hub.pass(Duration.ofSeconds(5));
    hub.run();
  }
}
