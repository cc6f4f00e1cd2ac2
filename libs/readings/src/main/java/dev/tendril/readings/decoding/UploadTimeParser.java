package dev.tendril.readings.decoding;

import dev.tendril.model.BadInputException;
import dev.tendril.model.NameRules;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Parses one upload's times, to the microsecond. An ambiguous time is an error, never a guess. */
public final class UploadTimeParser {
  private static final Instant FIRST = Instant.parse("0001-01-01T00:00:00Z");
  private static final Instant END = Instant.parse("+10000-01-01T00:00:00Z");
  private static final Pattern NUMBER = Pattern.compile("-?\\d{1,19}(?:[.,]\\d{1,18})?");
  private static final Pattern DAYS = Pattern.compile("\\d{1,6}(?:[.,]\\d{1,18})?");

  /** A spreadsheet's day number, followed by a fraction of a day or a time of day. */
  private static final Pattern DAY_AND_CLOCK =
      Pattern.compile("(\\d{5}) (?:0([.,]\\d{1,18})|(\\d{1,2}:.+))");

  private static final int LONGEST = 100;

  /** Each unit of epoch time, with the power of ten that converts it to microseconds. */
  private static final Map<String, Integer> EPOCHS =
      Map.of("epoch-seconds", 6, "epoch-millis", 3, "epoch-micros", 0, "epoch-nanos", -3);

  /** Day 0 of Excel, LibreOffice and Google Sheets, for dates from March 1900 on. */
  private static final LocalDateTime SPREADSHEET_EPOCH = LocalDateTime.of(1899, 12, 30, 0, 0);

  private static final String SPREADSHEET_DAYS = "spreadsheet-days";

  private final @Nullable ZoneId zone;
  private final @Nullable String format;
  private final @Nullable String overlap;
  private @Nullable Integer epoch;
  private @Nullable DateTimeFormatter pattern;
  private @Nullable Boolean dayFirst;
  private boolean orderGiven;
  private @Nullable Object lastValue;
  private Instant lastTime = FIRST;

  UploadTimeParser(UploadOptions options, @Nullable ZoneId sourceZone) {
    String zoneName = options.get("zone");
    zone = zoneName == null ? sourceZone : zone(zoneName);
    overlap = options.choice("overlap", "earlier", "later");
    format = options.get("timeFormat");
    if (format == null || format.equals(SPREADSHEET_DAYS)) {
      return;
    }
    if (format.equals("day-first") || format.equals("month-first")) {
      dayFirst = format.equals("day-first");
      orderGiven = true;
    } else if (EPOCHS.containsKey(format)) {
      epoch = EPOCHS.get(format);
    } else {
      pattern = pattern(format);
    }
  }

  public static ZoneId zone(String name) {
    try {
      return ZoneId.of(name.equalsIgnoreCase("utc") ? "UTC" : name);
    } catch (DateTimeException e) {
      throw new BadInputException(
          "'%s' is not a time zone. Use a name such as Europe/London or UTC, or +02:00 (%%2B02:00 in a URL)."
              .formatted(NameRules.excerpt(name)));
    }
  }

  /** The timeFormat option, or else the order of day and month that was inferred from samples. */
  @Nullable String format() {
    if (format != null || dayFirst == null) {
      return format;
    }
    return dayFirst ? "day-first" : "month-first";
  }

  /** Uses unambiguous dates such as 14/03/2021 to decide how to read those such as 03/04/2021. */
  public void inferDateOrder(List<String> samples) {
    if (dayFirst != null || pattern != null) {
      return;
    }
    String dayBefore = null;
    String monthBefore = null;
    for (String text : samples) {
      ParsedDateTime date = ambiguousDate(text);
      if (date != null && date.first() > 12 && date.second() <= 12) {
        dayBefore = text;
      } else if (date != null && date.second() > 12 && date.first() <= 12) {
        monthBefore = text;
      }
    }
    if (dayBefore != null && monthBefore != null) {
      throw new BadInputException(
          ("The dates mix two orders: '%s' and '%s'. Add timeFormat=day-first or"
                  + " timeFormat=month-first; the rows that do not fit are then rejected.")
              .formatted(dayBefore, monthBefore));
    }
    if (dayBefore != null || monthBefore != null) {
      dayFirst = dayBefore != null;
    }
  }

  /** Parses text, a number or an Instant. {@link AmbiguousUploadException} asks for an option. */
  public Instant read(Object value) {
    // Cache the last result, since consecutive readings often share a time.
    if (!value.equals(lastValue)) {
      lastTime = read(value, zone);
      lastValue = value;
    }
    return lastTime;
  }

  /** Parses a time, using {@code otherwise} as its zone if it has none. */
  public Instant read(Object value, @Nullable ZoneId otherwise) {
    Instant time = value instanceof Instant given ? given : parse(text(value), otherwise);
    if (time.isBefore(FIRST) || !time.isBefore(END)) {
      throw new BadInputException(
          "The time '%s' is outside the years 1 to 9999.".formatted(text(value)));
    }
    return time.truncatedTo(ChronoUnit.MICROS);
  }

  /** Whether the text has the syntax of a time, even if its fields are out of range. */
  public boolean recognises(String text) {
    try {
      return text.length() <= LONGEST
          && (NUMBER.matcher(text).matches()
              || DAY_AND_CLOCK.matcher(text).matches()
              || byPattern(text) != null
              || spelled(text) != null);
    } catch (DateTimeException e) {
      return true;
    }
  }

  private static String text(Object value) {
    String text =
        value instanceof Double number && Double.isFinite(number)
            ? BigDecimal.valueOf(number).toPlainString()
            : ItemValueConverter.toHalfWidth(value.toString().strip());
    if (text.isEmpty()) {
      throw new BadInputException("The time is blank.");
    }
    if (text.length() > LONGEST) {
      throw unreadable(text);
    }
    return text;
  }

  private Instant parse(String text, @Nullable ZoneId otherwise) {
    try {
      if (epoch != null && NUMBER.matcher(text).matches()) {
        return sinceEpoch(text, epoch);
      }
      Matcher halves = text.contains(" ") ? DAY_AND_CLOCK.matcher(text) : null;
      if (pattern == null && halves != null && halves.matches()) {
        return parse(joined(halves), otherwise);
      }
      if (SPREADSHEET_DAYS.equals(format) && DAYS.matcher(text).matches()) {
        return inZone(text, spreadsheetTime(text), otherwise);
      }
      TemporalAccessor fields = byPattern(text);
      if (fields != null) {
        return fromFields(text, fields, otherwise);
      }
      ParsedDateTime parsed = spelled(text);
      if (parsed != null) {
        LocalDateTime local = parsed.date(dayFirst(text, parsed)).atTime(parsed.clock());
        ZoneId own = parsed.offset();
        String region = parsed.region();
        return inZone(text, local, own != null ? own : region != null ? zone(region) : otherwise);
      }
      if (NUMBER.matcher(text).matches()) {
        return sinceEpoch(text, likelyUnit(text));
      }
      throw unreadable(text);
    } catch (DateTimeException | ArithmeticException e) {
      throw new BadInputException(
          "'%s' is not a time that exists.".formatted(NameRules.excerpt(text)));
    }
  }

  private @Nullable ParsedDateTime spelled(String text) {
    ParsedDateTime parsed = ParsedDateTime.of(text);
    // If the user gave a pattern, do not fall back to guessing the order of day and month.
    return pattern != null && parsed != null && parsed.isAmbiguous() ? null : parsed;
  }

  private @Nullable TemporalAccessor byPattern(String text) {
    try {
      return pattern == null ? null : pattern.parse(text);
    } catch (DateTimeException e) {
      // Not an error: other columns of the file may use a standard format such as RFC 3339.
      return null;
    }
  }

  private Instant fromFields(String text, TemporalAccessor fields, @Nullable ZoneId otherwise) {
    LocalTime clock = fields.query(TemporalQueries.localTime());
    boolean halfClock = clock == null && fields.isSupported(ChronoField.MINUTE_OF_HOUR);
    if (halfClock || !fields.isSupported(ChronoField.EPOCH_DAY)) {
      throw new AmbiguousUploadException(
          ("timeFormat reads only part of '%s'. Use yyyy for the year, MM for the month, dd for the"
                  + " day and HH for the hour (hh needs an a, for AM or PM).")
              .formatted(NameRules.excerpt(text)));
    }
    LocalDateTime local = LocalDate.from(fields).atTime(clock == null ? LocalTime.MIDNIGHT : clock);
    ZoneId own = fields.query(TemporalQueries.zone());
    return inZone(text, local, own == null ? otherwise : own);
  }

  private boolean dayFirst(String text, ParsedDateTime date) {
    // 14/03/21 could be year-first. Only a middle number above 12 rules that out.
    boolean monthFirst = dayFirst == null ? date.second() > 12 : !dayFirst;
    if (date.order() == ParsedDateTime.DayMonthOrder.SHORT && !orderGiven && !monthFirst) {
      throw new AmbiguousUploadException(
          ("'%s' may have the day, the month or the year first. Add timeFormat=day-first,"
                  + " timeFormat=month-first or a pattern such as yy/MM/dd.")
              .formatted(text));
    }
    if (dayFirst != null) {
      return dayFirst;
    }
    if (date.order() == ParsedDateTime.DayMonthOrder.USUALLY_DAY_FIRST) {
      return true;
    }
    boolean bothFit = date.first() <= 12 && date.second() <= 12;
    if (date.isAmbiguous() && date.first() != date.second() && bothFit) {
      throw new AmbiguousUploadException(
          "'%s' may have the day or the month first. Add timeFormat=day-first or timeFormat=month-first."
              .formatted(text));
    }
    return date.first() > 12;
  }

  private Instant inZone(String text, LocalDateTime local, @Nullable ZoneId where) {
    if (where == null) {
      throw new AmbiguousUploadException(
          ("The time '%s' has no zone. Add zone=UTC or another zone to the request, give the source"
                  + " a zone, or write an offset in each time.")
              .formatted(NameRules.excerpt(text)));
    }
    if (where instanceof ZoneOffset offset) {
      return local.toInstant(offset);
    }
    List<ZoneOffset> offsets = where.getRules().getValidOffsets(local);
    if (offsets.isEmpty()) {
      throw new BadInputException(
          "'%s' never happened in %s: the clocks went forward over it. Check the zone."
              .formatted(text, where));
    }
    if (offsets.size() > 1 && overlap == null) {
      throw new BadInputException(
          ("'%s' happened twice in %s, as the clocks went back. Write it with its offset (%s or"
                  + " %s), or add overlap=earlier or overlap=later.")
              .formatted(text, where, offsets.get(0), offsets.get(1)));
    }
    return local.toInstant(offsets.get("later".equals(overlap) ? offsets.size() - 1 : 0));
  }

  private String joined(Matcher dayAndClock) {
    String day = dayAndClock.group(1);
    if (!SPREADSHEET_DAYS.equals(format)) {
      throw likeSpreadsheetDays(day);
    }
    return dayAndClock.group(2) == null
        ? spreadsheetTime(day).toLocalDate() + " " + dayAndClock.group(3)
        : day + dayAndClock.group(2);
  }

  private static BadInputException likeSpreadsheetDays(String number) {
    return new BadInputException(
        ("The number %s is too small to count from 1970, and looks like a spreadsheet's count of"
                + " days. If it is, add timeFormat=spreadsheet-days and the zone.")
            .formatted(number));
  }

  /** Rounds to milliseconds: further digits in a spreadsheet are floating-point error. */
  private static LocalDateTime spreadsheetTime(String days) {
    long millis = Math.round(Double.parseDouble(days.replace(',', '.')) * 86_400_000);
    return SPREADSHEET_EPOCH.plus(millis, ChronoUnit.MILLIS);
  }

  /** Infers an epoch number's unit from its magnitude, which works for times from 1973 on. */
  private static int likelyUnit(String text) {
    double number = Double.parseDouble(text.replace(',', '.'));
    if (number >= 20_000 && number < 80_000) {
      throw likeSpreadsheetDays(text);
    }
    if (number < 1e8) {
      throw new BadInputException(
          ("The number %s is too small to be taken for a time. If it counts from 1970, add"
                  + " timeFormat=epoch-seconds or timeFormat=epoch-millis.")
              .formatted(text));
    }
    return number < 1e11 ? 6 : number < 1e14 ? 3 : number < 1e17 ? 0 : -3;
  }

  private static Instant sinceEpoch(String text, int toMicros) {
    BigDecimal micros = new BigDecimal(text.replace(',', '.')).scaleByPowerOfTen(toMicros);
    return Instant.EPOCH.plus(micros.toBigInteger().longValueExact(), ChronoUnit.MICROS);
  }

  private static @Nullable ParsedDateTime ambiguousDate(String text) {
    boolean possible =
        text.length() >= 6
            && text.length() <= LONGEST
            && ("/-.".indexOf(text.charAt(1)) >= 0 || "/-.".indexOf(text.charAt(2)) >= 0);
    try {
      ParsedDateTime parsed = possible ? ParsedDateTime.of(text) : null;
      return parsed != null && parsed.isAmbiguous() ? parsed : null;
    } catch (DateTimeException e) {
      return null;
    }
  }

  private static DateTimeFormatter pattern(String format) {
    try {
      return new DateTimeFormatterBuilder()
          .parseCaseInsensitive()
          .appendPattern(NameRules.label("timeFormat", format))
          // Strict parsing stops 31 February from becoming the 28th, but needs an era for yyyy.
          .parseDefaulting(ChronoField.ERA, 1)
          .toFormatter(Locale.ENGLISH)
          .withResolverStyle(ResolverStyle.STRICT);
    } catch (IllegalArgumentException e) {
      throw new BadInputException(
          ("'%s' is not a timeFormat. Use day-first, month-first, epoch-seconds, epoch-millis,"
                  + " epoch-micros, epoch-nanos, spreadsheet-days, or a pattern such as dd/MM/yyyy HH:mm.")
              .formatted(NameRules.excerpt(format)));
    }
  }

  public static BadInputException unreadable(String text) {
    return new BadInputException(
        ("'%s' cannot be read as a time. Write it like 2026-05-01T08:00:00Z, or describe it with"
                + " timeFormat, such as timeFormat=dd/MM/yy HH:mm.")
            .formatted(NameRules.excerpt(text)));
  }
}
