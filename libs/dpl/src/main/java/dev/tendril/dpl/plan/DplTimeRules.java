package dev.tendril.dpl.plan;

import dev.tendril.model.BadInputException;
import dev.tendril.model.NameRules;
import dev.tendril.model.RequestTimeParser;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Rules for parsing and shifting times, shared by the in-memory and SQL back ends. */
public final class DplTimeRules {
  /** Time arithmetic gives NULL unless its result lies strictly between FIRST and LAST. */
  public static final Instant FIRST = Instant.parse("0001-01-01T00:00:00Z");

  public static final Instant LAST = Instant.parse("9999-12-31T00:00:00Z");

  /** Shifting a time by this many seconds or more gives NULL. */
  public static final double LONGEST = 1e11;

  private static final String DATE =
      "(?!0000)(?:[0-9]{4}-(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1[0-9]|2[0-8])"
          + "|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31)"
          + "|(?:[0-9]{2}(?:0[48]|[2468][048]|[13579][26])|(?:[02468][048]|[13579][26])00)-02-29)";

  /** Matches RFC 3339 with valid dates only, so that parsing a match cannot fail. */
  private static final String TEXT =
      "^"
          + DATE
          + "[Tt ](?:[01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](?:[.][0-9]{1,9})?"
          + "(?:[Zz]|[+-](?:0[0-9]|1[0-5]):[0-5][0-9])$";

  private static final Pattern PATTERN = Pattern.compile(TEXT);
  private static final Pattern DATE_ALONE = Pattern.compile(DATE);

  private DplTimeRules() {}

  public static @Nullable Instant parse(String text) {
    return PATTERN.matcher(text).matches()
        ? OffsetDateTime.parse(text.replace(' ', 'T')).toInstant().truncatedTo(ChronoUnit.MICROS)
        : null;
  }

  /** Parses a time as any request may have it, or a date, which means midnight UTC. */
  public static Instant parseLiteral(String text) {
    Instant time = parse(DATE_ALONE.matcher(text).matches() ? text + "T00:00:00Z" : text);
    return time == null ? RequestTimeParser.parse(text) : time;
  }

  /** Parses a region name. Abbreviations are ambiguous, and the sign of an offset is too. */
  public static ZoneId zone(String name) {
    for (String id : ZoneId.getAvailableZoneIds()) {
      boolean region = id.equals("UTC") || (id.contains("/") && !id.startsWith("SystemV"));
      if (region && id.equalsIgnoreCase(name)) {
        return ZoneId.of(id);
      }
    }
    throw new BadInputException(
        "'%s' is not a zone. Use a name such as Europe/Helsinki or UTC."
            .formatted(NameRules.excerpt(name)));
  }

  /** Converts seconds, which must be less than {@link #LONGEST}, to microseconds. */
  public static long micros(double seconds) {
    return (long) Math.rint(seconds * 1e6);
  }
}
