package dev.tendril.dpl.sql;

import dev.tendril.dpl.eval.Arguments;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.Times;
import dev.tendril.dpl.plan.Type;
import dev.tendril.model.Invalid;
import dev.tendril.model.Point;
import java.time.Instant;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The values of one statement. Each method returns the SQL that stands for its argument. */
final class Bindings {
  /** JDBC sends a value again for each place where it is used. */
  private static final int MOST_CHARACTERS = 10_000_000;

  /** The protocol numbers them in 16 bits. */
  private static final int MOST_USES = 60_000;

  private final Map<String, Integer> numbers = new LinkedHashMap<>();
  private final @Nullable Object[] arguments;
  private final Instant now;
  private long bound;
  private int uses;

  Bindings(@Nullable Object[] arguments, Instant now) {
    this.arguments = arguments;
    this.now = now;
  }

  List<String> values() {
    return List.copyOf(numbers.keySet());
  }

  Instant now() {
    return now;
  }

  /** Works out an expression that parameters alone decide. */
  @Nullable Object evaluate(Expr fixed) {
    return Arguments.fixed(fixed, arguments);
  }

  /** The duration or count of a clause, which binding has already checked. */
  double amount(Expr clause) {
    return (Double) Objects.requireNonNull(evaluate(clause));
  }

  String text(String text) {
    return "(" + bind(text, "text") + " COLLATE \"C\")";
  }

  /** Text that is never compared, such as a key or a pattern. */
  String word(String text) {
    return bind(text, "text");
  }

  String number(double number) {
    return bind(Double.toString(number), "float8");
  }

  String numbers(double[] array) {
    return bind(
        Arrays.stream(array).mapToObj(Double::toString).collect(Collectors.joining(",", "{", "}")),
        "float8[]");
  }

  String time(Instant time) {
    if (time.isBefore(Times.FIRST) || time.isAfter(Times.LAST)) {
      // PostgreSQL reads neither year 0 nor a year with a sign, as Java writes them.
      return "to_timestamp(%s)".formatted(number((double) time.getEpochSecond()));
    }
    return bind(time.toString(), "timestamptz");
  }

  String value(@Nullable Object value, Type type) {
    if (value instanceof Double number) {
      return number(number);
    }
    if (value instanceof String text) {
      return text(text);
    }
    if (value instanceof Instant time) {
      return time(time);
    }
    if (value instanceof Point point) {
      return numbers(new double[] {point.lat(), point.lon()});
    }
    if (value == null) {
      return nothing(type);
    }
    // What is left of a polygon or a zone outside its function is only that it is not NULL.
    return value instanceof Boolean truth && !truth ? "false" : "true";
  }

  static String nothing(Type type) {
    return switch (type) {
      case NUMBER, DISTANCE, DURATION -> "NULL::float8";
      case BOOLEAN -> "NULL::boolean";
      case TIME -> "NULL::timestamptz";
      case POINT, POLYGON -> "NULL::float8[]";
      case JSON -> "NULL::jsonb";
      case TEXT, ZONE, REGION, FRAME, ANY -> "NULL::text";
    };
  }

  private String bind(String value, String type) {
    if (++uses > MOST_USES) {
      throw new Invalid(
          "The query has more than 60,000 values, counting each use of a polygon's parts.");
    }
    bound += value.length();
    if (bound > MOST_CHARACTERS) {
      throw new Invalid("The query repeats long values too often: in all they pass 10 MB.");
    }
    return "$" + numbers.computeIfAbsent(value, unseen -> numbers.size() + 1) + "::" + type;
  }
}
