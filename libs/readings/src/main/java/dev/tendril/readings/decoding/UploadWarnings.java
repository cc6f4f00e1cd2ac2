package dev.tendril.readings.decoding;

import dev.tendril.model.ItemValues;
import dev.tendril.model.NameRules;
import dev.tendril.model.Point;
import dev.tendril.model.PositionNameMatcher;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Collects warnings about how an upload was interpreted. No warning quotes a reading's values. */
public final class UploadWarnings {
  /** Only this many readings are inspected, so that long uploads are not slowed down. */
  static final int SAMPLE = 100;

  private static final int LONGEST_POSITION = 200;
  private static final Pattern LIKE_POSITION =
      Pattern.compile(
          "(?is)\\d[.,°]\\d++\\D.*\\d[.,°]\\d|point\\W*[zm]*\\W*\\d|^\\W*\\d{5,}\\W+\\d{5,}\\W*$"
              // Hex-encoded well-known binary (WKB), as PostGIS writes it.
              + "|^(\\\\x|0x)?0[01]\\p{XDigit}{40}");
  private static final Pattern AREA = Pattern.compile("(?i)polygon");

  private static final Pattern SHAPE = Pattern.compile("(?i)polygon ?z? ?\\(|type=(multi)?polygon");

  private final Set<String> notes = new LinkedHashSet<>();
  private final Map<String, Object> firstValues = new LinkedHashMap<>();
  private final Set<String> ofPosition = new LinkedHashSet<>();
  private final Set<String> ofTime = new LinkedHashSet<>();
  private final Set<String> shapes = new LinkedHashSet<>();
  private int checked;
  private int sampled;
  private boolean located;

  public void add(String warning) {
    notes.add(warning);
  }

  /** Records unused fields, such as a time zone, that may modify the position or the time. */
  public void noteQualifiers(Map<String, Object> items, @Nullable Object time) {
    if (checked < SAMPLE) {
      checked++;
      ofPosition.addAll(UnusedGeoTimeFieldFinder.ofPosition(items));
      ofTime.addAll(UnusedGeoTimeFieldFinder.ofTime(items, time));
    }
  }

  /** Records items that look like polygons, if the reading has none of the declared polygons. */
  void noteShapes(ItemValues values, List<String> declared) {
    if (!declared.isEmpty() && declared.stream().allMatch(name -> values.get(name) == null)) {
      values.map().entrySet().stream()
          .filter(item -> SHAPE.matcher(item.getValue().toString()).find())
          .forEach(item -> shapes.add(item.getKey()));
    }
  }

  /** Suppresses the warning that no position was read. */
  void expectNoOtherPosition() {
    located = true;
  }

  void observe(ItemValues values) {
    if (located) {
      return;
    }
    located = values.get(ItemValues.LOCATION) instanceof Point;
    if (!located && sampled++ < SAMPLE) {
      values.map().forEach(firstValues::putIfAbsent);
    }
  }

  public List<String> all() {
    List<String> all = new ArrayList<>(notes);
    name(
        all,
        ofPosition,
        "Positions were read as degrees of WGS 84 without %s, kept as items. If they are"
            + " hemispheres, name them N/S and E/W; otherwise convert the positions.");
    name(
        all,
        ofTime,
        "Times were read without %s, kept as items. If they belong to the time, write them into it,"
            + " or in CSV join a date, a clock time and AM or PM with timeColumn=A,B,C.");
    name(
        all,
        located ? List.of() : suspects(),
        "No position was read, but %s may hold one. In CSV, name degrees with latColumn=NAME and"
            + " lonColumn=NAME, or 'lat, lon' with locationColumn=NAME; in JSON, send location with"
            + " lat and lon. Convert metres or binary geometry to degrees first.");
    name(all, shapes, "No polygon was read from %s. Give it the name of the type's polygon.");
    return all;
  }

  private static void name(List<String> warnings, Collection<String> items, String warning) {
    if (!items.isEmpty()) {
      var quoted = items.stream().limit(10).map(name -> "'" + NameRules.excerpt(name) + "'");
      warnings.add(warning.formatted(String.join(", ", quoted.toList())));
    }
  }

  private List<String> suspects() {
    Set<String> suspects = new LinkedHashSet<>(PositionNameMatcher.axes(firstValues.keySet()));
    firstValues.entrySet().stream()
        .filter(item -> !(item.getValue() instanceof Number || item.getValue() instanceof Point))
        .filter(item -> PositionNameMatcher.isWhole(item.getKey()))
        .filter(item -> mayBePosition(item.getValue().toString()))
        .forEach(item -> suspects.add(item.getKey()));
    return List.copyOf(suspects);
  }

  private static boolean mayBePosition(String text) {
    return text.length() <= LONGEST_POSITION
        && LIKE_POSITION.matcher(text).find()
        && !AREA.matcher(text).find();
  }
}
