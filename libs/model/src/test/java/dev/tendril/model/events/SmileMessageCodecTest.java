package dev.tendril.model.events;

import static dev.tendril.model.events.SmileMessageCodec.SMILE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.model.ItemValues;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.Point;
import dev.tendril.model.Reading;
import dev.tendril.model.RelayMetadata;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectRelayState;
import dev.tendril.model.columns.ReadingColumns;
import dev.tendril.model.events.LifelogChange.AddedBatch;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class SmileMessageCodecTest {
  private static final Instant TIME = Instant.parse("1969-07-20T20:17:40.123456Z");
  private static final SubjectId SHIP = new SubjectId("Ship", "a/b");
  private static final ItemValues ITEMS =
      ItemValues.of(
          Map.of(
              "location",
              new Point(60.17, -24),
              "speed",
              2.0,
              "crew",
              Long.MAX_VALUE,
              "name",
              "Åland",
              "moored",
              true,
              "cargo",
              Map.of("lat", "north", "lon", List.of("a", 1.5))));

  @Test
  void readingsComeBackEqualWithAndWithoutMarks() {
    Reading plain = new Reading("a/b", TIME, -7, ITEMS);
    Reading[] readings = {plain.with(RelayMetadata.NONE), plain, plain.with(ItemValues.NONE)};

    assertThat(SMILE.readValue(SMILE.writeValueAsBytes(readings), Reading[].class))
        .containsExactly(readings);
  }

  @Test
  void additionsKeepTheirPlaceAmongOtherChanges() {
    LifelogChange added = new LifelogChange.Added(SHIP, "ais", TIME, TIME.plusSeconds(1), ITEMS);
    ChangeSet set =
        new ChangeSet(
            1L << 40,
            TIME,
            List.of(
                added,
                new LifelogChange.Revised(SHIP, "ais", TIME, ITEMS, null),
                added,
                new LifelogChange.Ticked(TIME, Duration.ofMillis(500), Set.of("Ship")),
                new LifelogChange.Purged(SHIP)));

    assertThat(SMILE.readValue(SMILE.writeValueAsBytes(set), ChangeSet.class)).isEqualTo(set);
  }

  @Test
  void aLoggedBatchGivesOneChangeForEachReading() {
    Reading reading = new Reading(SHIP.id(), TIME, -7, ITEMS);
    Instant later = TIME.plusSeconds(1);
    SubjectRelayState custody = new SubjectRelayState(List.of("tag"), "port", List.of());
    AddedBatch batch =
        new AddedBatch(
            "Ship",
            "ais",
            ReadingColumns.of(List.of(reading, reading, reading.with(ItemValues.NONE))),
            List.of(new AddedBatch.Run(1, TIME, 0), new AddedBatch.Run(3, later, 4)),
            Map.of(1, custody));
    LifelogChange purged = new LifelogChange.Purged(SHIP);
    ChangeSet set = new ChangeSet(9, TIME, List.of(purged, batch, purged));

    ChangeSet read = SMILE.readValue(SMILE.writeValueAsBytes(set), ChangeSet.class);

    assertThat(read).isEqualTo(set);
    assertThat(read.batches().get(0).algorithm(2)).isEqualTo(4);
    assertThat(read.changes("Van"::equals)).containsExactly(purged, purged);
    assertThat(read.changes())
        .containsExactly(
            purged,
            new LifelogChange.Added(SHIP, "ais", TIME, TIME, ITEMS),
            new LifelogChange.Added(SHIP, "ais", TIME, later, ITEMS, custody),
            new LifelogChange.Added(SHIP, "ais", TIME, later, ItemValues.NONE),
            purged);
  }

  @Test
  void aPartIsReadWhetherItsReadingsAreOneValueOrTheArrayOfTheFirstRelease() {
    Reading plain = new Reading("a/b", TIME, -7, ITEMS);
    List<Reading> readings = List.of(plain, plain.with(RelayMetadata.NONE.from("port")));
    Batch.Part part = new Batch.Part("r", 0, TIME, 0, readings, 0, List.of(), null);
    Map<String, Object> released =
        Map.of("reception", "r", "received", TIME, "readings", readings, "rejected", List.of());

    assertThat(SMILE.readValue(SMILE.writeValueAsBytes(part), Batch.Part.class)).isEqualTo(part);
    assertThat(SMILE.readValue(SMILE.writeValueAsBytes(released), Batch.Part.class))
        .isEqualTo(part);
  }

  @Test
  void itemsAsTextAreAPlainObjectInWhichNullIsNoItem() {
    ItemValues read =
        JsonMappers.TEXT.readValue(
            "{\"at\":{\"lat\":1,\"lon\":2.5},\"n\":3,\"no\":null}", ItemValues.class);

    assertThat(read.map()).isEqualTo(Map.of("at", new Point(1, 2.5), "n", 3L));
    assertThat(JsonMappers.TEXT.writeValueAsString(read))
        .isEqualTo("{\"at\":{\"lat\":1.0,\"lon\":2.5},\"n\":3}");
  }
}
