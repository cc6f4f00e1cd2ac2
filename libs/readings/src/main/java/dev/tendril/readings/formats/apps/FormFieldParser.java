package dev.tendril.readings.formats.apps;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Leniently parses the query strings and form bodies that tracking apps send. */
public final class FormFieldParser {
  /** URL template variables, such as {0} or %BATT, that OsmAnd or GPSLogger left unfilled. */
  private static final Pattern PLACEHOLDER = Pattern.compile("\\{\\d+}|%[A-Z_]{3,}");

  private FormFieldParser() {}

  /** Parses the fields, omitting blank ones. If a name is repeated, the first value wins. */
  public static Map<String, String> fields(@Nullable String encoded) {
    Map<String, String> fields = new LinkedHashMap<>();
    for (String pair : encoded == null ? new String[0] : encoded.split("&", -1)) {
      int equals = pair.indexOf('=');
      String value = equals < 0 ? "" : decode(pair.substring(equals + 1));
      if (!value.isEmpty()) {
        fields.putIfAbsent(decode(pair.substring(0, equals)), value);
      }
    }
    return fields;
  }

  static boolean isPlaceholder(@Nullable Object value) {
    return value instanceof String text
        && (text.startsWith("{") || text.startsWith("%"))
        && PLACEHOLDER.matcher(text).matches();
  }

  private static String decode(String text) {
    if (isPlaceholder(text)) {
      // Do not decode: the %BA of %BATT would be read as a percent escape.
      return text;
    }
    try {
      return URLDecoder.decode(text, UTF_8).strip();
    } catch (IllegalArgumentException brokenEscape) {
      return text.strip();
    }
  }
}
