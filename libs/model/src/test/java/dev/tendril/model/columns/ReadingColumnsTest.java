package dev.tendril.model.columns;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tendril.model.EpochMicros;
import dev.tendril.model.ItemValues;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.NameRules;
import dev.tendril.model.Point;
import dev.tendril.model.Reading;
import dev.tendril.model.RelayMetadata;
import java.math.BigInteger;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ReadingColumnsTest {
  private static final Instant TIME = Instant.parse("2026-05-01T08:00:00.000001Z");
  private static final List<Instant> ODD_TIMES =
      List.of(
          Instant.parse("0001-01-01T00:00:00Z"),
          Instant.parse("9999-12-31T23:59:59.999999Z"),
          Instant.EPOCH.minusNanos(1_000),
          Instant.EPOCH);
  private static final List<Object> ODD_VALUES =
      List.of(
          5L,
          5.0,
          "5",
          0L,
          0.0,
          -0.0,
          Long.MIN_VALUE,
          Long.MAX_VALUE,
          (1L << 53) + 1,
          Double.MIN_VALUE,
          -Double.MAX_VALUE,
          0.1 + 0.2,
          -12.345,
          12.3456,
          Integer.MIN_VALUE / 1e3,
          Integer.MAX_VALUE / 1e3,
          (Integer.MAX_VALUE + 1.0) / 1e3,
          new Point(60.1234567, -179.99999999),
          true,
          false,
          "",
          "true",
          "Åland \uD83D\uDE9A\n\"",
          "long ".repeat(100),
          new Point(-90, 180),
          new Point(-0.0, 1e-300),
          List.of(),
          Map.of(),
          Arrays.asList(null, -0.0, Long.MIN_VALUE, BigInteger.TEN.pow(30), List.of("é")),
          Map.of("lat", 1.0, "lon", 2.0));

  static IntStream seeds() {
    return IntStream.range(0, 40);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void everyReadingComesBackExactlyWithItsItemsInOrder(int seed) {
    List<Reading> readings = randomReadings(new Random(seed));

    ReadingColumns batch = ReadingColumns.decode(ReadingColumns.of(readings).encoded().clone());

    assertThat(batch).containsExactlyElementsOf(readings);
    assertThat(JsonMappers.TEXT.writeValueAsString(batch))
        .isEqualTo(JsonMappers.TEXT.writeValueAsString(readings));
    List<Instant> times = readings.stream().map(Reading::time).toList();
    assertThat(batch.earliest()).isEqualTo(Collections.min(times));
    assertThat(batch.latest()).isEqualTo(Collections.max(times));
    assertThat(batch.subjects())
        .isEqualTo(readings.stream().map(Reading::subject).distinct().toList());
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void theColumnsHoldEachValueOnce(int seed) {
    List<Reading> readings = randomReadings(new Random(seed));
    ReadingColumns batch = ReadingColumns.of(readings);

    for (int row = 0; row < readings.size(); row++) {
      Map<String, Object> found = new LinkedHashMap<>();
      for (ItemColumn column : batch.columns()) {
        int index = column.indexOf(row);
        if (index >= 0) {
          assertThat(column.row(index)).isEqualTo(row);
          assertThat(found.put(column.name(), column.value(index))).isNull();
        }
      }
      assertThat(found).isEqualTo(readings.get(row).values().map());
    }
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void selectingAndJoiningActAsOnLists(int seed) {
    Random random = new Random(seed);
    List<Reading> first = randomReadings(random);
    List<Reading> second = randomReadings(random);
    BitSet rows = new BitSet();
    IntStream.range(0, first.size()).filter(row -> random.nextBoolean()).forEach(rows::set);
    List<Reading> expected = new ArrayList<>(rows.stream().mapToObj(first::get).toList());
    expected.addAll(second);

    ReadingColumns selected = ReadingColumns.of(first).select(rows);

    assertThat(
            ReadingColumns.concat(
                List.of(selected, ReadingColumns.EMPTY, ReadingColumns.of(second))))
        .containsExactlyElementsOf(expected);
  }

  @Test
  void aRowThatIsLeftOutLeavesNoTraceInTheBytes() {
    ReadingColumns batch =
        ReadingColumns.of(List.of(reading("ann", "note", "kept"), reading("bob", "ward", "four")));

    byte[] first = batch.select(BitSet.valueOf(new long[] {1})).encoded();

    assertThat(new String(first, ISO_8859_1))
        .contains("ann", "note", "kept")
        .doesNotContain("bob", "ward", "four");
  }

  @Test
  void spellingsThatGetOneNameShareAColumn() {
    ReadingColumns batch =
        ReadingColumns.of(List.of(reading("a", "Speed", 1L), reading("a", "SPEED", 2L)));

    ReadingColumns renamed = batch.renamed(NameRules::fold);

    assertThat(renamed).containsExactly(reading("a", "speed", 1L), reading("a", "speed", 2L));
    assertThat(renamed.columns()).hasSize(1);
    assertThat(renamed.renamed(NameRules::fold)).isSameAs(renamed);
  }

  @Test
  void aBatchInWhichNoItemNameRepeatsGrowsInProportion() {
    ReadingColumns small = sparse(50);
    ReadingColumns large = sparse(500);

    assertThat(large.encoded().length).isLessThan(11 * small.encoded().length);
    assertThat(large.footprint()).isLessThan(11 * small.footprint());
    assertThat(large.columns()).hasSize(500).allMatch(column -> column.size() == 1);
  }

  @Test
  void aLongTextCountsEachTimeThatItIsSent() {
    Reading reading = reading("a", "note", "x".repeat(1_000));

    assertThat(ReadingColumns.of(Collections.nCopies(100, reading)).encoded())
        .hasSizeGreaterThan(100_000);
  }

  @Test
  void aNumberWithFewDecimalsTakesFourBytes() {
    int whole = ReadingColumns.of(List.of(reading("a", "x", 1L))).encoded().length;

    assertThat(ReadingColumns.of(List.of(reading("a", "x", 1234.567))).encoded())
        .hasSize(whole - 1 + 4);
    assertThat(
            ReadingColumns.of(List.of(reading("a", "x", new Point(60.1234567, -179.9)))).encoded())
        .hasSize(whole - 1 + 2 * 4);
  }

  @Test
  void oneReadingTakesFewBytes() {
    assertThat(ReadingColumns.of(List.of(reading("ann", "location", new Point(1, 2)))).encoded())
        .hasSizeLessThan(80);
  }

  @Test
  void bytesThatAreCutShortOrOfAnotherFormatAreRefused() {
    byte[] whole = sparse(3).encoded();

    for (int length = 0; length < whole.length; length++) {
      byte[] cut = Arrays.copyOf(whole, length);
      assertThatThrownBy(() -> ReadingColumns.decode(cut).get(0))
          .isInstanceOf(RuntimeException.class);
    }
    assertThatThrownBy(() -> ReadingColumns.decode(new byte[] {2}))
        .hasMessage("A batch of readings has the unknown format 2");
  }

  private static ReadingColumns sparse(int size) {
    return ReadingColumns.of(
        IntStream.range(0, size).mapToObj(i -> reading("a", "item" + (1_000 + i), 0.5)).toList());
  }

  private static Reading reading(String subject, String item, Object value) {
    return new Reading(subject, TIME, 7, new ItemValues(Map.of(item, value)));
  }

  private static List<Reading> randomReadings(Random random) {
    List<Reading> readings = new ArrayList<>();
    int names = 1 + random.nextInt(30);
    for (int left = 1 + random.nextInt(200); left > 0; left--) {
      Map<String, Object> items = new LinkedHashMap<>();
      for (int count = random.nextInt(2 * names); count > 0; count--) {
        items.put("ítem" + random.nextInt(names), randomValue(random));
      }
      Instant time =
          random.nextInt(10) == 0
              ? ODD_TIMES.get(random.nextInt(ODD_TIMES.size()))
              : EpochMicros.toInstant(EpochMicros.of(TIME) + random.nextInt());
      RelayMetadata marks =
          random.nextInt(5) == 0
              ? new RelayMetadata(List.of("tag" + random.nextInt(3)), null, "yard")
              : null;
      String subject = "vän/" + random.nextInt(150);
      readings.add(new Reading(subject, time, random.nextLong(), new ItemValues(items), marks));
    }
    return readings;
  }

  private static Object randomValue(Random random) {
    return switch (random.nextInt(4)) {
      case 0 -> Long.valueOf(random.nextLong() >> random.nextInt(64));
      case 1 -> Double.valueOf(Math.scalb(random.nextGaussian(), random.nextInt(600) - 300));
      default -> ODD_VALUES.get(random.nextInt(ODD_VALUES.size()));
    };
  }
}
