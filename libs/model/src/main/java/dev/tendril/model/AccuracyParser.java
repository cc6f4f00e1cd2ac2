package dev.tendril.model;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Recognises and parses a reading's GPS accuracy, under the many names that devices give it. */
public final class AccuracyParser {
  /** A bare {@code acc} does not match, because it often means ignition or acceleration. */
  private static final Pattern NAME =
      Pattern.compile(
          "(?i)((h|horizontal|gps|position|location)[ _-]?acc(uracy)?|accuracy([ _-]?horizontal)?)"
              + "[ _(\\[-]*(m|meters|metres)?[)\\]]?_?");

  private static final Pattern NUMBER = Pattern.compile("\\s*(-?\\d+([.,]\\d+)?)\\s*m?\\s*");
  private static final Pattern THOUSANDS = Pattern.compile(",(?=\\d{3}$)");

  private AccuracyParser() {}

  public static boolean isName(String item) {
    // This runs for every item of every reading, so a cheap test guards the regular expression.
    return item.equals("accuracy")
        || ((item.contains("cc") || item.contains("CC")) && NAME.matcher(item).matches());
  }

  /** Parses a number or numeric text as metres; 0 for anything else. */
  public static double metres(@Nullable Object value) {
    if (value instanceof String text) {
      Matcher number = NUMBER.matcher(text);
      // "2,200" is read as 2200, not 2.2, because overstating the error is the safe choice.
      return number.matches()
          ? Double.parseDouble(THOUSANDS.matcher(number.group(1)).replaceAll("").replace(',', '.'))
          : 0;
    }
    return value instanceof Number number ? number.doubleValue() : 0;
  }
}
