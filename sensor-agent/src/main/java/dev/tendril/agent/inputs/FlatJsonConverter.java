package dev.tendril.agent.inputs;

import dev.tendril.model.BadInputException;
import dev.tendril.model.ItemValues;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.ValueKind;
import java.util.Arrays;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Converts flat JSON objects and bare values from sensors into the API's JSON for a reading. */
final class FlatJsonConverter {
  private FlatJsonConverter() {}

  /** Each JSON member becomes a value, except the subject, the time and the coordinates. */
  static byte[] object(byte[] json) {
    if (!(parsed(json) instanceof ObjectNode values)) {
      throw new BadInputException("It is not a JSON object.");
    }
    ObjectNode reading = values.objectNode();
    move(values, reading, "subject", "subject");
    move(values, reading, "time", "time", "timestamp");
    String lat = name(values, "lat", "latitude");
    String lon = name(values, "lon", "lng", "longitude");
    if (lat != null && lon != null && name(values, ItemValues.LOCATION) == null) {
      ObjectNode point = values.objectNode();
      point.set("lat", values.remove(lat)).set("lon", values.remove(lon));
      // A GPS receiver with no fix sends null coordinates.
      if (point.hasNonNull("lat") || point.hasNonNull("lon")) {
        values.set(ItemValues.LOCATION, point);
      }
    }
    return JsonMappers.TEXT.writeValueAsBytes(reading.set("values", values));
  }

  /** Reads the message as one property's value: as JSON if it parses, and otherwise as text. */
  static byte[] value(String item, RawInputMessage message, @Nullable ValueKind declared) {
    JsonNode value = declared == ValueKind.TEXT ? null : parsed(message.bytes());
    return JsonMappers.TEXT.writeValueAsBytes(
        Map.of("values", Map.of(item, value == null ? message.text().strip() : value)));
  }

  private static @Nullable JsonNode parsed(byte[] json) {
    try {
      return JsonMappers.TEXT.readTree(json);
    } catch (JacksonException e) {
      return null;
    }
  }

  private static void move(ObjectNode from, ObjectNode to, String as, String... usual) {
    String name = name(from, usual);
    if (name != null) {
      to.set(as, from.remove(name));
    }
  }

  private static @Nullable String name(ObjectNode object, String... usual) {
    return Arrays.stream(usual)
        .flatMap(wanted -> object.propertyNames().stream().filter(wanted::equalsIgnoreCase))
        .findFirst()
        .orElse(null);
  }
}
