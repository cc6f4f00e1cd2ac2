package dev.tendril.readings.formats;

import dev.tendril.model.Invalid;
import dev.tendril.model.Json;
import dev.tendril.model.Names;
import dev.tendril.readings.decoding.Body;
import dev.tendril.readings.decoding.Draft;
import dev.tendril.readings.decoding.Intake;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.exc.StreamReadException;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonReadFeature;

/** The JSON form of one reading, which JSON and NDJSON share. */
final class JsonForm {
  private static final int DEEPEST = 32;
  private static final Set<String> FIELDS = Set.of("subject", "time", "values", "id", "source");

  static final JsonFactory PARSERS =
      JsonFactory.builder()
          // Python writes NaN. It should cost its own reading, not the whole upload.
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER)
          .streamReadConstraints(
              StreamReadConstraints.builder().maxStringLength(Body.LONGEST_READING).build())
          .build();

  private JsonForm() {}

  /** Reads the value at the parser's token, within the limits of one reading. */
  static @Nullable Object read(JsonParser in, long line) {
    return value(in, line, in.currentTokenLocation().getCharOffset() + Body.LONGEST_READING, 1);
  }

  static void offer(@Nullable Object json, long line, Intake intake) {
    String fault = fault(json);
    if (fault != null) {
      Object subject = json instanceof Map<?, ?> reading ? reading.get("subject") : null;
      intake.reject(line, fault, subject, Json.TEXT.writeValueAsString(json));
      return;
    }
    Map<String, Object> reading = object(json);
    // An export names the source, and its id is the server's: the values make the identity again.
    Object id = reading.containsKey("source") ? null : reading.get("id");
    intake.offer(
        new Draft(
            line, reading.get("subject"), reading.get("time"), id, object(reading.get("values"))));
  }

  /** Jackson's account of a fault, without its notes for programmers. */
  static String cause(JacksonException e) {
    String message = String.valueOf(e.getOriginalMessage());
    return Names.storable(
        message.replaceAll(
            "(?s) ?\\((start marker|for \\w+ starting|not recognized).*|, from `.*`|: enable `.*",
            ""));
  }

  private static @Nullable String fault(@Nullable Object json) {
    if (!(json instanceof Map<?, ?> reading)) {
      return "A reading must be an object with subject, time and values.";
    }
    for (Object field : reading.keySet()) {
      if (!FIELDS.contains(field)) {
        return "'%s' is not a field of a reading. Use subject, time, values and id; items go in values."
            .formatted(Names.excerpt(field.toString()));
      }
    }
    return reading.get("values") instanceof Map
        ? null
        : "A reading needs values: an object that holds its items.";
  }

  private static @Nullable Object value(JsonParser in, long line, long end, int depth) {
    JsonToken token = in.currentToken();
    if (token.isStructStart() && depth > DEEPEST) {
      throw new Invalid(
          "The reading on line %d is nested deeper than %d levels.".formatted(line, DEEPEST),
          line,
          null);
    }
    if (in.currentLocation().getCharOffset() > end) {
      throw Body.tooLong(line);
    }
    switch (token) {
      case START_OBJECT -> {
        Map<String, @Nullable Object> object = new LinkedHashMap<>();
        for (String name = in.nextName(); name != null; name = in.nextName()) {
          if (object.containsKey(name)) {
            throw new StreamReadException(in, "'%s' is given twice".formatted(Names.excerpt(name)));
          }
          in.nextToken();
          object.put(name, value(in, line, end, depth + 1));
        }
        return object;
      }
      case START_ARRAY -> {
        List<@Nullable Object> list = new ArrayList<>();
        while (in.nextToken() != JsonToken.END_ARRAY) {
          list.add(value(in, line, end, depth + 1));
        }
        return list;
      }
      default -> {
        return scalar(in, token);
      }
    }
  }

  private static @Nullable Object scalar(JsonParser in, JsonToken token) {
    return switch (token) {
      case VALUE_STRING -> in.getString();
      case VALUE_NUMBER_INT ->
          in.getNumberType() == JsonParser.NumberType.BIG_INTEGER
              ? in.getBigIntegerValue()
              : Long.valueOf(in.getLongValue());
      case VALUE_NUMBER_FLOAT -> in.getDoubleValue();
      case VALUE_TRUE, VALUE_FALSE -> token == JsonToken.VALUE_TRUE;
      default -> null;
    };
  }

  @SuppressWarnings("unchecked") // Every map that read() makes has text keys.
  private static Map<String, Object> object(@Nullable Object json) {
    return (Map<String, Object>) Objects.requireNonNull(json);
  }
}
