package dev.tendril.readings.formats.apps;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The fields of a query string or of a form, as apps write them. */
public final class Form {
  /** OsmAnd's and GPSLogger's. A version of the app that does not know one leaves it standing. */
  private static final Pattern PLACEHOLDER = Pattern.compile("\\{\\d+}|%[A-Z_]{3,}");

  private Form() {}

  /** Of two fields with one name, the first counts. A blank one is not there. */
  public static Map<String, String> fields(@Nullable String encoded) {
    Map<String, String> fields = new LinkedHashMap<>();
    for (String pair : encoded == null ? new String[0] : encoded.split("&", -1)) {
      String[] halves = pair.split("=", 2);
      String value = halves.length == 2 ? decode(halves[1]) : "";
      if (!value.isEmpty()) {
        fields.putIfAbsent(decode(halves[0]), value);
      }
    }
    return fields;
  }

  static boolean isPlaceholder(@Nullable Object value) {
    return value instanceof String text && PLACEHOLDER.matcher(text).matches();
  }

  private static String decode(String text) {
    if (isPlaceholder(text)) {
      // The start of %BATT would pass for an escape.
      return text;
    }
    try {
      return URLDecoder.decode(text, UTF_8).strip();
    } catch (IllegalArgumentException brokenEscape) {
      return text.strip();
    }
  }
}
