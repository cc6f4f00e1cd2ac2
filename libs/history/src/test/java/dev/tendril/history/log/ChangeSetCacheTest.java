package dev.tendril.history.log;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.model.ItemValues;
import dev.tendril.model.Reading;
import dev.tendril.model.columns.ReadingColumns;
import dev.tendril.model.events.ChangeSet;
import dev.tendril.model.events.LifelogChange.AddedBatch;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ChangeSetCacheTest {
  private static final Instant TIME = Instant.parse("2026-05-01T08:00:00Z");

  @Test
  void olderSetsAreKeptWholeButWithoutTheirDecodedArrays() {
    ChangeSetCache cache = new ChangeSetCache();
    List<ChangeSet> added = LongStream.rangeClosed(1, 20).mapToObj(this::set).toList();

    added.forEach(cache::add);

    List<ChangeSet> held = cache.after(0, Long.MAX_VALUE, Long.MAX_VALUE);
    assertThat(held).isEqualTo(added);
    assertThat(readings(held.get(0))).isNotSameAs(readings(added.get(0)));
    assertThat(readings(held.get(19))).isSameAs(readings(added.get(19)));
  }

  private ChangeSet set(long number) {
    Reading reading = new Reading("van", TIME, number, new ItemValues(Map.of("speed", 1.5)));
    var runs = List.of(new AddedBatch.Run(1, TIME, 0));
    var batch = new AddedBatch("Van", "vans", ReadingColumns.of(List.of(reading)), runs, Map.of());
    return new ChangeSet(number, TIME, List.of(batch));
  }

  private static ReadingColumns readings(ChangeSet set) {
    return set.batches().get(0).readings();
  }
}
