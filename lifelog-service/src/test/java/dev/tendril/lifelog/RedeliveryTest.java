package dev.tendril.lifelog;

import static dev.tendril.servicetest.TestReadings.reading;
import static dev.tendril.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.tendril.model.Reading;
import dev.tendril.model.events.Batch;
import dev.tendril.model.events.ReceptionReport;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RedeliveryTest {
  private final RunningLifelog lifelog = RunningLifelog.SHARED;

  @Test
  void aRedeliveredMessageIsStoredOnceAndReportedWithItsFirstCounts() {
    lifelog.declare("Courier", "couriers", Map.of());
    Reading reading = reading("c", Instant.parse("2026-03-01T12:00:00Z"), Map.of("n", 1));
    Batch batch = lifelog.upload("couriers", List.of(reading));

    lifelog.send(batch);
    eventually().until(() -> lifelog.outcomes(batch).size() == 1);
    lifelog.send(batch);

    assertThat(eventually().until(() -> lifelog.outcomes(batch), all -> all.size() == 2))
        .extracting(ReceptionReport.Outcome::stored, ReceptionReport.Outcome::duplicates)
        .containsOnly(tuple(1, 0));
    assertThat(lifelog.store("couriers", reading).duplicates()).as("In a new upload").isOne();
    assertThat(lifelog.service.admin().all("/v1/subjects/Courier/c/readings")).hasSize(1);
  }

  @Test
  void aRedeliveredMessageOfWhichNothingWasStoredIsNotTriedAgain() {
    lifelog.declare("Porter", "porters", Map.of());
    String large = "x".repeat(900_000);
    Instant start = Instant.parse("2026-03-01T12:00:00Z");
    for (int item = 0; item < 4; item++) {
      lifelog.store("porters", reading("p", start, Map.of("i" + item, large)));
    }
    Reading tooMuch = reading("p", start.plusSeconds(9), Map.of("i4", large));
    Batch batch = lifelog.upload("porters", List.of(tooMuch));
    lifelog.send(batch);
    eventually().until(() -> lifelog.outcomes(batch).size() == 1);

    lifelog.store("porters", reading("p", start.plusSeconds(1), Map.of("i0", "room")));
    lifelog.send(batch);

    assertThat(eventually().until(() -> lifelog.outcomes(batch), all -> all.size() == 2))
        .extracting(ReceptionReport.Outcome::stored, ReceptionReport.Outcome::rejected)
        .containsOnly(tuple(0, 1));
    assertThat(lifelog.service.admin().all("/v1/subjects/Porter/p/readings?item=i4")).isEmpty();
  }
}
