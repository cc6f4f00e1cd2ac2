package dev.tendril.model;

import java.util.regex.Pattern;

/** Reversibly renames a reading's items (fields) that clash with an export's own column names. */
public final class ExportColumnNames {
  private static final Pattern TAKEN = Pattern.compile("(?i)(?:subject|time|lat|lon)_*");

  private ExportColumnNames() {}

  /** An item named {@code time} is written {@code time_}, and {@code time_} as {@code time__}. */
  public static String of(String item) {
    return TAKEN.matcher(item).matches() ? item + "_" : item;
  }

  public static String item(String heading) {
    return heading.endsWith("_") && TAKEN.matcher(heading).matches()
        ? heading.substring(0, heading.length() - 1)
        : heading;
  }
}
