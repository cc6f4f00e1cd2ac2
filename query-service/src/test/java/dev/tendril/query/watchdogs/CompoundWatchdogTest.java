package dev.tendril.query.watchdogs;

import static dev.tendril.query.StoredReadings.reading;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.model.Point;
import dev.tendril.model.Reading;
import dev.tendril.query.StoredReadings;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What watchdogs with a third relation or CROSSES store and load. */
class CompoundWatchdogTest {
  private final StoredReadings lifelog = new StoredReadings();
  @AutoClose private final SteppedWatchdogs hub = new SteppedWatchdogs();
  private Instant time = Instant.parse("2020-06-30T00:00:00Z");

  @Test
  void rowsThatDifferOnlyInTheirThirdSubjectAreKeptApartAcrossRestarts() {
    lifelog.define("Trio", null);
    String rule =
        hub.subscribe(
            """
            SELECT c.id FROM Trio a, Trio b, Trio c
            WHERE a.door = b.door AND b.door = c.door AND a.id = 'a' AND b.id = 'b' AND c.speed > 100
            """);
    hub.run();
    Map.of("a", 0, "b", 0, "c", 120, "d", 120).forEach(this::send);

    hub.crash();
    send("c", 0);
    assertThat(hub.heard(rule)).containsExactly("enter", "enter", "exit");

    hub.crash();
    send("d", 130);
    send("d", 0);
    assertThat(hub.heard(rule)).containsExactly("enter", "enter", "exit", "exit");
  }

  @Test
  void aNewWatchdogKnowsTheLinesThatCameBeforeIt() {
    lifelog.define("Liner", null);
    lifelog.log(
        "Liner", List.of(fix("slept", -900_000, 49), fix("slept", -50, 51), fix("once", 1, 49)));
    lifelog.compact();
    lifelog.log("Liner", List.of(fix("parked", 1, 49), fix("parked", 2, 51), fix("parked", 3, 51)));
    String rule =
        hub.subscribe(
            "SELECT id FROM Liner WHERE CROSSES(location, 'POLYGON((9 49.9, 11 49.9, 11 50.1, 9 50.1, 9 49.9))')");
    hub.run();
    assertThat(hub.heard(rule)).containsExactly("enter");

    hub.crash();
    hub.announce(lifelog.log("Liner", List.of(fix("slept", 4, 52))));
    hub.run();
    assertThat(hub.heard(rule)).containsExactly("enter", "exit");
  }

  private Reading fix(String id, int minute, double lat) {
    return reading(id, time.plusSeconds(60L * minute), Map.of("location", new Point(lat, 10)));
  }

  private void send(String id, int speed) {
    time = time.plusSeconds(1);
    var values = Map.<String, Object>of("door", "north", "speed", speed);
    hub.announce(lifelog.log("Trio", List.of(reading(id, time, values))));
    hub.run();
  }
}
