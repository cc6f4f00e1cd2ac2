package dev.tendril.history.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.model.EpochMicros;
import dev.tendril.model.ItemValues;
import dev.tendril.model.Reading;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectRelayState;
import dev.tendril.model.SubjectState;
import dev.tendril.model.columns.ReadingColumns;
import dev.tendril.model.events.LifelogChange.Added;
import dev.tendril.model.events.LifelogChange.AddedBatch;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class StateReplayTest {
  private static final Instant START = Instant.parse("2026-05-01T08:00:00Z");

  /** Times tie, run backwards and lie after their arrival; items come and go and change kind. */
  @Test
  void aBatchGivesTheSameStateAsItsReadingsOneByOne() {
    for (int seed = 0; seed < 300; seed++) {
      Random random = new Random(seed);
      Map<SubjectId, StoredSubject> replayed = new HashMap<>();
      for (String id : List.of("v0", "v1", "v2")) {
        SubjectId subject = new SubjectId("Van", id);
        replayed.put(subject, StoredSubject.withoutReadings(1, subject));
      }
      Map<SubjectId, StoredSubject> expected = new HashMap<>(replayed);
      for (int step = 0; step < 5; step++) {
        AddedBatch batch = randomBatch(random);
        for (int row = 0; row < batch.readings().size(); row++) {
          Added reading = batch.added(row);
          expected.computeIfPresent(reading.subject(), (id, before) -> after(before, reading));
        }

        StateReplay.apply(batch, replayed::get, subject -> replayed.put(subject.id(), subject));

        assertThat(replayed).as("seed %d", seed).isEqualTo(expected);
      }
    }
  }

  private static StoredSubject after(StoredSubject before, Added reading) {
    SubjectState state =
        before.state() == null
            ? SubjectState.of(before.id(), reading.time(), reading.received(), reading.values())
            : before.state().with(reading.time(), reading.received(), reading.values());
    long time = EpochMicros.of(reading.time());
    return new StoredSubject(
        before.key(),
        before.id(),
        state,
        reading.custody(),
        null,
        Math.min(before.earliest(), time),
        Math.max(before.latest(), time));
  }

  private static AddedBatch randomBatch(Random random) {
    List<Reading> readings = new ArrayList<>();
    List<AddedBatch.Run> runs = new ArrayList<>();
    Map<Integer, SubjectRelayState> custody = new HashMap<>();
    int size = 1 + random.nextInt(20);
    for (int row = 0; row < size; row++) {
      Map<String, Object> items = new HashMap<>();
      for (String item : List.of("speed", "fuel", "load")) {
        if (random.nextInt(5) > 0) {
          Object[] values = {random.nextLong(), random.nextDouble(), "off"};
          items.put(item, values[random.nextInt(values.length)]);
        }
      }
      Instant time = START.plusSeconds(random.nextInt(12));
      readings.add(new Reading("v" + random.nextInt(4), time, row, new ItemValues(items)));
      if (row == size - 1 || random.nextBoolean()) {
        runs.add(new AddedBatch.Run(row + 1, START.plusSeconds(6 + random.nextInt(8)), 0));
      }
      if (random.nextInt(4) == 0) {
        custody.put(row, new SubjectRelayState(List.of(), "site" + row, List.of()));
      }
    }
    return new AddedBatch("Van", "vans", ReadingColumns.of(readings), runs, custody);
  }
}
