package dev.tendril.dpl.eval;

import dev.tendril.dpl.plan.ArithmeticRules;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.model.NameRules;
import java.math.RoundingMode;
import java.time.Instant;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Evaluates CAST and ROUND in memory. */
final class CastFunctions {
  private static final Pattern NUMBER = Pattern.compile(ArithmeticRules.TEXT);

  private CastFunctions() {}

  static @Nullable Object cast(Object value, DplType type) {
    return switch (type) {
      case TEXT -> text(value);
      case BOOLEAN -> truth(value);
      case TIME ->
          value instanceof Double seconds
              ? TimeFunctions.shift(Instant.EPOCH, seconds)
              : DplValueConverter.narrow(type, value);
      default -> number(value);
    };
  }

  /** Parses a decimal number; null if the text is anything else. */
  static @Nullable Double parse(String text) {
    return NUMBER.matcher(text).matches() ? Double.parseDouble(text) + 0.0 : null;
  }

  /** Rounds the decimal form, so that 2.675 rounds up. Halves go away from zero. */
  static double round(double number, double digits) {
    return ArithmeticRules.decimal(number)
        .setScale((int) digits, RoundingMode.HALF_UP)
        .doubleValue();
  }

  private static @Nullable String text(Object value) {
    if (value instanceof Double number) {
      return ArithmeticRules.decimal(number).stripTrailingZeros().toPlainString();
    }
    return value instanceof Comparable<?> ? value.toString() : null;
  }

  private static @Nullable Object truth(Object value) {
    if (value instanceof String text) {
      return switch (NameRules.fold(text)) {
        case "true" -> true;
        case "false" -> false;
        default -> null;
      };
    }
    return value instanceof Double number
        ? Boolean.valueOf(number != 0)
        : DplValueConverter.narrow(DplType.BOOLEAN, value);
  }

  private static @Nullable Object number(Object value) {
    if (value instanceof Boolean truth) {
      return truth ? 1.0 : 0.0;
    }
    return value instanceof Instant time
        ? Double.valueOf(TimeFunctions.elapsed(time, Instant.EPOCH))
        : DplValueConverter.narrow(DplType.NUMBER, value);
  }
}
