package dev.tendril.dpl.watching;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.tendril.dpl.eval.DplValueConverter;
import dev.tendril.dpl.eval.ParameterBinder;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.model.BadInputException;
import dev.tendril.model.NameRules;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A parameter of a saved query. Its values stay as the author wrote them: {@code "100 feet"}. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@Schema(name = "Param")
public record ServiceParameter(
    @Schema(example = "distance", description = TYPES) String type,
    @JsonProperty("default")
        @Schema(example = "\"100 feet\"", description = "Without one, every call must give a value")
        @Nullable Object fallback,
    @Schema(example = "\"30 feet\"") @Nullable Object min,
    @Schema(example = "\"500 feet\"") @Nullable Object max,
    @Nullable String description) {

  static final String TYPES =
      "number, distance, duration, text, boolean, time, point, polygon, zone or region";
  private static final Set<DplType> UNDECLARABLE = Set.of(DplType.ANY, DplType.JSON, DplType.FRAME);

  DplType resolved(String name) {
    for (DplType each : DplType.values()) {
      if (!UNDECLARABLE.contains(each) && each.name().equalsIgnoreCase(type)) {
        return each;
      }
    }
    throw new BadInputException(
        "Parameter '%s' has type '%s'. Use %s.".formatted(name, NameRules.excerpt(type), TYPES));
  }

  /** Throws {@link BadInputException} if the type, default, min and max contradict each other. */
  public void check(String name) {
    DplType resolved = resolved(name);
    if ((min != null || max != null) && !resolved.numeric() && resolved != DplType.TIME) {
      throw new BadInputException(
          "Parameter '%s' is %s, which can have no min or max."
              .formatted(name, resolved.description()));
    }
    if (min != null && max != null && compare(name, min, max) > 0) {
      throw new BadInputException("Parameter '%s' has a min above its max.".formatted(name));
    }
    Stream.of(fallback, min, max).filter(Objects::nonNull).forEach(value -> value(name, value));
  }

  /** Returns the given value or else the default, after checking its type and bounds. */
  Object value(String name, @Nullable Object given) {
    Object value = given == null ? fallback : given;
    if (value == null) {
      throw new BadInputException(
          "Parameter '%s' has no default. Give %s in params."
              .formatted(name, resolved(name).description()));
    }
    ParameterBinder.read(name, resolved(name), value);
    if (min != null && compare(name, value, min) < 0) {
      throw new BadInputException(
          "Parameter '%s' must be at least %s, but is %s.".formatted(name, min, value));
    }
    if (max != null && compare(name, value, max) > 0) {
      throw new BadInputException(
          "Parameter '%s' must be at most %s, but is %s.".formatted(name, max, value));
    }
    return value;
  }

  private int compare(String name, Object a, Object b) {
    DplType resolved = resolved(name);
    return DplValueConverter.compare(
        ParameterBinder.read(name, resolved, a), ParameterBinder.read(name, resolved, b));
  }
}
