package dev.tendril.readings.formats.apps;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The fields of a query string or of a form, as apps write them. */
public final class Form {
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

  private static String decode(String text) {
    try {
      return URLDecoder.decode(text, UTF_8).strip();
    } catch (IllegalArgumentException brokenEscape) {
      // Such as a placeholder that the app did not fill in. It is judged as it stands.
      return text.strip();
    }
  }
}
