package dev.tendril.readings.decoding;

import dev.tendril.model.BadInputException;
import dev.tendril.model.ItemLimits;
import dev.tendril.model.NameRules;
import dev.tendril.model.columns.ItemArrayMap;
import java.io.Reader;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.exc.StreamReadException;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonReadFeature;

/** Parses JSON of limited depth into maps, lists and scalars, and navigates the result. */
public final class JsonValueParser {
  /** An item's value lies two levels down: in a reading, and in its values. */
  public static final int MAX_DEPTH = ItemLimits.VALUE_DEPTH + 2;

  private static final JsonFactory PARSERS =
      JsonFactory.builder()
          // Python writes NaN. Parse it, so that one reading is rejected and not the whole upload.
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER)
          .streamReadConstraints(
              StreamReadConstraints.builder().maxStringLength(ItemLimits.RECORD_CHARACTERS).build())
          .build();

  private JsonValueParser() {}

  public static JsonParser parser(Reader text) {
    return PARSERS.createParser(ObjectReadContext.empty(), text);
  }

  /** Parses text that holds exactly one JSON value, or throws a {@link JacksonException}. */
  public static @Nullable Object parse(String text, long line) {
    try (JsonParser in = PARSERS.createParser(ObjectReadContext.empty(), text)) {
      if (in.nextToken() == null) {
        throw new StreamReadException(in, "it is empty");
      }
      Object json = read(in, line, Set.of(), 1);
      if (in.nextToken() != null) {
        throw new StreamReadException(in, "more follows the reading");
      }
      return json;
    }
  }

  /** The value at a path of field names; null if any step is missing. */
  public static @Nullable Object at(@Nullable Object json, String... path) {
    Object found = json;
    for (String name : path) {
      found = found instanceof Map<?, ?> object ? object.get(name) : null;
    }
    return found;
  }

  /** The value of the first of these fields that is present and not null. */
  public static @Nullable Object any(@Nullable Object json, String... names) {
    for (String name : names) {
      Object found = members(json).get(name);
      if (found != null) {
        return found;
      }
    }
    return null;
  }

  /** The fields of a JSON object; empty for any other value. */
  @SuppressWarnings("unchecked") // Every map that is read here has text keys.
  public static Map<String, Object> members(@Nullable Object json) {
    return json instanceof Map ? (Map<String, Object>) json : Map.of();
  }

  /** The elements of a JSON array; empty for any other value. */
  public static List<?> elements(@Nullable Object json) {
    return json instanceof List<?> list ? list : List.of();
  }

  public static String malformed(JacksonException e) {
    return "The JSON is malformed: %s.".formatted(cause(e));
  }

  /** Jackson's error message, without the hints that are meant for programmers. */
  public static String cause(JacksonException e) {
    String message = String.valueOf(e.getOriginalMessage());
    return NameRules.storable(
        message.replaceAll(
            "(?s) ?\\((start marker|for \\w+ starting|not recognized).*|, from `.*`|: enable `.*",
            ""));
  }

  /** Reads the value at the parser's current token, skipping the fields named in {@code unread}. */
  static @Nullable Object read(JsonParser in, long line, Set<String> unread, int depth) {
    JsonToken token = in.currentToken();
    if (token.isStructStart() && depth > MAX_DEPTH) {
      String fault = "is nested deeper than %d levels.".formatted(MAX_DEPTH);
      throw new BadInputException("The reading on line %d %s".formatted(line, fault), line, null);
    }
    if (token == JsonToken.START_OBJECT) {
      Map<String, @Nullable Object> object = new ItemArrayMap();
      for (String name = in.nextName(); name != null; name = in.nextName()) {
        if (object instanceof ItemArrayMap && object.size() == ItemArrayMap.MOST_SEARCHED_ITEMS) {
          object = new LinkedHashMap<>(object);
        }
        in.nextToken();
        if (unread.contains(name)) {
          in.skipChildren();
        } else {
          put(in, object, name, read(in, line, unread, depth + 1));
        }
      }
      return object;
    }
    if (token == JsonToken.START_ARRAY) {
      List<@Nullable Object> list = new ArrayList<>();
      while (in.nextToken() != JsonToken.END_ARRAY) {
        list.add(read(in, line, unread, depth + 1));
      }
      return list;
    }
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

  static void put(
      JsonParser in, Map<String, @Nullable Object> object, String name, @Nullable Object value) {
    int before = object.size();
    object.put(name, value);
    if (object.size() == before) {
      throw new StreamReadException(in, "'%s' is given twice".formatted(NameRules.excerpt(name)));
    }
  }
}
