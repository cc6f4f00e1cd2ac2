package dev.tendril.dpl.eval;

import dev.tendril.dpl.plan.DplTimeRules;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.dpl.plan.SelectPlan;
import dev.tendril.model.BadInputException;
import dev.tendril.model.ImageRegion;
import dev.tendril.model.ItemValues;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.NameRules;
import dev.tendril.model.Polygon;
import dev.tendril.model.UnitConverter;
import dev.tendril.model.ValueKind;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ObjDoubleConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Converts the JSON values of a query's parameters to typed values, and validates them. */
public final class ParameterBinder {
  private static final Pattern QUANTITY = Pattern.compile("\\s*[0-9.]+\\s*(\\p{Alpha}+)\\s*");
  private static final double LONGEST_SPAN = 200 * 365 * 86_400.0;

  private ParameterBinder() {}

  /** Returns the value of each of the plan's parameters, by index. Extra values are ignored. */
  public static @Nullable Object[] bind(
      QueryPlan plan, Map<String, ? extends @Nullable Object> params) {
    Map<String, @Nullable Object> given = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    given.putAll(params);
    @Nullable Object[] values = new Object[plan.parameters().size()];
    for (Expr.Parameter parameter : plan.parameters()) {
      if (!given.containsKey(parameter.name())) {
        throw new BadInputException(
            "Parameter '%s' has no value. Add it to params.".formatted(parameter.name()));
      }
      Object json = given.get(parameter.name());
      values[parameter.index()] =
          json == null ? null : read(parameter.name(), parameter.type(), json);
    }
    check("EVERY", plan.timing().every(), values, ParameterBinder::checkSpan);
    check("FOR", plan.timing().hold(), values, ParameterBinder::checkSpan);
    check("CLEAR AFTER", plan.timing().clearAfter(), values, ParameterBinder::checkSpan);
    plan.relations()
        .forEach(relation -> check("HISTORY", relation.span(), values, ParameterBinder::checkSpan));
    for (SelectPlan select : plan.selects().toList()) {
      check("LIMIT", select.arrangement().limit(), values, ParameterBinder::checkCount);
      check("OFFSET", select.arrangement().offset(), values, ParameterBinder::checkCount);
    }
    return values;
  }

  /** The value of EVERY, FOR or CLEAR AFTER; null if the clause is absent. */
  public static @Nullable Duration duration(@Nullable Expr clause, @Nullable Object[] arguments) {
    return clause != null && fixed(clause, arguments) instanceof Double seconds
        ? Duration.of(DplTimeRules.micros(seconds), ChronoUnit.MICROS)
        : null;
  }

  /** Evaluates an expression that depends only on constants and parameters. */
  public static @Nullable Object fixed(Expr expr, @Nullable Object[] arguments) {
    EvalContext frame = new EvalContext(0);
    frame.arguments = arguments;
    return ExprEvaluator.of(expr).value(frame);
  }

  /** Converts one parameter's value, and names the parameter in any error. */
  public static Object read(String name, DplType type, Object json) {
    try {
      return read(type, json);
    } catch (BadInputException e) {
      throw new BadInputException(
          "Parameter '%s': %s".formatted(NameRules.excerpt(name), e.getMessage()));
    }
  }

  public static Object read(DplType type, Object json) {
    if (type == DplType.POLYGON) {
      return Polygon.of(json);
    }
    if (type == DplType.REGION) {
      return ImageRegion.of(json);
    }
    Object value = ItemValues.value(json);
    if (type == DplType.TEXT && value instanceof Long digits) {
      // Accepts a number as text, since users often send an id such as 367000140 unquoted.
      return digits.toString();
    }
    if (value instanceof String text) {
      NameRules.text("The text", text);
      value =
          switch (type) {
            case NUMBER -> UnitConverter.speed(text).map(Object.class::cast).orElse(text);
            case DISTANCE -> UnitConverter.metres(text);
            case DURATION -> UnitConverter.duration(text).toNanos() / 1e9;
            case TIME -> DplTimeRules.parseLiteral(text);
            case ZONE -> DplTimeRules.zone(text);
            default -> text;
          };
    }
    Object typed = DplValueConverter.narrow(type, value);
    if (typed == null
        || type == DplType.JSON
        || (type == DplType.NUMBER && value instanceof String)
        || (typed instanceof Double number && !Double.isFinite(number))) {
      String shown = NameRules.excerpt(JsonMappers.TEXT.writeValueAsString(json));
      throw new BadInputException("%s is not %s.".formatted(shown, type.description()));
    }
    return typed;
  }

  /** Guesses an undeclared parameter's type from its value. The query may override the guess. */
  public static DplType guess(@Nullable Object json) {
    if (json instanceof String text) {
      Matcher quantity = QUANTITY.matcher(text);
      if (quantity.matches() && UnitConverter.metresIn(quantity.group(1)).isPresent()) {
        return DplType.DISTANCE;
      }
      if (quantity.matches() && UnitConverter.secondsIn(quantity.group(1)).isPresent()) {
        return DplType.DURATION;
      }
      return DplTimeRules.parse(text) == null ? DplType.TEXT : DplType.TIME;
    }
    ValueKind kind = json == null ? ValueKind.TEXT : ValueKind.of(ItemValues.value(json));
    return kind == ValueKind.JSON ? DplType.POLYGON : DplType.of(kind);
  }

  /** Checks that a clause's duration, in seconds, is within the allowed range. */
  public static double checkSpan(String clause, double seconds) {
    // Timers are only checked periodically, so EVERY below 100 ms would send updates in bursts.
    int leastMillis =
        clause.equals("EVERY") ? 100 : clause.equals("FOR") || clause.equals("CLEAR AFTER") ? 0 : 1;
    if (!(seconds >= leastMillis / 1e3 && seconds <= LONGEST_SPAN)) {
      throw new BadInputException(
          "%s needs a duration from %s to 200 years."
              .formatted(clause, leastMillis == 0 ? "zero" : leastMillis + " ms"));
    }
    return seconds;
  }

  /** Checks that the row count of LIMIT or OFFSET is a whole number, zero or more. */
  public static double checkCount(String clause, double rows) {
    if (!(rows >= 0 && rows <= 1e15 && rows == Math.rint(rows))) {
      throw new BadInputException(clause + " needs a whole number, zero or more.");
    }
    return rows;
  }

  /** Checks the fraction of PERCENTILE. */
  public static double checkFraction(double fraction) {
    if (!(fraction >= 0 && fraction <= 1)) {
      throw new BadInputException("PERCENTILE needs a fraction from 0 to 1, such as 0.95.");
    }
    return fraction;
  }

  private static void check(
      String clause,
      @Nullable Expr amount,
      @Nullable Object[] values,
      ObjDoubleConsumer<String> rule) {
    if (amount instanceof Expr.Parameter parameter) {
      rule.accept(clause, values[parameter.index()] instanceof Double number ? number : Double.NaN);
    }
  }
}
