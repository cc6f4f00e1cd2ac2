package dev.tendril.readings.decoding;

import com.google.common.base.CharMatcher;
import dev.tendril.model.BadInputException;
import dev.tendril.model.ItemValues;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.NameRules;
import dev.tendril.model.Point;
import dev.tendril.model.StoredPolygonReader;
import dev.tendril.model.ValueKind;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.io.NumberInput;

/** Converts a value to its property's declared kind, such as number or point, or throws. */
public final class ItemValueConverter {
  private static final String DECIMAL = "[+-]?(?:\\d++\\.?+\\d*+|\\.\\d++)(?:[eE][+-]?\\d{1,3})?";
  private static final Pattern NUMBER = Pattern.compile(DECIMAL);
  private static final int MOST_WHOLE_DIGITS = 18;
  private static final Pattern LAT_LON =
      Pattern.compile("\\(?(%1$s) *+[,;] *+(%1$s)\\)?".formatted(DECIMAL));
  private static final Pattern WITH_DECIMAL_COMMAS =
      Pattern.compile("\\(?(-?\\d++),(\\d++)(?: *+; *+|, ++)(-?\\d++),(\\d++)\\)?");
  private static final Pattern WKT =
      Pattern.compile(
          "(?i)(?:SRID=4326; ?)?POINT ?Z? ?\\( *+(%1$s) ++(%1$s)(?: ++%1$s)? *+\\)"
              .formatted(DECIMAL));

  private static final CharMatcher WIDE =
      CharMatcher.inRange('\uFF01', '\uFF5E').or(CharMatcher.is('\u2212'));

  /** Numbers whose text converts without loss: no leading zero, and at most 18 integer digits. */
  private static final Pattern PLAIN = Pattern.compile("-?(?:0|[1-9]\\d{0,17})(?:\\.\\d++)?");

  private ItemValueConverter() {}

  /** Converts text to a boolean or number if that is lossless. Other text, such as 007, is kept. */
  static Object guess(String text) {
    if (text.equals("true") || text.equals("false")) {
      return Boolean.valueOf(text);
    }
    Number number = PLAIN.matcher(text).matches() ? number(text) : null;
    return number == null ? text : number;
  }

  /** Parses a decimal number, allowing a plus sign and leading zeros. Null if it is not one. */
  public static @Nullable Number number(String typed) {
    String text = toHalfWidth(typed);
    int start = text.startsWith("-") || text.startsWith("+") ? 1 : 0;
    int point = endOfDigits(text, start);
    boolean hasDigits = point > start;
    if (hasDigits && point == text.length() && point - start <= MOST_WHOLE_DIGITS) {
      return Long.valueOf(text);
    }
    // The usual spelling is recognised without the regular expression, which is much slower.
    boolean usual =
        hasDigits && text.startsWith(".", point) && endOfDigits(text, point + 1) == text.length();
    return usual || NUMBER.matcher(text).matches() ? NumberInput.parseDouble(text, true) : null;
  }

  private static int endOfDigits(String text, int from) {
    int end = from;
    while (end < text.length() && text.charAt(end) >= '0' && text.charAt(end) <= '9') {
      end++;
    }
    return end;
  }

  /** Converts full-width characters and − to ASCII. NFKC would not do: it turns 10² into 102. */
  public static String toHalfWidth(String text) {
    if (!WIDE.matchesAnyOf(text)) {
      return text;
    }
    char[] narrowed = text.replace('\u2212', '-').toCharArray();
    for (int i = 0; i < narrowed.length; i++) {
      if (WIDE.matches(narrowed[i])) {
        narrowed[i] = (char) (narrowed[i] - '\uFF01' + '!');
      }
    }
    return new String(narrowed);
  }

  /** Parses {@code "lat, lon"} or a WKT point, without a range check. Null for other text. */
  public static @Nullable Map<String, Object> position(String typed) {
    String text = toHalfWidth(typed);
    Matcher commas = WITH_DECIMAL_COMMAS.matcher(text);
    Matcher pair = LAT_LON.matcher(commas.matches() ? commas.replaceFirst("$1.$2, $3.$4") : text);
    if (pair.matches()) {
      return Map.of("lat", Double.valueOf(pair.group(1)), "lon", Double.valueOf(pair.group(2)));
    }
    Matcher wkt = WKT.matcher(text);
    return wkt.matches()
        ? Map.of("lat", Double.valueOf(wkt.group(2)), "lon", Double.valueOf(wkt.group(1)))
        : null;
  }

  public static boolean isWktPoint(String text) {
    return WKT.matcher(text).matches();
  }

  /** Converts a value for storing in {@link ItemValues}. {@code declared} is null if undeclared. */
  static Object convert(
      String item, Object value, @Nullable ValueKind declared, UploadTimeParser times) {
    if (declared == null) {
      // Force a location to be a point: stored as plain JSON, it would silently match no query.
      return item.equalsIgnoreCase(ItemValues.LOCATION) && meantAsPoint(value)
          ? point(item, value)
          : ItemValues.value(value);
    }
    return switch (declared) {
      case NUMBER -> number(item, value);
      case TEXT -> text(item, value);
      case BOOLEAN -> bool(item, value);
      case TIME -> times.read(value).toString();
      case POINT -> point(item, value);
      case POLYGON -> StoredPolygonReader.checked(item, value);
      case JSON -> ItemValues.value(value);
    };
  }

  private static boolean meantAsPoint(Object value) {
    return value instanceof Map
        || value instanceof List
        || (value instanceof String text && position(text.strip()) != null);
  }

  private static Object number(String item, Object value) {
    Object number = value instanceof String text ? number(text.strip()) : value;
    if (!(number instanceof Number)) {
      throw mismatch(item, value, "a number");
    }
    return ItemValues.value(number);
  }

  private static String text(String item, Object value) {
    if (value instanceof Map || value instanceof List) {
      throw mismatch(item, value, "text");
    }
    return value instanceof Double number && Double.isFinite(number)
        ? BigDecimal.valueOf(number).toPlainString()
        : value.toString();
  }

  private static Boolean bool(String item, Object value) {
    return switch (NameRules.fold(value.toString().strip())) {
      case "true", "yes", "y", "t", "1" -> true;
      case "false", "no", "n", "f", "0" -> false;
      default -> throw mismatch(item, value, "true or false");
    };
  }

  private static Point point(String item, Object value) {
    Object json = value instanceof String text ? position(text.strip()) : value;
    if (json instanceof Map<?, ?> object && object.size() == 2) {
      Object lat = JsonValueParser.any(object, "lat", "latitude");
      Object lon = JsonValueParser.any(object, "lon", "lng", "longitude");
      if (lat != null && lon != null) {
        return new Point(degrees("Latitude", lat), degrees("Longitude", lon));
      }
    }
    throw mismatch(item, value, "a point, with just the members lat and lon");
  }

  private static double degrees(String what, Object value) {
    Object number = value instanceof String text ? number(text.strip()) : value;
    if (number instanceof Number degrees) {
      return degrees.doubleValue();
    }
    throw new BadInputException("%s %s is not a number of degrees.".formatted(what, shown(value)));
  }

  static BadInputException mismatch(String item, Object value, String expected) {
    return new BadInputException(
        "Item '%s' must be %s, but is %s."
            .formatted(NameRules.excerpt(item), expected, shown(value)));
  }

  private static String shown(Object value) {
    return NameRules.excerpt(JsonMappers.TEXT.writeValueAsString(value));
  }
}
