package dev.tendril.readings.formats.csv;

import java.util.List;
import java.util.regex.Pattern;

/** Handles subject ids that a tool has saved as numbers: repairs 42.0, and detects 3.67E+08. */
final class CsvSubjectIdParser {
  private static final Pattern WHOLE = Pattern.compile("\\d{1,15}[.,]0");
  private static final Pattern ROUNDED = Pattern.compile("\\d(?:[.,]\\d{1,15})?[eE]\\+\\d\\d");

  private final boolean floats;

  /** Learns from {@code sample} whether ids were saved as floats. If it is empty, none change. */
  CsvSubjectIdParser(List<String> sample) {
    // pandas writes a whole integer column as floats, such as 42.0, if one value is missing.
    floats = !sample.isEmpty() && sample.stream().allMatch(id -> id.isEmpty() || isWhole(id));
  }

  /** Whether the id is in scientific notation, such as 3.67E+08, and so has lost digits. */
  static boolean isRounded(String id) {
    return id.indexOf('+') > 0 && ROUNDED.matcher(id).matches();
  }

  String restored(String id) {
    return floats && isWhole(id) ? id.substring(0, id.length() - 2) : id;
  }

  private static boolean isWhole(String id) {
    return WHOLE.matcher(id).matches();
  }
}
