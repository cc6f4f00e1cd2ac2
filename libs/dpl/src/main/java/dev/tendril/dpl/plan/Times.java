package dev.tendril.dpl.plan;

import dev.tendril.model.Invalid;
import dev.tendril.model.Names;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The rules for times that both back ends follow. */
public final class Times {
  /** Time arithmetic gives NULL unless its result lies strictly between these two. */
  public static final Instant FIRST = Instant.parse("0001-01-01T00:00:00Z");

  public static final Instant LAST = Instant.parse("9999-12-31T00:00:00Z");

  /** A duration of this many seconds or more moves no time: it gives NULL. */
  public static final double LONGEST = 1e11;

  private static final String DATE =
      "(?!0000)(?:[0-9]{4}-(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1[0-9]|2[0-8])"
          + "|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31)"
          + "|(?:[0-9]{2}(?:0[48]|[2468][048]|[13579][26])|(?:[02468][048]|[13579][26])00)-02-29)";

  /** RFC 3339. It knows the calendar, because PostgreSQL 15 cannot try a cast without failing. */
  public static final String TEXT =
      "^"
          + DATE
          + "[Tt ](?:[01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](?:[.][0-9]{1,9})?"
          + "(?:[Zz]|[+-](?:0[0-9]|1[0-5]):[0-5][0-9])$";

  private static final Pattern PATTERN = Pattern.compile(TEXT);
  private static final Pattern DATE_ALONE = Pattern.compile(DATE);

  private Times() {}

  public static @Nullable Instant parse(String text) {
    return PATTERN.matcher(text).matches()
        ? OffsetDateTime.parse(text.replace(' ', 'T')).toInstant().truncatedTo(ChronoUnit.MICROS)
        : null;
  }

  /** A time in a query or a parameter, where a date alone means its start in UTC. */
  public static Instant written(String text) {
    Instant time = parse(DATE_ALONE.matcher(text).matches() ? text + "T00:00:00Z" : text);
    if (time == null) {
      throw new Invalid(
          "'%s' is not a time. Write it with its zone, such as 2026-05-01T08:00:00Z."
              .formatted(Names.excerpt(text)));
    }
    return time;
  }

  /** Only region names: PostgreSQL reads offsets and abbreviations otherwise than Java does. */
  public static ZoneId zone(String name) {
    return ZoneId.getAvailableZoneIds().stream()
        .filter(id -> id.equals("UTC") || (id.contains("/") && !id.startsWith("SystemV")))
        .filter(name::equalsIgnoreCase)
        .findAny()
        .map(ZoneId::of)
        .orElseThrow(
            () ->
                new Invalid(
                    "'%s' is not a zone. Use a name such as Europe/Helsinki or UTC."
                        .formatted(Names.excerpt(name))));
  }

  /** The microseconds in a duration, which must be shorter than {@link #LONGEST}. */
  public static long micros(double seconds) {
    return (long) Math.rint(seconds * 1e6);
  }
}
