package dev.tendril.lifelog.compaction;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.history.segments.Segment;
import dev.tendril.history.storage.SegmentFile;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MergePlannerTest {
  /** A day of segments, one a minute, of a hub that is nearly idle, steady or importing. */
  @ParameterizedTest
  @CsvSource({"100", "6000", "60000", "250400"})
  void segmentsStayFewAndApartInTimeAndReadingsAreRewrittenFewTimes(long readings) {
    List<Segment> segments = new ArrayList<>();
    long rewritten = 0;
    for (int minute = 0; minute < 1_440; minute++) {
      segments.add(segment("van", minute, minute, readings));
      List<Segment> inputs = MergePlanner.next(segments, false);
      while (!inputs.isEmpty()) {
        long sum = inputs.stream().mapToLong(Segment::readings).sum();
        long from = inputs.get(0).earliest().getEpochSecond();
        long to = inputs.get(inputs.size() - 1).latest().getEpochSecond();
        assertThat(sum).as("no gap").isEqualTo((to - from + 1) * readings).isLessThan(3_000_000);
        segments.removeAll(inputs);
        segments.add(segment("van", from, to, sum));
        rewritten += Math.max(0, sum - 100_000);
        inputs = MergePlanner.next(segments, false);
      }
    }

    assertThat(segments.stream().filter(segment -> segment.readings() < 1_000_000))
        .hasSizeLessThan(25);
    assertThat(rewritten).isLessThan(4 * 1_440 * readings);
  }

  @Test
  void anEagerMergeCrossesNeitherATypeNorALargeSegment() {
    Segment third = segment("van", 3, 3, 10);
    Segment fourth = segment("van", 4, 4, 10);
    List<Segment> segments =
        List.of(
            fourth,
            segment("bus", 1, 1, 10),
            segment("van", 1, 1, 10),
            segment("van", 2, 2, 1_500_000),
            third);

    assertThat(MergePlanner.next(segments, true)).containsExactly(third, fourth);
    assertThat(MergePlanner.next(segments, false)).isEmpty();
  }

  private static Segment segment(String type, long from, long to, long readings) {
    var file = new SegmentFile(UUID.randomUUID(), readings * 15, 0);
    Instant earliest = Instant.ofEpochSecond(from);
    Instant latest = Instant.ofEpochSecond(to);
    return new Segment(file, type, readings, "a", "z", earliest, latest, 0, 0, List.of(), null);
  }
}
