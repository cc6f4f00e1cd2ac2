package dev.tendril.model.events;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.model.ItemValues;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.Point;
import dev.tendril.model.Reading;
import dev.tendril.model.RelayMetadata;
import dev.tendril.model.SubjectId;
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

    assertThat(
            SmileMessageCodec.SMILE.readValue(
                SmileMessageCodec.SMILE.writeValueAsBytes(readings), Reading[].class))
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

    assertThat(
            SmileMessageCodec.SMILE.readValue(
                SmileMessageCodec.SMILE.writeValueAsBytes(set), ChangeSet.class))
        .isEqualTo(set);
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
