package dev.tendril.lifelog.subjects;

import static dev.tendril.servicetest.TestReadings.reading;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import dev.tendril.history.LifelogReader;
import dev.tendril.history.segments.LoggedReading;
import dev.tendril.history.segments.ReadingFilter;
import dev.tendril.history.segments.ReadingOrder;
import dev.tendril.history.storage.SegmentCache;
import dev.tendril.lifelog.RunningLifelog;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.transaction.support.TransactionSynchronizationManager;

class SlicedReadingScannerTest {
  private static final Instant NOON = Instant.parse("2026-03-01T12:00:00Z");
  private static final int SLICE = 40;
  private static final ReadingFilter GLIDERS = ReadingFilter.ofTypes(List.of("Glider"));
  private static final RunningLifelog lifelog = RunningLifelog.SHARED;
  private static final LifelogReader reader = lifelog.service.bean(LifelogReader.class);
  private static final SegmentCache cache = lifelog.service.bean(SegmentCache.class);
  private static final SlicedReadingScanner scanner =
      new SlicedReadingScanner(reader, cache, SLICE, Long.MAX_VALUE);

  private final List<List<LoggedReading>> chunks = new ArrayList<>();

  @BeforeAll
  static void oneLongSubjectManyShortOnesAndAStrayTime() {
    Random random = new Random(1);
    lifelog.declare("Glider", "gliders", Map.of());
    lifelog.store("gliders", reading("long", Instant.EPOCH, Map.of("n", 1e15)));
    lifelog.store(
        "gliders",
        IntStream.range(0, 400)
            .mapToObj(
                i ->
                    reading(
                        i % 2 == 0 ? "long" : "k" + random.nextInt(60),
                        NOON.plusSeconds(random.nextInt(90)),
                        Map.of("n", i)))
            .toList());
    lifelog.compact();
  }

  @Test
  void slicesOfTimeAddUpToOneScan() {
    assertThat(scanner.byTime(GLIDERS, this::keep)).isTrue();

    assertSlicesOf(all(ReadingOrder.TIME));
  }

  @Test
  void slicesOfSubjectsAddUpToOneScan() {
    List<LoggedReading> all = all(ReadingOrder.SUBJECT_TIME);
    List<String> ids = all.stream().map(each -> each.subject().id()).distinct().toList();

    assertThat(scanner.bySubject(GLIDERS, ids, this::keep)).isTrue();

    assertSlicesOf(all);
  }

  @Test
  void aSliceWithTooManyBytesIsSplit() {
    List<LoggedReading> all = all(ReadingOrder.SUBJECT_TIME);
    var small =
        new SlicedReadingScanner(reader, cache, 1_000, (long) SLICE * all.get(0).footprint());
    List<String> ids = all.stream().map(each -> each.subject().id()).distinct().toList();

    assertThat(small.bySubject(GLIDERS, ids, this::keep)).isTrue();

    assertSlicesOf(all);
  }

  @Test
  void theConsumerCanEndAScan() {
    assertThat(scanner.byTime(GLIDERS, chunk -> keep(chunk) && chunks.size() < 2)).isFalse();

    assertThat(chunks).hasSize(2);
  }

  private boolean keep(List<LoggedReading> chunk) {
    assertThat(TransactionSynchronizationManager.isActualTransactionActive()).isFalse();
    return chunks.add(chunk);
  }

  private void assertSlicesOf(List<LoggedReading> all) {
    assertThat(Iterables.concat(chunks)).hasSize(401).containsExactlyElementsOf(all);
    assertThat(chunks).allSatisfy(chunk -> assertThat(chunk).hasSizeLessThanOrEqualTo(SLICE));
  }

  private static List<LoggedReading> all(ReadingOrder order) {
    return reader.snapshot(snapshot -> snapshot.readings().list(GLIDERS.order(order)));
  }
}
