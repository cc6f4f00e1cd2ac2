package dev.tendril.readings.decoding;

import com.google.common.base.CharMatcher;
import dev.tendril.model.NameRules;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.Month;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The fields of a date and time in a common notation, before the date is validated.
 *
 * @param first the month, or the first number if the order of day and month is ambiguous
 * @param second the day, or the second number if that order is ambiguous
 * @param region the zone in square brackets, as in 2021-03-14T08:00[Europe/Paris]
 */
record ParsedDateTime(
    int year,
    int first,
    int second,
    DayMonthOrder order,
    LocalTime clock,
    @Nullable ZoneOffset offset,
    @Nullable String region) {

  /** How far a notation determines the order of day and month. */
  enum DayMonthOrder {
    FIXED,
    /** As in 3.4.2021: day first, unless an option or another date shows otherwise. */
    USUALLY_DAY_FIRST,
    /** As in 03/04/2021, where either the day or the month may be first. */
    UNKNOWN,
    /** As in 03/04/21, where even the year may be first. */
    SHORT
  }

  private static final String WEEKDAY = "(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?";
  private static final String NTH = "(\\d{1,2})(?:st|nd|rd|th)?";
  private static final String CLOCK =
      "(?:(?:T|_|,? {1,3}| at )(\\d{1,2})[:.](\\d\\d)(?:[:.](\\d\\d)(?:[.,](\\d{1,18}))?)?"
          + "(?:\\h?([ap])\\.?m\\.?)?";
  private static final String ZONE =
      " ?(Z|UTC|GMT)? ?(?:([+-])(\\d{1,2})(?::?(\\d\\d))?)?"
          + "(?: UTC|\\[(?<region>[\\w/+-]+)]| \\((?<note>[\\w ]+)\\))?)?";
  private static final String COMPACT_CLOCK =
      "(?:[T_ ]?(\\d\\d)(\\d\\d)(?:(\\d\\d)(?:[.,](\\d{1,18}))?)?([ap]m)?";

  /** A regex, with the group numbers of year, month and day. Groups 4 to 8 are always the time. */
  private record DatePattern(Pattern pattern, int year, int month, int day, DayMonthOrder order) {}

  private static DatePattern fixed(String regex, int year, int month, int day) {
    return new DatePattern(
        Pattern.compile("(?i)" + regex + ZONE), year, month, day, DayMonthOrder.FIXED);
  }

  private static DatePattern ambiguous(String date, DayMonthOrder order) {
    return new DatePattern(Pattern.compile("(?i)" + date + CLOCK + ZONE), 3, 1, 2, order);
  }

  private static final CharMatcher DIGIT = CharMatcher.inRange('0', '9');

  private static final DatePattern COMPACT =
      fixed("((?:19|20)\\d\\d)(\\d\\d)(\\d\\d)" + COMPACT_CLOCK, 1, 2, 3);

  private static final List<DatePattern> FORMS =
      List.of(
          fixed("(\\d{4})[-/.:](\\d{1,2})[-/.:](\\d{1,2})" + CLOCK, 1, 2, 3),
          COMPACT,
          ambiguous(
              "(\\d{1,2})\\. ?(\\d{1,2})\\. ?(\\d{4}|\\d\\d)", DayMonthOrder.USUALLY_DAY_FIRST),
          ambiguous("(\\d{1,2})[-/](\\d{1,2})[-/](\\d{4})", DayMonthOrder.UNKNOWN),
          ambiguous("(\\d{1,2})[-/](\\d{1,2})[-/](\\d\\d)", DayMonthOrder.SHORT),
          fixed("(\\d{1,2})-([a-z]{3})-(\\d\\d)" + CLOCK, 3, 2, 1),
          fixed(
              WEEKDAY + "(\\d{1,2})(?:st|nd|rd|th|\\.)?[-/ ]([a-z]{3,9})[.,]?[-/ ](\\d{4})" + CLOCK,
              3,
              2,
              1),
          fixed(WEEKDAY + "([a-z]{3,9})\\.? " + NTH + ",? (\\d{4})" + CLOCK, 3, 1, 2));

  /** The format of the Unix date command: Sun Mar 14 08:00:00 UTC 2021. */
  private static final Pattern YEAR_LAST =
      Pattern.compile("(\\w{3} \\w{3}) +(\\d{1,2}) (\\d\\d:.*) (\\d{4})");

  /** Null for an unknown notation. Throws DateTimeException for an impossible clock or offset. */
  static @Nullable ParsedDateTime of(String text) {
    ParsedDateTime standard = Rfc3339Scanner.scan(text);
    return standard != null ? standard : byForms(text);
  }

  static @Nullable ParsedDateTime byForms(String text) {
    // Every other form has a separator, so a count since 1970 is spared their failing matches.
    for (DatePattern form : DIGIT.matchesAllOf(text) ? List.of(COMPACT) : FORMS) {
      Matcher parts = form.pattern().matcher(text);
      if (parts.matches()) {
        ZoneOffset offset = offset(parts);
        if (offset == null && parts.group("note") != null) {
          // An abbreviation such as (CST) is ambiguous, since several zones use it.
          return null;
        }
        return new ParsedDateTime(
            year(parts.group(form.year())),
            month(parts.group(form.month())),
            number(parts, form.day()),
            form.order(),
            clock(parts),
            offset,
            parts.group("region"));
      }
    }
    Matcher parts = YEAR_LAST.matcher(text);
    return parts.matches() ? of(parts.replaceFirst("$1 $2, $4 $3")) : null;
  }

  boolean isAmbiguous() {
    return order != DayMonthOrder.FIXED;
  }

  LocalDate date(boolean dayFirst) {
    return isAmbiguous() && dayFirst
        ? LocalDate.of(year, second, first)
        : LocalDate.of(year, first, second);
  }

  /** Two-digit years mean 1969 to 2068, as in POSIX. */
  private static int year(String digits) {
    int year = Integer.parseInt(digits);
    return digits.length() > 2 ? year : year + (year < 69 ? 2000 : 1900);
  }

  private static int month(String text) {
    if (Character.isDigit(text.charAt(0))) {
      return Integer.parseInt(text);
    }
    for (Month month : Month.values()) {
      if (month.name().startsWith(text.toUpperCase(Locale.ROOT))) {
        return month.getValue();
      }
    }
    return 0;
  }

  private static LocalTime clock(Matcher parts) {
    int hour = number(parts, 4);
    String half = parts.group(8);
    if (half != null && hour <= 12) {
      hour = hour % 12 + (NameRules.fold(half).startsWith("p") ? 12 : 0);
    }
    String fraction = parts.group(7);
    int nanos = fraction == null ? 0 : Integer.parseInt((fraction + "00000000").substring(0, 9));
    // A leap second counts as the second before it, as it does in java.time.
    int second = number(parts, 6);
    return LocalTime.of(hour, number(parts, 5), second == 60 ? 59 : second, nanos);
  }

  private static @Nullable ZoneOffset offset(Matcher parts) {
    if (parts.group(10) == null) {
      String note = parts.group("note");
      boolean utc = "UTC".equalsIgnoreCase(note) || "GMT".equalsIgnoreCase(note);
      return utc || parts.group(9) != null ? ZoneOffset.UTC : null;
    }
    int sign = parts.group(10).equals("-") ? -1 : 1;
    return ZoneOffset.ofHoursMinutes(sign * number(parts, 11), sign * number(parts, 12));
  }

  private static int number(Matcher parts, int group) {
    String digits = parts.group(group);
    return digits == null ? 0 : Integer.parseInt(digits);
  }
}
