package dev.tendril.history.readings;

import static dev.tendril.history.readings.OddReadings.NOON;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import dev.tendril.history.segments.Deletion;
import dev.tendril.history.segments.LoggedReading;
import dev.tendril.history.segments.ReadingFilter;
import dev.tendril.history.segments.ReadingOrder;
import dev.tendril.history.segments.Segment;
import dev.tendril.history.segments.SegmentScan;
import dev.tendril.history.segments.SupersededReadings;
import dev.tendril.model.Reading;
import dev.tendril.model.events.LifelogChange.AddedBatch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A segment that DuckDB sorts, from the log or from other segments, equals one that Java sorts. */
class SegmentWriterPropertyTest {
  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void writesTheSameSegmentFromBatchesFilesAndReadings(long seed) throws IOException {
    Random random = new Random(seed);
    OddReadings odd = new OddReadings(random);
    List<LoggedReading> all = new ArrayList<>();
    try (HistoryFixture lifelog = new HistoryFixture()) {
      for (int round = 0; round < 8; round++) {
        // Small batches at first, so that the segments differ in their items and scales.
        int size = 1 + round * round;
        List<Segment> before = lifelog.manifest.all();
        List<LoggedReading> logged = lifelog.log(batch(odd, size), batch(odd, size));
        lifelog.compact();
        List<Segment> added = new ArrayList<>(lifelog.manifest.all());
        added.removeAll(before);
        assertHolds(lifelog, added.get(0), logged);

        all.addAll(logged);
        lifelog.merge(lifelog.manifest.all());
        assertHolds(lifelog, lifelog.manifest.all().get(0), all);
      }
      all.sort(ReadingOrder.TIME);
      lifelog.expireThrough(all.get(all.size() / 3));
      lifelog.purge(Collections.min(all, ReadingOrder.SUBJECT_TIME).subject());
      List<Deletion> deletions = Deletion.all(lifelog.db);
      assertThat(all.removeIf(reading -> Deletion.anyHides(deletions, reading))).isTrue();
      lifelog.merge(lifelog.manifest.all());
      // A rewrite keeps the columns that only deleted readings needed.
      assertHolds(lifelog, lifelog.manifest.all().get(0), all, "layout");
    }
  }

  private static AddedBatch batch(OddReadings odd, int size) {
    List<Reading> readings = Stream.generate(odd::reading).limit(size).toList();
    return HistoryFixture.batch("Van", odd.any(HistoryFixture.SOURCES), NOON, readings);
  }

  private static void assertHolds(
      HistoryFixture lifelog,
      Segment segment,
      List<LoggedReading> readings,
      String... unequalFields) {
    Segment expected = lifelog.writer.fromReadings("Van", readings).orElseThrow();
    assertThat(segment)
        .usingRecursiveComparison()
        .ignoringFields("file")
        .ignoringFields(unequalFields)
        .isEqualTo(expected);
    ReadingFilter vans = ReadingFilter.ofTypes(List.of("Van"));
    SupersededReadings none = new SupersededReadings(List.of(), new long[0]);
    try (SegmentScan scan = new SegmentScan(lifelog.cache, segment, vans, none)) {
      assertThat(Lists.newArrayList(scan))
          .isEqualTo(readings.stream().sorted(ReadingOrder.SUBJECT_TIME).toList());
    }
  }
}
