package dev.tendril.readings.formats.csv;

import java.util.List;
import java.util.regex.Pattern;

/** Ids are text, but a tool that took them for numbers may have saved them as other text. */
final class SubjectCells {
  private static final Pattern WHOLE = Pattern.compile("\\d{1,15}[.,]0");
  private static final Pattern ROUNDED = Pattern.compile("\\d(?:[.,]\\d{1,15})?[eE]\\+\\d\\d");

  private final boolean floats;

  /** {@code sample} is empty for a file whose ids must be taken as they are. */
  SubjectCells(List<String> sample) {
    // pandas does this to a whole column of integers as soon as one of them is missing.
    floats = !sample.isEmpty() && sample.stream().allMatch(id -> id.isEmpty() || isWhole(id));
  }

  /** Whether it looks like 3.67E+08, which stands for many ids at once. */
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
