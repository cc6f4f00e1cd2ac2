package dev.tendril.lifelog.intake;

import static dev.tendril.servicetest.TestReadings.reading;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.lifelog.RunningLifelog;
import dev.tendril.lifelog.duplicates.KeyCache;
import dev.tendril.lifelog.journal.LifelogWriter;
import dev.tendril.model.Reading;
import dev.tendril.model.events.Batch;
import dev.tendril.servicetest.TestServiceHttpClient;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class DuplicatesTest {
  private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");

  private final RunningLifelog lifelog = RunningLifelog.SHARED;
  private final TestServiceHttpClient admin = lifelog.service.admin();

  @Test
  void eachReadingIsStoredOnceInAnyOrderAcrossInstancesRestartsAndCompactions() {
    lifelog.declare("Tram", "trams", Map.of());
    Random random = new Random(17);
    ReadingBatchWriter[] instances = {
      lifelog.service.bean(ReadingBatchWriter.class), newInstance()
    };
    Set<Reading> known = new HashSet<>();

    for (int commit = 0; commit < 120; commit++) {
      if (commit % 40 == 39) {
        instances[1] = newInstance();
      }
      if (commit % 25 == 24) {
        admin.post("/v1/compactions", null).ok();
      }
      List<Batch> uploads = new ArrayList<>();
      List<Long> expected = new ArrayList<>();
      int around = random.nextBoolean() ? commit : random.nextInt(120);
      for (int part = random.nextInt(3); part >= 0; part--) {
        List<Reading> readings = randomReadings(random, around);
        uploads.add(lifelog.upload("trams", readings));
        expected.add(readings.stream().filter(known::add).count());
      }

      List<PartOutcome> outcomes = store(instances[random.nextInt(2)], uploads);

      assertThat(outcomes)
          .map(each -> (long) each.stored)
          .as("Commit " + commit)
          .isEqualTo(expected);
      assertThat(outcomes).allMatch(it -> it.stored + it.duplicates == it.part.readings().size());
    }
    for (String tram : List.of("t0", "t1", "t2")) {
      assertThat(admin.all("/v1/subjects/Tram/" + tram + "/readings"))
          .hasSize((int) known.stream().filter(each -> each.subject().equals(tram)).count());
    }
  }

  @Test
  void anErasedReadingStaysADuplicate() {
    lifelog.declare("Ferry", "ferries", Map.of());
    List<Reading> readings =
        List.of(reading("f", START, Map.of("n", 1)), reading("f", START, Map.of("n", 2)));
    lifelog.store("ferries", readings);
    assertThat(lifelog.store("ferries", readings).duplicates()).isEqualTo(2);

    admin.post("/v1/subjects/Ferry/f/erasures", Map.of("from", START.toString())).ok();

    assertThat(lifelog.store("ferries", readings).duplicates()).isEqualTo(2);
    admin.post("/v1/compactions", null).ok();
    assertThat(store(newInstance(), List.of(lifelog.upload("ferries", readings))))
        .allMatch(outcome -> outcome.duplicates == 2);
    assertThat(admin.all("/v1/subjects/Ferry/f/readings")).isEmpty();
  }

  private static List<Reading> randomReadings(Random random, int around) {
    List<Reading> readings = new ArrayList<>();
    for (int left = random.nextInt(12); left >= 0; left--) {
      Instant time = START.plusSeconds(60L * (around + random.nextInt(4)));
      readings.add(reading("t" + random.nextInt(3), time, Map.of("n", random.nextInt(2))));
    }
    return readings;
  }

  private List<PartOutcome> store(ReadingBatchWriter writer, List<Batch> uploads) {
    Batch first = uploads.get(0);
    List<Batch.Part> parts = uploads.stream().map(upload -> upload.parts().get(0)).toList();
    return writer.store(
        new IncomingReadings(first.shard(), null, first.type(), parts),
        lifelog.service.bean(PartOutcomeRepository.class));
  }

  /** A writer with caches of its own, as after a restart. */
  private ReadingBatchWriter newInstance() {
    var beans = lifelog.service.context().getAutowireCapableBeanFactory();
    return new ReadingBatchWriter(
        beans.createBean(LifelogWriter.class),
        beans.createBean(KeyCache.class),
        new SimpleMeterRegistry(),
        Clock.systemUTC());
  }
}
