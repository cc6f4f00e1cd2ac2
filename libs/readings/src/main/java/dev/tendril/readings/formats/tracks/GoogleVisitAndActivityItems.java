package dev.tendril.readings.formats.tracks;

import static dev.tendril.readings.decoding.JsonValueParser.any;
import static dev.tendril.readings.decoding.JsonValueParser.at;

import dev.tendril.model.NameRules;
import dev.tendril.model.ValueKind;
import dev.tendril.readings.decoding.ReadingValidator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads what Google says of a visit or an activity, as items for the reading at its start. */
final class GoogleVisitAndActivityItems {
  private final ReadingValidator validator;

  GoogleVisitAndActivityItems(ReadingValidator validator) {
    this.validator = validator;
  }

  Map<String, Object> ofVisit(@Nullable Object place, @Nullable Object end) {
    Map<String, Object> notes = ending(end);
    Object id = any(place, "placeId", "placeID");
    Object name = at(place, "name");
    put(notes, "place", name == null ? id : name);
    put(notes, "placeId", id);
    put(notes, "placeType", words(at(place, "semanticType")));
    return notes;
  }

  Map<String, Object> ofActivity(@Nullable Object mode, @Nullable Object end) {
    Map<String, Object> notes = ending(end);
    put(notes, "mode", words(mode));
    return notes;
  }

  private Map<String, Object> ending(@Nullable Object end) {
    Map<String, Object> notes = new LinkedHashMap<>();
    if (end != null && validator.isUsable(end)) {
      put(notes, "ended", validator.times().read(end).toString());
    }
    return notes;
  }

  /**
   * Leaves out a note whose name the type declares otherwise, or the position would be rejected.
   */
  private void put(Map<String, Object> notes, String item, @Nullable Object value) {
    ValueKind kind = validator.declared(item);
    boolean fits =
        kind == null || kind == ValueKind.TEXT || (kind == ValueKind.TIME && item.equals("ended"));
    if (fits && value instanceof String text && !text.isBlank()) {
      notes.put(item, NameRules.storable(text));
    }
  }

  /** One export writes TYPE_HOME or IN_BUS, and another "Home" or "in bus". Null if unknown. */
  private static @Nullable String words(@Nullable Object name) {
    if (!(name instanceof String text)) {
      return null;
    }
    String words = NameRules.fold(text).replace('_', ' ').replaceFirst("^type ", "");
    return words.startsWith("unknown") ? null : words;
  }
}
