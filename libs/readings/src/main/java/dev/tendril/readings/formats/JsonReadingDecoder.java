package dev.tendril.readings.formats;

import static dev.tendril.readings.decoding.JsonValueParser.members;

import dev.tendril.model.NameRules;
import dev.tendril.readings.decoding.DraftReading;
import dev.tendril.readings.decoding.JsonRecordReader;
import dev.tendril.readings.decoding.JsonRecordReader.Layout;
import dev.tendril.readings.decoding.JsonValueParser;
import dev.tendril.readings.decoding.ReadingValidator;
import dev.tendril.readings.decoding.UploadBodyReader;
import java.io.IOException;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Decodes readings in Tendril's own JSON form: objects with subject, time and values. */
final class JsonReadingDecoder {
  private static final Set<String> FIELDS = Set.of("subject", "time", "values", "id", "source");
  private static final Layout READINGS = new Layout(Set.of(), Set.of(), false);

  private JsonReadingDecoder() {}

  static void decode(UploadBodyReader body, ReadingValidator validator) throws IOException {
    JsonRecordReader.read(body, READINGS, (line, json) -> offer(json, line, validator));
  }

  static void offer(@Nullable Object json, long line, ReadingValidator validator) {
    String fault = fault(json, validator);
    if (fault != null) {
      validator.rejectJson(line, fault, JsonValueParser.at(json, "subject"), json);
      return;
    }
    Map<String, Object> reading = members(json);
    // Ignore the id in an export (which has "source"): it would defeat duplicate detection.
    Object id = reading.containsKey("source") ? null : reading.get("id");
    validator.offer(
        new DraftReading(
            line, reading.get("subject"), reading.get("time"), id, members(reading.get("values"))));
  }

  private static @Nullable String fault(@Nullable Object json, ReadingValidator validator) {
    if (!(json instanceof Map<?, ?> reading)) {
      return "A reading must be an object with subject, time and values.";
    }
    for (Object field : reading.keySet()) {
      if (!FIELDS.contains(field)) {
        return "'%s' is not a field of a reading. Use subject, time, values and id; items go in values. %s"
            .formatted(
                NameRules.excerpt(field.toString()),
                "auto".equalsIgnoreCase(validator.options().get("format"))
                    ? "Or send flat objects, with lat, lon and time side by side."
                    : "For an app's or a service's own JSON, add format=auto.");
      }
    }
    return reading.get("values") instanceof Map
        ? null
        : "A reading needs values: an object that holds its items.";
  }
}
