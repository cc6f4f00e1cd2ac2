package dev.tendril.readings.decoding;

import java.time.LocalTime;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/**
 * Splits the commonest spelling of a time, 2026-05-01T08:00:00.250+02:00 or with Z, into its
 * fields. It is a shortcut: regular expressions give the same result, but take ten times as long.
 */
final class Rfc3339Scanner {
  private static final String DATE_AND_CLOCK = "0000-00-00T00:00:00";
  private static final String OFFSET = "00:00";

  private Rfc3339Scanner() {}

  /** Null for any other spelling, and for a leap second. */
  static @Nullable ParsedDateTime scan(String text) {
    if (!hasShape(text, 0, DATE_AND_CLOCK) || number(text, 17, 19) > 59) {
      return null;
    }
    int end = DATE_AND_CLOCK.length();
    int nanos = 0;
    if (text.startsWith(".", end) && hasShape(text, end + 1, "0")) {
      end++;
      for (int unit = 100_000_000; unit > 0 && hasShape(text, end, "0"); unit /= 10, end++) {
        nanos += unit * number(text, end, end + 1);
      }
    }
    ZoneOffset offset = offset(text, end);
    if (offset == null) {
      return null;
    }
    return new ParsedDateTime(
        number(text, 0, 4),
        number(text, 5, 7),
        number(text, 8, 10),
        ParsedDateTime.DayMonthOrder.FIXED,
        LocalTime.of(number(text, 11, 13), number(text, 14, 16), number(text, 17, 19), nanos),
        offset,
        null);
  }

  private static @Nullable ZoneOffset offset(String text, int at) {
    int rest = text.length() - at - 1;
    if (rest == 0 && text.charAt(at) == 'Z') {
      return ZoneOffset.UTC;
    }
    int sign = text.startsWith("+", at) ? 1 : text.startsWith("-", at) ? -1 : 0;
    if (sign == 0 || rest != OFFSET.length() || !hasShape(text, at + 1, OFFSET)) {
      return null;
    }
    return ZoneOffset.ofHoursMinutes(
        sign * number(text, at + 1, at + 3), sign * number(text, at + 4, at + 6));
  }

  /** Whether the text has the shape's characters at this place, with any digit for a 0. */
  private static boolean hasShape(String text, int at, String shape) {
    if (text.length() < at + shape.length()) {
      return false;
    }
    for (int i = 0; i < shape.length(); i++) {
      char found = text.charAt(at + i);
      if (shape.charAt(i) == '0' ? found < '0' || found > '9' : found != shape.charAt(i)) {
        return false;
      }
    }
    return true;
  }

  private static int number(String text, int from, int to) {
    int number = 0;
    for (int i = from; i < to; i++) {
      number = 10 * number + text.charAt(i) - '0';
    }
    return number;
  }
}
