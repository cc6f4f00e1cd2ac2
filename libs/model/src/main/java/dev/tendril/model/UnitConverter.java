package dev.tendril.model;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses and formats distances, durations and speeds with units, such as "100 feet" and "5s". */
public final class UnitConverter {
  private static final Pattern QUANTITY =
      Pattern.compile("\\s*(\\d{1,15}(?:\\.\\d{1,15})?)\\s*([\\p{Alpha}/]+)\\s*");
  private static final Duration LONGEST = Duration.ofDays(200 * 365);
  private static final Map<String, Double> METRES = new HashMap<>();
  private static final Map<String, Double> SECONDS = new HashMap<>();
  private static final Map<String, Double> METRES_PER_SECOND = new HashMap<>();

  static {
    define(METRES, 0.001, "mm");
    define(METRES, 0.01, "cm");
    define(METRES, 1, "m", "metre", "metres", "meter", "meters");
    define(METRES, 1_000, "km", "kilometre", "kilometres", "kilometer", "kilometers");
    define(METRES, 0.3048, "ft", "foot", "feet");
    define(METRES, 0.9144, "yd", "yard", "yards");
    define(METRES, 1_609.344, "mi", "mile", "miles");
    define(METRES, 1_852, "nmi");
    define(SECONDS, 0.001, "ms", "millisecond", "milliseconds");
    define(SECONDS, 1, "s", "sec", "secs", "second", "seconds");
    define(SECONDS, 60, "min", "mins", "minute", "minutes");
    define(SECONDS, 3_600, "h", "hr", "hour", "hours");
    define(SECONDS, 86_400, "d", "day", "days");
    define(SECONDS, 604_800, "week", "weeks");
    define(METRES_PER_SECOND, 1, "m/s", "m/sec");
    define(METRES_PER_SECOND, 1_000 / 3_600.0, "km/h", "km/hr", "km/hour", "kph", "kmh");
    define(METRES_PER_SECOND, 0.44704, "mph", "mi/h", "miles/hour");
    define(METRES_PER_SECOND, 1_852 / 3_600.0, "kn", "kt", "knot", "knots");
  }

  private UnitConverter() {}

  /** The unit's length in metres; empty if it is not a unit of distance. */
  public static Optional<Double> metresIn(String unit) {
    return Optional.ofNullable(METRES.get(NameRules.fold(unit)));
  }

  /** The unit's length in seconds; empty if it is not a unit of time. */
  public static Optional<Double> secondsIn(String unit) {
    return Optional.ofNullable(SECONDS.get(NameRules.fold(unit)));
  }

  /** The unit's size in metres a second; empty if it is not a unit of speed. */
  public static Optional<Double> metresPerSecondIn(String unit) {
    return Optional.ofNullable(METRES_PER_SECOND.get(NameRules.fold(unit)));
  }

  /** The metres a second of text such as "50 km/h"; empty if it is not a speed. */
  public static Optional<Double> speed(String text) {
    Matcher quantity = QUANTITY.matcher(text);
    return quantity.matches()
        ? metresPerSecondIn(quantity.group(2))
            .map(size -> Double.parseDouble(quantity.group(1)) * size)
        : Optional.empty();
  }

  public static double metres(String text) {
    return parse(text, METRES, "a distance. Write a number and a unit, such as 30 m or 100 feet.");
  }

  public static Duration duration(String text) {
    double seconds =
        parse(
            text, SECONDS, "a duration. Write a number and a unit, such as 5s, 10 min or 90 days.");
    if (seconds > LONGEST.toSeconds()) {
      throw new BadInputException("'%s' is longer than 200 years.".formatted(text));
    }
    return Duration.of(Math.round(seconds * 1e6), ChronoUnit.MICROS);
  }

  /** Formats a duration in its largest whole unit, in a form that {@link #duration} can parse. */
  public static String text(Duration duration) {
    long millis = duration.toMillis();
    for (String unit : new String[] {"day", "hour", "minute", "second"}) {
      long size = Math.round(secondsIn(unit).orElseThrow() * 1_000);
      if (millis >= size && millis % size == 0) {
        return millis / size + " " + unit + (millis == size ? "" : "s");
      }
    }
    return millis + " ms";
  }

  private static double parse(String text, Map<String, Double> units, String expected) {
    Matcher quantity = QUANTITY.matcher(text);
    Double size = quantity.matches() ? units.get(NameRules.fold(quantity.group(2))) : null;
    if (size == null) {
      throw new BadInputException("'%s' is not %s".formatted(NameRules.excerpt(text), expected));
    }
    return Double.parseDouble(quantity.group(1)) * size;
  }

  private static void define(Map<String, Double> units, double size, String... names) {
    for (String name : names) {
      units.put(name, size);
    }
  }
}
