package dev.tendril.readings.formats.tracks;

import dev.tendril.model.ExportColumnNames;
import dev.tendril.model.ItemValues;
import dev.tendril.readings.decoding.CoordinateAxis;
import dev.tendril.readings.decoding.GpsFixBuilder;
import dev.tendril.readings.decoding.JsonValueParser;
import dev.tendril.readings.decoding.ReadingValidator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Extracts the subject, time and coordinates from a JSON record. The other fields become items. */
final class JsonPointFieldExtractor {
  private final Map<String, Object> rest;
  private final ReadingValidator validator;

  JsonPointFieldExtractor(@Nullable Object json, ReadingValidator validator) {
    this.rest = new LinkedHashMap<>(JsonValueParser.members(json));
    this.validator = validator;
  }

  Map<String, Object> rest() {
    return rest;
  }

  @Nullable Object takeSubject(@Nullable Object otherwise) {
    String chosen = validator.options().get("subjectColumn");
    if (chosen != null) {
      return Objects.requireNonNullElse(take(chosen), "");
    }
    Object stated = take("subject");
    if (stated != null || validator.defaultSubject() != null) {
      return stated;
    }
    Object device = take("subject_id", "device_id", "deviceId", "device", "id");
    return device == null ? otherwise : device;
  }

  @Nullable Object takeTime() {
    String chosen = validator.options().get("timeColumn");
    return chosen == null
        ? take("time", "timestamp", "datetime", "date", "recorded_at", "ts", "tst", "fixTime")
        : take(chosen);
  }

  /** Removes and returns the first of these fields that has a value, ignoring case. */
  @Nullable Object take(String... names) {
    for (String name : names) {
      for (Map.Entry<String, Object> property : rest.entrySet()) {
        if (property.getKey().equalsIgnoreCase(name)
            && property.getValue() != null
            && !"".equals(property.getValue())) {
          return rest.remove(property.getKey());
        }
      }
    }
    return null;
  }

  /** The remaining string fields, with null values as empty strings. */
  Map<String, String> texts() {
    Map<String, String> texts = new LinkedHashMap<>();
    rest.forEach(
        (name, value) -> {
          if (value == null || value instanceof String) {
            texts.put(name, Objects.toString(value, "").strip());
          }
        });
    return texts;
  }

  /** Applies the sign from a hemisphere field in {@code texts}, if there is one. */
  @Nullable Object signed(
      @Nullable Object degrees, CoordinateAxis axis, Map<String, String> texts) {
    List<String> names = List.copyOf(texts.keySet());
    List<String> sides = List.copyOf(texts.values());
    int found = axis.findSide(names, i -> axis.isSide(sides.get(i)));
    Number number = GpsFixBuilder.number(degrees);
    if (found == CoordinateAxis.NONE || number == null) {
      return degrees;
    }
    rest.remove(names.get(found));
    return axis.signed(number, sides.get(found), names.get(found));
  }

  /** Adds the remaining fields unconverted and under their own names: their units are unknown. */
  GpsFixBuilder addTo(GpsFixBuilder fix) {
    boolean located = fix.values().containsKey(ItemValues.LOCATION);
    rest.forEach(
        (name, value) -> {
          boolean taken = located && name.equalsIgnoreCase(ItemValues.LOCATION);
          fix.with(taken ? ItemValues.LOCATION_TEXT : ExportColumnNames.item(name), value);
        });
    return fix;
  }
}
