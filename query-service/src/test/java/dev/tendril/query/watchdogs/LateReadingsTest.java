package dev.tendril.query.watchdogs;

import static dev.tendril.query.RunningQueryService.BROKER;
import static dev.tendril.query.RunningQueryService.bean;
import static dev.tendril.query.StoredReadings.reading;
import static dev.tendril.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.model.Reading;
import dev.tendril.model.events.Matches;
import dev.tendril.model.events.Matches.Match;
import dev.tendril.query.StoredReadings;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/**
 * What subscribers hear of readings that arrive after newer ones. Times are minutes from a start.
 */
class LateReadingsTest {
  private static final Instant START = Instant.parse("2020-06-30T00:00:00Z");

  private final StoredReadings lifelog = new StoredReadings();
  @AutoClose private final SteppedWatchdogs hub = new SteppedWatchdogs();
  private String type;
  private String rule;

  @Test
  void aBacklogThatComesNewestFirstGivesOneEnterAndExitThoughTheHubIsKilled() {
    watch("Tunnelled", "SELECT id FROM %s WHERE speed > 100");
    send(speed(10, 0));
    send(speed(8, 0));
    hub.pass(Duration.ofSeconds(6));
    send(speed(6, 120));
    send(speed(4, 130));
    hub.crash();
    send(speed(2, 0));

    assertThat(heardAfterEvaluation()).containsExactly("late enter 4", "late exit 8");
    hub.crash();
    assertThat(heardAfterEvaluation()).hasSize(2);
  }

  @Test
  void laterBatchesOfABacklogRepeatNothing() {
    watch("Batched", "SELECT id FROM %s WHERE speed > 100");
    send(speed(20, 0));
    send(speed(18, 0), speed(16, 120));
    assertThat(heardAfterEvaluation()).containsExactly("late enter 16", "late exit 18");

    send(speed(14, 120), speed(12, 0), speed(10, 120), speed(8, 0));
    assertThat(heardAfterEvaluation())
        .containsExactly("late enter 16", "late exit 18", "late enter 10", "late exit 12");
  }

  @Test
  void whatWasHeardLiveIsNotRepeated() {
    watch("Repeated", "SELECT id FROM %s WHERE speed > 100");
    send(speed(0, 120), speed(4, 0), speed(10, 120), speed(12, 0), speed(20, 120));
    send(speed(1, 120), speed(2, 0), speed(9, 120), speed(19, 120));
    // This one is late for its subject, but the newest for its item, so it warns at once.
    send(speed(21, 0), reading("v", at(30), Map.of("door", "open")), speed(25, 120), speed(31, 0));

    assertThat(heardAfterEvaluation())
        .containsExactly(
            "enter 0",
            "exit 4",
            "enter 10",
            "exit 12",
            "enter 20",
            "exit 21",
            "enter 25",
            "exit 31");
  }

  @Test
  void whatAGroupsMemberShowedLiveIsNotRepeated() {
    watch(
        "Grouped",
        "SELECT g.id FROM %1$s g, %1$s m WHERE g.id = 'gate' AND m.speed > 100 GROUP BY g.id");
    send(reading("gate", at(0), Map.of("speed", 0)), speed(0, 0));
    send(reading("v", at(30), Map.of("door", "open")), speed(25, 120), speed(31, 0));

    assertThat(heardAfterEvaluation()).containsExactly("enter 25", "exit 31");
  }

  @Test
  void timersAndTheOtherSideOfAJoinCount() {
    watch(
        "Joined",
        "SELECT a.id FROM %1$s a, %1$s b WHERE b.id = 'gate' AND a.speed > b.speed FOR 3 minutes");
    send(
        reading("gate", at(0), Map.of("speed", 50)), reading("gate", at(20), Map.of("speed", 200)));
    send(speed(30, 0));
    send(speed(2, 60), speed(4, 0), speed(10, 60), speed(25, 60));

    assertThat(heardAfterEvaluation()).containsExactly("late enter 13", "late exit 20");
  }

  @Test
  void aSpanPastALimitSaysSoOnceAndGivesNoPart() {
    watch("Imported", "SELECT id FROM %s WHERE speed > 100");
    send(speed(2_000, 0));
    send(IntStream.range(0, 1_100).mapToObj(n -> speed(n, n % 2 * 120)).toArray(Reading[]::new));
    assertThat(heardAfterEvaluation()).containsExactly("late unknown 0");
    assertThat(matches().get(0).message()).contains("too many notifications");

    send(speed(-20_000, 120), speed(-19_999, 0));
    send(speed(-19_998, 120));
    assertThat(heardAfterEvaluation()).containsExactly("late unknown 0", "late unknown -20000");
    assertThat(matches().get(1).message())
        .contains(at(-19_998).toString(), "7 days")
        .doesNotContain("at once", "memory", "fault");
  }

  private void watch(String name, String query) {
    type = "Late" + name;
    lifelog.define(type, null);
    rule = hub.subscribe(query.formatted(type));
    hub.run();
  }

  private void send(Reading... readings) {
    hub.announce(lifelog.log(type, List.of(readings)));
    hub.run();
  }

  private List<String> heardAfterEvaluation() {
    var checkpoints = bean(WatchdogCheckpointRepository.class);
    hub.pass(Duration.ofSeconds(6));
    send(reading("other", at(0), Map.of("door", "shut")));
    eventually()
        .until(
            () -> {
              hub.pass(Duration.ofMinutes(10));
              // A checkpoint is written only after a change.
              send(reading("other", at(0), Map.of("door", "shut")));
              var stored = checkpoints.lateReadings(hub.engineOf(rule));
              return stored.arrivals().isEmpty() && stored.skipped() == null;
            });
    hub.heard(rule);
    return matches().stream()
        .map(
            it ->
                (it.late() == null ? "" : "late ")
                    + it.kind()
                    + " "
                    + Duration.between(START, it.time()).toMinutes())
        .toList();
  }

  private List<Match> matches() {
    return BROKER.received("matches", Matches.class).stream()
        .flatMap(message -> message.matches().stream())
        .filter(match -> match.subscription().equals(rule))
        .toList();
  }

  private static Reading speed(int minute, int speed) {
    return reading("v", at(minute), Map.of("speed", speed));
  }

  private static Instant at(int minute) {
    return START.plus(Duration.ofMinutes(minute));
  }
}
