package dev.tendril.lifelog;

import static dev.tendril.model.ItemLimits.ITEMS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.model.ItemLimits;
import dev.tendril.model.ItemValues;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.Point;
import dev.tendril.model.Reading;
import dev.tendril.model.ReadingSource;
import dev.tendril.model.SubjectType;
import dev.tendril.model.TypeCatalog;
import dev.tendril.model.ValueKind;
import dev.tendril.model.events.Batch.Rejected;
import dev.tendril.readings.decoding.ItemNameCountLimiter;
import dev.tendril.readings.decoding.ReadingValidator;
import dev.tendril.readings.decoding.UploadOptions;
import dev.tendril.readings.formats.HttpUpload;
import dev.tendril.readings.formats.UploadFormat;
import dev.tendril.servicetest.TestServiceHttpClient;
import java.io.ByteArrayInputStream;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A type at every limit on items is exported, and read back by the decoders of an upload. */
class ExportAtLimitsTest {
  private static final RunningLifelog lifelog = RunningLifelog.SHARED;
  private static final TestServiceHttpClient admin = lifelog.service.admin();
  private static final Instant NOON = Instant.parse("2026-03-01T12:00:00Z");
  private static final String TYPE = "Widest";
  private static final int LONGEST_NAME = 200;
  private static final List<Reading> stored = new ArrayList<>();

  @BeforeAll
  static void storeReadingsAtTheLimits() {
    lifelog.declare(TYPE, "widest", items("declared", ITEMS, "number"));
    // A subtype makes the export write each subject as Type/id.
    lifelog.define("WidestChild", Map.of("extends", TYPE), "widest-children");
    Map<String, Object> undeclared = items("\"id\";time;" + "n".repeat(186), ITEMS - 1, 1.5);
    undeclared.put("x", 1L);
    add("a".repeat(LONGEST_NAME), undeclared);
    add("declared", items("declared", ITEMS, 7L));
    add("deepest", Map.of("x", nested(ItemLimits.VALUE_DEPTH)));
    // These grow the most when XML, JSON and CSV escape them.
    add("long-markup", Map.of("x", longest("&")));
    add("long-quotes", Map.of("x", longest("\"")));
    add("long-smiles", Map.of("x", longest("😀")));
    stored.forEach(reading -> lifelog.store("widest", reading));
  }

  @ParameterizedTest
  @ValueSource(strings = {"ndjson", "csv", "geojson", "gpx"})
  void anExportImportsAsTheSameReadings(String format) {
    String file = admin.get("/v1/subjects/Widest/export?format=" + format).ok().text();

    List<Reading> imported = imported(file);

    assertThat(imported).hasSameSizeAs(stored);
    for (int i = 0; i < stored.size(); i++) {
      Reading original = stored.get(i);
      assertThat(imported.get(i).subject()).isEqualTo(original.subject());
      assertThat(imported.get(i).time()).isEqualTo(NOON);
      assertThat(imported.get(i).values().equals(original.values()))
          .as(original.subject())
          .isTrue();
    }
  }

  @Test
  void aFullTypeKeepsItsPropertiesDeclared() {
    assertThat(admin.put("/v1/types/" + TYPE, Map.of()).problem(400)).contains("2000 undeclared");
  }

  @Test
  void whatIsStoredPastTheLimitsStillOpens() {
    lifelog.declare("Overfull", "overfull", Map.of());
    var values = new ItemValues(items("i", ItemLimits.COLUMNS, 1L));
    lifelog.store("overfull", new Reading("o", NOON, 1, values));

    String line = admin.get("/v1/subjects/Overfull/export").ok().text();
    assertThat(JsonMappers.TEXT.readTree(line).path("values")).hasSize(ItemLimits.COLUMNS);
    assertThat(admin.get("/v1/subjects/Overfull/export?format=csv").problem(422))
        .contains("format=ndjson");
    admin.put("/v1/types/Overfull", Map.of("fresh", "never")).ok();
  }

  private static <T> Map<String, T> items(String prefix, int count, T value) {
    Map<String, T> items = new LinkedHashMap<>();
    IntStream.range(0, count).forEach(i -> items.put(prefix + i, value));
    return items;
  }

  private static Object nested(int levels) {
    return levels == 0 ? "core" : List.of(nested(levels - 1));
  }

  private static String longest(String unit) {
    int used = JsonMappers.TEXT.writeValueAsString(located(Map.of("x", ""))).length();
    int each = JsonMappers.TEXT.writeValueAsString(unit).length() - 2;
    return unit.repeat((ItemLimits.READING_CHARACTERS - used) / each);
  }

  private static ItemValues located(Map<String, ?> items) {
    Map<String, Object> all = new LinkedHashMap<>(items);
    all.put(ItemValues.LOCATION, new Point(60.5, 24.5));
    return new ItemValues(all);
  }

  private static void add(String subject, Map<String, ?> items) {
    stored.add(new Reading(subject, NOON, stored.size(), located(items).checked()));
  }

  /** Decodes the file, with no options, for an empty type that has the same properties. */
  private static List<Reading> imported(String file) {
    var type =
        new SubjectType(TYPE, null, null, items("declared", ITEMS, ValueKind.NUMBER), Map.of());
    var child = new SubjectType("WidestChild", TYPE, null, Map.of(), Map.of());
    var names =
        new ItemNameCountLimiter(TYPE, new TypeCatalog(List.of(type, child)), new HashSet<>());
    var source = new ReadingSource("copy", TYPE, null, 1, null, 0);
    List<Reading> readings = new ArrayList<>();
    var sink =
        new ReadingValidator.Sink() {
          @Override
          public void accept(Reading reading) {
            readings.add(reading);
          }

          @Override
          public void reject(Rejected rejected) {
            throw new AssertionError(rejected.message());
          }
        };
    var options = new UploadOptions(null);
    var body = new ByteArrayInputStream(file.getBytes(UTF_8));
    new HttpUpload(options, UploadFormat.AUTO, UTF_8, body, false)
        .decode(
            new ReadingValidator(source, names, options, null, InstantSource.system(), sink),
            count -> {});
    return readings;
  }
}
